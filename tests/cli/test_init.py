"""Getting started: init, check and schema."""

import json
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from rocreport.cli.app import app
from rocreport.cli.drafting import examples
from rocreport.data.survey import survey_file
from rocreport.errors import InputError
from rocreport.study.load import parse_study
from rocreport.study.model import Dataset
from tests.data.formats.test_formats import ROWS, workbook
from tests.support import loaded_of

DATA = """Export of 1 May
name;outcome;CRP: mg/L;strip;grade
Ann;ill;12,5;+;high
Bo;well;3;-;low
Cy;ill;clotted;+;mid
Di;well;1;-;low
Ed;unsure;7;-;mid
"""
REPEATED = """patient,by,y,x
P 1,A,1,9
P 1,B,1,8
P 2,A,1,7
P 2,B,1,6
P 3,A,0,3
P 3,B,0,4
P 4,A,0,1
P 4,B,0,2
"""
SETTLED = ["--state", "y", "--positive", "1", "--test", "x", "--direction", "higher"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA, encoding="utf-8")


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def drafted():
    return parse_study(Path("study.yaml").read_bytes(), "study.yaml").study


def answered(data, *answers, flags=()):
    """Runs `init` as in a terminal, where it must ask for just these answers."""
    Path("data.csv").write_text(data, encoding="utf-8")
    # A mock's `isatty()` is true.
    with mock.patch("rocreport.cli.drafting.sys"), mock.patch("typer.prompt", side_effect=answers) as asked:
        run("init", "data.csv", *flags)
    assert asked.call_count == len(answers)
    loaded = loaded_of(Path("study.yaml").read_text(encoding="utf-8"), data)
    return loaded.as_read.study, loaded


def test_the_columns_are_listed_and_nothing_is_chosen():
    assert "ill (2), unsure (1), well (2)" in run("init", "data.csv", "--state", "OUTCOME", "--test", "crp: mg/l")
    with pytest.raises(InputError, match=r"(?s)state.positive is missing.*needs a direction"):
        drafted()
    assert "Ann" not in Path("study.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("data", "names"),
    [
        (",x,y\nP1,pos,ill\nP2,neg,well\n", ["x", "y"]),
        ("Study of 2020, final\nid,2019,y\nP1,pos,ill\n", ["id", "2019", "y"]),
        ("A long title with many words\nx\ty\n1,5\t0\n", ["x", "y"]),
        ('"x" "y"\n1 0\n', ["x", "y"]),
    ],
)
def test_the_header_is_found_with_no_study(data, names):
    assert survey_file(data.encode(), Dataset(path="data.csv"))[0].names == names


def test_flags_answer_the_questions():
    tests = ["--test", "strip=+", "--test", "CRP: mg/L", "--direction", "lower", "--test", "grade=low,mid,high"]
    run("init", "data.csv", "--state", "outcome", "--positive", "ill", "--positive", "unsure", *tests)
    strip, crp, grade = drafted().tests
    assert drafted().state.positive == ("ill", "unsure")
    assert (strip.positive, crp.direction, grade.levels) == (("+",), "lower", ("low", "mid", "high"))


def test_the_flags_find_the_sheet_and_the_path_starts_from_the_study():
    Path("book.xlsx").write_bytes(workbook(Notes=[["a"], ["b"]], Data=ROWS))
    flags = ["--state", "y", "--positive", "1", "--test", "x", "--direction", "higher"]
    run("init", "book.xlsx", "--output", "in/s.yaml", *flags)
    assert '../book.xlsx: workbook, sheet "Data"' in run("check", "in/s.yaml")


