"""A slice of the agreement run for weighted studies."""

import pytest

from tests.validation.agreement import peers
from tests.validation.agreement.sampling import weighted_sheets

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sheets():
    return weighted_sheets(range(5))


def checks_by(sheets, source):
    return [check for sheet in sheets for check in sheet.checks if check.source.startswith(source)]


def test_weighted_curves_agree_with_scikit_learn(sheets):
    checks = checks_by(sheets, "scikit-learn")
    assert len(checks) > 200
    assert [check for check in checks if not check.agrees] == []


def test_weighted_figures_and_their_standard_errors_agree_with_the_survey_package(sheets):
    if not peers.r_versions():
        pytest.skip(f"needs Rscript with {', '.join(peers.R_PACKAGES)}")
    peers.ask_r(sheets)
    checks = checks_by(sheets, "survey")
    assert len(checks) > 100
    assert [check for check in checks if not check.agrees] == []
