"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import yaml
from packaging.version import Version
from typer.main import get_command

from rocreport.cli.app import app
from rocreport.study.load import study_from_mapping
from rocreport.version import VERSION
from tests.project import succeed

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "studies" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
HOW_TO = ROOT / "docs" / "how-to.md"
SMALLEST = "{dataset: a.csv, state: {column: y, positive: 1}, tests: [{column: x, direction: higher}]}"


def blocks(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def in_language(language, *pages):
    return [text for page in pages for found, text in blocks(page) if found == language]


def commands(text):
    return [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("rocreport ")]


@pytest.mark.slow
def test_the_tutorial_leads_to_a_verified_archive(tmp_path):
    page = ROOT / "docs" / "tutorial.md"
    answers = re.findall(r"^\| .* \| `(.*)` \|$", page.read_text(encoding="utf-8"), re.MULTILINE)
    said = {}
    # A mock's `isatty()` is true, so `init` asks its questions.
    with (
        mock.patch("rocreport.cli.drafting.sys"),
        mock.patch("typer.prompt", side_effect=answers) as asked,
        mock.patch("webbrowser.open") as opened,
    ):
        for language, text in blocks(page):
            if language == "yaml":
                with (tmp_path / "study.yaml").open("a", encoding="utf-8") as study:
                    study.write(text)
            for arguments in commands(text):
                said[arguments[0]] = succeed(tmp_path, *arguments)
    assert asked.call_count == len(answers) > 0
    assert opened.call_args.args[0].endswith("report.pdf")
    assert "A simulated marker for acute appendicitis" in said["build"]
    assert "20 ng/mL" in said["build"]
    assert "identical" in said["verify"]
    assert (tmp_path / "output" / "study" / "report.docx").exists()


def test_the_readme_study_builds(tmp_path):
    succeed(tmp_path, "init", "--example", "breast_cancer")
    (tmp_path / "study.yaml").write_text(in_language("yaml", ROOT / "README.md")[0], encoding="utf-8")
    assert "AUC 0.94" in succeed(tmp_path, "build", "--format", "json")  # scikit-learn's roc_auc_score: 0.9375


def test_the_citation_is_of_this_release():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == Version(VERSION).base_version


@pytest.mark.slow
def test_the_python_examples_run(tmp_path):
    script = "\n".join(in_language("python", ROOT / "docs" / "api.md"))
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "appendix" / "report.pdf").exists()
    assert (tmp_path / "roc.png").exists()


@pytest.mark.parametrize(
    "text", in_language("yaml", *(page for page in PAGES if page != HOW_TO)), ids=lambda text: text.split()[0]
)
def test_each_piece_of_a_study_file_is_valid(text):
    given = yaml.load(text, yaml.BaseLoader)
    assert study_from_mapping(yaml.safe_load(SMALLEST) | given).model_fields_set >= set(given)


@pytest.mark.parametrize("arguments", [line for page in PAGES for _, text in blocks(page) for line in commands(text)])
def test_each_command_line_parses(arguments):
    command = get_command(app).commands[arguments[0]]
    assert not command.make_context(arguments[0], arguments[1:]).args


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