def test_the_questions_repeat_until_they_are_answered():
    state = ["name", "outcme", "2", "ILL", "inconclusive", "absent", "sepsis", "Culture: blood"]
    columns = ["3, strip,5", "outcome", "1, 2", "name"]
    tests = ["up", "higher", "indeterminate", "mg/L", "<5", "5 mg", ">5", "+", "ordered", "low, mid, high", "MID"]
    study, loaded = answered(DATA, *state, *columns, *tests, "case", "case-control", "no", "5", "5%", "", "A title: #1")
    assert (study.state.label, study.state.reference, study.title) == ("sepsis", "Culture: blood", "A title: #1")
    assert (study.dataset.id, study.design, float(study.prevalence)) == ("name", "case-control", 0.05)
    (crp,), (grade,) = (study.cutoff_requests(test) for test in study.tests[::2])
    assert (study.tests[0].unit, crp.operator, crp.position, crp.prespecified) == ("mg/L", ">", 5, True)
    assert (grade.operator, grade.position) == (">=", 1)
    assert loaded.cohort.truth.tolist() == [1, 0, 1, 0, 2]
    assert loaded.cohort.readings["CRP: mg/L"].status.tolist() == [0, 0, 2, 0, 0]
    assert loaded.cohort.readings["strip"].value.tolist() == [1, 0, 1, 0, 0]
    assert loaded.cohort.readings["grade"].value.tolist() == [2, 0, 1, 0, 1]


def test_a_skipped_question_claims_nothing():
    study, _ = answered(REPEATED.replace("patient", "ward"), "y", "1", "", "", "x", "", "higher", *[""] * 5)
    assert study.model_dump(exclude_defaults=True) == {
        "dataset": {"path": "data.csv"},
        "state": {"column": "y", "positive": ("1",)},
        "tests": ({"column": "x", "name": "x", "label": "x", "direction": "higher"},),
    }


def test_flags_that_settle_the_study_leave_only_what_would_stop_the_build():
    study, _ = answered(REPEATED, "lesions", flags=SETTLED)
    assert (study.design, study.dataset.cluster) == (None, "patient")


@pytest.mark.parametrize(("answer", "key"), [("missing", "missing"), ("real", "real_values")])
def test_a_likely_code_is_asked_about(answer, key):
    data = "x,y\n" + "".join(f"{x},{at % 2}\n" for at, x in enumerate([*range(20), 999]))
    study, _ = answered(data, answer, flags=SETTLED)
    assert list(map(float, getattr(study.dataset, key))) == [999]


def test_a_repeated_identifier_is_pointed_out_even_if_nobody_asks():
    Path("data.csv").write_text(REPEATED, encoding="utf-8")
    assert "has 4 different values in 8 rows" in run("init", "data.csv", *SETTLED)


@pytest.mark.parametrize(
    ("answers", "flags", "keys"),
    [
        (["lesions"], ["--repeats", "lesions"], {"cluster": "patient"}),
        (["readers", "by"], ["--reader", "BY"], {"id": "patient", "reader": "by"}),
        (["people"], ["--repeats", "people"], {"repeats": "people"}),
    ],
)
def test_repeated_identifiers_are_explained_by_an_answer_or_a_flag(answers, flags, keys):
    study, _ = answered(REPEATED, *answers, flags=[*SETTLED, "--id", "Patient"])
    assert study.dataset.model_dump(exclude_defaults=True) == {"path": "data.csv", **keys}
    Path("study.yaml").unlink()
    assert answered(REPEATED, flags=[*SETTLED, "--id", "patient", *flags])[0] == study


def test_repeats_that_are_left_unexplained_stop_the_build():
    with pytest.raises(InputError, match='"P 1" is repeated'):
        answered(REPEATED, "", flags=[*SETTLED, "--id", "patient"])


def test_the_question_on_repeats_says_where_they_are_and_whether_the_state_differs():
    (survey,) = survey_file((REPEATED + "P 4,C,1,1\nP 1,C,,1\n").encode(), Dataset(path="data.csv"))
    found = '4 of the identifiers are repeated, such as "P 1" in lines 2 and 3. For 1, "y" differs between the rows.'
    assert survey.repeats("patient", "y") == found


@pytest.mark.parametrize(("answer", "people"), [("yes", 4), ("no", 5)])
def test_two_spellings_of_an_identifier_are_one_person_only_if_the_user_says_so(answer, people):
    data = REPEATED.replace("P 2,B", "P-02,B").replace(",by,", ",person,")  # the variable's name, in an unused column
    answered(data, "lesions", answer, flags=[*SETTLED, "--id", "patient"])
    shown = run("check")
    assert f"{people}  clusters" in shown
    assert ('"P 2", "P-02" count as different people' in shown) == (answer == "no")


