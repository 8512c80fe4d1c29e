"""What `check` finds, as data."""

from pathlib import Path

import pytest

from rocreport.build.check import check_study
from rocreport.data.cohort import Status, Truth
from rocreport.data.review import ColumnSummary

DATA = b"x,y,sex,n\n9,1,F,1\n>12,1,M,0\n,1,F,2\n3,0,,4\n1,0,M,5\n"
STUDY = """\
dataset: data.csv
variables: {inverse: {formula: 20 / n}}
state: {column: y, positive: 1}
tests: {column: x, direction: higher}
characteristics: sex
"""


def test_it_gives_numbers_and_names():
    checked = check_study(STUDY.encode(), Path("unsaved.yaml"), DATA)
    (test,) = checked.tests
    assert (checked.records, checked.participants.positive, checked.negative_labels["y"]) == (5, 3, "0")
    assert test.counts[Truth.POSITIVE] == {Status.USABLE: 2, Status.MISSING: 1, Status.INDETERMINATE: 0}
    assert (test.results.span, test.results.censored) == (pytest.approx((1, 12)), 1)
    assert checked.groups == (ColumnSummary("sex", {"F": 2, "M": 2}, missing=1),)
    assert checked.variables == (ColumnSummary("inverse", {}, 0, span=(4, 20), undefined=1, is_used=False),)
    assert "stard.funding" in [item.key for item in checked.open_items]


@pytest.mark.parametrize(
    ("study", "data", "place"),
    [
        (STUDY.replace("higher", "up"), DATA, "study.yaml, line 4"),
        (STUDY, None, "study.yaml, line 1"),
        (STUDY, DATA.replace(b"9,", b"nine,"), 'data.csv, line 2, column "x"'),
    ],
    ids=["study", "absent file", "cell"],
)
def test_faults_are_returned_with_their_place(tmp_path, study, data, place):
    (fault,) = check_study(study.encode(), tmp_path / "study.yaml", data)
    assert str(fault.place).endswith(place)
