"""`rocreport build`: which studies it finds, what it says, and its exit status."""

import json
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from rocreport.cli.batch import find_studies
from rocreport.errors import OutputError
from tests.project import STUDY, contents, finish, rocreport, spawn, succeed, write_study

LIST_IMPORTS = "import atexit, os, sys; os._exit = lambda _: print(*sys.modules)"


def test_it_gives_the_headlines_the_caveats_the_open_items_and_the_files(tmp_path):
    write_study(tmp_path, STUDY.replace("[10]", "[youden]").replace("A simulated marker", '"[red]A[/b] :pill: \\e[2J"'))
    said = succeed(tmp_path, "build", "--format", "json")
    results = json.loads((tmp_path / "output/study/results.json").read_bytes())
    assert said.startswith("[red]A[/b] :pill: ")
    assert "\x1b" not in said
    assert f"AUC {results['tests'][0]['auc']['value']:.2f}" in said
    assert results["caveats"][0]["message"][:20] in said
    listed = succeed(tmp_path, "check").count(" stard.") + 1  # and characteristics, for the baseline table
    assert f"STARD items still open: {listed}. To list them: rocreport check Report" in said
    assert f"Report {results['report_id']} {Path('output/study/results.json')}" in said


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["build"], "rocreport init DATA"),
        (["build", "lung.yml"], 'Did you mean "lung.yaml"?'),
        (["build", "*.yml"], "No file matches *.yml"),
        (["build", "empty"], "holds no study file"),
        (["build", "lung.yaml", "--format", "word"], "no format called word"),
        (["build", "lung.yaml", "--format", ","], "list of formats is empty"),
        (["build", "lung.yaml", "--colour"], "No such option"),
    ],
)
def test_a_wrong_command_line_exits_2(tmp_path, arguments, words):
    write_study(tmp_path, name="lung.yaml")
    (tmp_path / "empty").mkdir()
    done = rocreport(tmp_path, *arguments)
    assert done.status == 2
    assert words in done.said
    assert not (tmp_path / "output").exists()


def test_every_missing_file_is_named_at_once_with_its_line(tmp_path):
    write_study(tmp_path, STUDY.replace("data.csv", "dta.csv") + "report:\n  fonts: a.ttf\n  templates: .\n")
    done = rocreport(tmp_path, "build")
    assert done.status == 2
    assert 'line 2: The data file dta.csv does not exist. Did you mean "data.csv"?' in done.said
    assert "line 8: The font file a.ttf does not exist" in done.said
    assert "line 9: The template folder holds the study itself" in done.said


def test_a_path_typed_on_windows_is_found(tmp_path):
    write_study(tmp_path / "below", STUDY.replace("data.csv", "..\\below\\data.csv"))
    assert "AUC" in succeed(tmp_path, "build", "below", "--format", "JSON")


def test_a_pattern_that_the_shell_left_alone_is_expanded(tmp_path):
    folder = tmp_path / "trial [2]"
    for name in ("b.yaml", "a.yaml", "._a.yaml", "c.yml"):
        write_study(folder, name=name)
    assert find_studies([folder / "*.yaml", folder / "a.y?ml"]) == [folder / "a.yaml", folder / "b.yaml"]


@pytest.mark.parametrize(("formats", "shown"), [("json,html", "my study/report.html"), ("json", "my study")])
def test_open_shows_the_report_or_else_its_folder(tmp_path, formats, shown):
    write_study(tmp_path, name="my study.yaml")
    with mock.patch("webbrowser.open", return_value=False) as opened:
        said = succeed(tmp_path, "build", "my study.yaml", "--format", formats, "--open")
    path = (tmp_path / "output" / shown).resolve()
    opened.assert_called_once_with(str(path) if sys.platform == "win32" else path.as_uri())
    assert 'rocreport check "my study.yaml"' in said
    assert said.endswith("Open it yourself.")


@pytest.mark.slow
def test_a_batch_goes_on_past_bad_studies_and_gives_the_bytes_of_a_single_build(tmp_path):
    for name, study in {"a.yaml": "tests: 3", "b.yml": STUDY, "c.yaml": STUDY, "C.yml": STUDY, "d.yaml": STUDY}.items():
        write_study(tmp_path / "studies", study, name=name)
    done = finish(spawn(tmp_path, "build", "--format", "json,tables"))
    assert done.status == 2
    assert "Built 2 of 5 studies" in done.said
    assert done.said.count("Another study of this name") == 2
    assert sorted(path.name for path in (tmp_path / "output").glob("[!.]*")) == ["b", "d"]
    succeed(tmp_path, "build", "studies/d.yaml", "--format", "json,tables", "--output", "alone")
    assert contents(tmp_path / "alone/d") == contents(tmp_path / "output/d")


DIES_ON_A = """
import os
from rocreport.build import inputs
from rocreport.cli.entry import main

inputs.read_inputs = lambda path, read=inputs.read_inputs: os._exit(9) if path.stem == "a" else read(path)
if __name__ == "__main__":
    main()
"""


@pytest.mark.slow
def test_a_study_that_kills_its_worker_does_not_stop_the_rest(tmp_path):
    for name in ("a.yaml", "b.yaml"):
        write_study(tmp_path, name=name)
    (tmp_path / "command.py").write_bytes(DIES_ON_A.encode())  # a spawned worker runs the main script's top level too
    command = [sys.executable, "command.py", "build", ".", "--format", "json"]
    done = finish(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
    assert (done.status, "Built 1 of 2 studies. Failed: a.yaml" in done.said) == (1, True), done.said


def test_without_pango_the_other_formats_are_written_and_the_status_is_1(tmp_path, monkeypatch):
    def absent():
        raise OutputError("The PDF needs the Pango library.")

    monkeypatch.setattr("rocreport.report.formats.pdf.toolchain", absent)
    write_study(tmp_path)
    assert rocreport(tmp_path, "build", "--format", "pdf").status == 1
    assert not (tmp_path / "output").exists()
    done = rocreport(tmp_path, "build")
    assert (done.status, "Pango" in done.said) == (1, True)
    assert "print it to PDF, or open report.docx in Word" in done.said
    assert sorted(path.name for path in (tmp_path / "output/study").iterdir()) == [
        "manifest.json",
        "report.html",
        "results.json",
    ]


def test_json_alone_loads_no_renderer_and_prints_on_a_console_without_unicode(tmp_path):
    write_study(tmp_path, STUDY.replace("A simulated marker", "β-hCG"))
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    done = finish(spawn(tmp_path, "build", "--format", "json", before=LIST_IMPORTS, environment=ascii_only))
    assert "-hCG" in done.said
    assert "Positive if >= 10" in done.said
    assert {"numpy", "matplotlib", "weasyprint"} & set(done.said.split()) == {"numpy"}


def test_help_loads_no_heavy_library(tmp_path):
    done = finish(spawn(tmp_path, "--help", before=LIST_IMPORTS))
    assert {"typer", "numpy", "pydantic", "rich"} & set(done.said.split()) == {"typer"}


def test_a_closed_pipe_fails_no_build(tmp_path):
    write_study(tmp_path)
    with spawn(tmp_path, "build", "--format", "json", stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert (tmp_path / "output/study/results.json").exists()


def test_a_template_folder_with_no_template_is_refused_and_not_ignored(tmp_path):
    write_study(tmp_path, STUDY + "report: {templates: look}\n")
    (tmp_path / "look").mkdir()
    (tmp_path / "look/terms.toml.txt").touch()
    done = rocreport(tmp_path, "build")
    assert (done.status, "holds no file that ends in" in done.said) == (2, True)
