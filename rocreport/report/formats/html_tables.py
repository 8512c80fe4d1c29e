"""Fits a document's tables to a browser: to be copied a row to a line, and to be read on a phone."""

import re

from bs4 import Tag

from rocreport.report.figures.text import width_mm
from rocreport.report.formats.reading import Grid, grid_of, is_text, parse, plain_text

# As in screen.css, on a phone of 360 px.
_PHONE_MM, _TEXT_PT, _PADDING_MM = 88.0, 9.75, 2.2
_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL)
_LIMITS = re.compile(r"(\([^()]{1,30}\)|[−\d.,]+ to [−\d.,]+)")
_WORD = re.compile(rf"{_LIMITS.pattern}|[^ \n]+")


def for_browser(markup: str) -> str:
    """Page 1's tables and the 2×2 tables always fit a phone. Any other may scroll, behind its row labels."""
    contents = markup.find('<nav id="contents"')

    def rewritten(found: re.Match[str]) -> str:
        figure = markup[max(markup.rfind("<figure", 0, found.start()), 0) : found.start()]
        must_fit = found.start() < contents or 'id="table-cross' in figure.partition(">")[0]
        table = parse(found[0])
        grid = grid_of(table.find_all("table")[0])
        as_cards = must_fit and _narrowest_mm(grid) > _PHONE_MM
        (_label_cards if as_cards else _mark_row_labels)(grid)
        _keep_rows_on_one_line(table)
        _keep_limits_whole(table)
        return f'<div class="scrolling{" cards" if as_cards else ""}" tabindex="0">{table}</div>'

    return _TABLE.sub(rewritten, markup)


def _narrowest_mm(grid: Grid) -> float:
    """With every cell wrapped at each space outside an interval."""

    def longest_word(cell: Tag) -> float:
        words = _WORD.finditer(plain_text(cell, "\n"))
        return max((width_mm(word[0], _TEXT_PT, bold=True) for word in words), default=0)

    columns = ([cell.tag for cell in column if len(cell.columns) == 1] for column in zip(*grid.rows, strict=True))
    return sum(_PADDING_MM + max(map(longest_word, column), default=0) for column in columns)


def _label_cards(grid: Grid) -> None:
    """A card is a row whose cells stand under one another, each with its column's heading."""
    head, body = grid.rows[: grid.header_rows], grid.rows[grid.header_rows :]
    for index, column in enumerate(zip(*head, strict=True)):
        *groups, name = dict.fromkeys(plain_text(cell.tag) for cell in column)
        for cell in (row[index].tag for row in body if row[index].tag.name == "td"):
            cell["data-label"] = ", ".join([name, *(group[:1].lower() + group[1:] for group in groups)])
            if plain_text(cell) in ("", "–"):
                cell["data-empty"] = ""


def _mark_row_labels(grid: Grid) -> None:
    """Where one label serves several rows, the next column is what tells them apart, and is a label too."""
    has_shared_labels = any(len(row[0].rows) > 1 for row in grid.rows[grid.header_rows :])
    for row in grid.rows:
        for place, cell in enumerate(row[: 2 if has_shared_labels else 1]):
            if len(cell.columns) == 1:
                cell.tag["data-pinned"] = ("first", "second")[place] if has_shared_labels else "only"
        if len(row[0].columns) == len(row) > 1:
            label = Tag(name="span", attrs={"class": "pinned"})
            label.extend(list(row[0].tag.contents))
            row[0].tag.append(label)


def _keep_rows_on_one_line(table: Tag) -> None:
    """A browser copies a `br` or a block as a new line. An inline box as wide as the cell only looks like one."""
    for block in table.select("th > div"):
        block.name, block["class"] = "span", "line"
    for line_break in table.find_all("br"):
        line = Tag(name="span", attrs={"class": "line"})
        while (following := line_break.next_sibling) is not None and getattr(following, "name", None) != "br":
            line.append(following)
        line_break.replace_with(" ", line)


def _keep_limits_whole(table: Tag) -> None:
    for text in [text for cell in table.select("td.number") for text in cell.find_all(string=_LIMITS) if is_text(text)]:
        parts: list[str | Tag] = list(_LIMITS.split(text))
        for index in range(1, len(parts), 2):
            limits = Tag(name="span", attrs={"class": "limits"})
            limits.append(parts[index])
            parts[index] = limits
        text.replace_with(*parts)
