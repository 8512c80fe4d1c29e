"""One simulated study, archived once with its results alone and once with every format."""

from functools import lru_cache

import pytest

from rocreport.audit.compare.pdf_contents import pdf_contents, pdf_text
from rocreport.build import render
from tests.audit.forgery import FIGURE_FILES, unpack
from tests.project import STUDY, succeed, write_study

RENDERED = {}
READ_ONCE = {read.__name__: lru_cache(8)(read) for read in (pdf_contents, pdf_text)}


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("project"), STUDY + FIGURE_FILES).parent
    succeed(folder, "archive", "study.yaml", "--format", "json", "--output", "small.zip")
    return folder


@pytest.fixture(scope="session")
def full_zip(project):
    succeed(project, "archive", "study.yaml", "--format", "all", "--output", "full.zip")
    return project / "full.zip"


@pytest.fixture
def small(project, tmp_path):
    return unpack(project / "small.zip", tmp_path)


@pytest.fixture
def full(full_zip, tmp_path, monkeypatch):
    """Each report is rendered and read only once: what is tested here is the comparison."""

    def render_once(analysed, formats, progress):
        key = repr(analysed.provenance), frozenset(formats), tuple(analysed.inputs.templates.items())
        if key not in RENDERED:
            RENDERED[key] = render.render(analysed, formats, progress)
        return render.Rendered(dict(RENDERED[key].files), RENDERED[key].versions)

    monkeypatch.setattr("rocreport.audit.checks.rebuild.render", render_once)
    for name, read in READ_ONCE.items():
        monkeypatch.setattr(f"rocreport.audit.compare.files.{name}", read)
    return unpack(full_zip, tmp_path)
