"""What python-docx lacks, or does slowly: fields, bare elements, and styles by their id."""

from dataclasses import dataclass
from typing import Any

from docx.blkcntnr import BlockItemContainer
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph
from docx.text.run import Run


@dataclass(frozen=True)
class RunFormat:
    """How a run of text differs from its paragraph. `style` is the id of a character style in styles.xml."""

    style: str = ""
    bold: bool = False
    italic: bool = False
    subscript: bool = False
    superscript: bool = False


PLAIN = RunFormat()


def add_element(parent: Any, name: str, /, **attributes: object) -> Any:
    parent.append(child := OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()}))
    return child


def add_paragraph(container: BlockItemContainer, style: str, keep_with_next: bool = False) -> Paragraph:
    paragraph = container.add_paragraph()
    paragraph._p.style = style  # a style given by name is looked up afresh for every paragraph
    if keep_with_next:
        paragraph.paragraph_format.keep_with_next = True
    return paragraph


def add_run(paragraph: Paragraph, text: str, form: RunFormat = PLAIN) -> Run:
    run = paragraph.add_run(text)
    if form.style:
        run._r.style = form.style
    for name in ("bold", "italic", "subscript", "superscript"):
        if getattr(form, name):
            setattr(run.font, name, True)
    return run


def add_field(paragraph: Paragraph, instruction: str, shown: str, form: RunFormat = PLAIN) -> None:
    """Text that Word works out. It reads `shown` until then."""
    begin, code, separate, _, end = (add_run(paragraph, text, form)._r for text in ("", "", "", shown, ""))
    for run, kind in ((begin, "begin"), (separate, "separate"), (end, "end")):
        add_element(run, "fldChar", fldCharType=kind)
    add_element(code, "instrText").text = instruction
