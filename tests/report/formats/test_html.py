"""The standalone HTML file."""

import re
from base64 import b64decode
from io import BytesIO

import pytest
from bs4 import BeautifulSoup
from fontTools.ttLib import TTFont

from rocreport.report.figures.render import to_svg
from rocreport.report.formats.html import standalone_html
from tests.report.designs import document_of, random_results
from tests.support import example_results

pytestmark = pytest.mark.slow


def html_of(document):
    svgs = {figure.id: to_svg(figure.chart, document.fonts, figure.id) for figure in document.figures}
    return standalone_html(document, svgs).decode()


@pytest.fixture(scope="module")
def document():
    return document_of(random_results(1))


@pytest.fixture(scope="module")
def page(document):
    return BeautifulSoup(html_of(document), "html.parser")


def test_every_figure_is_inline_with_its_alt_text(document, page):
    assert [drawing["aria-label"] for drawing in page(role="img") if drawing.svg] == [f.alt for f in document.figures]
    assert not page("img")


def test_the_embedded_fonts_have_every_character(page):
    fonts = [TTFont(BytesIO(b64decode(data))) for data in re.findall(r"base64,([^)]+)", page.style.string)]
    covered = {chr(code) for font in fonts for code in font.getBestCmap()}
    assert {character for character in page.body.get_text() if not character.isspace()} <= covered


def test_it_is_the_same_every_time(document):
    assert html_of(document) == html_of(document)


def test_the_policy_comes_before_whatever_a_template_writes():
    own = {"report.html": "<script>1</script>", "report.css": "</style><script>2</script>"}
    page = BeautifulSoup(html_of(document_of(example_results("fda_agreement"), own)), "html.parser")
    assert [tag.name for tag in page()] == ["meta", "meta", "style", "script"]
    assert page("meta")[1]["content"].startswith("default-src 'none'")
