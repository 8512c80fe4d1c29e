"""The content of one paragraph: runs, links, fields and bookmarks."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import PageElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from rocreport.report.formats.reading import INLINE, UNPRINTED, WHITE_SPACE, has_class, is_text, plain_text
from rocreport.report.formats.word.package import Package
from rocreport.report.formats.word.wordml import PLAIN, RunFormat, add_element, add_field, add_run

_FORMATS: dict[str, dict[str, Any]] = {
    "strong": {"bold": True},
    "b": {"bold": True},
    "em": {"italic": True},
    "i": {"italic": True},
    "cite": {"italic": True},
    "code": {"style": "Code"},
    "small": {"style": "Small"},
    "sub": {"subscript": True},
    "sup": {"superscript": True},
}
_CAPTION_LABEL = re.compile(r"(Table|Figure)(\s)([0-9]+)(\.)")


class InlineWriter:
    _paragraph: Paragraph

    def __init__(self, page: Tag, package: Package) -> None:
        self._package = package
        linked = {_target(link) for link in page.find_all("a", href=True)}
        ids = dict.fromkeys(str(tag["id"]) for tag in page.find_all(id=True))
        # Word limits a bookmark's name to 40 letters and digits, so they are numbered.
        self._bookmarks = {name: number for number, name in enumerate(ids, start=1) if name in linked}
        self._unplaced = dict(self._bookmarks)
        self._waiting: list[int] = []
        self._line_is_empty = True
        self._space_is_due = False

    def bookmark(self, tag: Tag) -> None:
        """If a link leads to this element, the next text gets its bookmark."""
        if number := self._unplaced.pop(str(tag.get("id")), 0):
            self._waiting.append(number)

    def write(self, paragraph: Paragraph, nodes: Iterable[PageElement], form: RunFormat = PLAIN) -> bool:
        """Collapses white space as a browser does. Returns whether there was anything to show."""
        self._paragraph, self._line_is_empty, self._space_is_due = paragraph, True, False
        before = len(paragraph._p)
        self._each(nodes, form)
        return len(paragraph._p) > before

    def _each(self, nodes: Iterable[PageElement], form: RunFormat) -> None:
        for node in nodes:
            if is_text(node):
                self._text(str(node), form)
            elif isinstance(node, Tag) and node.name not in UNPRINTED:
                self.bookmark(node)
                self._tag(node, replace(form, **_FORMATS.get(node.name, {})))

    def _tag(self, tag: Tag, form: RunFormat) -> None:
        if tag.name == "br":
            self._line_is_empty = True
            self._paragraph.add_run("\n")
        elif tag.name == "img":
            self._image(tag, form)
        elif tag.name == "a":
            self._link(tag, form)
        elif label := _caption_label(tag):
            # A sequence field makes it a caption that Word can list and refer to. `\r` pins its number.
            kind, space, number, stop = label.groups()
            self._text(kind + space, form)
            add_field(self._flush(), rf"SEQ {kind} \r {number}", number, form)
            self._text(stop, form)
        else:
            self._space_is_due |= tag.name not in INLINE
            self._each(tag.children, form)

    def _text(self, text: str, form: RunFormat) -> None:
        text = WHITE_SPACE.sub(" ", text)
        self._space_is_due |= text.startswith(" ")
        if words := text.strip(" "):
            self._flush(words, form)
            self._space_is_due = text.endswith(" ")

    def _flush(self, words: str = "", form: RunFormat = PLAIN) -> Paragraph:
        """Writes any bookmarks and space that are due, then `words`, and returns the paragraph."""
        for number in self._waiting:
            add_element(self._paragraph._p, "bookmarkStart", id=number, name=f"_Ref{number}")
            add_element(self._paragraph._p, "bookmarkEnd", id=number)
        if text := f" {words}" if self._space_is_due and not self._line_is_empty else words:
            add_run(self._paragraph, text, form)
        self._waiting, self._line_is_empty, self._space_is_due = [], False, False
        return self._paragraph

    def _image(self, image: Tag, form: RunFormat) -> None:
        alt = str(image.get("alt", ""))
        for figure in self._package.document.figures:
            if figure.id == image.get("data-figure"):
                return self._package.add_picture(self._flush(), figure, alt)
        return self._text(alt, form)

    def _link(self, link: Tag, form: RunFormat) -> None:
        if bookmark := self._bookmarks.get(_target(link)):
            if has_class(link, "page"):
                if link.find_parent("nav"):
                    self._paragraph.add_run("\t")
                return add_field(self._flush(), rf"PAGEREF _Ref{bookmark} \h", plain_text(link), form)
            destination = qn("w:anchor"), f"_Ref{bookmark}"
        elif (address := str(link.get("href", ""))).lower().startswith(("https://", "http://", "mailto:")):
            destination = qn("r:id"), self._package.link(address)
            form = replace(form, style=form.style or "Hyperlink")
        else:
            return self._each(link.children, form)
        hyperlink = add_element(self._flush()._p, "hyperlink")
        hyperlink.set(*destination)
        self._each(link.children, form)
        hyperlink.extend(list(hyperlink.itersiblings()))  # python-docx adds runs only to a paragraph
        return None


def _target(link: Tag) -> str:
    """The id that a link within the document leads to."""
    address = str(link.get("href", ""))
    return unquote(address[1:]) if address.startswith("#") else ""


def _caption_label(tag: Tag) -> re.Match[str] | None:
    in_caption = tag.name == "strong" and tag.parent is not None and tag.parent.name == "figcaption"
    return _CAPTION_LABEL.fullmatch(tag.get_text()) if in_caption else None
