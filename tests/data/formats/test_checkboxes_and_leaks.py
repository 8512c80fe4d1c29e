"""Simulated files. The expected counts follow from how the rows are made."""

import re

import pytest

from rocreport.errors import InputError
from rocreport.study.load import parse_study
from tests.support import read_cohort

TEST = "tests: [{column: x, direction: higher}]\n"
RAW = "id,x,a_complete,dx___1,dx___2,b_complete", "dx___1", ("0", "1"), ("0", "2")
LABELLED = (
    "id,x,Complete?,Diagnosis (choice=MI),Diagnosis (choice=PE),Complete?",
    "Diagnosis (choice=MI)",
    ("Unchecked", "Checked"),
    ("Incomplete", "Complete"),
)
PEOPLE = "id,d,x,age,seen,mrn\n" + "".join(
    f"P{i},{i % 2},{i + 1},{40 + i},2020-05-05,{770000 + i}\n" for i in range(20)
)


def read(study, data):
    return read_cohort(parse_study(study.encode(), "study.yaml").study, data.encode())


def refusal(study, data):
    with pytest.raises(InputError) as raised:
        read(study, data)
    return " ".join(fault.message for fault in raised.value.faults)


@pytest.mark.parametrize("layout", ["wide", "long"])
@pytest.mark.parametrize(("header", "box", "tick", "status"), [RAW, LABELLED])
def test_each_meaning_of_an_unfilled_form_can_be_copied_from_the_refusal(layout, header, box, tick, status):
    # Two cases, two controls of whom one has the other diagnosis on an incomplete form, and three unfilled forms.
    rows = [(1, 0, 1), (1, 0, 0), (0, 0, 1), (0, 1, 0), *[(0, 0, 0)] * 3]
    lines = [f"P{i},{i},{status[1]},{tick[a]},{tick[b]},{status[done]}" for i, (a, b, done) in enumerate(rows)]
    data = "\n".join([header, *lines, *(["P0,,,,,"] if layout == "long" else [])]) + "\n"
    study = (
        f"dataset: {{path: data.csv, id: id, layout: {layout}}}\n{TEST}state: {{column: BOX, positive: {tick[1]}}}\n"
    )
    said = refusal(study.replace("BOX", box), data)
    assert "exclu" not in said.lower()
    for advice, controls in zip(re.findall(r"variables: .*?}}}", said), (2, 5), strict=True):
        truth = read(study.replace("BOX", "answer") + advice, data).truth
        assert ((truth == 1).sum(), (truth == 0).sum(), len(truth)) == (2, controls, 7)


@pytest.mark.parametrize(
    "use",
    [
        "subgroups: [dx___1]",
        "exclude: [{column: dx___1, values: 1, reason: MI}]",
        "variables: {v: {formula: dx___1 == 1}}\nsubgroups: [v]",
    ],
)
def test_an_unfilled_form_is_no_answer_anywhere(use):
    data = "d,x,dx___1,f_complete\n1,1,1,2\n0,2,0,2\n1,3,0,2\n0,4,0,0\n"
    assert "never filled" in refusal(f"dataset: data.csv\nstate: {{column: d, positive: 1}}\n{TEST}{use}", data)


def test_the_advice_keeps_a_titre_below_its_limit():
    data, study = "d,x\n0,<1:40\n0,40\n1,80\n1,160\n", "dataset: data.csv\nstate: {column: d, positive: 1}\n"
    advice = re.search(r"variables: .*?}}}", refusal(study + TEST, data))[0]
    cohort = read(study + TEST.replace(" x", " result") + advice, data)
    assert (cohort.readings["result"].value >= 40).tolist() == [False, True, True, True]


def with_variables(**formulas):
    variables = "".join(f"  {name}: {{formula: '{formula}'}}\n" for name, formula in formulas.items())
    return f"dataset: {{path: data.csv, id: id}}\nstate: {{column: d, positive: 1}}\nvariables:\n{variables}"


@pytest.mark.parametrize(
    "formulas",
    [
        {"v": 'ifelse(id == "P3", years("1951-07-23", seen), age)'},
        {"odd": "age == 43", "v": "ifelse(odd, 1951, age)"},
        {"own": 'years("1951-07-23", seen)', "v": 'ifelse(id != "P3", age, own)'},
        {"v": 'age + (id == "P3") * 1951'},
        {"v": "mrn - 1951"},
    ],
)
def test_one_persons_value_is_not_printed(formulas):
    cohort = read(with_variables(**formulas) + TEST.replace(" x", " v"), PEOPLE)
    assert len(cohort.source.definitions) == len(formulas)
    assert "1951" not in repr(cohort.source.definitions)


@pytest.mark.parametrize(
    "test",
    [
        "column: mrn",
        "column: w",
        "column: x, cutoffs: [{formula: w}]",
        "column: x, cutoffs: [{by: w, values: {0: 1, 2: 2}}]",
    ],
)
def test_an_identifier_is_no_result(test):
    study = with_variables(v="mrn - 770003", w="2 * v").replace("id: id", "id: mrn")
    assert "never printed" in refusal(f"{study}tests: [{{direction: higher, {test}}}]", PEOPLE)
