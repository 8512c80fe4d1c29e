"""report.html in a real browser. Set AXE_CORE to the axe.min.js of npm's axe-core for the accessibility checks."""

import os
import re
from pathlib import Path

import pytest

from tests.built import EXAMPLES, built_example, pdf_pages, squeezed

pytestmark = pytest.mark.slow

DESKTOP, PHONE, LARGER_PHONE = 1280, 360, 390
FAULTS_OF_FIT = Path(__file__).with_name("faults_of_fit.js").read_text("utf-8")
# Each table as plain text, with its number of rows.
COPIED = """[...document.querySelectorAll('figure table')].map(table => {
    getSelection().selectAllChildren(table);
    return [getSelection().toString(), table.rows.length] })"""
REPEATED_IDS = "[...document.querySelectorAll('[id]')].map(e => e.id).filter((id, at, all) => all.indexOf(id) < at)"
DEAD_LINKS = """[...document.querySelectorAll('a[href^="#"]')].map(a => a.hash.slice(1))
    .filter(id => !document.getElementById(decodeURIComponent(id)))"""
PAGE_WIDTH = "document.documentElement.scrollWidth"
VIOLATIONS = """axe.run({resultTypes: ['violations']})
    .then(found => found.violations.map(v => `${v.id}: ${v.nodes[0].html.slice(0, 200)}`))"""


@pytest.fixture(scope="module")
def axe():
    if not os.environ.get("AXE_CORE"):
        pytest.skip("AXE_CORE does not name axe.min.js")
    return Path(os.environ["AXE_CORE"]).read_text("utf-8") + ";true"


@pytest.fixture
def faulty_page(tmp_path):
    page = tmp_path / "faulty.html"
    page.write_text('<p id="a"><p id="a" style="width: 2000px"><a href="#b">b</a><img src="absent.png">', "utf-8")
    return page


@pytest.mark.parametrize("width", [DESKTOP, LARGER_PHONE, PHONE])
@pytest.mark.parametrize("stem", EXAMPLES)
def test_the_page_is_whole_offline_and_fits_the_screen(stem, width, tab, tmp_path_factory):
    assert tab.open(built_example(stem, tmp_path_factory) / "report.html", width) == []
    assert tab.evaluate(REPEATED_IDS) == []
    assert tab.evaluate(DEAD_LINKS) == []
    assert tab.evaluate(PAGE_WIDTH) <= width
    assert tab.evaluate(FAULTS_OF_FIT) == []
    assert tab.evaluate("[...document.fonts].some(font => font.status == 'loaded')")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("stem", EXAMPLES)
def test_axe_finds_no_violation(stem, width, tab, axe, tmp_path_factory):
    tab.open(built_example(stem, tmp_path_factory) / "report.html", width)
    if tab.evaluate("document.getElementById('calculator') != null"):
        tab.type_into("#calculator-prevalence", "5")
    tab.evaluate(axe)
    assert tab.evaluate(VIOLATIONS) == []


@pytest.mark.parametrize("stem", ["showcase", "chest_pain"])
def test_a_copied_table_has_one_line_for_each_row(stem, tab, tmp_path_factory):
    tab.open(built_example(stem, tmp_path_factory) / "report.html", DESKTOP)
    tables = tab.evaluate(COPIED)
    assert len(tables) > 5
    for text, rows in tables:
        assert len(text.strip("\n").split("\n")) == rows, text


def test_the_way_back_to_the_contents_stays_in_view(tab, tmp_path_factory):
    tab.open(built_example("showcase", tmp_path_factory) / "report.html", PHONE)
    tab.evaluate("document.getElementById('checklist').scrollIntoView()")
    tab.evaluate("document.elementFromPoint(innerWidth - 30, 15).click()")
    assert 0 < tab.evaluate("document.getElementById('contents').getBoundingClientRect().top") < 100


def test_without_scripts_the_page_lacks_only_the_calculator(tab, tmp_path_factory):
    page = built_example("showcase", tmp_path_factory) / "report.html"
    tab.open(page, PHONE)
    tab.evaluate("document.querySelectorAll('[data-needs-script]').forEach(part => part.remove())")
    expected = tab.evaluate("document.body.innerText")
    tab.allow_scripts(False)
    try:
        tab.open(page, PHONE)
        assert tab.evaluate("document.body.innerText") == expected
        assert tab.evaluate(FAULTS_OF_FIT) == []
    finally:
        tab.allow_scripts(True)


def test_a_print_from_the_browser_is_a_usable_appendix(tab, tmp_path, tmp_path_factory):
    tab.open(built_example("showcase", tmp_path_factory) / "report.html", PHONE)
    tab.type_into("#calculator-prevalence", "5")
    rows = tab.evaluate("[...document.querySelectorAll('figure tbody tr')].map(row => row.textContent)")
    places = tab.evaluate("[...document.querySelectorAll('.checklist .page')].map(place => place.textContent)")
    pages = pdf_pages(tab.print_to(tmp_path / "printed.pdf"))
    text = "".join("".join(pages).split())
    assert [row for row in rows if "".join(row.split()) not in text] == []
    assert len(places) > 25
    assert all(re.fullmatch(r"(section|Table|Figure|page)\s\d+", place) for place in places)
    assert all(f"Page {number} of {len(pages)}" in squeezed(page) for number, page in enumerate(pages, 1))
    assert "Contents" in pages[0]
    assert not re.search("yourprevalence|Scrollsideways", text, re.IGNORECASE)


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        (".wide { display: block } .narrow { display: none }", "small type"),
        (".drawing svg { min-width: 500px }", "cut off"),
        (".scrolling::before { content: none }", "no cue"),
        ("[data-pinned] { position: static }", "loses its labels"),
        (".first table { min-width: 500px }", "must fit"),
        (".line { white-space: nowrap } td { white-space: nowrap }", "leaves its cell"),
    ],
)
def test_the_check_of_fit_finds_each_fault(style, fault, tab, tmp_path_factory):
    tab.open(built_example("showcase", tmp_path_factory) / "report.html", PHONE)
    tab.evaluate(f"document.querySelector('style').append({style!r})")
    assert any(found.startswith(fault) for found in tab.evaluate(FAULTS_OF_FIT))


def test_the_checks_find_the_faults_of_a_bad_page(tab, faulty_page):
    assert tab.open(faulty_page, PHONE) == [faulty_page.with_name("absent.png").as_uri()]
    assert (tab.evaluate(REPEATED_IDS), tab.evaluate(DEAD_LINKS)) == (["a"], ["b"])
    assert tab.evaluate(PAGE_WIDTH) > PHONE


def test_axe_finds_the_faults_of_a_bad_page(tab, axe, faulty_page):
    tab.open(faulty_page, DESKTOP)
    tab.evaluate(axe)
    assert any(violation.startswith("image-alt") for violation in tab.evaluate(VIOLATIONS))
