"""Participants' rows and personal columns leave only when asked for."""

import re
from unittest import mock

import pandas as pd
import pytest

from rocreport import Study
from rocreport.cli.summary import open_path
from rocreport.errors import InputError
from tests.audit.forgery import reseal, unpack
from tests.project import STUDY, contents, rocreport, succeed, write_study


def test_an_earlier_audit_folder_goes_only_if_unedited(tmp_path):
    folder = write_study(tmp_path).parent / "output/study"
    succeed(tmp_path, "build", "--format", "audit")
    before = contents(folder)
    (folder / "audit/ledger.csv").write_bytes(b"mine")
    assert "Move" in rocreport(tmp_path, "build", "--format", "json").said
    assert contents(folder) == before | {"audit/ledger.csv": b"mine"}
    (folder / "audit/ledger.csv").write_bytes(before["audit/ledger.csv"])
    assert "Removed the earlier" in succeed(tmp_path, "build", "--format", "json")
    assert {path.name for path in folder.iterdir()} == {"manifest.json", "results.json"}
    assert b"data.csv" not in (folder / "manifest.json").read_bytes()
    assert "Verdict: identical" in succeed(tmp_path, "verify", folder, "--study", "study.yaml")


def test_a_personal_column_in_another_sheet_stops_an_archive(tmp_path):
    write_study(tmp_path, STUDY.replace("data.csv", "data.xlsx"))
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.read_csv(tmp_path / "data.csv").to_excel(book, sheet_name="data", index=False)
        pd.DataFrame({"id": ["P1", "P2"], "Surname": ["Zq7", "Zq8"]}).to_excel(book, sheet_name="key", index=False)
    done = rocreport(tmp_path, "archive", "study.yaml", "-f", "json")
    assert (done.status, "Surname" in done.said, "Zq7" in done.said) == (2, True, False)
    succeed(tmp_path, "archive", "study.yaml", "-f", "json", "--all-columns")


def test_macos_shows_a_report_with_open(tmp_path):
    with mock.patch("rocreport.cli.summary.sys", platform="darwin"), mock.patch("subprocess.run") as run:
        open_path(tmp_path)
    assert run.call_args.args == (["open", str(tmp_path.resolve())],)


def test_a_personal_column_stops_a_frame_from_being_saved(tmp_path):
    frame = pd.read_csv(write_study(tmp_path).with_name("data.csv")).assign(DateOfBirth="1951-07-23")
    state, test = {"column": "disease", "positive": "yes"}, {"column": "marker", "direction": "higher"}
    study = Study.from_frame(frame, state=state, tests=[test])
    with pytest.raises(InputError, match="DateOfBirth"):
        study.save(tmp_path / "saved")
    assert study.save(tmp_path / "saved", all_columns=True).exists()


def test_the_last_digits_of_a_panels_scores_are_not_called_false(tmp_path):
    write_study(
        tmp_path, STUDY.replace("column: marker, direction: higher, cutoffs: [10]", "name: p, model: [marker, other]")
    )
    succeed(tmp_path, "archive", "study.yaml", "-f", "json", "-o", "a.zip")
    bag = unpack(tmp_path / "a.zip", tmp_path / "bag")
    ledger = bag / "data/output/audit/ledger.csv"
    ledger.write_bytes(re.sub(rb"(\.\d{13})\d+", rb"\1", ledger.read_bytes()))
    assert "between processors" in succeed(tmp_path, "verify", reseal(bag))
