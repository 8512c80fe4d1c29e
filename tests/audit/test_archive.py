"""`rocreport archive`, checked with the tools that an auditor would use."""

import errno
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version

import bagit
import pytest

from rocreport.build.identity import study_text
from rocreport.report.fonts import builtin_fonts
from rocreport.studies import DIRECTORY as STUDIES
from rocreport.study.load import parse_study
from rocreport.version import VERSION
from tests.audit.forgery import substitute, unpack, verified
from tests.built import output_of, program
from tests.project import DATA, STUDY, contents, rocreport, simulated_rows, succeed, write_study

WHEEL = f"rocreport-{VERSION}-py3-none-any.whl"


def archived(folder, *options, study="study.yaml"):
    succeed(folder, "archive", study, "--output", "audit.zip", *(options or ("--format", "json")))
    return unpack(folder / "audit.zip", folder / "as received")


@pytest.fixture(scope="module")
def scattered(tmp_path_factory):
    """A study whose data and templates lie above it, and whose font is at an absolute path. None is left there."""
    root = tmp_path_factory.mktemp("scattered")
    (root / "elsewhere/look").mkdir(parents=True)
    (root / "elsewhere/look/unused.html").write_bytes("é".encode("cp1252"))
    (root / "elsewhere/look/terms.toml").write_bytes(b'[terms]\nsensitivity = "hit rate"')
    font = shutil.copy(builtin_fonts().faces[0].source, root / "elsewhere/My font.TTF")
    study = STUDY.replace("data.csv", "../data.csv") + f"report: {{templates: ../look, fonts: '{font}'}}\n"
    write_study(root / "elsewhere")
    write_study(root / "elsewhere/studies", study)
    bag = archived(root, "--format", "tables", study="elsewhere/studies/study.yaml")
    shutil.rmtree(root / "elsewhere")
    return bag


def test_it_is_a_valid_bag_that_holds_the_inputs_the_outputs_and_the_versions(scattered):
    bagit.Bag(str(scattered)).validate()
    files = contents(scattered)
    assert files["data/inputs/data.csv"] == DATA.encode()
    assert files["data/inputs/templates/unused.html"] == "é".encode()
    assert files["data/inputs/fonts/001.ttf"] == builtin_fonts().faces[0].content
    assert b"Hit rate" in b"".join(contents(scattered / "data/output/tables").values())
    assert b"../data.csv" in files["data/output/audit/study.yaml"]
    assert {"data/output/results.json", "data/output/tables/table-01.csv"} < files.keys()
    assert b"HOLDS PARTICIPANT DATA" in files["README.txt"]
    pins = files["data/requirements.txt"].decode().split()
    assert {f"{name}=={version(name)}" for name in ("numpy", "cffi", "brotli")} < set(pins)
    assert f"rocreport=={VERSION}" in pins
    assert f"pytest=={version('pytest')}" not in pins


def test_the_readmes_check_passes_with_sha256sum(scattered):
    (command,) = re.findall(r"^  sha256sum (.*)", (scattered / "README.txt").read_text("utf-8"), re.MULTILINE)
    assert (
        output_of(program("sha256sum"), *command.split(), cwd=scattered).count(": OK") == len(contents(scattered)) - 1
    )


@pytest.mark.slow
def test_the_readmes_steps_rebuild_the_same_report_with_the_archived_source(scattered, tmp_path):
    """.ci/archives follows the README's steps to install it, too."""
    readme = (scattered / "README.txt").read_text("utf-8")
    assert f"--constraint data/requirements.txt data/{WHEEL}" in readme
    with zipfile.ZipFile(scattered / "data" / WHEEL) as wheel:
        assert [name for name in wheel.namelist() if name.endswith((".csv", ".yaml", ".pyc"))] == []
        wheel.extractall(tmp_path)
    start = f"import rocreport.cli.entry as e; assert e.__file__.startswith({str(tmp_path)!r}); e.main()"
    options = {
        "cwd": scattered,
        "env": os.environ | {"PYTHONPATH": str(tmp_path)},
        "capture_output": True,
        "text": True,
    }
    built, compared, checked = (
        subprocess.run([sys.executable, "-c", start, *command.split()], check=False, **options)
        for command in re.findall(r"^  rocreport (.*)", readme, re.MULTILINE)
    )
    assert built.returncode == 0, built.stderr
    assert "Nothing changed" in compared.stdout
    assert "is the source of this rocreport" in checked.stdout
    assert "The rebuilt files match byte for byte" in checked.stdout
    assert checked.returncode == 3  # its templates change a term


AWKWARD = STUDY.replace("A simulated marker", "'null: ~ #β'") + (
    "costs: {false_negative: 1e2, false_positive: 1.50, true_negative: 0.0}\nprevalence: 2%\n"
    'stard: {funding: "*None*\\n\\n- a:  b\\n"}\nsample_size: {auc: 0.8, prevalence: 0.2, power: 0.80}\n'
)


@pytest.mark.parametrize(
    "text", [AWKWARD, *(path.read_text("utf-8") for path in sorted(STUDIES.glob("*.yaml")))], ids=lambda _: ""
)
def test_the_archived_study_file_means_what_the_typed_one_did(text):
    study = parse_study(text.encode(), "typed.yaml").study
    assert parse_study(study_text(study), "archived.yaml").study.model_dump_json() == study.model_dump_json()