def test_a_long_layout_gives_a_test_for_each_analyte():
    study, loaded = answered(REPEATED, "long", "by", "a, b", flags=[*SETTLED, "--id", "patient"])
    assert [loaded.cohort.readings[name].value.tolist() for name in ("A x", "B x")] == [[9, 7, 3, 1], [8, 6, 4, 2]]
    Path("study.yaml").unlink()
    flags = [*SETTLED, "--direction", "higher", "--id", "patient", "--where", "by=A,B"]
    assert answered(REPEATED, flags=flags)[0] == study


def test_readers_may_have_a_row_for_each_test():
    header, *rows = REPEATED.splitlines()
    data = "\n".join([f"{header},scan", *(f"{row},{scan}" for scan in ("CT", "MRI") for row in rows)])
    study, loaded = answered(data, "readers", "by", "scan", "CT, MRI", flags=[*SETTLED, "--id", "patient"])
    assert ([test.name for test in study.tests], len(loaded.design.summary().readers)) == (["CT x", "MRI x"], 2)


def test_a_word_for_a_result_beyond_the_range_keeps_its_rank():
    data = "y;ct\n1;20,5\n1;31\n0;Undetermined\n0;38,25\n0;Undetermined\n"
    study, loaded = answered(data, "y", "1", "", "", "ct", "", "lower", "above", "40,5", "40.5", "", "35", "", "", "")
    assert loaded.cohort.readings[study.tests[0].name].value.round(6).tolist() == [20.5, 31, 40.5, 38.25, 40.5]
    assert study.tests[0].label == "ct"


def test_each_further_question_has_a_flag():
    flags = ["--state", "outcome", "--positive", "ill", "--condition", "sepsis", "--reference", "Culture"]
    flags += ["--test", "CRP: mg/L", "--direction", "higher", "--test", "grade=low,mid,high", "--id", "NAME"]
    flags += ["--unit", "mg/L", "--cutoff", "crp: mg/l=>=5", "--cutoff", "grade=high", "--title", "A title"]
    run("init", "data.csv", *flags, "--design", "Case-Control", "--prevalence", "2%", "--characteristic", "STRIP")
    study = drafted()
    assert (study.state.label, study.state.reference, study.title) == ("sepsis", "Culture", "A title")
    assert (study.dataset.id, study.design, float(study.prevalence)) == ("name", "case-control", 0.02)
    assert (study.tests[0].unit, study.characteristics[0].column) == ("mg/L", "strip")
    requests = [request for test in study.tests for request in study.cutoff_requests(test)]
    assert [(each.operator, each.position, each.prespecified) for each in requests] == [
        (">=", 5, True),
        (">=", 2, True),
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["data.csv", "--output", "data.csv"], "never overwrites"),
        (["--example", "showcase", "--output", "data.csv"], "never overwrites"),
        (["data.csv", "--state", "outcom"], 'Did you mean "outcome"'),
        (["data.csv", "--test", "strip", "--test", "grade", "--direction", "higher"], "one --direction for each"),
        (["data.csv", "--state", "outcome", "--positive", "il", "--test", "strip=+"], 'Did you mean "ill"'),
        (["data.csv", "--id", "nam"], 'Did you mean "name"'),
        (["data.csv", "--design", "trial"], "cohort or case-control"),
        (["data.csv", "--prevalence", "5"], "write 5%"),
        (["data.csv", "--repeats", "lesions"], "need --id"),
        (["data.csv", "--id", "name", "--repeats", "readers"], "needs --reader"),
        (["data.csv", "--id", "name", "--repeats", "people", "--reader", "grade"], "cannot go with"),
        (["data.csv", "--test", "strip=+", "--cutoff", "5"], "needs a numeric --test"),
        (["data.csv", "--test", "grade", "--direction", "lower", "--cutoff", ">5"], "opposes direction"),
        (["data.csv", "--test", "grade", "--direction", "lower", "--unit", "grad=mm"], 'Did you mean "grade"'),
        (["--example", "showcase", "--design", "cohort"], "Give --example alone"),
        (["dat.csv"], "does not exist"),
        (["--example", "shocase"], 'Did you mean "showcase"'),
        ([], "Name your data file"),
    ],
)
def test_a_refusal_writes_nothing(arguments, words):
    with pytest.raises(InputError, match=words):
        run("init", *arguments)
    assert [path.name for path in Path().iterdir()] == ["data.csv"]
    assert Path("data.csv").read_text(encoding="utf-8") == DATA


