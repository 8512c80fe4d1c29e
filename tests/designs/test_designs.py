"""Every design, and every pair of them, is right against the naive reference or refused with the reason."""

from itertools import combinations

import pytest

from rocreport.errors import InputError
from tests.validation.agreement.generate import DESIGNS, simulated
from tests.validation.agreement.references import audit

# The pairs that test_feature_pairs.py shows to be refused.
UNSOUND = {("verification", "weights"), ("weights", "covariates"), ("covariates", "curve")}
PAIRS = [(), *combinations(DESIGNS, 1), *(pair for pair in combinations(DESIGNS, 2) if pair not in UNSOUND)]
# A file of curve points has no participants, so only the sampling design can still be stated.
REFUSED_KEYS = {
    ("count", "curve"): "dataset.count",
    ("cluster", "curve"): "dataset.cluster",
    ("validation", "curve"): "validation",
    ("subgroups", "curve"): "subgroups",
    ("verification", "curve"): "state",
    ("comparator", "curve"): "state",
    ("weights", "curve"): "dataset.weight",
}
IN_EFFECT = {
    "count": lambda case: case.results.participants.total == case.columns["n"].sum() > 2 * len(case.columns["n"]),
    "cluster": lambda case: case.results.tests[0].clusters,
    "validation": lambda case: case.results.tests[0].primary.validation,
    "subgroups": lambda case: case.results.tests[0].subgroups,
    "verification": lambda case: case.results.tests[0].n_unverified,
    "comparator": lambda case: "positive_agreement" in case.json["tests"][0]["cutoffs"][0],
    "case-control": lambda case: case.results.prevalence is None or case.results.prevalence.stated,
    "weights": lambda case: case.results.weights,
    "covariates": lambda case: case.study.tests[0].adjust_for,
    "curve": lambda case: case.results.participants is None,
}


@pytest.mark.slow
@pytest.mark.parametrize("designs", PAIRS, ids=" and ".join)
def test_designs_combine_rightly_or_are_refused(designs):
    shapes = [("continuous", "binary"), ("censored", "ordinal")][
        PAIRS.index(designs) % 2 and "covariates" not in designs
    ]
    case = simulated(100 + PAIRS.index(designs), 120, designs, shapes, separation=1.2, prevalence=0.4)
    if designs in REFUSED_KEYS:
        with pytest.raises(InputError, match=f"no participants, so {REFUSED_KEYS[designs]} cannot apply"):
            _ = case.results
        return
    sheet = audit(case.study, case.text, case.json, resamples=60)
    assert sheet.disagreements == []
    assert sheet.unreferenced == []
    assert [name for name in designs if not IN_EFFECT[name](case)] == []
