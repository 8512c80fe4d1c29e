"""A fault says where its cells are, and each of its cures removes it."""

import pickle
from io import BytesIO

import openpyxl
import pytest

from rocreport.errors import InputError
from rocreport.study.editor import edited
from tests.data.reading import column, pairs, read, study_text

PLAIN = "x,y,site\n1,0,Leeds\n2,0,York\n3,1,Leeds\n4,1,York\n5,1,Hull\n"
SEEN_TWICE = "patient,x,y\na,1,0\na,1,0\nb,2,0\nc,3,1\nd,4,1\n"
UNDETERMINED = column("3", "4", "Undetermined", "Undetermined", "39.5")
JOINED = {"dataset": "id: id, join: lab.csv"}
STATES = "id,y\na,0\nb,0\nc,1\nd,1\n"


def workbook(**sheets):
    book, content = openpyxl.Workbook(write_only=True), BytesIO()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(content)
    return content.getvalue()


def faults_of(data, text, joined=()):
    try:
        read(data, text, joined)
    except InputError as error:
        return error.faults
    return ()


def cured(text, cure):
    return edited(text.encode(), cure.edits).decode()


def case(title, data, cures, joined=(), **keys):
    return pytest.param(data, study_text(**keys), joined, cures, id=title)


CASES = [
    case("a word among results", UNDETERMINED, 4),
    case("a word that names its side", column("3", "4", "<LOD", "5"), 3),
    case("a word among percentages", "x,y\n1%,0\n2%,0\nND,0\n3%,1\n4%,1\n", 4),
    case("a unit in a row of its own", PLAIN + "mg,1,York\n", 5),
    case("an infinite result", column("3", "1e999"), 1),
    case(
        "a word in a long layout",
        "id,kind,x,y\na,crp,1,0\na,wbc,9,0\nb,crp,ND,0\nc,crp,3,1\nd,crp,4,1\n",
        4,
        dataset="id: id, layout: long",
        test="direction: higher, where: {kind: crp}",
    ),
    case(
        "a word in a formula",
        "z,y\n1,0\n2,0\nlost,0\n3,1\n4,1\n",
        1,
        more="variables: {x: {formula: z * 2}}",
    ),
    case("an unlisted state", "x,y\n1,0\n2,0\n3,maybe\n4,1\n5,1\n", 5, state="positive: 1, negative: 0"),
    case("a doubtful negative", "x,y\n1,1\n2,1\n3,unknown\n4,1\n5,1\n", 5),
    case("an unlisted result", "x,y\n+,0\n-,0\n?,1\n+,1\n-,1\n", 5, test='positive: "+", negative: "-"'),
    case("an unlisted level", "x,y\nlow,0\nlow,0\nmid,1\nhigh,1\nlow,1\n", 5, test="levels: [low, high]"),
    case(
        "an unlisted state of a secondary analysis",
        "x,y,z\n1,0,no\n2,0,no\n3,1,maybe\n4,1,yes\n5,1,yes\n",
        5,
        more="secondary: {name: Other, state: {column: z, positive: yes, negative: no}}",
    ),
    case("a misspelt label", "x,y\n1,well\n2,cancer\n", 1, state="positive: [canser]"),
    case("a code", column("3", "4", "999", "999", "5"), 2),
    case("a repeated identifier", SEEN_TWICE, 2, dataset="id: patient"),
    case("an undeclared identifier", SEEN_TWICE, 4),
    case("alike identifiers", "id,x,y\n07,1,0\n7,2,1\n", 1, dataset="id: id"),
    case("a decimal mark", column("1,250"), 2),
    case(
        "a date order",
        "a,b,y\n01/02/2020,03/04/2020,0\n01/02/2020,05/06/2020,1\n",
        2,
        more='variables: {x: {formula: "days(a, b)"}}',
    ),
    case("an encoded label", PLAIN.replace("Leeds", "Киев").encode("cp1251"), 4, more="subgroups: site"),
    case("a wrong encoding", PLAIN.replace("Leeds", "Zürich").encode(), 6, dataset="encoding: ascii"),
    case("two sheets", workbook(A=PLAIN, B=PLAIN), 2, name="data.xlsx"),
    case("a misspelt sheet", workbook(Data=PLAIN), 1, name="data.xlsx", dataset="sheet: Dat"),
    case("a total", "id,x,y\nP1,1,0\nP2,2,0\nP3,3,1\nTotal,6,\n", 1),
    case("a row of units", PLAIN.replace("site\n", "site\nmg/L,code,town\n"), 1),
    case("a row that is too long", PLAIN + "a,b,c,d\n", 1),
    case("a joined row", STATES, 5, ["id,x\na,1\nb,2\nc,3\nd,lost\n"], **JOINED),
    case("a joined sheet", STATES, 2, [workbook(A="id,x\na,1\nc,3\n", B="id,x\na,1\nc,3\n")], **JOINED),
    case("a joined identifier", STATES, 1, ["pid,x\na,1\nb,2\nc,3\nd,4\n"], **JOINED),
    case("a misspelt column", PLAIN, 1, more="subgroups: sites"),
    case("a misspelt column in a list", PLAIN, 1, test="direction: higher, adjust_for: [sites]"),
    case("a misspelt column as a key", PLAIN, 1, dataset="where: {sites: Leeds}"),
    case("a misspelt key", PLAIN, 1, test="directon: higher"),
    case("an unmet limit", PLAIN, 1, more="exclude: {column: x, above: 9, reason: High}"),
    case("an unmet value", PLAIN, 2, more="exclude: {column: site, values: Hul, reason: Far}"),
    case("one unmet value", PLAIN, 1, more="exclude: {column: site, values: [Hull, Bath], reason: Far}"),
    case("an exclusion that is met", PLAIN, 1, more="exclude: {column: x, above: 4, reason: High, none: true}"),
]
# What these cures say is true of the cell, and leaves the table with another fault.
LEAVE_ANOTHER = {"a doubtful negative": "Nobody has a negative state", "an undeclared identifier": "is repeated"}


