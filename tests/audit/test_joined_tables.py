"""The report ID, the archive, verify and diff cover every file of a join, and Methods gives away no rare value."""

import csv
import hashlib
import html
import re
import zipfile

import pandas as pd
import pytest
import yaml

from rocreport import Study
from rocreport.audit.diff import diff
from rocreport.audit.verify import verify
from rocreport.build.inputs import read_inputs
from rocreport.build.pipeline import analyse_inputs
from tests.project import succeed

pytestmark = pytest.mark.slow

STUDY = """
dataset: {path: clinic.csv, id: who, layout: long, join: [Zq7vKx2folder/Zq7vKx2lab.csv]}
variables:
  crp: {from: value, where: {assay: [CRP, Zq7vKx2assay]}, recode: {ND: "< 1"}}
  doubled: {formula: 2 * crp, censored: half, unit: mg/L}
  place: {from: ward, recode: {A: Ward, B: Ward, Zq7vKx2ward: Zq7vKx2place}}
  drop: {formula: "who == 'Zq7vKx2-3' or ward == 'Zq7vKx2ward' or chart == 7654321 or ward == 'A' and crp > 900"}
  unused: {formula: crp + 31415}
exclude: {column: drop, values: yes, reason: Withdrew}
state: {column: y, positive: 1}
tests: [{column: doubled, direction: higher}, {name: PCT, column: value, where: {assay: PCT}, direction: higher}]
characteristics: place
analysis: {resamples: 200}
report: {formats: [html, json]}
"""
CLINIC = pd.DataFrame(
    {"who": f"Zq7vKx2-{at}", "y": at % 2, "ward": "AB"[at // 20] if at else "Zq7vKx2ward", "chart": 7654320 + at}
    for at in range(40)
)
LAB = pd.DataFrame(
    {"who": f"Zq7vKx2-{at}", "assay": assay if at != 8 or assay == "PCT" else "Zq7vKx2assay", "value": value}
    for at in range(41)
    for assay, value in (("CRP", "ND" if at % 6 == 4 else str(at + 9 * (at % 2))), ("PCT", str(at % 7 + at % 2)))
)


@pytest.fixture
def study(tmp_path):
    (tmp_path / "Zq7vKx2folder").mkdir()
    CLINIC.to_csv(tmp_path / "clinic.csv", index=False, lineterminator="\n")
    LAB.to_csv(tmp_path / "Zq7vKx2folder/Zq7vKx2lab.csv", index=False, lineterminator="\n")
    (tmp_path / "study.yaml").write_text(STUDY, encoding="utf-8")
    return tmp_path / "study.yaml"


def built(study, name, formats="html,audit"):
    succeed(study.parent, "build", study, "--format", formats, "--output", study.parent / name)
    return study.parent / name / "study"


def test_the_report_prints_what_it_uses_and_nothing_rare(study):
    folder = built(study, "out")
    page = (folder / "report.html").read_text(encoding="utf-8")
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())
    for sentence in (
        "“crp” is “value” in the rows where “assay” held “CRP” or 1 value not shown, with “ND” as “< 1”.",
        "“doubled” (mg/L) = 2 * crp; in arithmetic, a result below the measuring range was taken as half its limit",
        "“place” is “ward”, with “A” and “B” as “Ward”; 1 value not shown as another value.",
        "“drop” = who == … or ward == … or chart == … or ward == 'A' and crp > 900.",
        "PCT is “value” in the rows where “assay” held “PCT”.",
        "40 rows for 40 identifiers of the 41 in all",
        hashlib.sha256((study.parent / "Zq7vKx2folder/Zq7vKx2lab.csv").read_bytes()).hexdigest(),
    ):
        assert sentence in text
    assert not re.search("Zq7vKx2|765432|31415", text + (folder / "results.json").read_text(encoding="utf-8"))
    rows, ledger = (
        list(csv.DictReader((folder / f"audit/{name}.csv").read_text(encoding="utf-8-sig").splitlines()))
        for name in ("rows", "ledger")
    )
    who = {entry["entry"]: entry["id"] for entry in ledger}
    assert [who[row["entry"]] for row in rows] == [*CLINIC.who, *LAB.who]
    assert {who[row["entry"]] for row in rows if row["fate"] != "included"} == {"Zq7vKx2-0", "Zq7vKx2-1", "Zq7vKx2-3"}


def test_check_shows_each_file_and_each_variable(study):
    said = succeed(study.parent, "check")
    assert "40 rows of data for 40 identifiers; it lacks 1 that another table has" in said
    assert "doubled from 1 to 96; 0 missing place Ward (37); 1 missing" in said
    assert "7 cannot be worked out; the analysis does not use it" in said


def test_templates_cannot_reach_the_private_values(study):
    (study.parent / "own").mkdir()
    dump = "{{ study }} {{ results.source }}"
    (study.parent / "own/report.html").write_text(
        '{% extends "builtin/report.html" %}{% block discussion %}' + dump + "{% endblock %}", encoding="utf-8"
    )
    study.write_text(STUDY.replace("formats:", "templates: own, formats:"), encoding="utf-8")
    page = (built(study, "out") / "report.html").read_text(encoding="utf-8")
    assert "Variable(" in page
    assert not re.search("Zq7vKx2(-|ward|assay|place|lab)|7654321", page)


def test_an_archive_holds_every_file_and_a_change_to_any_shows(study):
    archive, lab = study.parent / "study.zip", study.parent / "Zq7vKx2folder/Zq7vKx2lab.csv"
    succeed(study.parent, "archive", study, "--format", "json", "--output", archive)
    with zipfile.ZipFile(archive) as opened:
        assert [opened.read(name) for name in opened.namelist() if "/joined/" in name] == [lab.read_bytes()]
    findings = verify(archive)
    assert findings.recomputed
    assert not findings.broken + findings.altered + findings.false_results + findings.unchecked
    before = built(study, "before", "json,audit")
    lab.write_bytes(lab.read_bytes() + b"\n")
    assert verify(before, study).altered[0].startswith("The joined files are not those")
    difference = diff(before, built(study, "after", "json,audit"))
    assert len(set(difference.report_ids)) == 2
    assert (difference.data[0][:34], difference.settings) == ("The file of joined table 2 changed", [])


@pytest.mark.parametrize("as_frame", [True, False])
def test_from_frames(study, as_frame):
    keys = yaml.load(STUDY, yaml.BaseLoader)
    keys["dataset"] = {
        "id": "who",
        "layout": "long",
        "join": LAB if as_frame else study.parent / "Zq7vKx2folder/Zq7vKx2lab.csv",
    }
    saved = Study.from_frame(CLINIC, **keys).save(study.parent / "saved")
    ours, theirs = (analyse_inputs(read_inputs(path)) for path in (saved, study))
    assert ours.provenance == theirs.provenance
    assert ours.results.tests[0].auc == theirs.results.tests[0].auc
