"""Reads a document's markup back, for the formats that are not HTML."""

import re
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString

UNPRINTED = frozenset({"head", "style", "script", "template", "svg"})
INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "br", "cite", "code", "em", "i", "img", "kbd", "mark", "q", "s", "small", "span"}
    | {"strong", "sub", "sup", "time", "u", "var", "wbr"}
)
# As in HTML, a no-break space is not white space.
WHITE_SPACE = re.compile(r"[ \t\n\r\f]+")


@dataclass(frozen=True)
class HtmlCell:
    """A `th` or `td`, with the slots of its table that it covers."""

    tag: Tag
    rows: range
    columns: range

    @property
    def is_number(self) -> bool:
        return has_class(self.tag, "number")


@dataclass(frozen=True)
class Grid:
    """A table as a full rectangle, in which a merged cell stands in every slot that it covers."""

    rows: tuple[tuple[HtmlCell, ...], ...]
    header_rows: int


def parse(markup: str) -> Tag:
    return BeautifulSoup(markup, "html.parser")


def has_class(tag: Tag, name: str) -> bool:
    return name in tag.get_attribute_list("class")


def is_text(node: PageElement) -> bool:
    """False for comments and declarations."""
    return isinstance(node, NavigableString) and not isinstance(node, PreformattedString)


def plain_text(tag: Tag, line_break: str = " ") -> str:
    """With white space collapsed, and `line_break` for each `br` and between blocks."""
    lines = (WHITE_SPACE.sub(" ", line).strip(" ") for line in _broken(tag).split("\n"))
    return line_break.join(filter(None, lines))


def _broken(node: PageElement) -> str:
    if not isinstance(node, Tag):
        return str(node).replace("\n", " ") if is_text(node) else ""
    text = "" if node.name in UNPRINTED else "".join(map(_broken, node.children))
    return text if node.name in INLINE and node.name != "br" else f"\n{text}\n"


def grid_of(table: Tag) -> Grid:
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    slots: dict[tuple[int, int], HtmlCell] = {}
    for top, row in enumerate(rows):
        left = 0
        for tag in row.find_all(("th", "td"), recursive=False):
            while (top, left) in slots:
                left += 1
            bottom = min(top + _span(tag, "rowspan"), len(rows))
            cell = HtmlCell(tag, range(top, bottom), range(left, left + _span(tag, "colspan")))
            slots |= {(y, x): cell for y in cell.rows for x in cell.columns}
    width = max((x + 1 for _, x in slots), default=0)
    filled = tuple(
        tuple(slots.get((y, x)) or HtmlCell(Tag(name="td"), range(y, y + 1), range(x, x + 1)) for x in range(width))
        for y in range(len(rows))
    )
    return Grid(filled, sum(row.parent is not None and row.parent.name == "thead" for row in rows))


def _span(cell: Tag, name: str) -> int:
    text = str(cell.get(name, ""))
    return min(max(int(text), 1), 1000) if text.isdecimal() else 1  # HTML's own bounds
