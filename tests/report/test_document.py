"""What the appendix says, for the examples and for studies of every design."""

import random
import re
from dataclasses import replace
from functools import cache

import pytest
import yaml

from rocreport.errors import InputError
from rocreport.report.figures.render import to_svg
from rocreport.report.formats.pdf import lay_out
from rocreport.report.formatting import percent
from tests.report.designs import (
    AWKWARD,
    COUNTED,
    SPECT,
    VERIFIED_BY_TEST,
    cells_of,
    document_of,
    page_of,
    random_results,
    simulated_data,
    text_of,
)
from tests.support import example_results, results_of

pytestmark = pytest.mark.slow

EXAMPLES = ["showcase", "comparison", "clustered", "fda_agreement", "risk_factor_curve", "simulated_biomarker"]
STUDIES = [*EXAMPLES, *range(16)]


def results(study):
    return example_results(study) if isinstance(study, str) else random_results(study)


@cache
def page(study):
    return page_of(results(study))


@pytest.mark.parametrize("study", STUDIES)
def test_every_link_has_one_target(study):
    ids = [tag["id"] for tag in page(study)(id=True)]
    assert len(ids) == len(set(ids))
    assert {link["href"][1:] for link in page(study)("a", href=re.compile("^#"))} <= set(ids)
    assert not re.search("not shown(?! for )", text_of(page(study)))


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize(("kind", "word"), [("table", "Table"), ("chart", "Figure")])
def test_tables_and_figures_are_numbered_in_order_and_cited(study, kind, word):
    captions = [text_of(figure.figcaption.strong) for figure in page(study)("figure", class_=kind)]
    assert captions == [f"{word} {number + 1}." for number in range(len(captions))]
    prose = " ".join(text_of(paragraph) for paragraph in page(study)("p"))
    cited = {int(number) for number in re.findall(rf"{word} (\d+)", prose)}
    for first, last in re.findall(rf"{word}s (\d+) (?:and|to) (\d+)", prose):
        cited |= set(range(int(first), int(last) + 1))
    assert cited == set(range(1, len(captions) + 1))


@pytest.mark.parametrize("study", STUDIES)
def test_the_text_has_no_debris(study):
    blocks = [text_of(block) for block in page(study)(("p", "figcaption", "h2", "h3"))]
    cells = [cell for table in page(study)("table") for row in cells_of(table) for cell in row]
    debris = r"\b(nan|inf|None(?! is| needed)|(?:False|True)(?! pos)|Undefined)\b"
    debris += r"|−0(\.0+)?(?![.\d])|&\w+;|[{}]|\b(\w{2,}) \3\b"
    assert all(blocks)
    assert [text for text in blocks + cells if re.search(debris, text)] == []
    punctuation = r" [,.;:)]|\( |[a-z\d)]\.[A-Z]|[,.][,.]|\(\)|(?<![\d.,])1 (participants|clusters|results)|was –"
    assert [text for text in blocks if re.search(punctuation, text)] == []


@pytest.mark.parametrize("study", STUDIES)
def test_only_cited_references_are_listed(study):
    cited = {link["href"][1:] for link in page(study)("a", href=re.compile("^#reference-"))}
    assert cited == {item["id"] for item in page(study).select(".references li")}


@pytest.mark.parametrize("seed", range(6))
def test_labels_stay_text(seed):
    document = document_of(random_results(seed))
    assert not page(seed)(("b", "i", "u"))
    assert text_of(page(seed).h1) == document.title == AWKWARD
    assert text_of(page(seed).find(id="table-summary").tbody.th) == f"{AWKWARD} 0"
    assert f"{AWKWARD} 0" in document.figures[1].alt
    assert f"{AWKWARD} 0" in document.figures[1].caption
    assert [image["alt"] for image in page(seed)("img")] == [figure.alt for figure in document.figures]


@pytest.mark.parametrize("study", ["fda_agreement", *range(0, 16, 4)])
def test_a_comparator_gives_agreement_alone(study):
    document = document_of(results(study))
    # The title of a cited paper is its authors' wording.
    own_words, *_ = document.markup.split('<ol class="references">')
    everything = " ".join([own_words, *(figure.chart.text for figure in document.figures)])
    assert not re.findall(r".{0,40}(?:sensitiv|specificit|likelihood ratio|predictive).{0,40}", everything, re.I)
    assert "positive agreement" in everything


def test_agreement_matches_the_fda_guidance():
    # FDA 2007: 40/44 is 90.9% (78.8 to 96.4), and 171/176 is 97.2% (93.5 to 98.8).
    row = cells_of(page("fda_agreement").find(id="table-rates"))[-1]
    assert row[-2:] == ["91% (79 to 96) 40/44", "97% (94 to 99) 171/176"]


