"""Headings of two rows, in a sheet and in its CSV. The data are simulated."""

from io import BytesIO

import openpyxl
import pytest

from rocreport.data.survey import survey_file
from rocreport.study.model import Dataset
from tests.data.reading import pairs, read, refusal

DATA = "1,0,11,21,31,41\n2,1,12,22,32,42\n3,1,13,23,33,43\n"
DAYS = "id,y,CRP,,PCT,\n,,Day 0,Day 3,Day 0,Day 3\n"


def as_sheet(text):
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in line.split(",")])
    for area in ("A1:A2", "B1:B2", "C1:D1", "E1:F1") if text.startswith(DAYS) else ():
        book.active.merge_cells(area)
    book.save(saved := BytesIO())
    return saved.getvalue()


def study(column, dataset=""):
    return (
        f"dataset: {{path: data, {dataset}}}\nstate: {{column: y, positive: 1}}\n"
        f"tests: {{name: x, column: {column}, direction: higher}}"
    )


@pytest.fixture(params=[str.encode, as_sheet])
def saved(request):
    return request.param


@pytest.mark.parametrize(
    ("header", "column"),
    [
        (DAYS, "CRP Day 3"),
        ("A title,,,,,\n" + DAYS, "crp day 3"),
        ("id,y,CRP,,PCT,\n,,0,3,0,3\n", "CRP 3"),
        (",,CRP,,PCT,\nid,y,Day 0,Day 3,Day 0,Day 3\n", "CRP Day 3"),
        ("id,y,CRP,,Age,BMI\n,,Day 0,Day 3,years,\n", "Day 3"),
        ("id,y,Age,CRP,PCT,\n,,years,mg/L,Day 0,Day 3\n", "CRP"),
    ],
)
def test_the_fourth_column_by_its_names(saved, header, column):
    cohort = read(saved(header + DATA), study(column))
    (reading,) = cohort.readings.values()
    assert (reading.value.tolist(), cohort.truth.tolist()) == ([21, 22, 23], [0, 1, 1])


@pytest.mark.parametrize("dataset", ["", "skip_rows: [2]"])
def test_a_part_that_several_columns_share(saved, dataset):
    assert '"CRP Day 0", "CRP Day 3"' in refusal(saved(DAYS + DATA), study("CRP", dataset))
    assert '"CRP Day 3", "PCT Day 3"' in refusal(saved(DAYS + DATA), study("Day 3", dataset))


def test_the_columns_that_init_offers(saved):
    (survey,) = survey_file(saved(DAYS + DATA), Dataset(path="data"))
    assert (survey.names, survey.rows) == (["id", "y", "CRP Day 0", "CRP Day 3", "PCT Day 0", "PCT Day 3"], 3)


@pytest.mark.parametrize("first", ["P1,0,5,late,a", "P1,,5,6,a", ",0,5,6,a", ",,5,late,a"])
def test_a_participant_under_a_gap_in_the_header_is_kept(saved, first):
    found = pairs(read(saved(f"id,y,x,,z\n{first}\nP2,0,1,,b\nP3,1,2,,c\n")))
    assert [value for value, _ in found] == [5, 1, 2]
