"""Every example builds in every format, and the formats agree."""

import csv
import json
import re

import docx
import pytest
import yaml
from bs4 import BeautifulSoup
from pypdf import PdfReader

from rocreport.studies import DIRECTORY
from tests.built import EXAMPLES, built_example, pdf_pages, pdf_text, squeezed, verapdf_verdicts, word_part, word_text
from tests.simulate_examples import SIMULATIONS, as_csv

pytestmark = pytest.mark.slow


@pytest.fixture(params=EXAMPLES)
def folder(request, tmp_path_factory):
    return built_example(request.param, tmp_path_factory)


def page_of(folder):
    return BeautifulSoup((folder / "report.html").read_bytes(), "html.parser")


def digits_of(text):
    return re.sub(r"\D", "", text)


def test_every_format_has_every_table_and_figure(folder):
    page, word = page_of(folder), docx.Document(folder / "report.docx")
    tables, charts = page.select("figure.table table"), page.select("figure.chart")
    in_word = [table for table in word.tables if table.style.name == "Report Table"]
    assert len(tables) == len(in_word) == len(list(folder.glob("tables/*.csv"))) > 0
    assert len(charts) == len(word.inline_shapes) == len(list(folder.glob("figures/*.png")))
    for number, (table, native) in enumerate(zip(tables, in_word, strict=True), start=1):
        assert "".join(word_text(native._tbl).split()) == "".join(table.get_text().split())
        rows = list(csv.reader((folder / f"tables/table-{number:02}.csv").read_text("utf-8-sig").splitlines()))
        assert len(rows) == 1 + len(table.select("tbody tr"))
        for row, printed in zip(rows[1:], table.select("tbody tr"), strict=True):
            assert digits_of(printed.get_text()) in digits_of("".join(row))


def test_the_report_credits_its_data_and_prints_no_python(folder):
    credit = yaml.safe_load((DIRECTORY / f"{folder.name}.yaml").read_bytes())["dataset"]["credit"]
    assert squeezed(credit) in word_text(word_part(folder / "report.docx"))
    assert not re.findall(
        r"\b(?:nan|inf|None|Undefined)\b(?! is adjusted)|\{\{|−0\.0+\b", pdf_text(folder / "report.pdf")
    )


def test_the_pdf_carries_the_results_and_has_the_report_id_on_every_page(folder):
    assert PdfReader(folder / "report.pdf").attachments["results.json"] == [(folder / "results.json").read_bytes()]
    report_id = json.loads((folder / "manifest.json").read_bytes())["report_id"]
    assert all(report_id in page for page in pdf_pages(folder / "report.pdf"))


def test_verapdf_passes_every_example(tmp_path_factory):
    pdfs = [built_example(stem, tmp_path_factory) / "report.pdf" for stem in EXAMPLES]
    assert verapdf_verdicts("--flavour", "3a", *pdfs) == ["PASS"] * len(EXAMPLES)


@pytest.mark.parametrize("simulation", SIMULATIONS, ids=lambda simulation: simulation.__name__)
def test_simulated_data_come_from_their_script(simulation):
    assert (DIRECTORY / "data" / f"{simulation.__name__}.csv").read_bytes() == as_csv(simulation)
