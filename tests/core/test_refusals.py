"""What a study cannot have, and the words that say why."""

import pytest

from rocreport.errors import InputError
from tests.support import results_of

XY = "dataset: data.csv\nstate: {column: y, positive: 1}\n"
YOUDEN = "tests: [{column: x, direction: higher, cutoffs: [youden]}]\n"
AT_ONE = YOUDEN.replace("youden", "1")
FOUR = "x,y\n1,0\n2,1\n3,0\n4,1\n"


@pytest.mark.parametrize(
    ("study", "data", "words"),
    [
        (XY + YOUDEN + "costs: {false_negativ: 3, false_positive: 1}", FOUR, ["false_negativ", "false_negative"]),
        (XY + YOUDEN + "prevalence: 0.1\nprevalence: 0.2", FOUR, ["prevalence"]),
        (XY + "tests: [{column: x}]", FOUR, ["direction"]),
        (XY + YOUDEN, FOUR + "5,unsure\n", ["unsure"]),
        (XY + YOUDEN, "x,y\n1,well\n2,ill\n", ["well", "ill"]),
        (XY + YOUDEN + "design: case-control\ncosts: {false_negative: 3, false_positive: 1}", FOUR, ["prevalence"]),
        (XY.replace("data.csv", "{path: data.csv, id: id}") + YOUDEN, "id,x,y\na,1,0\nb,2,1\nb,3,1\n", ["cluster"]),
        (XY + AT_ONE.replace("higher", "lower"), FOUR + "≥1,0\n", ["≥1,", "<= 1."]),
        (XY + AT_ONE, FOUR + "<2,0\n", ["<2", "either side"]),
        (XY + AT_ONE.replace("[1]", "[2e7]"), FOUR + ">10000000,1\n", [">10000000,", "either side"]),
        (XY + YOUDEN.replace("cutoffs: [youden]", "intervals: [1]"), FOUR + "≤1,0\n", ["≤1,", "either side"]),
        (
            XY.replace("data.csv", "{path: data.csv, cluster: p}") + YOUDEN + "validation: {column: set, values: b}",
            "p,set,x,y\n1,a,1,0\n2,a,2,1\n2,b,3,1\n3,b,1,0\n",
            ["1 of the clusters", "both sides"],
        ),
    ],
)
def test_refusals_name_their_cause(study, data, words):
    with pytest.raises(InputError) as refusal:
        results_of(study, data)
    assert [word for word in words if word not in str(refusal.value)] == []
