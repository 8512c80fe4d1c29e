"""Long layouts and joined tables."""

import io
import random

import pandas as pd
import pytest

from rocreport.data.cohort import INCLUDED, OUTSIDE_STUDY, Truth
from tests.data.reading import pairs, read, refusal, study_text

LONG, JOIN = "id: id, layout: long", "id: id, join: other.csv"
STATES = "id,y\nP1,0\nP2,1\nP3,0\n"


def csv(header, rows):
    return "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in [header, *rows])


@pytest.mark.parametrize("seed", range(20))
def test_a_record_scattered_over_rows_and_files_is_put_together_again(seed):
    draw = random.Random(seed)
    people = {f"P{at}": {"x": draw.choice([None, 1.5, 2, 3, at]), "y": draw.choice([None, 0, 1])} for at in range(30)}
    people |= {"P30": {"x": 1, "y": 0}, "P31": {"x": 2, "y": 1}}
    files = [[("P30", None, None)] for _ in range(3)]
    for name, person in people.items():
        for x, y in [(person["x"], None), (None, person["y"]), ("NA", None)] * draw.randint(1, 2):
            draw.choice(files).append((name, x, y))
    for rows in files:
        draw.shuffle(rows)
    main, *joined = (csv(("id", "x", "y"), rows) for rows in files)
    cohort = read(main, joined=joined, dataset=f"{LONG}, join: [a.csv, b.csv]")
    expected = {
        name: (each["x"], Truth.UNVERIFIED if each["y"] is None else each["y"]) for name, each in people.items()
    }
    assert dict(zip(cohort.ledger.id, pairs(cohort), strict=True)) == expected
    for file, rows in zip(cohort.ledger.files, files, strict=True):
        assert file.row.tolist() == list(range(2, len(rows) + 2))
        assert cohort.ledger.id[file.entry].tolist() == [row[0] for row in rows]


def test_nobody_is_lost_and_each_file_keeps_its_own_way_of_writing():
    text = study_text("id: id, join: {path: other.csv, id: MRN, skip_rows: 2}")
    cohort = read(STATES, text, ["MRN;x\n;mg/L\nP4;9\nP2;2,25\nP1;1\n"])
    assert pairs(cohort) == [(1, 0), (2.25, 1), (None, 0), (9, Truth.UNVERIFIED)]
    assert (cohort.source.identifiers, cohort.source.identifiers_in_all) == (3, 4)
    assert "could be" in refusal(STATES, joined=["id;x\nP1;1.250\nP2;900\n"], dataset=JOIN)


def test_two_values_are_refused_with_both_rows_unless_that_person_has_left():
    data = "id,y,x\nP1,0,1\nP2,1,2\nP1,0,1.0\nP3,0,5\nP3,,NA\nP3,,6\n"
    assert 'line 5, column "x": "P3" has two values: "5" here, and "6" in data.csv, line 7' in refusal(
        data, dataset=LONG
    )
    assert pairs(read(data, dataset=LONG, more="exclude: {column: id, values: P3, reason: Unclear}")) == [
        (1, 0),
        (2, 1),
    ]
    message = refusal(STATES, joined=["id,x,y\nP1,1,0\nP2,2,1\nP3,3,1\n"], dataset=JOIN)
    assert 'data.csv, line 4, column "y": "P3" has two values: "0" here, and "1" in other.csv, line 4' in message
    assert "has two values" in refusal(
        data, study_text(LONG, more="variables: {z: {formula: x}}").replace("n: x", "n: z")
    )


