"""A pytest plug-in for `.ci/windows`: a test is skipped at the moment it needs Pango, after all that it did before."""

import pytest

from rocreport.report.formats import pdf
from tests import project


def finish(process, real=project.finish):
    done = real(process)
    return pytest.skip("needs Pango") if "The PDF needs the Pango library" in done.said else done


def pytest_configure():
    pdf._load_weasyprint = lambda: pytest.skip("needs Pango")
    project.finish = finish
