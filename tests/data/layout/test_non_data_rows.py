"""Units, totals and notes are never participants, and a participant is never taken for one."""

import random
import re
import statistics

import pandas as pd
import pytest

import rocreport
from rocreport.errors import InputError
from tests.data.reading import pairs, read, refusal

RESULTS = [12.1, 15.3, 9.4, 20.2, 11.5, 3.3, 10.1, 5.5, 7.2, 4.8]  # sum 99.4, mean 9.94, median 9.75, SD 5.15
PEOPLE = [(x, int(at < 5)) for at, x in enumerate(RESULTS)]
FIRST_COLUMNS = {
    "numbers": range(1, 11),
    "codes": [f"P-{number:02}" for number in range(10)],
    "names": ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"],
    "sites": ["Leeds", "York"] * 5,
}


def table(first="numbers", above="", below=""):
    rows = "".join(f"{name},{y},{x}\n" for name, (x, y) in zip(FIRST_COLUMNS[first], PEOPLE, strict=True))
    return f"id,y,x\n{above}{rows}{below}"


def following_the_advice(data, **keys):
    return read(data, dataset=re.search(r"skip_rows: \[.*?\]", refusal(data, **keys))[0], **keys)


@pytest.mark.parametrize("first", FIRST_COLUMNS)
@pytest.mark.parametrize(
    "rows",
    ["Totale,,99.4", "合计,5,99.4", "Итого,,99", "Media,0.5,9.94", ",,99.4", "Somma,,99.4\nMedia,,9.94\nDS,,5.15"],
)
def test_summaries_in_any_language(first, rows):
    cohort = following_the_advice(table(first, below=rows + "\n"))
    assert pairs(cohort) == PEOPLE
    assert cohort.source.skipped_rows == tuple(range(12, 13 + rows.count("\n")))


@pytest.mark.parametrize("row", ["Mediana,,9.75", "Massimo,1,20.2", "Media,,9.9", "Legenda,,", "N,10,10", "55,5,99.4"])
def test_other_rows_under_numbered_people(row):
    assert pairs(following_the_advice(table(below=row + "\n"))) == PEOPLE


@pytest.mark.parametrize("first", FIRST_COLUMNS)
@pytest.mark.parametrize(
    "rows",
    [",,ng/mL", ",(0/1),10^9/L", "Who?,Is it present?,What was the level?\n{QID1},{QID2},{QID3}", "Totale,,99.4"],
)
def test_rows_under_the_header(first, rows):
    assert pairs(following_the_advice(table(first, above=rows + "\n"))) == PEOPLE


def test_units_of_columns_that_the_study_does_not_use():
    assert pairs(following_the_advice("age,y,x\nyears,,\n" + "50,0,1\n60,1,2\n" * 2)) == [(1, 0), (2, 1)] * 2


def test_a_unit_that_is_declared_missing_still_makes_no_participant():
    assert "skip_rows: [2]" in refusal(table(above=",,ng/mL\n"), dataset="missing: ng/mL")


def test_subtotals():
    leeds, york = "Leeds,0,1.5\nLeeds,1,4\n" * 10, "York,0,2\nYork,1,3.25\n" * 10
    cohort = following_the_advice(
        f"site,y,x\n{leeds}Leeds Ergebnis,,55\n{york}York Ergebnis,,52.5\nGesamtergebnis,,107.5\n"
    )
    assert (len(cohort.truth), cohort.source.skipped_rows) == (40, (22, 43, 44))


@pytest.mark.parametrize("rows", [1999, 2000, 4500])
def test_a_total_under_a_long_table(rows):
    data = "y,x\n" + "".join(f"{row % 2},{row}\n" for row in range(rows)) + f",{sum(range(rows))}\n"
    assert following_the_advice(data).source.skipped_rows == (rows + 2,)


@pytest.mark.parametrize(("first", "row"), [("numbers", "11,,99.4"), ("codes", "P-11,,9.94"), ("names", "Kim,,9.9")])
def test_a_participant_whose_result_happens_to_fit(first, row):
    assert read(table(first, below=row + "\n")).truth[-1] == 3


def test_a_first_participant_with_a_word_for_a_result():
    data = "y,x\n,haemolysed\n" + "0,1\n1,2\n" * 2
    assert "list that word under indeterminate" in refusal(data)
    assert read(data, test="direction: higher, indeterminate: haemolysed").truth[0] == 3


@pytest.mark.slow
def test_unverified_people_are_not_refused_and_their_summaries_are():
    for seed in range(300):
        rng = random.Random(seed)
        size, digits = rng.randint(8, 60), rng.choice([0, 0, 1, 2])
        results = [round(rng.lognormvariate(1, 0.8), digits) for _ in range(size)]
        states = ["0", "1"] * 2 + rng.choices(["0", "1", ""], k=size - 5) + [""]
        name = rng.choice([str, "P{}".format, lambda _, rng=rng: rng.choice(["Leeds", "York", "Hull"])])
        data = "id,y,x\n" + "".join(f"{name(at)},{states[at]},{x}\n" for at, x in enumerate(results))
        assert len(read(data).truth) == size, seed
        summary = f"Yhteensä,,{rng.choice([sum, statistics.mean])(results):.6f}\n"
        if not summary.endswith("00000\n") or "Leeds" not in data:  # a round mean beside a new site is no evidence
            assert f"skip_rows: [{size + 2}]" in refusal(data + summary), seed


def test_a_skipped_row_need_not_fit_the_header():
    data = table(below="Collected in Leeds, York, Hull, and Bath")
    assert "skip_rows" in refusal(data)
    assert pairs(read(data, dataset="skip_rows: 12")) == PEOPLE


@pytest.mark.parametrize(("number", "words"), [(1, "Line 1 is the header"), (12, "end at 11"), (0, "at least 1")])
def test_rows_that_cannot_be_skipped(number, words):
    assert words in refusal(table(), dataset=f"skip_rows: {number}")


def test_a_frame_skips_by_position_and_saves_the_same_study(tmp_path):
    rows = [("two\nlines", None, "ng/mL"), *(("a\nb", y, x) for x, y in PEOPLE), ("", None, 99.4)]
    frame = pd.DataFrame(rows, columns=["note", "y", "x"])
    keys = {"state": {"column": "y", "positive": 1}, "tests": {"column": "x", "direction": "higher"}}
    with pytest.raises(InputError, match=r"skip_rows: \[1, 12\]"):
        rocreport.Study.from_frame(frame, **keys)
    keys["exclude"] = {"column": "x", "above": 50, "reason": "High", "none": True}
    study = rocreport.Study.from_frame(frame, dataset={"skip_rows": [1, 12]}, **keys)
    saved = rocreport.Study.load(study.save(tmp_path / "saved"))
    assert pairs(study._loaded.cohort) == pairs(saved._loaded.cohort) == PEOPLE
    assert saved._loaded.cohort.source.skipped_rows == (2, 24)
