import codecs
import csv
import io
from html import escape

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocreport.report.formats.spreadsheets import TEXT_MARK, as_text, table_files
from tests.built import through_libreoffice
from tests.report.handmade import document_of, table_of

FORMULAS = ["=A1", "=1+1", "+1+1", "-1+1", "@SUM(A1)", '=HYPERLINK("#A1")', "＝1+1", "-"]
# Microsoft's "Stop automatically changing numbers to dates", and Ziemann et al., Genome Biology 2016;17:177.
CONVERTIBLE = [
    "6/41",
    "12/20",
    "1-2",
    "2020-01-02",
    "1:5",
    "007",
    "1.10",
    "1E5",
    "MARCH1",
    "SEPT2",
    "TRUE",
    "$5",
    "(5)",
]
WORDS = ["26 of 41", "S100B", "Marker 1", "≥ 0.22 µg/L", "Ферритин", "<b>", 'a "b", c', "0.73 (0.62 to 0.82)"]
NUMBERS = {
    "−0.05": -0.05,
    "1,234,567": 1234567,
    "0.730": 0.73,
    "63%": 0.63,
    "0": 0,
    "−1,200.5": -1200.5,
    "1e−12": 1e-12,
}


def csv_of(rows, head=""):
    return table_files(document_of(table_of(rows, head)))["table-01.csv"]


def rows_of(content, delimiter=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter))


@pytest.mark.slow
def test_libreoffice_shows_labels_as_typed_and_reads_numbers_as_numbers(tmp_path):
    labels = FORMULAS + CONVERTIBLE + WORDS
    rows = [f"<tr><th>{escape(label)}</th></tr>" for label in labels]
    rows += [f'<tr><td class="number">{cell}</td></tr>' for cell in ["6/41", *NUMBERS]]
    unguarded = b"=1+1\r\n12/20\r\n007\r\n"
    (path := tmp_path / "table.csv").write_bytes(csv_of("".join(rows)) + unguarded)
    # As Excel does it: US English, with dates and percentages detected and formulas evaluated.
    saved = through_libreoffice(path, "xlsx", "--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,0,true")
    *cells, formula, date, number = (row[0] for row in openpyxl.load_workbook(saved).active.iter_rows())
    texts, numbers = cells[: -len(NUMBERS)], cells[-len(NUMBERS) :]
    assert [(cell.data_type, cell.value.lstrip(TEXT_MARK)) for cell in texts] == [
        ("s", text) for text in [*labels, "6/41"]
    ]
    assert [cell.value for cell in numbers] == list(NUMBERS.values())
    assert (formula.data_type, date.data_type, number.value) == ("f", "d", 7)


@pytest.mark.parametrize("label", FORMULAS + CONVERTIBLE)
def test_text_that_excel_would_change_is_marked(label):
    assert rows_of(csv_of(f"<tr><td>{escape(label)}</td></tr>")) == [[TEXT_MARK + label]]


@pytest.mark.parametrize("label", [*WORDS, "12", "-3"])
def test_other_text_is_left_alone(label):
    assert rows_of(csv_of(f"<tr><td>{escape(label)}</td></tr>")) == [[label]]


@pytest.mark.parametrize("number", ["-1", "-0.5", "-1e-12", "3"])
def test_the_formula_guard_passes_numbers(number):
    assert as_text(number) == number


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text('=+-@;,"\t\r\n aA', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whichever_separator_the_reader_expects(label, separator):
    csv.writer(text := io.StringIO()).writerow(["first", as_text(label)])
    cells = [cell for row in rows_of(text.getvalue().encode(), separator) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert as_text(label).replace(TEXT_MARK, "") == label


def test_merged_cells_become_one_header_and_rows_that_stand_alone():
    head = '<tr><th rowspan="2">Test</th><th colspan="2">Sample</th></tr><tr><th>Cases</th><th>Controls</th></tr>'
    rows = """<tr><th colspan="3">Adults</th></tr>
        <tr><th rowspan="2">A</th><td class="number"><b>63%</b> (48 to 76)<br><small>26/41</small></td><td>x</td></tr>
        <tr><td>y<!-- unseen --></td></tr>"""
    assert rows_of(csv_of(rows, head)) == [
        ["Test", "Sample: Cases", "Sample: Controls"],
        ["Adults", "", ""],
        ["A", "63% (48 to 76) 26/41", "x"],
        ["A", "y", ""],
    ]


def test_captions_and_notes_go_with_the_tables_and_every_file_is_marked_as_utf8():
    files = table_files(document_of(table_of("<tr><td>x</td></tr>", notes='<p class="note">Exploratory.</p>') * 2))
    assert list(files) == ["table-01.csv", "table-02.csv", "captions.txt"]
    assert all(content.startswith(codecs.BOM_UTF8) for content in files.values())
    assert b"table-02.csv\r\nTable 1. Counts.\r\nExploratory.\r\n" in files["captions.txt"]
