"""What `init` asks about verification and matching. The data are simulated."""

from pathlib import Path

import pytest

from rocreport.errors import InputError
from rocreport.run import analyse
from tests.cli.test_init import SETTLED, answered, drafted, folder, run  # noqa: F401

# Everyone with x of 4 or more had the reference standard, and one in five of the others.
PEOPLE = [("1", 6, 30), ("0", 5, 20), ("1", 3, 2), ("0", 2, 18), ("", 1, 80)]
ROWS = [(y, x + at / 100) for y, x, people in PEOPLE for at in range(people)]
ROWS = [(y, x if x >= 4 else 1 + at * 37 % 100 / 40) for at, (y, x) in enumerate(ROWS)]
PARTLY = "y,x,sex\n" + "".join(f"{y},{x:.3f},{'FM'[at % 2]}\n" for at, (y, x) in enumerate(ROWS))
FLAGS = [*SETTLED, "--cutoff", "4"]


def corrected_sensitivity(loaded):
    return analyse(loaded).tests[0].cutoffs[0].verification_corrected.sensitivity.value


def test_what_decided_verification_is_asked_until_it_is_answered():
    answers = ["", "recorded", "y", "2", "", "4,5", "four", "4"]
    study, loaded = answered(PARTLY, *answers, flags=FLAGS)
    # By hand: each of the 2 verified cases under 4 stands for 5.
    assert corrected_sensitivity(loaded) == pytest.approx(30 / 40)
    Path("study.yaml").unlink()
    assert answered(PARTLY, flags=[*FLAGS, "--verified-by", "X=4"])[0] == study


@pytest.mark.parametrize("answer", ["chance", "unknown"])
def test_the_other_two_answers(answer):
    study, _ = answered(PARTLY, answer, flags=FLAGS)
    assert (study.state.unverified, study.state.verified_by) == (answer, ())
    Path("study.yaml").unlink()
    assert answered(PARTLY, flags=[*FLAGS, "--unverified", answer])[0] == study


def test_a_column_of_labels_needs_no_breaks():
    study, _ = answered(PARTLY, "recorded", "sex, x", "4", flags=FLAGS)
    assert [(entry.column, entry.breaks) for entry in study.state.verified_by] == [("sex", ()), ("x", (4,))]


def test_nothing_is_asked_where_the_unverified_do_not_matter():
    data = PARTLY.replace("\n,", "\n0,", 79)
    assert not answered(data, flags=FLAGS)[0].state.explains_unverified


def test_a_script_is_told_what_is_open_and_nothing_is_chosen():
    Path("data.csv").write_text(PARTLY, encoding="utf-8")
    assert "verified_by" in run("init", "data.csv", *FLAGS).partition("settle these")[2]
    assert not drafted().state.explains_unverified


def test_a_word_for_no_reference_standard_is_unverified_and_not_excluded():
    data = PARTLY.replace("\n,", "\nnot done,")
    _study, loaded = answered(data, "absent", "missing", "recorded", "x", "4", flags=FLAGS)
    assert corrected_sensitivity(loaded) == pytest.approx(30 / 40)


def test_a_test_in_a_long_layout_may_have_decided():
    data = "id,y,analyte,x\n" + "".join(f"P{at},{y},A,{x:.3f}\nP{at},{y},B,{at}\n" for at, (y, x) in enumerate(ROWS))
    flags = [*FLAGS, "--id", "id", "--where", "analyte=A"]
    study, loaded = answered(data, "recorded", "x", "A x", "4", flags=flags)
    assert corrected_sensitivity(loaded) == pytest.approx(30 / 40)
    Path("study.yaml").unlink()
    assert answered(data, flags=[*flags, "--verified-by", "a X=4"])[0] == study


def test_a_reader_study_is_offered_only_what_it_can_take():
    data = "id,by,y,x\n" + "".join(
        f"P{at},{by},{y},{x + by / 10:.3f}\n" for at, (y, x) in enumerate(ROWS) for by in (1, 2)
    )
    flags = [*FLAGS, "--id", "id", "--reader", "by"]
    assert answered(data, "unknown", "recorded", "chance", flags=flags)[0].state.unverified == "chance"
    Path("study.yaml").unlink()
    with pytest.raises(InputError, match="a reader study cannot correct"):
        answered(data, "other", flags=flags)


def test_matching_is_asked_of_a_case_control_study():
    data = PARTLY.replace("\n,", "\n0,")
    start = ["y", "1", "", "", "x", "", "higher", "", "", "case-control"]
    study, _ = answered(data, *start, "yes", "x", "sex", "sex", "")
    assert (study.matched_on, study.characteristics[0].column) == (("sex",), "sex")
    Path("study.yaml").unlink()
    flags = [*SETTLED, "--design", "case-control", "--matched-on", "SEX", "--characteristic", "sex"]
    assert answered(data, flags=flags)[0] == study


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--verified-by", "x=4", "--unverified", "chance"], "two answers"),
        (["--unverified", "random"], "Write chance or unknown"),
        (["--verified-by", "symptoms"], "symptoms"),
        (["--verified-by", "x=high"], "high"),
        (["--matched-on", "sex"], "needs --design case-control"),
        (["--design", "case-control", "--matched-on", "age"], "age"),
    ],
)
def test_a_wrong_flag_writes_no_file(flags, message):
    Path("data.csv").write_text(PARTLY, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        run("init", "data.csv", *FLAGS, *flags)
    assert not Path("study.yaml").exists()
