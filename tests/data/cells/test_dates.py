"""Dates and durations, in simulated files. Stored numbers follow each program's manual, counted by hand."""

import pytest

from tests.data.formats.test_spss_stata_sas import written
from tests.data.reading import pairs, read, refusal

DAY = 86_400
# 13 January 2021 is 61 years with 16 leap days, and 12 days, after 1960; SPSS starts 137,775 days before that.
DAYS = 61 * 365 + 16 + 12
SPSS = (DAYS + 137_775) * DAY
SINCE = """variables: {x: {formula: 'days("2021-01-01", a)'}}"""


def values(content, **keys):
    return [value for value, _ in pairs(read(content, **keys))]


@pytest.mark.parametrize(
    ("writer", "shown", "first", "day"),
    [
        *(("dta", shown, DAYS, 1) for shown in ("%td", "%tdDD/NN/CCYY", "%-tdMon_dd", "%dM_d,_CY")),
        ("dta", "%tcDDmonCCYY_HH:MM", DAYS * DAY * 1000, DAY * 1000),
        ("dta", "%tC", ((DAYS + 1) * DAY + 26) * 1000, DAY * 1000),  # 23:59:59, after 27 leap seconds
        *(("sav", shown, SPSS, DAY) for shown in ("DATE9", "EDATE10", "JDATE7", "DATETIME23.2")),
        *(("xport", shown, DAYS, 1) for shown in ("DATE11.", "DDMMYYS10.", "E8601DA10.", "WORDDATE18.")),
        *(("xport", shown, DAYS * DAY, DAY) for shown in ("DATETIME16.", "E8601DT19.", "DATEAMPM22.")),
    ],
)
def test_a_date_in_any_display_format(tmp_path, writer, shown, first, day):
    columns = {"a": [float(first), first + day, None], "y": [0, 1, 1]}
    assert values(written(tmp_path, writer, columns, variable_format={"a": shown}), more=SINCE) == [12, 13, None]


@pytest.mark.parametrize(("shown", "word"), [("%tm", "months"), ("%twCCYY", "weeks"), ("%tq", "quarters")])
def test_periods_are_no_days(tmp_path, shown, word):
    content = written(tmp_path, "dta", {"a": [200.0, 201.0], "y": [0, 1]}, variable_format={"a": shown})
    assert f"shows {word}" in refusal(content, more=SINCE)


@pytest.mark.parametrize(("writer", "shown"), [("sav", "TIME8"), ("sav", "DTIME11"), ("xport", "TIME8.")])
def test_a_duration_is_in_hours(tmp_path, writer, shown):
    columns = {"x": [7200.0, 95_400.0, -1800.0], "y": [0, 1, 1]}
    assert values(written(tmp_path, writer, columns, variable_format={"x": shown})) == [2, 26.5, -0.5]


def test_missing_ranges_of_dates(tmp_path):
    columns = {"a": [SPSS, SPSS + DAY, SPSS + 60.0 * DAY, -9], "y": [0, 1, 1, 0]}
    ranges = {"a": [{"lo": SPSS + 50 * DAY, "hi": SPSS + 70 * DAY}, -9]}
    content = written(tmp_path, "sav", columns, variable_format={"a": "DATE11"}, missing_ranges=ranges)
    assert values(content, more=SINCE) == [12, 13, None, None]


def dated(cell):
    return f'a,y\n"{cell}",0\n2021-01-25,1\n'


@pytest.mark.parametrize("cell", ["1/13/21", "1.13.21 08:30", "13JAN21:08:30:00", "13-Jan-21", "Jan 13, 21"])
def test_a_year_of_two_digits(cell):
    assert "earliest_year" in refusal(dated(cell), more=SINCE)
    assert values(dated(cell), more=SINCE, dataset="earliest_year: 1922")[0] == 12
    assert values(dated(cell), more=SINCE, dataset="earliest_year: 1921")[0] == 12 - 36_525


def test_a_short_year_that_could_be_first():
    assert "year first or last" in refusal(dated("13-01-21"), more=SINCE, dataset="earliest_year: 1930")
    assert values(dated("13-01-21"), more=SINCE, dataset="earliest_year: 1930, date_order: dmy")[0] == 12


@pytest.mark.parametrize("cell", ["0020-01-13", "13/01/2202", "13JAN1021"])
def test_an_implausible_year(cell):
    assert "outside 1800 to 2100" in refusal(dated(cell), more=SINCE)


def test_dates_shifted_into_the_future():
    assert "earliest_year: 2100" in refusal(dated("2121-01-01"), more=SINCE)
    # A century with 24 leap days, since 2100 has none.
    assert values(dated("2121-01-01"), more=SINCE, dataset="earliest_year: 2100")[0] == 36_524
