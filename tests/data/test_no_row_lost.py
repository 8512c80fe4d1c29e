"""No join or long layout loses, doubles or merges a unit. Expected values are the records that were written out."""

import random

import numpy as np
import pytest

from rocreport.data.cells.identifiers import near_matches
from rocreport.data.cohort import Truth
from tests.data.layout.test_joining import JOIN, LONG, csv
from tests.data.reading import pairs, read, refusal, study_text

EYES = f"{JOIN}, cluster: id"


@pytest.mark.parametrize("seed", range(48))
def test_each_unit_keeps_its_own_values(seed):
    draw = random.Random(seed)
    shape, clustered, selects, excludes = ("unit", "patient", "long")[seed % 3], seed & 1, seed & 2, seed & 4
    clustered = clustered or shape == "patient"
    units = []
    for patient in range(20):
        shared = {"pt": f"P{patient}", "site": "AB"[patient % 3 == 2], "age": 10 if patient % 5 == 4 else 50}
        for eye in "LR"[: draw.randint(1, 2) if clustered else 1]:
            x = patient if shape == "patient" else len(units)
            lacks = patient > 1 and (patient % 4 == 3 if shape == "patient" else draw.random() < 0.3)
            y = patient if patient < 2 else draw.choice([0, 1, None])
            units.append({**shared, "id": f"P{patient}{eye}", "x": None if lacks else x, "y": y})
    key = "pt" if shape == "patient" else "id"

    def file(header, rows):
        return csv(header, draw.sample(rows, len(rows)))

    def cells(*names):
        return [tuple(unit[name] for name in names) for unit in units]

    if shape == "long":
        rows = [(*each, None, None) for each in cells("id", "pt", "site", "y")]
        rows += [(name, None, None, None, x, age) for name, x, age in cells("id", "x", "age")]
        main, joined, dataset = file(("id", "pt", "site", "y", "x", "age"), rows), [], LONG
    else:
        main = file(("id", "pt", "site", "y"), cells("id", "pt", "site", "y"))
        joined = [file((key, "x", "age"), list(dict.fromkeys(cells(key, "x", "age"))))]
        dataset = f"id: {key}, join: other.csv"
    dataset += ", cluster: pt" * bool(clustered) + ", where: {site: A}" * bool(selects)
    more = "exclude: {column: age, below: 18, reason: Child}" if excludes else ""
    cohort = read(main, joined=joined, dataset=dataset, more=more)
    within = [unit for unit in units if not selects or unit["site"] == "A"]
    kept = [unit for unit in within if not excludes or unit["age"] >= 18]
    expected = [(unit[key], (unit["x"], int(Truth.UNVERIFIED) if unit["y"] is None else unit["y"])) for unit in kept]
    found = zip(cohort.ledger.id[cohort.ledger.included], pairs(cohort), strict=True)
    assert sorted(found, key=str) == sorted(expected, key=str)
    assert (len(cohort.ledger.fate), cohort.ledger.outside) == (len(units), len(units) - len(within))


@pytest.mark.parametrize(
    ("main", "other", "words"),
    [
        ("id,x,y\nA1,1,0\nA1,2,1\n", "id,x,y\nB1,3,1\nB1,3,1\n", '"B1" has several rows'),
        ("id,y\nA1,0\nA1,1\n", "id,x\nA1,3\nA1,\n", '"A1" has several rows'),
        ("id,eye,y\nA1,L,0\nA1,R,1\n", "id,eye,x\nA1,L,3\n", 'both have the column "eye"'),
        ("id,x,y\nA1,,0\nA2,2,1\n", "id,x,y\nA1,3,0\n", 'both have the column "x"'),
    ],
)
def test_two_eyes_are_never_made_one(main, other, words):
    assert words in refusal(main, joined=[other], dataset=EYES)


def test_a_long_layout_does_not_make_a_cluster_one_row():
    assert "several rows" in refusal("id,x,y\nA,1,0\nA,,0\nB,2,1\n", dataset=f"{LONG}, cluster: id")


@pytest.mark.parametrize("dataset", ["id: id", "cluster: id", LONG, JOIN])
@pytest.mark.parametrize(
    ("first", "second"),
    [("943 476 5900", "9434765900"), ("12-345", "12345"), ("007", "7"), ("1-002", "1-2"), ("1-002", "1002")],
)
def test_near_duplicates_need_the_studys_word(dataset, first, second):
    data, joined = f"id,x,y\n{first},1,0\n55,2,1\n", [f"id,x,y\n{second},3,1\n"]
    if dataset != JOIN:
        data, joined = f"{data}{second},3,1\n", []
    assert f'"{second}" is "{first}" in data.csv, line 2' in refusal(data, joined=joined, dataset=dataset)
    assert pairs(read(data, joined=joined, dataset=f"{dataset}, repeats: people")) == [(1, 0), (2, 1), (3, 1)]


def test_identifiers_that_break_in_different_places_differ():
    data = "id,x,y\n1-12,1,0\n11-2,2,1\n1.1,3,0\n1.10,4,1\n"
    assert len(pairs(read(data, dataset=LONG))) == 4


def test_a_count_that_equals_the_sum_of_the_others_is_no_total():
    data, text = "x,y,n\n1,1,190\n1,0,170\n0,1,10\n0,0,130\n", study_text("count: n", test="positive: 1")
    assert read(data + "0,,500\n", text).ledger.count.sum() == 1000
    for total in (",,500\n", "2,2,500\n", "Total,,500\n"):
        assert "sums up the others" in refusal(data + total, text)


@pytest.mark.parametrize("main", ["id,x,y\nP1,2.5,0\nP2,,1\n", "id;x;y\nP1;2,5;0\nP2;;1\n"])
def test_a_file_does_not_take_anothers_decimal_mark(main):
    message = refusal(main, joined=["id;x\nP2;1.300\n"], dataset=JOIN)
    assert "other.csv, line 2" in message
    assert "could be" in message


@pytest.mark.parametrize("variable", ["formula: v * 2", "formula: w + v", "from: v, recode: {2: 0}"])
def test_a_fault_is_traced_through_a_variable(variable):
    main, other = "id,y,w\nP1,0,1\nP2,1,2\nP3,0,3\n", "id,v\nP3,1\nP2,2\nP1,high\n"
    assert "other.csv, line 4" in refusal(main, joined=[other], dataset=JOIN, more=f"variables: {{x: {{{variable}}}}}")


def test_three_spellings_are_one_group():
    assert near_matches(np.array(["P 2", "P3", "P-02", "P2"], object)) == [["P 2", "P-02", "P2"]]
