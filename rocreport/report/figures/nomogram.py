"""Fagan's nomogram: three scales on which Bayes' rule is a straight line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rocreport.report.figures.chart import EDGE, Chart, set_size
from rocreport.report.figures.style import AXIS, HEADING, SERIES, TICK, marker
from rocreport.report.figures.text import TextStyle

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NARROWEST, _WIDEST, _SCALE_MM, _INSET, _TICK_MM, _SAMPLE_MM = 42.0, 80.0, 64.0, 9.0, 0.9, 6.0
_USUAL_DECADES, _MOST_DECADES = 3, 6


@dataclass(frozen=True)
class Nomogram:
    """One test. `results` has the likelihood ratio and the legend of a positive and of a negative result."""

    title: str
    prevalence: float
    results: Sequence[tuple[float | None, str]]

    @property
    def decades(self) -> int:
        """How many powers of ten the scales of odds reach each way: enough for both ends of each line."""
        before = math.log10(self.prevalence / (1 - self.prevalence))
        ends = [before, *(before + math.log10(ratio) for ratio, _ in self.results if ratio and ratio < math.inf)]
        return min(_MOST_DECADES, max(_USUAL_DECADES, math.ceil(max(map(abs, ends)) - 1e-3)))

    @property
    def lines(self) -> list[tuple[float, float] | None]:
        """For each result, the log odds before and after it; or None if either lies off the scales."""
        before = math.log10(self.prevalence / (1 - self.prevalence))
        ends = [(before, before + math.log10(ratio) if ratio else math.inf) for ratio, _ in self.results]
        return [pair if max(map(abs, pair)) <= self.decades + 1e-3 else None for pair in ends]


@dataclass(frozen=True)
class NomogramChart(Chart):
    """`headings` name the scales from left to right."""

    panels: Sequence[Nomogram]
    headings: tuple[str, str, str]

    @property
    def width_mm(self) -> float:
        return min(self.max_width_mm, _WIDEST * len(self.panels))

    def draw(self, figure: "Figure") -> None:
        rows = math.ceil(len(self.panels) / max(1, self.width_mm // _NARROWEST))
        columns = math.ceil(len(self.panels) / rows)
        width = (self.width_mm - 2 * EDGE) / columns
        axes, top = figure.add_axes((0, 0, 1, 1)), EDGE
        for first in range(0, len(self.panels), columns):
            row = self.panels[first : first + columns]
            titles = [HEADING.wrap(panel.title if self.panels[1:] else "", width - 2) for panel in row]
            bottoms = []
            for index, (panel, title) in enumerate(zip(row, titles, strict=True)):
                left = EDGE + index * width
                _write(axes, left + width / 2, top, title, HEADING, "center", "top")
                bottoms.append(self._draw_panel(axes, panel, left, top + HEADING.height(*titles) + 1, width))
            top = max(bottoms) + 3
        height = top - 3 + EDGE
        set_size(figure, self.width_mm, height)
        axes.set(xlim=(0, self.width_mm), ylim=(height, 0))
        axes.set_axis_off()

    def _draw_panel(self, axes: "Axes", panel: Nomogram, left: float, top: float, width: float) -> float:
        """Returns where the panel ends."""
        decades, (start, centre, end) = panel.decades, (left + _INSET, left + width / 2, left + width - _INSET)
        headings = [TICK.wrap(heading, min(2 * _INSET - 3, centre - start - 0.5)) for heading in self.headings]
        top += TICK.height(*headings)
        for x, heading in zip((start, centre, end), headings, strict=True):
            _write(axes, x, top, heading, TICK, "center", "bottom")
        middle, step = top + 2.5 + _SCALE_MM / 2, _SCALE_MM / 2 / decades

        # The outer scales are of log odds, and run opposite ways. So the middle one is half of their difference.
        shares = _percentages(decades)
        odds = [(math.log10(share / (100 - share)), f"{share:.4f}".rstrip("0").rstrip(".")) for share in shares]
        _scale(axes, start, [(middle + step * at, label) for at, label in odds], -1)
        _scale(axes, end, [(middle - step * at, label) for at, label in odds], 1)
        powers = range(-decades, decades + 1, 1 if decades == _USUAL_DECADES else 2)
        _scale(axes, centre, [(middle - step * k / 2, f"{10.0**k:,.{max(0, -k)}f}") for k in powers], 1)

        bottom = middle + _SCALE_MM / 2 + 3
        for (_, legend), line, look in zip(panel.results, panel.lines, SERIES, strict=False):
            if line:
                ys = middle + step * line[0], middle - step * line[1]
                axes.plot((start, end), ys, **look)
                axes.plot((start, end), ys, **marker("o", 2.6, look["color"]))
                axes.plot((left + 1, left + _SAMPLE_MM), (bottom + TICK.line_height / 2,) * 2, **look)
            text = TICK.wrap(legend, width - _SAMPLE_MM - 2)
            _write(axes, left + _SAMPLE_MM + 1, bottom, text, TICK, "left", "top")
            bottom += TICK.height(text) + 0.3
        return bottom


def _percentages(decades: int) -> list[float]:
    low = [10.0**power for power in range(2 - decades, 2)]
    low += [0.3, 3, 25] if decades == _USUAL_DECADES else []
    return [*low, 50, *(100 - share for share in low)]


def _scale(axes: "Axes", x: float, ticks: Sequence[tuple[float, str]], side: int) -> None:
    """An upright line, with its ticks to the left (−1) or the right (1)."""
    xs, ys = [x, x], [min(ticks)[0], max(ticks)[0]]
    for y, label in ticks:
        xs += [math.nan, x, x + side * _TICK_MM]
        ys += [math.nan, y, y]
        _write(axes, x + side * (_TICK_MM + 0.5), y, label, TICK, "left" if side > 0 else "right", "center_baseline")
    axes.plot(xs, ys, **AXIS)


def _write(axes: "Axes", x: float, y: float, text: str, font: TextStyle, across: str, down: str) -> None:
    if text:
        axes.text(x, y, text, horizontalalignment=across, verticalalignment=down, **font.properties)
