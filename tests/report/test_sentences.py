"""Every number in every sentence is that of the table or the result that the sentence speaks of.

A new sentence with a number in it fails here until sentences/claims.py says what that number must be.
"""

import re
from copy import copy

import pytest

from rocreport.report import table
from rocreport.report.sections.context import RowSetResults
from rocreport.stats.estimate import Estimate
from tests.report.sentences.check import Report, faults_in
from tests.report.sentences.claims import FIXED
from tests.report.sentences.studies import STUDIES, drawn, simulated

pytestmark = pytest.mark.slow

SECONDARY = "zoned aimed grouped", "cohort secondary subgroups excluded"
MANY_TESTS = "beta forecast grouped adjusted strip aimed panel", "cohort full"
READERS = "aided unaided program", "readers margins"


@pytest.mark.parametrize(("tests", "features"), STUDIES)
def test_each_sentence_is_true(tests, features):
    assert Report(simulated(tests, features)).false_statements() == []


@pytest.mark.parametrize("seed", range(20))
def test_each_sentence_is_true_where_features_meet_at_random(seed):
    study = drawn(seed)
    assert Report(simulated(*study)).false_statements() == [], study


def unnoticed_changes(report):
    """The sentences that still pass with one number changed, and how many were tried."""
    passed, tried = [], 0
    for subject, sentence in report.sentences():
        for number in re.finditer(r"(?<![\d.<>])\d+(?:\.\d+)?", re.sub("|".join(FIXED), _blank, sentence)):
            last = number.end() - 1
            changed = f"{sentence[:last]}{(int(sentence[last]) + 5) % 10}{sentence[last + 1 :]}"
            passed += [] if any(faults_in(copy(subject), changed)) else [changed]
            tried += 1
        assert not any(faults_in(subject, sentence))
    return passed, tried


def _blank(match):
    return " " * len(match[0])


@pytest.mark.parametrize("study", [SECONDARY, READERS])
def test_a_change_to_the_last_digit_of_any_number_is_found(study):
    passed, tried = unnoticed_changes(Report(simulated(*study)))
    assert passed == []
    assert tried > 100


@pytest.mark.parametrize(
    ("study", "printed", "wrong"),
    [
        (SECONDARY, "The AUC of test aimed was", "The AUC of test zoned was"),
        (SECONDARY, "The secondary analysis “Northern”", "The secondary analysis “Younger”"),
        (SECONDARY, "the positive predictive value was", "the negative predictive value was"),
        (SECONDARY, "At the primary cut-offs, the positive", "The positive"),
        (SECONDARY, "Each analysis starts", "Each of 7 analyses starts"),
        (
            ("panel forecast", "validation cohort"),
            "In the validation cohort, the AUC",
            "In the development cohort, the AUC",
        ),
        (READERS, "The AUC of the test program, with no readers,", "Averaged over the readers, the AUC"),
    ],
)
def test_right_numbers_under_the_wrong_words_are_found(study, printed, wrong):
    assert Report(simulated(*study), edit=lambda markup: markup.replace(printed, wrong)).false_statements()


def test_a_range_over_the_bold_rows_alone_is_found(monkeypatch):
    ranked = table.Table.ranked
    monkeypatch.setattr(table.Table, "ranked", lambda self, *column: ranked(self.primary, *column))
    assert "Over the main and the secondary" in "".join(Report(simulated(*SECONDARY)).false_statements())


def test_a_caption_that_speaks_of_tests_outside_its_figure_is_found(monkeypatch):
    monkeypatch.setattr(RowSetResults, "of", lambda self, tests: self)
    assert "figure-roc-1: ROC curves" in "".join(Report(simulated(*MANY_TESTS)).false_statements())


def test_a_range_says_so_where_a_row_has_no_figure(monkeypatch):
    study = "aimed lofty", "cohort"
    assert Report(simulated(*study)).false_statements() == []
    monkeypatch.setattr(table.Table, "withholds", lambda *_: False)
    assert "has no figure" in "".join(Report(simulated(*study)).false_statements())


def test_a_range_runs_upwards_as_it_is_printed():
    wide, narrow = Estimate(0.976, 0.94, 0.99), Estimate(0.977, 0.967, 0.986)
    rows = [table.row(npv=table.estimate(each, "percent")) for each in (wide, narrow)]
    ranked = table.grouped({"npv": "NPV", "ci": "CI"}, [("", rows)]).ranked("npv")
    assert [cell.text for cell in ranked] == ["97.7%", "98%"]
