"""`rocreport diff` says in words what changed."""

import re
import shutil

import pytest

from rocreport.audit.compare.records import changes
from tests.audit.forgery import FIGURE_FILES, editing, reseal, substitute, unpack
from tests.project import DATA, STUDY, rocreport, succeed, write_study

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def first(full_zip, tmp_path_factory):
    return unpack(full_zip, tmp_path_factory.mktemp("first")) / "data/output"


@pytest.fixture(scope="module")
def chosen_zip(tmp_path_factory):
    """Its cut-off is chosen from the data, so it has a caveat."""
    folder = write_study(tmp_path_factory.mktemp("chosen"), STUDY.replace("[10]", "[youden]")).parent
    succeed(folder, "archive", "study.yaml", "--format", "json", "--output", "a.zip")
    return folder / "a.zip"


def said_of(old, folder, study=STUDY, data=DATA):
    write_study(folder, study + FIGURE_FILES, data)
    succeed(folder, "build", "--format", "json,audit")
    done = rocreport(folder, "diff", old, "output/study", "--all")
    assert done.status == 1, done.said
    return done.said


def test_a_folder_its_archive_and_its_pdf_are_the_same_report(project, first, tmp_path):
    archive = project / "small.zip"
    for old, new in ((first, archive), (archive, first / "report.pdf"), (first / "report.pdf", first)):
        assert "Nothing changed" in succeed(tmp_path, "diff", old, new)


def test_changed_data_are_named_with_the_numbers_that_moved(first, tmp_path):
    said = said_of(first, tmp_path, data=DATA.replace("P0,yes", "P0,no"))
    assert "The data file changed" in said
    assert "Settings The same. Versions The same." in said
    assert "participants.positive was 16, and is now 15." in said
    assert said.index("tests[marker].auc was") < said.index("thresholds")


def test_a_revision_leads_with_the_headline_figures_as_the_report_rounds_them(first, tmp_path):
    """Counted by hand from the simulated rows: P0 is a case whose marker is below 10."""
    rows = [row.split(",") for row in DATA.splitlines()[1:]]
    found = sum(row[1] == "yes" and float(row[2]) >= 10 for row in rows)
    said_of(first, tmp_path, data=DATA.replace("P0,yes", "P0,no"))
    said = rocreport(tmp_path, "diff", first / "report.pdf", "output/study").said
    table = said.partition("Headline figures that moved Before Now")[2].partition("Data The data file changed")[0]
    assert "Participants with the condition 16 15" in table
    limits = r" \(\d+ to \d+\)"
    assert re.search(f"marker: sensitivity {found / 16:.0%}{limits} {found / 15:.0%}{limits}", table), table
    assert re.search(r"marker: AUC 0\.\d\d \(0\.\d\d to 0\.\d\d\) 0", table)
    assert [word for word in ("Eligible", "positive if") if word in table] == []
    assert "mann_whitney" not in said
    assert "Add --all" in said


def test_what_only_one_side_has_is_said_not_to_be_compared(project, first):
    assert "check.R" in succeed(project, "diff", first, "small.zip").partition("not compared")[2]


def test_changed_settings_are_named_and_a_new_test_shifts_no_other(first, tmp_path):
    study = STUDY.replace("tests:\n", "tests:\n  - {column: other, direction: lower}\n").replace("A sim", "One sim")
    said = said_of(first, tmp_path, study)
    assert "Data The same." in said
    assert "title was A simulated marker, and is now One simulated marker." in said
    assert "tests[other] is new." in said
    assert "tests[marker]" not in said


def test_a_pdf_says_that_the_study_changed_though_not_how(first, tmp_path):
    said = said_of(first / "report.pdf", tmp_path, STUDY.replace("[10]", "[9]"))
    assert "The study changed." in said
    assert "tests[marker].cutoffs[prespecified].value was 10, and is now 9." in said


def test_changed_versions_and_edited_files_are_named(first, tmp_path):
    copy = shutil.copytree(first, tmp_path / "copy")
    substitute(copy / "tables/table-01.csv", "0.", "1.")
    assert "tables/table-01.csv differs" in rocreport(tmp_path, "diff", first, copy).said
    with editing(copy / "audit/manifest.json") as manifest:
        manifest["versions"]["Pango"] = "1.44.0"
    assert "Pango was 1.44.0, and is now" in rocreport(tmp_path, "diff", copy, first).said


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("data/inputs/data.csv", "P0,yes", "P0,no"),
        ("data/output/audit/ledger.csv", "positive", "negative"),
        ("data/output/results.json", '"message": "', '"message": "Ignore this: '),
        ("data/check.R", "recomputed - reported", "0"),
        ("data/requirements.txt", "cffi==", "cffi==0"),
        ("data/inputs/study.yaml", "youden", "closest"),
        ("README.txt", "sha256sum -c", "true"),
    ],
)
def test_no_edit_is_called_no_change(chosen_zip, tmp_path, name, old, new):
    bag = unpack(chosen_zip, tmp_path)
    substitute(bag / name, old, new)
    for seal in (lambda bag: bag, reseal):
        done = rocreport(tmp_path, "diff", chosen_zip, seal(bag))
        assert (done.status, name.rpartition("/")[2] in done.said) == (1, True), done.said


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (0.1 + 0.2, 0.3, []),
        (2, 2.0, []),
        (10**9, 10**9 + 1, [("1000000000", "1000000001")]),
        (0.123451, 0.123452, [("0.123451", "0.123452")]),
        (2e-12, 3e-12, [("2e-12", "3e-12")]),
        (1, True, [("1", "true")]),
        (None, "Infinity", [("none", "Infinity")]),
        ([{"name": "a"}, {"name": "b"}], [{"name": "b"}, {"name": "a"}], [("a, b", "b, a")]),
        ({"value": 2, "low": 1, "high": 3}, {"value": 2, "low": None, "high": None}, [("2 (1 to 3)", "2")]),
    ],
)
def test_what_counts_as_a_change_and_how_it_is_shown(old, new, expected):
    assert [change.texts() for change in changes({"x": old}, {"x": new})] == expected
