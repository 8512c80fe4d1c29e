"""Numbers as people write them. The expected values are Python's own literals."""

import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rocreport.data.cells.doubts import outlying_codes
from rocreport.data.cohort import Status
from tests.data.reading import column, read, refusal


def readings(*cells, separator=",", **keys):
    return read(column(*cells, separator=separator), **keys).readings["x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([" 1.5 ", ".5", "5.", "+3", "1E-3", "007", "'4"], [1.5, 0.5, 5, 3, 0.001, 7, 4]),
        (["−1.5", "–2", "１２．５"], [-1.5, -2, 12.5]),
        (["0,5", "1,250"], [0.5, 1.25]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1,250", "2.5"], [1250, 2.5]),
        (["1,234,567", "1,250"], [1234567, 1250]),
        (["1.234.567", "1.250"], [1234567, 1250]),
        (["1.250", "1.234,5"], [1250, 1234.5]),
        (["1 234,5", "12\xa0345", "1\u202f000"], [1234.5, 12345, 1000]),
        (["1'234.5", "1,23,456.5"], [1234.5, 123456.5]),
        (["12%", "12.5 %"], [12, 12.5]),
        (["1.125", "950"], [1.125, 950]),
    ],
)
def test_a_column_settles_its_own_marks(cells, expected):
    assert readings(*cells).value[:-2].tolist() == expected


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.floats(-1e99, 1e99), min_size=1), st.sampled_from(".,"))
@example([88.0], ".")
def test_every_float_survives_being_written(values, mark):
    cells = [repr(value).replace(".", mark) for value in values]
    distinct = np.unique([*values, 1, 2])  # `readings` adds two rows
    dataset = f'decimal: "{mark}", real_values: {distinct[outlying_codes(distinct)].tolist()}'
    assert readings(*cells, dataset=dataset).value[:-2].tolist() == values


@pytest.mark.parametrize(("cell", "separator"), [("1,250", ","), ("1,250", ";"), ("1.250", ";"), ("<1,250", "\t")])
def test_a_mark_that_could_be_either_needs_the_key(cell, separator):
    message = refusal(column(cell, separator=separator))
    assert 'line 2, column "x"' in message
    assert "dataset.decimal" in message
    both = {round(readings(cell, separator=separator, dataset=f'decimal: "{mark}"').value[0], 6) for mark in ".,"}
    assert both == {1.25, 1250}


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("cells", [["2,5"], ["2,5", "3,4"], ["4,3", "4,3"]])
def test_a_list_of_codes_is_no_decimal(cells, separator):
    data = column(*cells, 3, 5, 4, separator=separator)
    assert f'"{cells[0]}" could be the number' in refusal(data)
    assert read(data, dataset='decimal: ","').readings["x"].value[0] == float(cells[0].replace(",", "."))


@pytest.mark.parametrize("cells", [["2,5", "3,7"], ["0,5"], ["2,25"], ["1,5", "2,5", "3,5", "4,5"]])
def test_decimal_commas_among_small_whole_numbers(cells):
    assert readings(*cells, 3, 5, 4, separator=";").value[0] == float(cells[0].replace(",", "."))


def test_an_excluded_row_still_settles_the_mark():
    cohort = read("x;y\n0,5;9\n1,250;0\n2,500;1\n", more="exclude: {column: y, values: 9, reason: Other}")
    assert cohort.readings["x"].value.tolist() == [1.25, 2.5]


def test_results_beyond_the_range_rank_just_outside_it():
    found = readings("<0.01", "> 5 000", "≤2", ">=3", "4")
    assert found.value[:5].tolist() == [math.nextafter(0.01, 0), math.nextafter(5000, math.inf), 2, 3, 4]
    assert found.censored[:5].tolist() == [-1, 1, -1, 1, 0]
    assert set(found.status) == {Status.USABLE}


def test_missing_and_indeterminate_codes():
    missing = ["", " ", "NA", "n/a", "NaN", "null", ".", "#DIV/0!", "#N/A", "#WERT!", "999", "999.0", "Not Done"]
    keys = {"dataset": "missing: [999, not done]", "test": "direction: higher, indeterminate: [QNS, -1]"}
    status = readings(*missing, "qns", "-1.0", ">999", **keys).status[:-2].tolist()
    assert status == [Status.MISSING] * len(missing) + [Status.INDETERMINATE] * 2 + [Status.USABLE]


@pytest.mark.parametrize("code", ["9.999", '"9,999"'])
def test_a_code_may_be_typed_with_either_mark(code):
    assert readings("0,5", "9,999", dataset=f"missing: [{code}]").status[1] == Status.MISSING


def test_a_code_that_the_test_names_is_not_missing():
    assert readings("NA", test="direction: higher, indeterminate: NA").status[0] == Status.INDETERMINATE


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["3", "haemolysed"], 'line 3, column "x": "haemolysed" is not a number'),
        (["<LOD"], "recode it as the limit"),
        (["None"], "indeterminate"),
        (["1_000"], "is not a"),
        (["1,23,4"], "is not a number"),
        (["-"], "is not a number"),
        (["5 mg/L"], "unit"),
        (["2021-03-04"], "is a date"),
        (["01.Mai"], "is a date"),
        (["Inf"], "infinite"),
        (["1e999"], "infinite"),
        (["8.99e307"], "too large"),
        (["0.5", "0,7"], "decimal comma"),
        (["0,7", "0.5"], "decimal point"),
    ],
)
def test_what_is_no_number_is_refused(cells, words):
    assert words in refusal(column(*cells))


def test_fractions_among_percentages_are_refused():
    assert "percent" in refusal("x,y\n12%,0\n0.15,1\n")


def test_all_the_faults_come_at_once():
    said = refusal("x,y,id\nlost,0,a\n2,1,a\nclotted,maybe,b\n", dataset="id: id")
    lines = [line for line in said.splitlines() if not line.startswith("  - ")]
    for line, word in zip(lines, ["maybe", "lost", "clotted", "repeated"], strict=True):
        assert word in line
