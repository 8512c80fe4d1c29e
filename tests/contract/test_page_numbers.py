"""The checklist and the contents give the pages on which things really are."""

import re
import shutil

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from tests.built import EXAMPLES, built_example, pdf_pages, pdf_text, squeezed, through_libreoffice

pytestmark = pytest.mark.slow


def references(folder, pdf):
    """For each page reference: the id it names, how that element begins, and the number that the PDF prints."""
    page = BeautifulSoup((folder / "report.html").read_bytes(), "html.parser")
    for link in page.select("a.page"):
        target = page.find(id=link["href"][1:])
        before = " ".join(link.find_parent(("tr", "li")).stripped_strings).rpartition(link.get_text().strip())[0]
        lead = r"\s*".join(map(re.escape, "".join(before.split())))
        printed = re.search(rf"(?<!\S){lead}[\s.]+(\d+)\b", pdf_text(pdf))
        assert printed, before
        yield target["id"], squeezed((target.select_one("h2, figcaption") or target).get_text()), int(printed[1])


def begins_a_line(opening, page):
    return any("".join(line.split()).startswith("".join(opening.split())[:20]) for line in page.splitlines())


@pytest.mark.parametrize("stem", EXAMPLES)
def test_in_the_pdf(stem, tmp_path_factory):
    folder = built_example(stem, tmp_path_factory)
    reader, found = PdfReader(pdf := folder / "report.pdf"), list(references(folder, pdf))
    assert len(found) > 8
    for anchor, opening, number in found:
        assert reader.get_destination_page_number(reader.named_destinations[anchor]) == number - 1, anchor
        assert begins_a_line(opening, pdf_pages(pdf)[number - 1]), anchor


def test_in_the_word_file(tmp_path_factory, tmp_path):
    folder = built_example("showcase", tmp_path_factory)
    pdf = through_libreoffice(tmp_path / shutil.copy(folder / "report.docx", tmp_path), "pdf")
    found = list(references(folder, pdf))
    assert len(found) > 40
    assert [anchor for anchor, opening, number in found if not begins_a_line(opening, pdf_pages(pdf)[number - 1])] == []


def test_the_showcase_fills_all_34_rows(tmp_path_factory):
    page = BeautifulSoup((built_example("showcase", tmp_path_factory) / "report.html").read_bytes(), "html.parser")
    answers = [cell.get_text() for cell in page.select("#table-checklist td:last-child")]
    assert len(answers) == 34
    assert not any("not reported" in answer for answer in answers)
