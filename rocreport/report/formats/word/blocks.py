"""The walk over the markup that turns each block into paragraphs and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeGuard

from bs4 import Tag
from bs4.element import PageElement
from docx.blkcntnr import BlockItemContainer

from rocreport.report.figures.chart import COLUMN_MM
from rocreport.report.formats.reading import INLINE, UNPRINTED, has_class
from rocreport.report.formats.word.inline import InlineWriter
from rocreport.report.formats.word.package import Package
from rocreport.report.formats.word.tables import add_grid, add_table
from rocreport.report.formats.word.wordml import add_element, add_paragraph

_STYLES = {
    "h1": "Title",
    "h2": "Heading1",
    "h3": "Heading2",
    "h4": "Heading3",
    "figcaption": "Caption",
    "blockquote": "Quote",
    "dt": "Term",
    "dd": "Definition",
}
_CLASS_STYLES = {"chart": "Figure", "note": "Note", "kicker": "Kicker", "cautions": "Aside", "references": "Aside"}
_TERM_MM = 32


@dataclass(frozen=True)
class Context:
    """What a block passes on to the paragraphs inside it."""

    container: BlockItemContainer
    style: str = "BodyText"
    keep_with_next: bool = False
    depth: int = 0


class BlockWriter:
    def __init__(self, page: Tag, package: Package) -> None:
        self._package = package
        self._inline = InlineWriter(page, package)
        self._bullet_due = 0
        self._page_break_due = False

    def write(self, parent: Tag, context: Context) -> None:
        self._inline.bookmark(parent)
        for are_blocks, nodes in groupby(parent.children, _is_block):
            if are_blocks:
                for tag in filter(_is_block, nodes):
                    self._block(tag, context)
            else:
                self._paragraph(nodes, context)

    def _paragraph(self, nodes: Iterable[PageElement], context: Context) -> None:
        paragraph = add_paragraph(context.container, context.style, context.keep_with_next)
        if not self._inline.write(paragraph, nodes):
            context.container._element.remove(paragraph._p)
            return
        if self._page_break_due:
            paragraph.paragraph_format.page_break_before = True
        if self._bullet_due:
            numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            add_element(numbering, "ilvl", val=0)
            add_element(numbering, "numId", val=self._bullet_due)
        self._bullet_due, self._page_break_due = 0, False

    def _block(self, tag: Tag, context: Context) -> None:
        if tag.name in UNPRINTED:
            return
        self._inline.bookmark(tag)
        match tag.name:
            case "table":
                self._table(tag, context.container)
            case "nav" if lists := tag.find_all("ul", recursive=False):
                for heading in tag.find_all(lambda child: child.name != "ul", recursive=False):
                    self._block(heading, context)
                self._side_by_side([lists], [1] * len(lists), Context(context.container, "Contents"))
            case "dl" if has_class(tag, "facts") and (facts := tag.find_all("div", recursive=False)):
                self._side_by_side([facts], [1] * len(facts), context)
            case "dl" if pairs := _terms_and_definitions(tag):
                self._side_by_side(pairs, [_TERM_MM, COLUMN_MM - _TERM_MM], context)
            case "div" if pair := _overview_and_cautions(tag):
                if tag is pair[0]:
                    self._overview(pair, context)
            case "ul" | "ol":
                self._list(tag, context)
            case "pre":
                add_paragraph(context.container, "Preformatted").add_run(tag.get_text().strip("\n"))
            case "hr":
                add_paragraph(context.container, "Rule")
            case _:
                self.write(tag, _within(tag, context))
        self._page_break_due |= has_class(tag, "first")

    def _side_by_side(self, rows: Sequence[Sequence[Tag]], shares: Sequence[float], context: Context) -> None:
        """A table without rules, which is how Word sets blocks beside each other."""
        table = add_grid(context.container, "Layout", [COLUMN_MM * share / sum(shares) for share in shares])
        for row in rows:
            for tag, cell in zip(row, table.add_row().cells, strict=True):  # type: ignore[no-untyped-call]
                cell._tc.clear_content()
                self.write(tag, _within(tag, replace(context, container=cell)))
                if not cell.paragraphs:
                    add_paragraph(cell, "AfterTable")
        add_paragraph(context.container, "AfterTable")

    def _overview(self, pair: tuple[Tag, Tag], context: Context) -> None:
        shown = {image.get("data-figure") for image in pair[0].find_all("img")}
        widths = [figure.chart.width_mm for figure in self._package.document.figures if figure.id in shown]
        left = min(max(widths, default=COLUMN_MM / 2) + 6, 0.8 * COLUMN_MM)
        self._side_by_side([pair], [left, COLUMN_MM - left], context)

    def _table(self, tag: Tag, container: BlockItemContainer) -> None:
        has_notes = tag.parent is not None and tag.parent.name == "figure" and tag.find_next_sibling("p") is not None
        add_table(container, tag, self._inline, keep_with_next=has_notes)
        if not has_notes:
            add_paragraph(container, "AfterTable")  # a table has no space of its own below it

    def _list(self, tag: Tag, context: Context) -> None:
        start = str(tag.get("start", ""))
        first = None if tag.name == "ul" else int(start) if start.isdecimal() else 1
        context = _within(tag, replace(context, style="ListParagraph", depth=context.depth + 1))
        list_id = self._package.new_list(context.depth, first)
        for item in tag.find_all(recursive=False):
            self._bullet_due = list_id
            self._block(item, context)
        self._bullet_due = 0


def _is_block(node: PageElement) -> TypeGuard[Tag]:
    return isinstance(node, Tag) and node.name not in INLINE


def _within(tag: Tag, context: Context) -> Context:
    if tag.name == "figcaption":
        is_above = tag.find_next_sibling() is not None
        return Context(context.container, "Caption" if is_above else "FigureCaption", keep_with_next=is_above)
    context = replace(context, keep_with_next=context.keep_with_next or has_class(tag, "lead-in"))
    by_class = (style for name, style in _CLASS_STYLES.items() if has_class(tag, name))
    return replace(context, style=next(by_class, _STYLES.get(tag.name, context.style)))


def _terms_and_definitions(tag: Tag) -> list[tuple[Tag, Tag]]:
    """Empty unless they strictly take turns."""
    items = tag.find_all(recursive=False)
    take_turns = [item.name for item in items] == ["dt", "dd"] * (len(items) // 2)
    return list(zip(items[::2], items[1::2], strict=True)) if take_turns else []


def _overview_and_cautions(tag: Tag) -> tuple[Tag, Tag] | None:
    """The two halves of the first page, if this is one of them."""
    left, right = (tag, tag.find_next_sibling()) if has_class(tag, "overview") else (tag.find_previous_sibling(), tag)
    return (left, right) if left and right and has_class(left, "overview") and has_class(right, "cautions") else None
