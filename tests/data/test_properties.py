"""Seeded searches: the ledger always adds up, and a mangled file gives results or a clear refusal."""

import random
from collections import Counter

import pytest

from rocreport.analyses.participants.baseline import count_participants
from rocreport.data.cohort import INCLUDED, OUTSIDE_STUDY
from rocreport.errors import InputError
from rocreport.run import analyse
from rocreport.study.load import parse_study
from tests.data.formats.test_formats import HERE, ROWS, workbook
from tests.data.reading import study_text
from tests.support import loaded_from, loaded_of

LEDGER_STUDY = """
dataset: {path: data.csv, count: n, where: {site: [a, b]}}
state: {column: y, positive: ill, negative: well, indeterminate: unsure}
exclude: [{column: age, below: 18, reason: Young}, {column: age, values: [""], above: 80, reason: Old or unknown}]
tests: [{column: x, direction: higher, indeterminate: void}]
"""


def naive_fate(site, age, count):
    if site == "c" or count == 0:
        return OUTSIDE_STUDY
    if age != "" and age < 18:
        return 0
    return 1 if age == "" or age > 80 else INCLUDED


@pytest.mark.parametrize("seed", range(40))
def test_the_ledger_adds_up(seed):
    pick = random.Random(seed).choice
    choices = ("abc", ["", 5, 18, 80, 81], range(4), ["ill", "well", "unsure", ""], ["", "void", 1, "<2"])
    rows = [("a", 40, 1, "ill", 2), ("b", 40, 1, "well", 1), ("a", 5, 1, "ill", 1), ("a", 81, 1, "", 1)]
    rows += [tuple(map(pick, choices)) for _ in range(seed * 2)]
    loaded = loaded_of(LEDGER_STUDY, "site,age,n,y,x\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    assert loaded.cohort.ledger.fate.tolist() == [naive_fate(*row[:3]) for row in rows]
    assert loaded.cohort.ledger.row.tolist() == list(range(2, len(rows) + 2))
    expected = Counter()
    for site, age, count, state, _ in rows:
        fate = naive_fate(site, age, count)
        expected[state if fate == INCLUDED else fate] += count
    people = count_participants(loaded.design)
    counted = [*(gone.count for gone in people.exclusions), people.positive, people.negative]
    counted += [people.indeterminate, people.unverified]
    assert counted == [expected[key] for key in (0, 1, "ill", "well", "unsure", "")]
    assert sum(counted) == people.total == sum(row[2] for row in rows if row[0] != "c")


STUDY = b"""title: "A study"
dataset: {path: data.csv, id: id, missing: [999]}
state: {column: y, positive: 1}
exclude:
  - {column: age, below: 18, reason: Young}
tests:
  - column: x
    direction: higher
    cutoffs: [2.5, "> 3", youden, {min_sensitivity: 90%}]
    intervals: [2, 4]
  - {column: grade, levels: [low, mid, high], cutoffs: [mid]}
costs: {false_negative: 3, false_positive: 1}
prevalence: 0.2
subgroups: [{column: age, breaks: [50]}]
characteristics: [age, grade]
analysis: {resamples: 200, partial_auc: {specificity: [0.8, 1]}}
"""
DATA = b"id,x,y,age,grade\n" + b"".join(
    b"p%d,%d.5,%d,%d,%s\n" % (row, row % 7, row % 2, 15 + 5 * row, [b"low", b"mid", b"high"][row % 3])
    for row in range(14)
)
DEBRIS = [
    *(letter.encode() for letter in "\n\r\t\0 ,;:.-#\"'[]{}<>%&*!|?\\0195“≥−\xa0\ufeff"),
    *(b"\xff", b"\x81", b"nan", b"inf", b"1e999", b"1e-999", b"NA", b"[]", b"{}", b'""', b"---\n", b"9" * 30, b"- "),
]


def mangled(content, rng):
    for _ in range(rng.randint(1, 2)):
        start, lines = rng.randrange(len(content) + 1), content.splitlines(keepends=True) or [b""]
        line = rng.randrange(len(lines))
        content = rng.choice(
            [
                content[:start] + rng.choice(DEBRIS) + content[start:],
                content[:start] + rng.choice(DEBRIS) + content[start + rng.randint(1, 6) :],
                content[:start] + content[start + rng.randint(1, 6) :],
                content[:start],
                b"".join(lines[:line] + lines[line + 1 :]),
                b"".join(lines[: line + 1] + lines[line:]),
            ]
        )
    return content


def outcome(study_bytes, data, *, analysed):
    try:
        study_file = parse_study(study_bytes, "study.yaml")
        with study_file.locating():
            loaded = loaded_from(study_file.study, data)
            if analysed:
                analyse(loaded)
    except InputError as error:
        assert error.faults
        for fault in error.faults:
            assert fault.place
            assert fault.message.endswith((".", "?", ")")), fault.message
        return "refused"
    return "read"


@pytest.mark.slow
@pytest.mark.parametrize("part", ["study", "data"])
def test_mangled_text_gives_results_or_a_refusal(part):
    seen = Counter()
    for seed in range(300):
        rng = random.Random(seed)
        files = (mangled(STUDY, rng), DATA) if part == "study" else (STUDY, mangled(DATA, rng))
        seen[outcome(*files, analysed=seen["read"] < 10)] += 1
    assert min(seen["read"], seen["refused"]) >= 10


@pytest.mark.parametrize("name", ["user_missing.sav", "single_precision.dta", "workbook"])
def test_mangled_binary_files_give_results_or_a_refusal(name):
    content = workbook(Data=ROWS) if name == "workbook" else (HERE / name).read_bytes()
    study = study_text().encode()
    assert outcome(study, content, analysed=False) == "read"
    assert "refused" in {outcome(study, mangled(content, random.Random(seed)), analysed=False) for seed in range(100)}
