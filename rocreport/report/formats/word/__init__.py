"""The report as a Word file, from the same markup as the HTML and the PDF."""

import re

from rocreport.report.document import Document
from rocreport.report.formats.reading import is_text, parse, plain_text
from rocreport.report.formats.word.blocks import BlockWriter, Context
from rocreport.report.formats.word.package import Package

_LIMIT = r"[−<>]?(?:∞|\d[\d.,]*)%?"
# Two limits at the start of a bracket, with any "95% CI" before them.
_INTERVAL = re.compile(rf"\((?:[\d.]+%\s\w+ )?{_LIMIT} to {_LIMIT}")


def to_docx(document: Document) -> bytes:
    page = parse(document.markup)
    for phrase in page.find_all(class_="unbroken"):  # the style sheet keeps these on one line
        if phrase.string:
            phrase.string = phrase.string.replace(" ", "\u00a0")
    for text in page.find_all(string=_INTERVAL):
        if is_text(text):
            text.replace_with(_INTERVAL.sub(lambda interval: interval[0].replace(" ", "\u00a0"), text))
    for columns in page.select("nav > div"):  # only the style sheet needs it, to set the contents side by side
        columns.unwrap()
    package = Package(document)
    running_title = [plain_text(kicker) for kicker in page.find_all(class_="kicker", limit=1)]
    footer = " · ".join([*running_title, f"Report {document.report_id}"])
    BlockWriter(page, package).write(page, Context(package.body))
    return package.to_bytes(footer)
