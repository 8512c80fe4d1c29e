"""Workbooks, the files of statistics packages, and DataFrames."""

import datetime
import re
import shutil
import subprocess
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from rocreport.data.assembly import assemble
from rocreport.data.read import table_from_frame
from rocreport.errors import InputError
from rocreport.study import limits
from rocreport.study.load import parse_study
from tests.data.reading import pairs, read, refusal, study_text

HERE = Path(__file__).parent
ROWS = [["x", "y"], [0.7, 0], [2, 1], [None, 1]]
EXPECTED = [(0.7, 0), (2, 1), (None, 1)]


def workbook(change=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        change(sheet)
    book.save(saved := BytesIO())
    return saved.getvalue()


def test_the_one_sheet_with_the_columns_is_found_under_its_title():
    rows = [[], [None, "A title"], [], *([None, *row] for row in ROWS)]
    cohort = read(workbook(Notes=[["x", "about x"]], Data=rows))
    assert pairs(cohort) == EXPECTED
    assert (cohort.source.sheet, cohort.source.header_row, cohort.ledger.row.tolist()) == ("Data", 4, [5, 6, 7])


def test_two_matching_sheets_need_the_key():
    data = workbook(First=ROWS[:3], Second=ROWS)
    assert 'the sheets "First", "Second" all have' in refusal(data)
    assert pairs(read(data, dataset="sheet: second")) == EXPECTED
    assert 'Did you mean "Second"?' in refusal(data, dataset="sheet: Secnd")


def test_text_errors_and_booleans_in_cells():
    rows = [["x", "y"], ["0,7", False], [2, True], ["#DIV/0!", "TRUE"]]
    assert pairs(read(workbook(Data=rows), state="positive: true")) == EXPECTED


def test_an_error_cell_is_missing_and_no_blank():
    rows = [["x", "y"], [1, None], [2, 1], [3, "#N/A"], ["#DIV/0!", "#N/A"]]  # the last holds no participant
    assert pairs(read(workbook(Data=rows), state='positive: 1, negative: ""')) == [(1, 0), (2, 1), (3, 3)]


def test_rows_of_a_workbook_are_skipped_by_their_numbers():
    rows = [["Title"], ["id", "x", "y"], [None, "mg/L"], ["P1", 1, 0], ["P2", 2, 1], ["Somme", "=SUM(B4:B5)"]]
    cohort = read(workbook(Data=rows), dataset="skip_rows: [6, 3]")
    assert (pairs(cohort), cohort.source.skipped_rows) == ([(1, 0), (2, 1)], (3, 6))


def test_a_cell_merged_downwards_holds_for_each_row():
    rows = [[None, "y", "x"], [None, 0, 1], [None, None, 2], [None, 1, 3], [None, None, 4]]
    assert read(workbook(lambda sheet: sheet.merge_cells("B2:B3"), Data=rows)).truth.tolist() == [0, 0, 1, 3]


@pytest.mark.parametrize("second_row", [[None, "x", "z"], [None, "unit", "z"]])
def test_a_header_of_two_rows(second_row):
    is_below = second_row[1] == "x"
    rows = [["y", "Results", None, None if is_below else "x"], second_row, [0, 1, 0, 1], [1, 2, 0, 2]]
    merged = workbook(lambda sheet: [sheet.merge_cells(area) for area in ("A1:A2", "B1:C1", "D1:D2")], Data=rows)
    assert pairs(read(merged)) == [(1, 0), (2, 1)]


def test_a_date_where_a_number_belongs():
    data = workbook(Data=[*ROWS, [datetime.date(2024, 5, 1), 1]])
    assert 'book.xlsx, sheet "Data", row 5, column "x": "2024-05-01" is a date' in refusal(data, name="book.xlsx")


def rewritten(content, old, new):
    with zipfile.ZipFile(BytesIO(content)) as source, zipfile.ZipFile(saved := BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    return saved.getvalue()


def with_formula(cell):
    content = workbook(Data=[[None, *row] for row in (["x", "y"], [1, 0], [2, 1], ["=1-1", 1])])
    return rewritten(content, rb'<c r="B4".*?</c>', cell.encode())


@pytest.mark.parametrize(
    "cell",
    ['<c r="B4"><f>1+2</f><v/></c>', '<c r="B4"><f>1+2</f><v>0</v></c>', '<c r="B4" t="str"><f>1+2</f></c>'],
)
def test_a_formula_that_was_never_calculated(cell):
    assert 'row 4, column "x": This formula was saved without its result' in refusal(with_formula(cell))


def test_a_formula_gives_its_saved_result():
    assert pairs(read(with_formula('<c r="B4"><f>1+2</f><v>3</v></c>')))[-1] == (3, 1)
    assert pairs(read(with_formula('<c r="B4" t="str"><f>""</f><v></v></c>')))[-1] == (None, 1)
    zero = rewritten(with_formula('<c r="B4"><f>1-1</f><v>0</v></c>'), rb' fullCalcOnLoad="1"', b"")
    assert pairs(read(zero))[-1] == (0, 1)
    assert pairs(read(workbook(Data=[[*row, "=1+1"] for row in ROWS]))) == EXPECTED


def test_a_calculated_number_has_the_digits_that_the_spreadsheet_compares():
    assert pairs(read(workbook(Data=[["x", "y"], [0.7 - 0.4, 0], [0.3, 1]]))) == [(0.3, 0), (0.3, 1)]


def test_stored_fractions_among_typed_percentages():
    assert "percent sign" in refusal(workbook(Data=[["x", "y"], [0.9, 0], [1.1, 1], [1.2, 1], ["<5%", 0]]))


def ods(*rows):
    """A row is its attributes, then each cell as a value or as its attributes. Names are those of ODF 1.3, part 3."""

    def cell(value, attributes=""):
        if isinstance(value, tuple):
            return cell(*value)
        typed = f'office:value-type="string" office:string-value="{value}"' if value is not None else ""
        return f"<table:table-cell {typed} {attributes}/>"

    table = "".join(f"<table:table-row {row[0]}>{''.join(map(cell, row[1:]))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    with zipfile.ZipFile(saved := BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f'<office:spreadsheet><table:table table:name="Data">{table}</table:table></office:spreadsheet>'
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return saved.getvalue()


def test_an_ods_sheet_gets_the_same_care():
    start = [("", None, "x", "y"), ('table:number-rows-repeated="2"', None, 1, 0)]
    merged = ods(*start, ("", None, 2, (1, 'table:number-rows-spanned="2"')), ("", None, 3))
    assert pairs(read(merged)) == [(1, 0), (1, 0), (2, 1), (3, 1)]
    unsaved = ods(*start, ("", None, (None, 'table:formula="of:=1+1"'), 1))
    assert 'row 4, column "x": This formula' in refusal(unsaved)
    gap = ('table:number-rows-repeated="1000000"', None)
    assert "stray cell" in refusal(ods(*start, gap, ("", (None, 'table:number-columns-repeated="1000"'), "far")))


def test_a_total_and_a_table_to_the_side_are_no_participants():
    rows = [["id", "x", "y", None, "Summary"], ["a", 1, 0], ["b", 2, 1], ["Total", 3, 7], [*[None] * 4, "AUC", 0.7]]
    message = refusal(workbook(Data=rows))
    assert 'row 4: This row, "Total", sums up' in message
    assert 'row 5: This row, "AUC", is a note' in message


def test_text_named_as_a_workbook():
    assert pairs(read("x\ty\n0.7\t0\n2\t1\n\t1\n", name="export.xls")) == EXPECTED


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_what_libreoffice_saves(tmp_path, suffix):
    rows = [[], ["Title"], ["x", "y", "id"], ["=1-0.3", 0], [2, 1], ['=""', None, "c"]]
    (tmp_path / "a.xlsx").write_bytes(workbook(lambda sheet: sheet.merge_cells("B5:B6"), Data=rows))
    (tmp_path / "b.xlsx").write_bytes(workbook(Data=[["x", "y"], [1, None], [2, 1], [3, "=NA()"]]))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", suffix, "a.xlsx", "b.xlsx"], cwd=tmp_path, check=True
    )
    saved = (tmp_path / f"a.{suffix}").read_bytes()
    assert (pairs(read(saved)), read(saved).ledger.row.tolist()) == (EXPECTED, [4, 5, 6])
    assert read(saved).source.hidden_rows == {"xls": None, "ods": 0}[suffix]
    assert "truncated" in refusal(saved[: len(saved) // 2])
    errors = (tmp_path / f"b.{suffix}").read_bytes()
    with_error = read(errors, state='positive: 1, negative: ""')
    assert pairs(with_error) == [(1, 0), (2, 1), (3, 3)]


def test_a_password_protected_workbook():
    manifest = "<manifest:manifest><manifest:file-entry><manifest:encryption-data></manifest:encryption-data>"
    with zipfile.ZipFile(saved := BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", manifest + "</manifest:file-entry></manifest:manifest>")
    assert "password" in refusal(saved.getvalue())
    # Excel keeps an encrypted workbook in a compound file, under this name.
    assert "password" in refusal(b"\xd0\xcf\x11\xe0" + bytes(1020) + "EncryptedPackage".encode("utf-16-le"))


def test_the_limits_of_a_workbook(monkeypatch):
    assert "stray cell" in refusal(workbook(lambda sheet: sheet.cell(1_000_000, 16_000, "x"), Data=ROWS))
    only_formatted = workbook(lambda sheet: setattr(sheet["XFD1000000"], "number_format", "0.0"), Data=ROWS)
    assert pairs(read(only_formatted)) == EXPECTED
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    assert "unpacks to more" in refusal(workbook(Data=ROWS))


def test_a_single_precision_value_is_what_was_typed():
    assert pairs(read((HERE / "single_precision.dta").read_bytes())) == [(0.2, 0), (0.6, 0), (0.7, 1), (0.9, 1)]


@pytest.mark.parametrize("positive", ["1", "diseased", "1 = Diseased"])
def test_a_state_by_code_or_label_and_a_declared_missing_value(positive):
    cohort = read((HERE / "user_missing.sav").read_bytes(), state=f"positive: {positive}", more="subgroups: y")
    assert pairs(cohort) == [(1, 0), (2, 0), (None, 0), (3, 1), (4, 1)]
    assert cohort.subgroups[0].labels == ("Healthy", "Diseased")


@pytest.mark.parametrize(("writer", "name"), [("sav", "a.sav"), ("por", "a.por"), ("dta", "a.dta"), ("xport", "a.xpt")])
def test_each_package(tmp_path, writer, name):
    getattr(pyreadstat, f"write_{writer}")(pd.DataFrame({"x": [0.7, 2, None], "y": [0, 1, 1]}), tmp_path / name)
    assert pairs(read((tmp_path / name).read_bytes(), name=name)) == EXPECTED


def test_a_code_labelled_as_no_result_is_not_taken_for_one(tmp_path):
    frame, labels = pd.DataFrame({"x": [0.7, 2, 999], "y": [0, 1, 1]}), {2: "Worst", 999: "Not done"}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"x": labels})
    content = (tmp_path / "a.sav").read_bytes()
    assert 'row 3, column "x": 999 has the label "Not done"' in refusal(content)
    assert pairs(read(content, dataset="missing: 999")) == EXPECTED


def test_labels_that_are_other_codes(tmp_path):
    frame, labels = pd.DataFrame({"x": [1, 2], "y": [1, 2]}), {1: "0", 2: "1"}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels={"y": labels})
    assert 'Write "1 = 0" or "2 = 1"' in refusal((tmp_path / "a.dta").read_bytes())
    assert read((tmp_path / "a.dta").read_bytes(), state="positive: 2 = 1").truth.tolist() == [0, 1]
    pyreadstat.write_dta(frame, tmp_path / "b.dta", variable_value_labels={"x": labels})
    assert "either could be the result" in refusal((tmp_path / "b.dta").read_bytes())


@pytest.mark.parametrize("name", ["user_missing.sav", "single_precision.dta", "workbook"])
def test_a_truncated_file(name):
    content = workbook(Data=ROWS) if name == "workbook" else (HERE / name).read_bytes()
    assert "truncated" in refusal(content[:-9])


def from_frame(frame, **keys):
    study = parse_study(study_text(**keys).encode(), "study.yaml").study
    return assemble(study, table_from_frame(study, frame))


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float64", "Float32", "object", "category", "string"])
def test_each_kind_of_series(dtype):
    frame = pd.DataFrame({"x": [0.7, 2, None], "y": [0, 1, 1]}, index=[9, 9, 3]).astype(dtype)
    assert pairs(from_frame(frame)) == EXPECTED


def test_a_frame_is_neither_rounded_nor_changed():
    values = np.append(np.random.default_rng(1).normal(size=9), 999)
    frame = pd.DataFrame({"x": values, "y": [True, False] * 5})
    found = from_frame(frame, state="positive: true", dataset="missing: 999").readings["x"].value
    assert found[:9].tolist() == values[:9].tolist()
    assert np.isnan(found[9])
    assert frame["x"].iloc[9] == 999


def test_a_frame_is_refused_as_a_file_is():
    with pytest.raises(InputError, match='the DataFrame, row 2, column "x": "inf" is infinite'):
        from_frame(pd.DataFrame({"x": [1, np.inf], "y": [0, 1]}))
