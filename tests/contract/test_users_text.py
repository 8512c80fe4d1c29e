"""A user's labels, templates and fonts reach every format."""

import json
import random
import re

import pytest
from bs4 import BeautifulSoup
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdf import PdfReader

from tests.built import (
    build,
    built_once,
    output_of,
    pdf_text,
    program,
    squeezed,
    verapdf_verdicts,
    word_part,
    word_text,
)
from tests.clinical_text import PHRASES, paragraphs, signs

pytestmark = pytest.mark.slow

LABELS = ["<b>", "$5 to $10", "_x", "=A1", "β-Αμυλοειδές", "Ферритин", "{{ 7*7 }} &amp; *a*", "\ue123x"]
TITLE = '</title></style> "A" & <i>B</i> \\ 100%'
TEMPLATE = """{% extends "builtin/report.html" %}
{% block extra %}{% call m.section("approval", "Approval") %}<p>Approved <em>twice</em>.</p>{% endcall %}{% endblock %}
"""


# Seeded clinical text for three items, and each phrase alone at the start of a paragraph.
ITEMS = {key: paragraphs(random.Random(key), 25) for key in ("eligibility", "index_test", "limitations")}
ITEMS["setting"] = "\n\n".join(PHRASES), PHRASES


def write_study(folder, labels, **report):
    rows = (f"{row % 2}," + ",".join(str(row * (k + 3) % 17 + 4 * (row % 2)) for k in range(8)) for row in range(24))
    (folder / "data.csv").write_text("y,0,1,2,3,4,5,6,7\n" + "\n".join(rows), "utf-8")
    tests = [{"column": k, "label": label, "direction": "higher", "cutoffs": 9} for k, label in enumerate(labels)]
    study = {"title": TITLE, "dataset": "data.csv", "state": {"column": "y", "positive": 1}, "tests": tests}
    study |= {"analysis": {"resamples": 200}, "report": report}
    study["stard"] = {key: typed for key, (typed, _) in ITEMS.items()}
    (path := folder / "odd.yaml").write_text(json.dumps(study), "utf-8")
    return path


def write_font(path):
    """A font with one private-use character, which no other font has."""
    pen = TTGlyphPen(None)
    pen.moveTo((50, 0))
    for corner in ((300, 700), (550, 0)):
        pen.lineTo(corner)
    pen.closePath()
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder([".notdef", "triangle"])
    font.setupCharacterMap({0xE123: "triangle"})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "triangle": pen.glyph()})
    font.setupHorizontalMetrics({".notdef": (600, 0), "triangle": (600, 50)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Triangle", "styleName": "Regular", "psName": "Triangle"})
    font.setupOS2()
    font.setupPost()
    font.save(path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("odd")
    (home / "house").mkdir()
    (home / "house" / "report.html").write_text(TEMPLATE, "utf-8")
    write_font(home / "triangle.ttf")
    study = write_study(home, LABELS, templates="house", fonts="triangle.ttf", figures={"formats": "pdf"})
    return built_once(study, tmp_path_factory)


@pytest.fixture(params=["html", "pdf", "docx"])
def text(request, folder):
    path = folder / f"report.{request.param}"
    if request.param == "html":
        return squeezed(BeautifulSoup(path.read_bytes(), "html.parser").body.get_text())
    return pdf_text(path) if request.param == "pdf" else word_text(word_part(path))


def lacking(text, wanted=LABELS):
    return [label for label in wanted if label.replace(" ", "") not in "".join(text.split())]


def test_labels_appear_as_typed(text):
    assert lacking(text, [*LABELS, TITLE]) == []


@pytest.mark.parametrize("key", ITEMS)
def test_every_letter_digit_and_sign_of_the_authors_text_is_printed_in_order(text, key):
    footer = r"Diagnostic accuracy appendix · Report \S+ Page \d+ of \d+"
    printed = signs(re.sub(f"{footer}|•", "", text))
    for passage in ITEMS[key][1]:  # a PDF draws each page's tables and figures after its paragraphs
        _, found, printed = printed.partition(signs(passage))
        assert found, passage


def test_labels_appear_as_typed_in_tables_figures_and_metadata(folder):
    assert lacking((folder / "tables" / "table-01.csv").read_text("utf-8-sig"), LABELS[:4]) == []
    assert lacking("".join(path.read_text("utf-8-sig") for path in folder.glob("tables/*.csv"))) == []
    assert lacking("".join(pdf_text(path) for path in folder.glob("figures/*.pdf"))) == []
    assert [test["label"] for test in json.loads((folder / "results.json").read_bytes())["tests"]] == LABELS
    assert PdfReader(folder / "report.pdf").metadata.title == TITLE
    assert word_part(folder / "report.docx", "docProps/core.xml")[0].text == TITLE


def test_one_overridden_block_reaches_each_document_and_the_rest_stays(text):
    assert "Approved twice." in text
    assert "STARD 2015 checklist" in text


def test_the_users_font_is_embedded_and_the_pdf_is_still_archival(folder):
    assert "rocreport-own-1" in output_of(program("pdffonts"), folder / "report.pdf")
    assert "/StructTreeRoot" in PdfReader(folder / "report.pdf").root_object
    assert verapdf_verdicts(folder / "report.pdf") == ["PASS"]


def test_without_that_font_the_character_is_refused(tmp_path):
    done = build(write_study(tmp_path, LABELS[-1:]), tmp_path / "output")
    assert done.returncode == 2
    assert "U+E123" in done.stderr
    assert "report.fonts" in done.stderr
    assert not list(tmp_path.glob("output/*/*"))
