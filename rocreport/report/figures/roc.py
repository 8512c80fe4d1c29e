"""Several tests on one pair of ROC axes: the figure of page 1, which can also go on a user's own Axes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from rocreport.report.figures import style
from rocreport.report.figures.chart import EDGE, AxisSpec, Chart, Point, place, set_size
from rocreport.report.figures.layers import Series, draw_layers
from rocreport.report.figures.legend import Legend
from rocreport.report.figures.style import LABEL, Style
from rocreport.report.figures.subplots import HEADROOM
from rocreport.stats.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


CHANCE = Series((0, 1), (0, 1), style.GUIDE)
MOST_NAMED = len(style.SERIES)
_SMALLEST = 0.68  # the share of its side that the plot keeps when the legend has to go below it
_INSET = 1.5
_BESIDE, _BELOW, _RIGHT = 7.2, 5.8, 5.4  # for ticks and their labels
_GID = "roc-test"


@dataclass(frozen=True)
class RocTrace:
    """A test's curve with rings at its `points`, or else the points alone. No `style` means that of the Axes."""

    label: str
    curve: tuple[Floats, Floats] | None
    points: Sequence[Point]
    band: tuple[Floats, Floats, Floats] | None = None
    style: Style = field(default_factory=dict)

    def draw(self, axes: "Axes") -> "Artist":
        own: Style = {"label": self.label, "gid": _GID}
        if self.curve is None:
            own |= {"linestyle": "", "marker": "s", "clip_on": False}
            return axes.plot(*np.reshape(self.points, (-1, 2)).T, **own | self.style)[0]
        (line,) = axes.plot(*self.curve, **own | self.style)
        if self.band:
            axes.fill_between(*self.band, color=line.get_color(), alpha=0.18, linewidth=0)
        for point in self.points:
            axes.plot(*point, clip_on=False, **style.ring(line.get_color()))
        return line


@dataclass(frozen=True)
class RocOverlay(Chart):
    """Tests after the first MOST_NAMED are thin and grey, and share the entry `others` in the legend."""

    x_title: str
    y_title: str
    traces: Sequence[RocTrace]
    others: str = ""

    @property
    def height_mm(self) -> float:
        return self._layout()[-1]

    def draw(self, figure: "Figure") -> None:
        from rocreport.report.figures import ticks

        left, side, legend, corner, height = self._layout()
        set_size(figure, self.width_mm, height)
        place(axes := figure.add_axes((0, 0, 1, 1)), figure, left, EDGE + HEADROOM, side, side)
        ticks.set_up_x(axes, AxisSpec(self.x_title), side)
        ticks.set_up_y(axes, AxisSpec(self.y_title), side)
        legend.draw(figure, draw_layers(axes, [*self._styled(), CHANCE]), *corner)

    def draw_on(self, axes: "Axes") -> None:
        """In the colours and fonts of a user's Axes. What it already holds stays in the legend."""
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
        literal: Style = {"parse_math": False, "usetex": False}
        axes.set_xlabel(self.x_title, **literal)
        axes.set_ylabel(self.y_title, **literal)
        replace(CHANCE, style=CHANCE.style | {"marker": ""}).draw(axes)
        for trace in self.traces:
            if trace.curve or trace.points:
                trace.draw(axes)
        # matplotlib would drop a label that starts with `_`, and read `$` as mathematics.
        ours = [line for line in axes.lines if line.get_gid() == _GID]
        theirs = [handle for handle in axes.get_legend_handles_labels()[0] if handle not in ours]
        legend = axes.legend(theirs + ours, [str(one.get_label()) for one in theirs + ours], loc="lower right")
        for text in legend.get_texts()[len(theirs) :]:
            text.set(**literal)

    def _styled(self) -> list[RocTrace]:
        shapes, traces = cycle(style.SHAPES), []
        for trace, look in zip(self.traces, style.SERIES, strict=False):
            if trace.curve is None:
                shape, size = next(shapes)
                look = style.marker(shape, 6 * size, look["color"])
            label = trace.label if trace.curve or trace.points else ""
            traces.append(replace(trace, label=label, style=look | {"clip_on": False}))
        for index, trace in enumerate(self.traces[MOST_NAMED:]):
            points, look = ((), style.BACKGROUND) if trace.curve else (trace.points, style.marker("o", 2.5, style.GREY))
            traces.append(replace(trace, label="" if index else self.others, points=points, style=look))
        return traces

    def _layout(self) -> tuple[float, float, Legend, Point, float]:
        """The plot's left edge and side, the legend and its top left corner, and the figure's height."""
        width, traces = self.width_mm, self._styled()
        left = _BESIDE + LABEL.height(LABEL.wrap(self.y_title, _SMALLEST * (width - 25)))
        side, top = width - left - _RIGHT, EDGE + HEADROOM
        legend = Legend.fit(traces, width - 2 * EDGE, stacked=True)
        inside = self._is_clear(1 - (legend.width + 2 * _INSET) / side, (legend.height + 2 * _INSET) / side)
        if not inside:
            legend = Legend.fit(traces, width - 2 * EDGE, stacked=len(traces) <= 4)
            shrunk = min(legend.height, (1 - _SMALLEST) * side)
            left, side = left + shrunk / 2, side - shrunk
        bottom = top + side + _BELOW + LABEL.height(LABEL.wrap(self.x_title, side))
        if inside:
            corner = left + side - _INSET - legend.width, top + side - _INSET - legend.height
            return left, side, legend, corner, bottom
        return left, side, legend, (min(left, (width - legend.width) / 2), bottom + 2), bottom + 2 + legend.height

    def _is_clear(self, x: float, y: float) -> bool:
        """Whether the legend can stand to the right of x and below y."""
        # Curves only rise, so each is lowest where it passes x.
        passing = [(x, float(np.interp(x, *trace.curve))) for trace in self.traces if trace.curve]
        points = [*passing, *(point for trace in self.traces for point in trace.points)]
        # With no curves, a marker in the legend would pass for one more test.
        return bool(passing) and x >= y and not any(px >= x and py <= y for px, py in points)
