"""Nothing is clipped or stranded, whatever the size of the study."""

from dataclasses import replace

import pytest

from rocreport.report.document import compose
from rocreport.report.fonts import font_set
from rocreport.report.formats.pdf import lay_out
from rocreport.report.provenance import Provenance
from rocreport.studies import DIRECTORY
from tests.built import EXAMPLES
from tests.contract.layout import layout_faults
from tests.report.handmade import FIGURE, document_of, svgs_of, table_of
from tests.support import example_results, results_of

pytestmark = pytest.mark.slow

PROVENANCE = Provenance(
    "0123-4567-89ab", "0123456789abcdef" * 4, {"rocreport": "1.0.0", "Python": "3.11.7"}, joined_sha256=("ab" * 32,)
)
LONG = "High-sensitivity cardiac troponin T in lithium heparin plasma at presentation no"
UNBROKEN = "serum_concentration_of_the_marker_at_presentation_before_any_treatment_given_v2_"


def faults_of(results):
    document = compose(results, PROVENANCE, {}, font_set({}))
    return layout_faults(lay_out(document, svgs_of(document)))


def varied(stem, *replacements, blanking=""):
    text = (DIRECTORY / f"{stem}.yaml").read_text("utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return results_of(text, (DIRECTORY / "data" / f"{stem}.csv").read_text("utf-8").replace(blanking, ""))


@pytest.mark.parametrize("stem", EXAMPLES)
def test_example(stem):
    assert faults_of(example_results(stem)) == []


def test_thirty_tests():
    data = (DIRECTORY / "data" / "wdbc.csv").read_text("utf-8")
    tests = ", ".join(f"{{column: {column}, direction: higher}}" for column in data.partition("\n")[0].split(",")[1:])
    study = (
        f"dataset: data.csv\nstate: {{column: diagnosis, positive: M}}\nanalysis: {{resamples: 200}}\ntests: [{tests}]"
    )
    assert faults_of(results_of(study, data)) == []


def test_ten_rows():
    study = """
        dataset: data.csv
        state: {column: y, positive: 1}
        tests: [{column: x, direction: higher}]
        costs: {false_negative: 3, false_positive: 1}
    """
    assert faults_of(results_of(study, "x,y\n1,0\n2,0\n3,1\n4,0\n5,0\n6,1\n7,0\n8,1\n9,1\n10,1\n")) == []


def test_a_first_page_with_no_cautions():
    study = "dataset: {path: data.csv, count: n}\nstate: {column: y, positive: 1}\ntests: [{column: x, positive: 1}]"
    results = results_of(study, "x,y,n\n1,1,45\n0,1,15\n1,0,18\n0,0,72\n")
    document = compose(replace(results, prevalence=None), PROVENANCE, {}, font_set({}))
    assert "Read with care" not in document.markup
    assert layout_faults(lay_out(document, svgs_of(document))) == []


def test_labels_of_eighty_characters():
    names = ["Marker A", "Marker C", "The simulated condition", "Simulated true state"]
    labels = [(f": {name}", f": {LONG[:-1]}{number}") for number, name in enumerate(names)]
    assert faults_of(varied("comparison", *labels, ("Marker B", UNBROKEN), ("label: Sex", f"label: {LONG}"))) == []


def test_letter_paper_and_partial_verification():
    letter = ("  indeterminate: inconclusive\n", ""), ("design: cohort", "design: cohort\nreport: {paper: letter}")
    assert faults_of(varied("showcase", *letter, blanking="inconclusive")) == []


ROW = "<tr><td>x</td></tr>"


@pytest.mark.parametrize(
    ("body", "css", "fault"),
    [
        (f"<p>{'x' * 200}</p>", "", "p leaves the page"),
        (table_of(ROW), "table { width: 300mm }", "table leaves the page"),
        (FIGURE, "img { height: 400mm }", "img leaves the page"),
        (table_of(ROW.replace("x", "x" * 30), ROW), "table { table-layout: fixed; width: 9mm }", "td leaves its cell"),
        (table_of(ROW), "figcaption { break-after: page }", "a caption is apart"),
        (FIGURE, "figcaption { break-before: page }", "a figure is apart"),
        (table_of(ROW, notes="<p>x</p>"), "p { break-before: page }", "a note is apart"),
        ("<h2>Methods</h2><p>x</p>", "p { break-before: page }", "a heading ends the page"),
        (FIGURE + "<p>x</p>", "p { margin: -20mm 0 0 20mm }", "img and p overlap"),
        ("<p>x</p>" * 3, "p { break-before: page }", "is blank"),
    ],
    ids=lambda value: value[:12],
)
def test_each_kind_of_fault_is_found(body, css, fault):
    document = document_of(body, css)
    assert any(fault in found for found in layout_faults(lay_out(document, svgs_of(document))))


def test_eight_validation_sets_leave_no_page_to_the_contents_alone():
    rows = (f"{x},{x % 2},{site}" for site in "ZABCDEFGH" for x in range(24))
    sets = {site: site for site in "ABCDEFGH"}
    study = f"""
        dataset: data.csv
        state: {{column: y, positive: 1}}
        tests: [{{column: x, direction: higher, cutoffs: 12}}]
        validation: {{column: site, sets: {sets}}}
        analysis: {{resamples: 200}}
    """
    document = compose(results_of(study, "\n".join(["x,y,site", *rows])), PROVENANCE, {}, font_set({}))
    assert 'class="first"' in document.markup