@pytest.mark.parametrize(("data", "text", "joined", "cures"), CASES)
def test_each_cure_removes_its_fault(data, text, joined, cures, request):
    faults = faults_of(data, text, joined)
    assert len(faults[0].cures) == cures
    for cure in (cure for fault in faults for cure in fault.cures):
        left = faults_of(data, cured(text, cure), joined)
        assert [
            str(fault) for fault in left if LEAVE_ANOTHER.get(request.node.callspec.id, "\0") not in str(fault)
        ] == []


def test_a_word_ranks_beyond_every_number_and_the_test_keeps_its_name():
    text = study_text()
    below, above = (
        pairs(read(UNDETERMINED, cured(text, cure)))[2][0] for cure in faults_of(UNDETERMINED, text)[0].cures[:2]
    )
    assert 0.999 < below < 1
    assert 39.5 < above < 39.501


def test_a_second_word_joins_the_variable_of_the_first():
    data, text = column("3", "ND", "TNTC", "9"), study_text()
    for _ in range(2):
        text = cured(text, faults_of(data, text)[0].cures[0])
    assert 'x recoded: {from: x, recode: {ND: "< 1", TNTC: "> 9"}}' in text


def test_a_fault_has_all_its_cells():
    data = workbook(Data="x,y\n1,0\n2,1\n" + "".join(f"{size} mg,0\n" for size in range(20)))
    (fault,) = pickle.loads(pickle.dumps(faults_of(data, study_text(name="data.xlsx"))))
    cells = fault.place
    assert (cells.origin.file, cells.origin.sheet, cells.row, cells.column) == ("data.xlsx", "Data", 4, "x")
    assert list(cells.rows) == list(range(4, 24))
    assert str(fault).startswith('data.xlsx, sheet "Data", row 4, column "x": ')


def test_cells_in_two_joined_files():
    (fault,) = faults_of("id,x,y\na,1,0\nb,ND,0\n", study_text(**JOINED), ["id,x,y\nc,3,1\ne,4,1\nd,ND,1\n"])
    found = [(cells.origin.file, list(cells.rows)) for cells in (fault.place, *fault.place.elsewhere)]
    assert found == [("data.csv", [3]), ("lab.csv", [4])]


def test_a_located_fault_keeps_its_key():
    (fault,) = faults_of(PLAIN, study_text(more="subgroups: sites"))
    assert (fault.place, fault.key) == ("study.yaml, line 4", ("subgroups", 0, "column"))


def test_the_ways_out_are_printed_under_a_fault():
    (fault,) = faults_of(column("1,250"), study_text())
    assert str(fault).splitlines()[1:] == [
        '  - It is 1250: set dataset.decimal to "."',
        '  - It is 1.25: set dataset.decimal to ","',
    ]
