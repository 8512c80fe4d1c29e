"""Decides how many tests and caveats page 1 has room for. The sizes are those of report.css."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from markupsafe import escape

from rocreport.report.figures.chart import COLUMN_MM
from rocreport.report.figures.roc import RocOverlay
from rocreport.report.figures.text import line_count, width_mm
from rocreport.report.formatting import plain
from rocreport.report.table import Table
from rocreport.report.table_layout import lay_out, share_out

PAGE_HEIGHT_MM = {"A4": 261.0, "letter": 247.0}
MOST_TESTS, _FEW_TESTS = 6, 3
_FIGURE_WIDTHS_MM = (95.0, 85.0, 76.0, 66.0, 60.0)
# Headings, rules, margins and the table's caption.
_FIXED_MM = 41.0
_CONTENTS_MM, _CONTENTS_OF_A_SET_MM = 36.0, 3.5
_MOST_CURVES_OF_SETS = 6
_FIGURE_CAPTION_MM = 11.0
_CROSS_CAPTION_MM = 22.0
_GUTTER_MM = 6.0
_FEWEST_CAUTIONS = 3


@dataclass(frozen=True)
class PageFit:
    """How many tests are in the table, how many are drawn or have their 2×2 table, and how many caveats.

    `fact_widths` are percentages.
    """

    tests: int
    drawn: int
    cautions: int
    chart: RocOverlay | None
    title_pt: int
    fact_widths: tuple[float, ...]
    one_page: bool


@dataclass(frozen=True)
class PageText:
    """What page 1 says beside its table and figure. The last three are markup."""

    title: str
    byline: str
    facts: Sequence[tuple[str, str]]
    answer: str
    note: str
    cautions: Sequence[str]


def fit(
    paper: str,
    text: PageText,
    tests: int,
    sets: int,
    table_of: Callable[[int], Table],
    chart_of: Callable[[int, float], RocOverlay] | None,
    cross_of: Callable[[int], Table],
) -> PageFit:
    """Caveats fill the room beside the figure, which narrows a little if that lets more of them in.

    With no figure, the 2×2 tables take its place and the caveats follow them. `table_of`, `chart_of` and `cross_of`
    take the number of tests to show, and the second also a width.
    """
    title, cautions = text.title, text.cautions
    title_pt = next((size for size in (20, 17) if line_count(title, size, COLUMN_MM, bold=True) <= 2), 14)
    fact_widths, facts_mm = _facts(text.facts)
    room = PAGE_HEIGHT_MM[paper] - _FIXED_MM - facts_mm
    room -= line_count(title, title_pt, COLUMN_MM, bold=True) * title_pt * 0.41
    room -= sum(_height(*part) for part in ((escape(text.byline), 10), (text.answer, 10), (text.note, 8)))
    contents_mm = _CONTENTS_MM + _CONTENTS_OF_A_SET_MM * max(0, sets - 2)

    @cache
    def under_table(shown: int, one_page: bool) -> float:
        """Where nothing fits, the contents move to page 2 and leave their room to the rest."""
        layout = lay_out(table_of(shown))
        return room - layout.height_mm - 4 * (len(layout.symbols) + (shown < tests)) - one_page * contents_mm

    if chart_of is None:
        counts = range(min(tests, MOST_TESTS), 0, -1)
        for one_page, shown, crossed in product((True, False), counts, counts):
            cross = cross_of(min(crossed, shown))
            left = under_table(shown, one_page) - (lay_out(cross).height_mm + _CROSS_CAPTION_MM if cross else 0)
            if left >= 0 and _cautions(cautions, -_GUTTER_MM, left) >= min(len(cautions), _FEWEST_CAUTIONS):
                break
        said = _cautions(cautions, -_GUTTER_MM, left)
        return PageFit(shown, min(crossed, shown), said, None, title_pt, fact_widths, one_page)
    chart_of = cache(chart_of)
    for one_page, shown, wanted, widths in _preferences(tests):
        left = under_table(shown, one_page)
        drawn = wanted if sets == 1 else min(wanted, max(1, _MOST_CURVES_OF_SETS // sets))
        fitting = [width for width in widths if chart_of(drawn, width).height_mm + _FIGURE_CAPTION_MM <= left]
        if fitting:
            break
    left = max(left, min(_FIGURE_WIDTHS_MM))
    width = max(fitting or widths[-1:], key=lambda width: _cautions(cautions, width, left))
    said = _cautions(cautions, width, left)
    return PageFit(shown, drawn, said, chart_of(drawn, width), title_pt, fact_widths, one_page)


def _preferences(tests: int) -> list[tuple[bool, int, int, tuple[float, ...]]]:
    """Whether the contents stay on page 1; the tests in the table and in the figure; and its widths.

    The figure shrinks to let all the tests in, not a few more. The contents give way to let a few tests in.
    """
    counts = range(min(tests, MOST_TESTS), 0, -1)
    choices = [(shown, tests, _FIGURE_WIDTHS_MM[: None if shown == tests else 2]) for shown in counts]
    choices += [(shown, shown, _FIGURE_WIDTHS_MM) for shown in counts]
    ranked = [(one_page, *choice) for one_page, choice in product((True, False), choices)]
    return sorted(ranked, key=lambda choice: tests <= _FEW_TESTS and choice[1] < tests)


def _facts(facts: Sequence[tuple[str, str]]) -> tuple[tuple[float, ...], float]:
    """The share of the width that each gets, and their height."""
    widths = share_out(
        [(width_mm(name, 8) + 3.2, max(width_mm(fact, 10), width_mm(name, 8)) + 3.2) for name, fact in facts]
    )
    heights = (_height(escape(fact), 10, width - 3) for (_, fact), width in zip(facts, widths, strict=True))
    return tuple(round(100 * width / COLUMN_MM, 2) for width in widths), max(heights)


def _cautions(cautions: Sequence[str], figure_mm: float, room: float) -> int:
    heights = [_height(caution, 9, (COLUMN_MM - figure_mm - _GUTTER_MM) * 0.97) + 2 for caution in cautions]
    heading, pointer_to_the_rest = 8, 5
    if sum(heights) + heading <= room:
        return len(heights)
    return sum(sum(heights[: shown + 1]) + heading + pointer_to_the_rest <= room for shown in range(len(heights)))


def _height(markup: str, size_pt: float, room_mm: float = COLUMN_MM) -> float:
    # A pointer has no text yet, and will be about as long as this.
    text = plain(markup.replace("<ref ", "section 10<"))
    return line_count(text, size_pt, room_mm) * size_pt * 0.48 if text else 0.0
