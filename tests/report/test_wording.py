"""Every code, reason and method has its wording."""

from dataclasses import replace

import pytest

from rocreport.report.terms import terms_for
from rocreport.report.wording import caveat_texts, headlines, merged_caveat_texts
from rocreport.results.study import Caveat, CaveatCode
from rocreport.stats.estimate import Method, Reason
from tests.support import example_results

VALUES = {
    **dict.fromkeys(("count", "unverified", "missing_positive", "missing_negative", "clusters", "uncertain"), 3),
    **dict.fromkeys(("readers", "count_positive", "count_negative"), 3),
    **dict.fromkeys(("tested", "eligible", "total_positive", "total_negative"), 40),
    **dict.fromkeys(("n_positive", "n_negative", "false_negatives"), 5),
    **{"mean": "high", "spread": "extreme", "expected": 0.7, "observed": 0.4, "slope": 0.5},
    **{"terms": 4, "rarer": "positive"},
    "subgroup": "reader",
    "level": "North",
    **{"auc": 0.4, "material": True, "validation": False, "primary": True, "criterion": "cost", "calls": "nobody"},
}


def raising(code, tests):
    results = example_results("comparison")
    return replace(results, caveats=tuple(Caveat(code, test.name, VALUES) for test in results.tests[:tests]))


@pytest.mark.parametrize("code", CaveatCode)
@pytest.mark.parametrize("tests", [1, 2, 3])
def test_every_caveat_is_worded_and_said_once(code, tests):
    assert len(caveat_texts(raising(code, tests))) == tests
    (text,) = merged_caveat_texts(raising(code, tests))
    assert text[0].isupper()
    assert text.endswith(".")


def test_no_two_caveats_share_a_wording():
    assert len({caveat_texts(raising(code, 1)) for code in CaveatCode}) == len(CaveatCode)


@pytest.mark.parametrize(
    ("tests", "start"),
    [
        (1, "The AUC of marker A in the development cohort is below 0.5 (0.40)."),
        (2, "The AUCs of marker A and marker B in the development cohort are below 0.5."),
        (3, "The AUCs of all 3 tests in the development cohort are below 0.5."),
    ],
)
def test_a_merged_caveat_names_its_tests(tests, start):
    assert merged_caveat_texts(raising(CaveatCode.AUC_BELOW_CHANCE, tests))[0].startswith(start)


def test_every_reason_and_method_is_worded():
    terms = terms_for(example_results("comparison").study)
    assert set(terms.reasons) == set(Reason)
    assert set(terms.methods) == set(Method) - {Method.POINT}
    for _name, *references in terms.methods.values():
        assert references
        assert set(references) <= set(terms.references)


def test_a_headline_has_the_figures_of_page_one():
    # FDA 2007: 90.9% (78.8 to 96.4) and 97.2% (93.5 to 98.8).
    (line,) = headlines(example_results("fda_agreement"))
    assert line.endswith("positive agreement 91% (95% CI 79 to 96), negative agreement 97% (94 to 99).")
