"""Each form of a text file gives the cohort of the clean file, or a refusal that names the place."""

import pytest

from rocreport.study import limits
from tests.data.reading import pairs, read, refusal

CLEAN = "x,y,Größe\n0.5,0,a\n1234.5,1,b\n-2,0,c\n,1,d\n"
EXPECTED = [(0.5, 0), (1234.5, 1), (-2.0, 0), (None, 1)]

FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "vertical bars": CLEAN.replace(",", "|"),
    "spaces": 'x  y "Größe"\n0.5 0 a\n 1234.5   1 b\n-2 0 c\nNA 1 d\n',
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "DOS end of file": CLEAN + "\x1a",
    "titles": "Results of x, by y in 2020\n\nExported on Monday,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n \n\n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("Größe,", "Größe"),
    "empty last cells left out": CLEAN.replace(",b", "").replace(",c", ""),
    "line break in the header": CLEAN.replace("x,", '"x\r\n",').replace("Größe", '"Größe\n(cm)"'),
    "case and spaces": CLEAN.replace("x,y", " X ,\xa0Y").replace(",1,", ", 1 ,"),
    "all quoted": "".join(", ".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "states as decimals": CLEAN.replace(",0,", ",0.0,").replace(",1,", ",1.00,"),
    "German Excel": "x;y\n0,5;0\n1.234,5;1,0\n−2;0\n#NV;1\n",
    "R's write.table": '"x" "y" "z"\n"1" 0.5 0 "a"\n"2" 1234.5 1 "b"\n"4" -2 0 "c"\n"7" NA 1 "d"\n',
    "R's row names, with commas": '"x","y"\n"a",0.5,0\n"b",1234.5,1\n"c",-2,0\n"d",,1\n',
    "R's row names, unquoted": "x\ty\n1\t0.5\t0\n2\t1234.5\t1\n3\t-2\t0\n4\tNA\t1\n",
    "R's row names, last column empty": '"x";"y";"z"\n"1";0.5;0;\n"2";1234.5;1;\n"3";-2;0;\n"4";;1;\n',
    "quoted identifiers and trailing separators": '"who","x","y"\n"a",0.5,0,\n"b",1234.5,1,\n"c",-2,0,\n"d",,1,\n',
    "a remark beside the table": "x,y,\n0.5,0,checked\n1234.5,1,\n-2,0,\n,1,\n",
    "repeated header that is not used": CLEAN.replace("Größe", "z,z").replace(",a", ",a,a"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_result(form):
    assert pairs(read(FORMS[form])) == EXPECTED


def test_the_source_says_how_the_file_was_read():
    source = read("März\nx;y\n0,5;0\n2;1\n".encode("cp1252")).source
    assert (source.encoding, source.separator, source.header_row) == ("Windows-1252", "semicolon", 2)
    assert source.columns[1].read_as == "numbers with a decimal comma"


def test_another_encoding_must_be_named():
    data = "x,y\n1,здоров\n2,болен\n".encode("cp1251")
    assert read(data, dataset="encoding: cp1251", state="positive: болен").truth.tolist() == [0, 1]
    assert "dataset.encoding" in refusal(data, state="positive: болен")
    assert "not text in utf-8" in refusal(data, dataset="encoding: utf-8")


def test_rows_are_numbered_as_an_editor_shows_them():
    data = 'Title\nx,y,note\n1,0,"two\nlines"\n\n2,1,\n' + "3,1,\n" * 3000
    assert read(data).ledger.row[[0, 1, -1]].tolist() == [3, 6, 3006]


@pytest.mark.parametrize("quote", ['"', ""])
def test_row_names_that_could_be_trailing_separators(quote):
    """Both `sex` and `y` could be the state, and only the advice tells them apart."""
    header = ",".join(f"{quote}{name}{quote}" for name in ("sex", "y", "x", "note"))
    rows = "".join(f"{quote}{row + 1}{quote},{row % 2},{row // 3},{10 * row},\n" for row in range(6))
    assert refusal(f"{header}\n{rows}").count("row names") == 1
    assert pairs(read(f"row,{header}\n{rows}")) == [(10 * row, row // 3) for row in range(6)]
    assert pairs(read(f"{header},\n{rows}")) == [(row // 3, row % 2) for row in range(6)]


@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("size", [20, 5000])
def test_row_names_before_an_identifier_never_shift_the_columns(quote, size):
    """The rows are a subset, sorted by state, with two to a patient."""
    header = "\t".join(f"{quote}{name}{quote}" for name in ("patient", "sex", "y", "x", "note"))
    rows = (f"{quote}{3 * at + 2}{quote}\t{at // 2}\t{at % 2}\t{2 * at // size}\t{at}\t\n" for at in range(size))
    assert "row names" in refusal(f"{header}\n{''.join(rows)}")


def test_trailing_separators_after_an_identifier_and_two_flags():
    rows = "".join(f"{at + 1},{40 + at % 7},{at % 2},{at // 10},{at},\n" for at in range(20))
    assert pairs(read(f"id,age,y,smoker,x\n{rows}")) == [(at, at % 2) for at in range(20)]


def test_an_exact_name_wins():
    assert pairs(read("X,x,y\n9,1,0\n9,2,1\n")) == [(1, 0), (2, 1)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("x,y,x\n1,0,1\n", 'data.csv, line 1: The name "x" occurs more than once, in columns 1 and 3'),
        ("x,y\n1,0\n2,5,1\n", "data.csv, line 3: This row has more values (3) than the header has names (2)"),
        ("x,y,\n1,0,\n2,5,1,\n", "line 3: This row has more values"),
        ("id,y,x,\n1,1,12,1\n2,0,3,\n", 'line 2: "1" lies beyond the last named column'),
        ("y,x,z,\n1,12,5,a\n0,3,a,\n", 'line 2: "a" lies beyond the last named column'),
        ("id,y,x\n1,1,12,1\n2,0,3,3\n", "more values (4) than the header has names (3)"),
        ("x,y\n12,5,1\n3,3,0\n", "put quotes round any value that holds a comma"),
        ("x,y,note\n1,0,\n2,1,\n3,1,0,\n", "line 4: This row has more values"),
        ('x,y\n1,0\n"2,1\n3,1\n', "line 3: A quote"),
        ('x,y,z\n1,0,"\n2,1,a\n3,1,"\n4,1,b\n', "line 2: A quote"),
        ("x,y,z\n1,0,a\n2,1,b\n3", "line 4: The file ends in the middle of this row"),
        ("x y\n1 0\n1\n2 1\n", "line 3: This row lacks a value"),
        ("Title\nxx;y\n1;0\n", 'study.yaml, line 3: data.csv has no column "x". Did you mean "xx"?'),
        ("a b,c\n1,0\n", 'Its columns are "a b", "c"'),
        ("id,x,y\na,1,0\nb,2,1\nMean,1.5,\n", 'line 4: This row, "Mean", sums up the others'),
        ("id,x,y\na,1,0\nb,2,1\n\nSource: the laboratory\n", "line 5: This row"),
        ("id,x,y\na,1,0\nb,2,1\nMean (all),1.5,\nSD,0.7,\n", 'line 4: This row, "Mean (all)", sums up'),
        ("id,x,y\na,1,0\nLeeds Total,1,\nb,2,1\n", "line 3: This row"),
        ("id,x,y\na,1,0\nb,2,1\n" + "0=well\n" * 9, 'line 4: This row, "0=well", is a note'),
        ("x,y\n1,0\n2,1\nx,y\n3,1\n", "line 4: This row repeats the header"),
        ("x,y\n1,0\n2,1\nY,X\n1,3\n", "line 4: This row repeats the header"),
        ("x,y\n", "no rows of data"),
        ("", "empty"),
        ("x,y\n1\0,0\n", "NUL"),
        ("<html><table>", "HTML"),
        (b"\x1f\x8b\x08\x00", "compressed"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(data, words):
    assert words in refusal(data)


def test_an_identifier_alone_is_a_participant():
    assert pairs(read("id,x,y\na,1,0\nb,2,1\nP 3,,\n"))[-1] == (None, 3)
    assert pairs(read("id,x,y\n" + "".join(f"Leeds no {n},{n},{n % 2}\n" for n in range(4)) + "Leeds no 4,,\n"))[
        -1
    ] == (None, 3)


def test_total_may_be_an_ordinary_value():
    assert pairs(read("knee,x,y\n" + "total,1,0\npartial,2,1\n" * 2 + "total,3,\n"))[-1] == (3, 3)


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_too_many_rows_are_refused(monkeypatch, line_end):
    monkeypatch.setattr(limits, "ROWS", 4)
    assert len(read(CLEAN.replace("\n", line_end)).truth) == 4
    assert "limit of 4 rows" in refusal((CLEAN + "1,1,e\n").replace("\n", line_end))
