"""A slice of the agreement run, and proof that it can fail."""

import copy

import pytest

from tests.validation.agreement import models, nested, peers, pooling, secondary
from tests.validation.agreement.generate import generated, simulated
from tests.validation.agreement.references import audit

pytestmark = pytest.mark.slow

# Beyond the first few: bounds for the unverified, their exclusion, and matched controls.
SEEDS = (*range(1, 21), 23, 24, 30, 80)


@pytest.fixture(scope="module")
def sheets():
    cases = (generated(seed, most_rows=300) for seed in SEEDS)
    return [audit(case.study, case.text, case.json, resamples=100) for case in cases]


def faults(sheets, sources):
    checks = [check for sheet in sheets for check in sheet.checks if check.source.split()[0] in sources]
    assert {check.source.split()[0] for check in checks if check.is_numeric} == set(sources)
    return [check for check in checks if not check.agrees]


def test_every_number_has_a_reference(sheets):
    assert [path for sheet in sheets for path in sheet.unreferenced] == []


@pytest.mark.parametrize(
    "field",
    ["verification_bounds", "n_excluded_unverified", "shared", "intention_to_diagnose", "adjusted_auc", "with_both"],
)
def test_the_slice_reaches_the_rarer_figures(sheets, field):
    assert any(f".{field}" in check.path and check.is_numeric for sheet in sheets for check in sheet.checks)


def test_the_numbers_agree_with_the_naive_references(sheets):
    assert faults(sheets, ["naive", "SciPy"]) == []


def test_the_numbers_agree_with_scikit_learn_and_statsmodels(sheets):
    peers.ask_python(sheets)
    assert faults(sheets, ["scikit-learn", "statsmodels"]) == []


def test_the_numbers_agree_with_r(sheets):
    if not peers.r_versions():
        pytest.skip(f"needs Rscript with {', '.join(peers.R_PACKAGES)}")
    peers.ask_r(sheets)
    assert faults(sheets, ["pROC", "cutpointr", "epiR", "PropCIs", "R"]) == []


def test_panels_and_risks_agree_with_statsmodels_glm_and_rms():
    if not peers.r_versions():
        pytest.skip(f"needs Rscript with {', '.join(peers.R_PACKAGES)}")
    peers.ask_r(sheets := [models.sheet_of(seed) for seed in range(1, 6)])
    assert faults(sheets, ["naive", "statsmodels", "scikit-learn", "glm", "rms", "pROC"]) == []


@pytest.mark.parametrize(
    ("module", "studies"), [(nested, 3), (secondary, 3), (pooling, 6)], ids=["nested", "secondary", "pooling"]
)
def test_features_that_meet_agree(module, studies):
    sheets = [module.sheet_of(seed) for seed in range(studies)]
    assert all(sheet.checks for sheet in sheets)
    assert [check for sheet in sheets for check in sheet.disagreements] == []


def test_a_new_number_and_a_wrong_one_are_both_found():
    case = simulated(1, 60, shapes=("rounded",), separation=1, prevalence=0.5)
    results = copy.deepcopy(case.json)
    test = results["tests"][0]
    test["brier_score"] = 0.2
    test["auc_delong"]["se"] += 1e-8
    test["cutoffs"][0]["lr_positive"]["low"] = None
    sheet = audit(case.study, case.text, results, resamples=50)
    assert sheet.unreferenced == [".tests[0].brier_score"]
    assert {check.path for check in sheet.disagreements} >= {
        ".tests[0].auc_delong.se",
        ".tests[0].cutoffs[0].lr_positive.low",
    }


@pytest.mark.parametrize("seed", [118, 186, 246], ids=["a tie in cost", "nothing pays", "two empty cells in a ratio"])
def test_awkward_weighted_studies_agree(seed):
    case = generated(seed, 100_000)
    assert audit(case.study, case.text, case.json, resamples=100).disagreements == []
    ratios = (pair.lr_positive_ratio for pair in case.results.comparisons if pair.lr_positive_ratio)
    assert all(ratio.low is None or ratio.low < ratio.high for ratio in ratios)
