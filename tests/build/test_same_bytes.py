"""The same inputs and toolchain give the same bytes, and the report ID says which inputs those were."""

import hashlib
import json
import platform
import random
from importlib.metadata import version

import pytest
from pypdf import PdfReader

from rocreport.build.identity import identify, resolved_study
from rocreport.build.inputs import read_inputs
from tests.project import DATA, HEADER, STUDY, contents, finish, simulated_rows, spawn, succeed, write_study

pytestmark = pytest.mark.slow

RESAMPLED = STUDY.replace("[10]", "[youden, closest]").replace("A simulated marker", "Симулиран маркер")
SECOND_TEST = "tests:\n  - {column: other, direction: lower}\n"
ELSEWHERE = {
    "TZ": "Pacific/Kiritimati",
    "LC_ALL": "bg_BG.UTF-8",
    "LANGUAGE": "bg",
    "PYTHONHASHSEED": "77",
    "SOURCE_DATE_EPOCH": "1234567890",
    "MPLBACKEND": "module://absent",
}
ONE_CORE_NEXT_YEAR = """
import os, time
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
time.time = lambda now=time.time: now() + 400 * 86400
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("here"), RESAMPLED).parent
    done = finish(spawn(folder, "build", "--format", "all,audit", environment={"PYTHONHASHSEED": "1"}))
    assert done.status == 0, done.said
    return folder / "output/study"


def results_of(folder, study, data=DATA):
    write_study(folder, study, data)
    succeed(folder, "build", "--format", "json,audit")
    return json.loads((folder / "output/study/results.json").read_bytes())


def report_id(path):
    inputs = read_inputs(path)
    return identify(inputs.data, resolved_study(inputs), "1.0")[0]


def test_time_folder_zone_locale_hash_seed_cores_and_matplotlibrc_change_no_byte(built, tmp_path):
    folder = write_study(tmp_path / "другаде", RESAMPLED).parent
    (folder / "matplotlibrc").write_text(
        "font.size: 30\nlines.linewidth: 9\nsavefig.bbox: tight\naxes.grid: True\n", "ascii"
    )
    arguments = "build", folder / "study.yaml", "--format", "all,audit", "--output", tmp_path / "out"
    done = finish(spawn(folder, *arguments, environment=ELSEWHERE, before=ONE_CORE_NEXT_YEAR))
    assert done.status == 0, done.said
    here, there = contents(built), contents(tmp_path / "out/study")
    assert {"report.pdf", "report.html", "report.docx", "results.json"} < here.keys() == there.keys()
    assert [name for name in here if here[name] != there[name]] == []


def test_no_file_depends_on_which_others_were_asked_for(built, tmp_path):
    write_study(tmp_path, RESAMPLED + "report: {formats: [html, json]}\n")
    succeed(tmp_path, "build", "--format", "pdf,html,audit")
    for name in ("report.html", "results.json"):
        assert (tmp_path / "output/study" / name).read_bytes() == (built / name).read_bytes()


def test_reordering_rows_changes_no_number(tmp_path):
    rows = simulated_rows()
    random.Random(2).shuffle(rows)
    first, second = results_of(tmp_path, RESAMPLED), results_of(tmp_path, RESAMPLED, HEADER + "".join(rows))
    assert [key for key in first if first[key] != second[key]] == ["report_id", "data_sha256"]


def test_adding_a_test_changes_none_of_anothers_numbers(tmp_path):
    (alone,) = results_of(tmp_path, RESAMPLED)["tests"]
    assert results_of(tmp_path, RESAMPLED.replace("tests:\n", SECOND_TEST))["tests"][1] == alone


def test_the_report_id_stands_on_every_page(built):
    printed = json.loads((built / "results.json").read_bytes())["report_id"]
    pages = [page.extract_text() for page in PdfReader(built / "report.pdf").pages]
    assert len(pages) > 3
    assert all(printed in page for page in pages)


def test_the_report_id_follows_the_meaning_of_the_inputs_and_not_their_places(tmp_path):
    first = report_id(write_study(tmp_path))
    respelt = "# A comment\n" + STUDY.replace("data.csv", "../data.csv").replace("200}", "200, seed: 1}")
    assert report_id(write_study(tmp_path / "below", respelt + "report: {formats: all}", name="b.yml")) == first
    others = [
        report_id(write_study(tmp_path, STUDY.replace("200", "201"))),
        report_id(write_study(tmp_path, data=DATA + "\n")),
        identify(DATA.encode(), resolved_study(read_inputs(write_study(tmp_path))), "1.1")[0],
    ]
    (tmp_path / "look").mkdir()
    for content in (b"a", b"b"):
        (tmp_path / "look/report.css").write_bytes(content)
        others.append(report_id(write_study(tmp_path, STUDY + "report: {templates: look}")))
        others.append(report_id(write_study(tmp_path, STUDY + "report: {fonts: look/report.css}")))
    assert len({first, *others}) == 8


def test_the_manifest_holds_every_hash_the_resolved_study_and_the_toolchain(built):
    files = contents(built)
    manifest = json.loads(files.pop("audit/manifest.json"))
    assert manifest["outputs"] == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert manifest["inputs"]["data"] == hashlib.sha256(DATA.encode()).hexdigest()
    assert manifest["inputs"]["study"] == hashlib.sha256(RESAMPLED.encode()).hexdigest()
    assert (manifest["seed"], manifest["study"]["analysis"]["auc_interval"]) == (1, "logit")
    versions = manifest["versions"]
    assert (versions["Python"], versions["NumPy"]) == (platform.python_version(), version("numpy"))
    assert all(versions[library][0].isdigit() for library in ("Pango", "HarfBuzz"))


def test_the_hash_is_of_the_bytes_analysed_even_if_the_file_is_saved_meanwhile(tmp_path, monkeypatch):
    def read_then_overwrite(path):
        inputs = read_inputs(path)
        write_study(tmp_path, "# emptied", HEADER)
        return inputs

    monkeypatch.setattr("rocreport.build.inputs.read_inputs", read_then_overwrite)
    results = results_of(tmp_path, STUDY)
    assert (results["data_sha256"], results["participants"]["total"]) == (hashlib.sha256(DATA.encode()).hexdigest(), 40)
    assert (tmp_path / "output/study/audit/study.yaml").read_bytes() == STUDY.encode()