def test_without_data_it_keeps_what_may_be_published_and_the_datas_hash(tmp_path):
    bag = archived(write_study(tmp_path).parent, "--without-data", "--format", "json")
    bagit.Bag(str(bag)).validate()
    assert contents(bag / "data").keys() == {"output/results.json", "manifest.json", "requirements.txt", WHEEL}
    assert (
        json.loads((bag / "data/manifest.json").read_bytes())["inputs"]["data"]
        == hashlib.sha256(DATA.encode()).hexdigest()
    )
    verified(tmp_path / "audit.zip", 3, "not recomputed")
    assert "Verdict: identical" in succeed(tmp_path, "verify", "audit.zip", "--study", "study.yaml")


def test_an_earlier_archive_is_replaced_only_by_the_same_bytes_or_by_force(tmp_path, monkeypatch):
    command = "archive", "study.yaml", "--format", "json", "--output", "kept/audit.zip"
    write_study(tmp_path)
    succeed(tmp_path, "build", "--format", "json")
    assert "holds participant data" in succeed(tmp_path, *command)
    before = contents(tmp_path / "kept")
    succeed(tmp_path, *command)
    write_study(tmp_path, STUDY.replace("[10]", "[9]"))
    assert (rocreport(tmp_path, *command).status, contents(tmp_path / "kept")) == (1, before)

    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", disk_full)
        assert "the disk is full" in rocreport(tmp_path, *command, "--force").said
    assert contents(tmp_path / "kept") == before
    assert "is another one" in succeed(tmp_path, *command, "--force")
    assert contents(tmp_path / "kept") != before


@pytest.mark.parametrize("output", ["data.csv", "."])
def test_the_output_must_be_a_zip(tmp_path, output):
    write_study(tmp_path)
    assert rocreport(tmp_path, "archive", "study.yaml", "--output", output, "--force").status == 2


EVERY_KIND = """\
dataset: {path: data.csv, count: n}
exclude: [{column: id, values: P1, reason: "Left, \\"early\\""}]
state: {column: disease, positive: yes, negative: no, indeterminate: unsure}
tests:
  - {column: marker, name: 'β "x"); stop(''\\', direction: higher, cutoffs: [youden, "> 9", 6, {min_sensitivity: 1}]}
  - {column: other, name: "=state", direction: lower, indeterminate: clot, cutoffs: [closest, "< 3", 3]}
  - {column: grade, levels: [none, "1+", "a, b"], cutoffs: [youden, "1+"]}
  - {column: strip, positive: pos}
  - {column: censored, direction: higher, cutoffs: [youden, 5.3, cost]}
costs: {false_negative: 1, false_positive: 1000}
validation: {column: site, values: B}
analysis: {resamples: 200}
"""


def every_kind_of_row():
    yield "id,disease,marker,other,n,grade,strip,censored,site,patient\n"
    for index, row in enumerate(simulated_rows(90)):
        name, disease, marker, other = row.strip().split(",")
        grade = ["none", "1+", '"a, b"'][min(int(float(marker) // 6), 2)]
        censored = "<5.3" if index % 7 == 0 else max(float(marker), 5.3)
        cells = [name, {7: "", 8: "unsure"}.get(index, disease), marker, {9: "clot", 10: ""}.get(index, other)]
        cells += [1 + index % 3, grade, "pos" if float(other) < 3 else "neg", censored, "AB"[index >= 60], index // 2]
        yield ",".join(map(str, cells)) + "\n"


def run_r(bag):
    return subprocess.run(
        [program("Rscript"), bag / "data/check.R"], capture_output=True, encoding="utf-8", errors="replace", check=False
    )


@pytest.mark.slow
@pytest.mark.parametrize("design", ["count: n", "cluster: patient"])
def test_the_r_script_agrees_for_every_kind_of_test(tmp_path, design):
    write_study(tmp_path, EVERY_KIND.replace("count: n", design), "".join(every_kind_of_row()))
    done = run_r(archived(tmp_path))
    assert done.returncode == 0, done.stdout + done.stderr
    assert (done.stdout.count(" AUC |"), done.stdout.count(" TP FP FN TN |")) == (2 * 4, 2 * 13)
    assert "Verdict: identical" in succeed(tmp_path, "verify", "audit.zip")


@pytest.mark.slow
def test_the_r_script_checks_each_validation_set_apart(tmp_path):
    rows = [f"{row.strip()},{'ABC'[index // 30]}\n" for index, row in enumerate(simulated_rows(90))]
    study = STUDY + "validation: {column: site, sets: {Internal: B, External: C}}\n"
    write_study(tmp_path, study, "id,disease,marker,other,site\n" + "".join(rows))
    done = run_r(archived(tmp_path))
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"\((.*)\) AUC", done.stdout) == ["validation", "validation 1", "validation 2"]


@pytest.mark.slow
def test_the_r_script_fails_where_the_values_do_not_give_the_report(tmp_path):
    bag = archived(write_study(tmp_path).parent)
    substitute(bag / "data/output/audit/ledger.csv", "\n2,1,included,positive", "\n2,1,included,negative")
    done = run_r(bag)
    assert (done.returncode, done.stdout.count("DIFFERS")) == (1, 2)
