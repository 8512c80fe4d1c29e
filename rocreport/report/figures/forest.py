"""Forest plots: a table whose columns show estimates with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

import numpy as np

from rocreport.report.figures import style
from rocreport.report.figures.chart import EDGE, MM_PER_POINT, OVERHANG, AxisSpec, Chart, place, position, set_size
from rocreport.report.figures.layers import Layer, ReferenceLine, Series, draw_layers
from rocreport.report.figures.legend import Legend
from rocreport.report.figures.style import BOLD, TEXT, Style
from rocreport.report.figures.text import TextStyle
from rocreport.stats.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GAP, _INDENT, _TALLEST_ROWS = 5.0, 2.5, 175.0
_LINE = TEXT.line_height


@dataclass(frozen=True)
class ForestEntry:
    """One line of a row: an estimate for each plot, and what the column of text says. `label` is for the legend."""

    estimates: Sequence[Estimate | None]
    text: str
    marker: Style
    label: str = ""


@dataclass(frozen=True)
class ForestRow:
    """A `member` stands under the nearest `heading` above it."""

    name: str
    entries: Sequence[ForestEntry] = ()
    kind: Literal["plain", "heading", "member"] = "plain"

    @property
    def font(self) -> TextStyle:
        return BOLD if self.kind == "heading" else TEXT

    @property
    def indent(self) -> float:
        return _INDENT if self.kind == "member" else 0


@dataclass(frozen=True)
class ForestColumn:
    heading: str
    x: AxisSpec
    lines: Sequence[ReferenceLine] = ()
    grid: bool = False


@dataclass(frozen=True)
class Forest(Chart):
    """The names, then the plots. The column of text comes after the plots, or before them with `text_first`."""

    name_heading: str
    text_heading: str
    columns: Sequence[ForestColumn]
    rows: Sequence[ForestRow]
    text_first: bool = False

    @property
    def width_mm(self) -> float:
        return max(self.max_width_mm, 85 if len(self.columns) == 1 else 120)

    @property
    def fits_a_page(self) -> bool:
        return sum(map(self._height, self.rows)) <= _TALLEST_ROWS

    def narrowed(self, width_mm: float) -> tuple[Chart, ...]:
        """One for each plot."""
        charts = []
        for index, column in enumerate(self.columns):
            rows = []
            for row in self.rows:
                entries = [replace(entry, estimates=(entry.estimates[index],)) for entry in row.entries]
                rows.append(replace(row, entries=entries))
            charts.append(replace(self, columns=(column,), rows=rows).within(width_mm))
        return tuple(charts)

    def pages(self) -> tuple["Forest", ...]:
        """As many as the rows need. Each starts with the first row, and repeats a heading whose members run on."""
        first, *rest = self.rows
        pages, heading = [[first]], first
        for row in rest:
            if row.kind == "heading":
                heading = row
                continue
            if len(pages[-1]) > 1 and not replace(self, rows=(*pages[-1], heading, row)).fits_a_page:
                pages.append([first])
            pages[-1] += [row] if any(shown is heading for shown in pages[-1]) else [heading, row]
        return tuple(replace(self, rows=rows) for rows in pages)

    def draw(self, figure: "Figure") -> None:
        from rocreport.report.figures import ticks

        width, heights = self.width_mm, list(map(self._height, self.rows))
        middles = [0.5 + end - height / 2 for height, end in zip(heights, accumulate(heights), strict=True)]
        entries = [
            (entry, middle + (line - (len(row.entries) - 1) / 2) * _LINE)
            for row, middle in zip(self.rows, middles, strict=True)
            for line, entry in enumerate(row.entries)
        ]
        name_heading = BOLD.wrap(self.name_heading, self._name_room)
        text_heading = BOLD.wrap(self.text_heading, max(TEXT.width(*(entry.text for entry, _ in entries)) + 1, 14))
        names_end = EDGE + max(BOLD.width(name_heading), *(r.indent + r.font.width(self._name(r)) for r in self.rows))
        text_width = max(BOLD.width(text_heading), TEXT.width(*(entry.text for entry, _ in entries)))
        if self.text_first:
            left = text_end = names_end + 2 + text_width
            right, gap = width - EDGE - OVERHANG, _GAP + 4
        else:
            left, right, text_end, gap = names_end, width - EDGE - text_width - _GAP, width - EDGE, _GAP
        pitch, depth = (right - left) / len(self.columns), sum(heights) + 1
        headings = [BOLD.wrap(column.heading, pitch - 4) for column in self.columns]
        top = EDGE + BOLD.height(name_heading, text_heading, *headings) + 1

        # The vertical axis counts millimetres down from the rule under the headings.
        plots = [figure.add_axes((0, 0, 1, 1), ylim=(depth, 0), yticks=[]) for _ in self.columns]
        below = max(ticks.set_up_x(axes, one.x, pitch - gap) for axes, one in zip(plots, self.columns, strict=True))
        layers: list[Layer] = []
        handles = []
        for index, (axes, column) in enumerate(zip(plots, self.columns, strict=True)):
            axes.spines["left"].set_visible(False)
            axes.set_title(headings[index], pad=1.8 / MM_PER_POINT, **BOLD.properties)
            if column.grid:
                axes.grid(axis="x", color=style.MIST, linewidth=0.4)
            own: list[Layer] = [*_intervals(entries, index), *column.lines]
            layers += own
            handles += draw_layers(axes, own)
        legend, bottom = Legend.fit(layers, width - 2 * EDGE), top + depth + below
        set_size(figure, width, bottom + (2 + legend.height if legend.labels else 0) + EDGE)
        for index, axes in enumerate(plots):
            place(axes, figure, left + index * pitch + gap, top, pitch - gap, depth)
        legend.draw(figure, handles, (width - legend.width) / 2, bottom + 2)

        (x0, y), (x1, _) = position(figure, EDGE, top), position(figure, width - EDGE, top)
        plots[0].plot((x0, x1), (y, y), transform=figure.transFigure, clip_on=False, **style.GUIDE)
        figure.text(*position(figure, EDGE, top - 1.8), name_heading, **BOLD.properties)
        figure.text(*position(figure, text_end, top - 1.8), text_heading, ha="right", **BOLD.properties)
        for row, middle in zip(self.rows, middles, strict=True):
            at = position(figure, EDGE + row.indent, top + middle)
            figure.text(*at, self._name(row), va="center", **row.font.properties)
        for entry, middle in entries:
            at = position(figure, text_end, top + middle)
            figure.text(*at, entry.text, ha="right", va="center", **TEXT.properties)

    @property
    def _name_room(self) -> float:
        return 0.56 * self.width_mm - 27 if len(self.columns) == 1 else 0.5 * self.width_mm - 33

    def _name(self, row: ForestRow) -> str:
        return row.font.wrap(row.name, self._name_room - row.indent)

    def _height(self, row: ForestRow) -> float:
        spacing = 1.3 if self.text_first else 2.2 if len(self.rows) <= 12 else 0.5
        return max(row.font.height(self._name(row)), _LINE * len(row.entries), _LINE) + spacing


def _intervals(entries: Sequence[tuple[ForestEntry, float]], column: int) -> list[Series]:
    """For each kind of marker, its points and then its intervals, which NaN keeps apart."""
    kinds: dict[str, list[tuple[ForestEntry, Estimate, float]]] = {}
    for entry, y in entries:
        if estimate := entry.estimates[column]:
            kinds.setdefault(repr(entry.marker), []).append((entry, estimate, y))
    layers = []
    for members in kinds.values():
        first, ys = members[0][0], [y for _, _, y in members]
        ends = np.array([(estimate.low, estimate.high, None) for _, estimate, _ in members], dtype=float)
        layers.append(Series([estimate.value for _, estimate, _ in members], ys, first.marker, first.label))
        layers.append(Series(ends.ravel(), np.repeat(ys, 3), style.line(first.marker["color"], 0.9)))
    return layers