def test_page_one_leads_with_the_validation_rows():
    held_out = example_results("comparison").tests[0].primary.validation
    first = page("comparison").find(class_="first")
    assert f"positive in {held_out.tp} of {held_out.tp + held_out.fn} participants" in text_of(first)
    assert cells_of(first.table)[1][3].startswith(percent(held_out.sensitivity.value))
    assert "validation" in text_of(first.figcaption)


def test_page_one_leads_with_the_figures_corrected_for_verification():
    # Begg and Greenes' correction of these data is 81.9% and 59.2%; the verified alone give 97.5% and 14.4%.
    table = cells_of(page_of(results_of(VERIFIED_BY_TEST, SPECT)).find(id="table-summary"))
    assert table[0][1:] == ["Corrected for verification"]
    assert [cell.split()[0] for cell in table[2][1:]] == ["82%", "59%"]
    assert [cell.partition(") ")[2] for cell in table[2][1:]] == ["195/200 verified only", "39/271 verified only"]


def test_page_one_says_what_was_assumed_and_left_out():
    data = "x,y,n\n1,1,45\n0,1,5\n?,1,10\n1,0,8\n0,0,72\n"
    study = COUNTED.replace("positive: 1}]", "positive: 1, indeterminate: '?'}]")
    first = text_of(page_of(results_of(study, data)).find(class_="first"))
    assert "Cohort (assumed)" in first
    assert "Indeterminate results are left out" in first
    stated = text_of(page_of(results_of(study + "design: cohort", data)).find(class_="first"))
    assert "assumed" not in stated


def test_the_cross_table_has_its_margins():
    assert cells_of(page_of(results_of(VERIFIED_BY_TEST, SPECT)).find(id="table-cross"))[2:] == [
        ["Positive", "195", "232", "996", "1,423"],
        ["Negative", "5", "39", "1,221", "1,265"],
        ["Total", "200", "271", "2,217", "2,688"],
    ]


def test_the_methods_name_what_was_run():
    verified = "x,y,n\n1,1,195\n1,0,232\n0,1,5\n0,0,39\n"
    usual = text_of(page_of(results_of(COUNTED, verified)).find(id="methods"))
    changed = results_of(COUNTED + "analysis: {proportion_interval: exact, ratio_interval: log}", verified)
    other = text_of(page_of(changed).find(id="methods"))
    assert [name in usual for name in ("Koopman", "Simel", "Clopper", "DeLong")] == [True, False, False, False]
    assert [name in other for name in ("Koopman", "Simel", "Clopper", "DeLong")] == [False, True, True, False]


def test_markdown_is_formatted_but_loads_nothing():
    text = "# Big\\n\\n**Adults** <script>x</script> ![p](https://example.org/p.png) [f](file:///etc/hosts) [r](x.txt)"
    methods = page_of(results_of(VERIFIED_BY_TEST + f'stard: {{eligibility: "{text}"}}', SPECT)).find(id="methods")
    assert (text_of(methods.h4), text_of(methods.strong)) == ("Big", "Adults")
    assert not methods(("h1", "script", "img"))
    assert [link["href"] for link in methods("a") if not link["href"].startswith("#")] == ["https://example.org/p.png"]


def test_a_character_that_no_font_has_is_refused():
    with pytest.raises(InputError, match=r"U\+4E2D.*report\.fonts"):
        document_of(results_of(VERIFIED_BY_TEST + "stard: {funding: 中}", SPECT))


@pytest.mark.parametrize("paper", ["A4", "letter"])
@pytest.mark.parametrize(("tests", "label"), [(1, "X"), (30, "X"), (3, "A long label " * 6)])
def test_page_one_holds_the_contents(paper, tests, label):
    entries = [{"column": "a", "direction": "higher", "name": f"{label}{i}"} for i in range(tests)]
    state = {"column": "y", "positive": 1, "negative": 0, "indeterminate": "unsure", "label": label}
    state["unverified"] = "unknown"
    study = {"title": label * 2, "dataset": "data.csv", "state": state, "tests": entries, "report": {"paper": paper}}
    data = simulated_data(random.Random(1), 60, unverified=0.1, missing=0.2)
    document = document_of(results_of(yaml.safe_dump(study | {"analysis": {"resamples": 200}}), data))
    opening = re.sub(r'href="#[^"]*"', 'href="#summary"', document.markup.partition("</nav>")[0])
    figure = document.figures[0]
    svgs = {figure.id: to_svg(figure.chart, document.fonts, figure.id)}
    assert len(lay_out(replace(document, markup=opening), svgs).pages) == 1