def test_a_fault_names_the_file_and_row_that_the_cell_came_from():
    assert 'other.csv, line 3, column "x": "high"' in refusal(STATES, joined=["id,x\nP2,2\nP1,high\n"], dataset=JOIN)
    message = refusal("id,x,y\nP1,,0\nP2,2,1\n", joined=["id,x\nP2,2\nP1,high\n"], dataset=JOIN)
    assert 'other.csv, line 3, column "x": "high"' in message


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("id,x\nP1,1\nP-002,2\n", '"P-002" is "P2" in data.csv'),
        ("id,x\nP1,1\np2,2\n", "differ only in letter case"),
        ("id,x\n17,1\n18,2\n", "No identifier of other.csv"),
        ("id,x\nP1,1\nP2,2\n,3\nP3,7\n", "belongs to nobody"),
        ("id,x\nP1,1\nP2,2\nP3,4\nTotal,7\n", "skip_rows: [5] in its entry under dataset.join"),
        ("who,x\nP1,1\nP2,2\n", "give that as id"),
        ("id,xx\nP1,1\nP2,2\n", 'data.csv and other.csv has no column "x". Did you mean "xx"?'),
    ],
)
def test_what_cannot_be_matched(other, words):
    assert words in refusal(STATES, joined=[other], dataset=JOIN)


def test_a_patients_row_serves_each_of_their_lesions():
    cohort = read(
        "id,x,y\nP1,1,0\nP1,5,1\nP2,3,0\nP3,4,1\n",
        joined=["id,age\nP3,10\nP2,60\nP1,70\n"],
        dataset=f"{JOIN}, cluster: id",
        more="exclude: [{column: age, below: 18, reason: Child}, {column: x, values: 1, reason: Small}]",
    )
    assert pairs(cohort) == [(5, 1), (3, 0)]
    assert [file.fate.tolist() for file in cohort.ledger.files] == [[1, INCLUDED, INCLUDED, 0], [0, INCLUDED, INCLUDED]]
    assert "is repeated" in refusal(STATES + "P1,0\n", joined=["id,x\nP1,1\nP2,2\n"], dataset=JOIN)


def test_where_picks_people_or_their_rows():
    data = (
        "id,event,site,x,y\n1,base,A,1,\n1,day7,,8,\n1,end,,,0\n2,base,A,2,\n2,end,,,1\n3,base,B,3,\n3,end,,,1\n"
        "4,day7,A,9,\n"
    )
    cohort = read(data, dataset=f"{LONG}, where: {{site: A, event: [base, end]}}")
    assert (pairs(cohort), cohort.ledger.outside) == ([(1, 0), (2, 1)], 2)
    assert (cohort.ledger.files[0].fate != OUTSIDE_STUDY).tolist() == [1, 0, 1, 1, 1, 0, 0, 0]


def test_a_formula_over_a_laboratorys_rows():
    data = "id,assay,value,y\n1,CRP,6,0\n1,PCT,2,0\n2,pct,4,1\n2,CRP,2,1\n3,CRP,1,1\n"
    variables = (
        "variables: {crp: {from: value, where: {assay: CRP}}, pct: {from: value, where: {assay: PCT}},"
        " x: {formula: crp / pct}}"
    )
    assert pairs(read(data, dataset=LONG, more=variables)) == [(3, 0), (0.5, 1), (None, 1)]
    assert 'No row has "PTC"' in refusal(data, dataset=LONG, more=variables.replace("PCT", "PTC"))
    assert "needs layout: long" in refusal(data, dataset="id: id", more=variables)


def test_sheets_of_one_workbook():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"id": [1, 2, 3], "y": [0, 1, 1]}).to_excel(writer, sheet_name="Clinic", index=False)
        pd.DataFrame({"id": ["3", "1"], "x": [7, 5]}).to_excel(writer, sheet_name="Lab", index=False, startrow=2)
    data = book.getvalue()
    cohort = read(data, joined=[data], dataset="id: id, sheet: Clinic, join: {sheet: Lab}")
    assert pairs(cohort) == [(5, 0), (None, 1), (7, 1)]
    assert "name both sheets" in refusal(data, joined=[data], dataset="id: id, join: {sheet: Lab}")
    assert "Name one with sheet in its entry" in refusal("id,y\n1,0\n", joined=[data], dataset=JOIN)