@pytest.mark.parametrize("name", examples())
def test_an_example_checks_and_has_its_schema_beside_it(name):
    run("init", "--example", name)
    before = set(Path().rglob("*"))
    assert "can be analysed" in run("check")
    assert set(Path().rglob("*")) == before
    schema = Path(Path("study.yaml").read_text(encoding="utf-8").splitlines()[0].partition("$schema=")[2])
    assert json.loads(schema.read_bytes()) == json.loads(run("schema"))


def test_check_shows_what_was_understood():
    Path("study.yaml").write_text(
        "dataset: data.csv\nstate: {column: outcome, positive: ill}\n"
        "exclude: {column: outcome, values: unsure, reason: '[bold]No diagnosis'}\n"
        "tests: {column: 'CRP: mg/L', direction: higher, indeterminate: clotted}\nstard: {funding: None.}\n",
        encoding="utf-8",
    )
    shown = run("check")
    for words in ("decimal comma", "1  excluded: [bold]No diagnosis", "1 usable, 1 indeterminate", "stard.setting"):
        assert words in shown
    assert '2  negative: "outcome" is "well"' in shown
    assert "stard.funding" not in shown


def test_a_blank_may_be_drafted_as_the_negative():
    Path("data.csv").write_text("x,y\n1,\n2,1\n", encoding="utf-8")
    flags = ("--state", "y", "--positive", "1", "--negative", "", "--test", "x", "--direction", "higher")
    assert "settle these" not in run("init", "data.csv", *flags)
    assert drafted().state.negative == ("",)


def test_check_shows_skipped_rows_and_doubtful_values():
    Path("data.csv").write_text("x,y\nmg/L,\n1,0\n2,1\n3,0\n4,0\n5,0\n6,0\n9,1\n", encoding="utf-8")
    study = "dataset: {path: data.csv, skip_rows: 2}\nstate: {column: y, positive: 1}\n"
    Path("study.yaml").write_text(study + "tests: {column: x, direction: higher}", encoding="utf-8")
    shown = run("check")
    assert 'line 2 is skipped: "mg/L"' in shown
    assert "has 9 in 1 row" in shown


WITH_WORDS = "y,x\n1,9\n1,8\n1,clotted\n1,Undetermined\n0,7\n0,3\n0,2\n0,1\n"


def test_a_limit_that_was_skipped_is_not_asked_for_again():
    with pytest.raises(InputError, match="Undetermined"):
        answers = ["higher", "indeterminate", "below", *[""] * 6]
        answered(WITH_WORDS, "", "", "", *answers, flags=SETTLED[:-2])


def test_the_chosen_cures_are_written_into_the_draft():
    study, _ = answered(WITH_WORDS, "9", "3", "1", flags=SETTLED)
    assert study.tests[0].indeterminate == ("clotted",)
    assert study.variables["x recoded"].recode == {"Undetermined": "< 1"}
    assert "# relative to this file" in Path("study.yaml").read_text(encoding="utf-8")


def test_a_skipped_cure_is_not_offered_again_though_another_rewords_its_fault():
    Path("data.csv").write_text(WITH_WORDS, encoding="utf-8")
    with mock.patch("rocreport.cli.drafting.sys"), mock.patch("typer.prompt", side_effect=["", "1"]) as asked:
        said = run("init", "data.csv", *SETTLED)
    assert asked.call_count == 2
    assert '"clotted" is not a number' in said.partition("settle these")[2]


def test_outside_a_terminal_no_cure_is_asked_for():
    Path("data.csv").write_text(WITH_WORDS, encoding="utf-8")
    assert "settle these" in run("init", "data.csv", *SETTLED)
    assert not drafted().tests[0].indeterminate