def test_an_identifier_that_a_spreadsheet_rounded_is_refused():
    message = refusal("id,y\n123456789012,0\n2,1\n", dataset=JOIN, joined=["id,x\n1.23457E+11,1\n2,6\n"])
    assert 'other.csv, line 2, column "id": "1.23457E+11" has lost digits' in message


def test_someone_with_no_row_is_not_taken_for_a_blank_answer():
    keys = {"dataset": JOIN, "state": "positive: 1, negative: ''", "joined": ["id,x\nP1,1\nP2,6\nP9,3\n"]}
    assert "1 of those in a joined table have no row in data.csv" in refusal("id,y,z\nP1,,a\nP2,1,a\n", **keys)
    exclude = "exclude: {column: z, values: '', reason: Not enrolled}"
    assert pairs(read("id,y,z\nP1,,a\nP2,1,a\n", more=exclude, **keys)) == [(1, 0), (6, 1)]
    assert pairs(read("id,y\nP2,1\n", **keys)) == [(6, 1), (1, 0), (3, 0)]  # a register of the cases


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ("x: {formula: w / v}", ['other.csv, line 2, column "v"']),
        ("x: {formula: ln(w * v)}", ['data.csv, line 3, column "w"', "also come from other.csv, line 2."]),
        ("d: {formula: w * v}, x: {formula: 1 / d}", ["data.csv, line 3", "also come from other.csv, line 2."]),
    ],
)
def test_a_fault_in_a_formula_names_the_joined_file_and_its_row(variables, words):
    text = study_text(JOIN, more=f"variables: {{{variables}}}")
    message = refusal("id,y,w\nP1,0,1\nP2,1,2\n", text, joined=["id,v\nP2,0\nP1,4\n"])
    assert all(each in message for each in words), message


@pytest.mark.parametrize(
    "use",
    [
        "dataset: {LONG}\ntests: [{column: v, direction: higher, name: x, where: {g: LABEL}}]\nvariables: {OTHER}",
        "dataset: {LONG}\ntests: [{column: x, direction: higher}]\nvariables: {x: {from: v, where: {g: LABEL}}, OTHER}",
        "dataset: {LONG, where: {g: LABEL}}\ntests: [{column: v, direction: higher, name: x}]\nvariables: {OTHER}",
    ],
)
@pytest.mark.parametrize(
    ("label", "other", "words"), [("aa", "Aa", "letter case"), ("Baseline", "Base", "another way")]
)
def test_a_label_under_where_is_guarded_in_a_long_layout(use, label, other, words):
    data = csv(("id", "y", "g", "v"), [("P1", 0, label, 1), ("P2", 1, label, 2), ("P2", 1, other, 3)])
    text = use.replace("LONG", f"path: data.csv, {LONG}").replace("LABEL", label) + "\nstate: {column: y, positive: 1}"
    message = refusal(data, text.replace("OTHER", ""))
    cure = f'other: {{from: "g", where: {{"g": "{other}"}}}}'
    assert all(each in message for each in ('line 4, column "g"', words, cure)), message
    assert pairs(read(data, text.replace("OTHER", cure))) == [(1, 0), (2, 1)]


def test_a_doubtful_label_counts_only_in_rows_that_could_be_used():
    rows = [("P1", 0, "Baseline", "CRP", 1), ("P2", 1, "Baseline", "CRP", 2), ("P2", 1, "Base", "Urea", 3)]
    data = csv(("id", "y", "g", "lab", "x"), [*rows, ("P1", 0, "Base", "CRP", None), ("P3", 0, "Base", "CRP", 4)])
    keys = {"dataset": LONG, "test": "direction: higher, where: {g: Baseline, lab: CRP}"}
    assert 'line 6, column "g"' in refusal(data, **keys)
    assert pairs(read(data, more="exclude: {column: id, values: P3, reason: Left}", **keys)) == [(1, 0), (2, 1)]
