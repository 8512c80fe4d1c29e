"""Charts of panels: a single one with its legend beside it, or several in a grid above their legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rocreport.report.figures.chart import EDGE, MM_PER_POINT, OVERHANG, AxisSpec, Chart, place, position, set_size
from rocreport.report.figures.layers import Layer, draw_layers
from rocreport.report.figures.legend import Legend
from rocreport.report.figures.style import HEADING, LABEL, NOTE, TICK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

HEADROOM = 2.0  # for a marker, or half a label, at the top of the axes
_GUTTER, _ROW_GAP, _NARROWEST_CELL, _NARROWEST_PLOT = 2.0, 3.5, 40.0, 5.0
_SINGLE_SQUARE, _SINGLE_OBLONG, _WIDEST_LEGEND = (66.0, 66.0), (88.0, 52.0), 58.0
_LARGEST_SQUARE, _TALLEST_OBLONG = 52.0, 42.0
_MOST_TITLE_LINES = 8
_USUAL_MARGIN = 12.0  # for the labels and the title of a vertical axis


@dataclass(frozen=True)
class Subplot:
    """`layers` are in the order of the legend, the topmost first. `note` stands under the title, clear of any curve."""

    title: str
    x: AxisSpec
    y: AxisSpec
    layers: Sequence[Layer]
    note: str = ""


@dataclass(frozen=True)
class PanelChart(Chart):
    """Every panel has the same size. A title that all their axes share is printed once."""

    panels: Sequence[Subplot]
    square: bool = False

    @property
    def width_mm(self) -> float:
        if legend := self._side_legend:
            return self._single_width + legend.width + EDGE
        widest = self._columns * (_LARGEST_SQUARE + OVERHANG + 2 * _GUTTER) + _USUAL_MARGIN - 2 * _GUTTER - EDGE
        return min(self.max_width_mm, widest) if self.square else self.max_width_mm

    def draw(self, figure: "Figure") -> None:
        from rocreport.report.figures import ticks

        panels, x_title, y_title = self._without_shared_titles()
        columns, side_legend, height = self._columns, self._side_legend, self._nominal_height
        right = self._single_width if side_legend else self.width_mm - EDGE + _GUTTER
        all_axes = [figure.add_axes((0, 0, 1, 1)) for _ in panels]

        # Across: the labels of the vertical axes decide what is left for the plots.
        y_title = LABEL.wrap(y_title, height)
        start = EDGE + (LABEL.height(y_title) + 1.2 if y_title else 0)
        widest_level = min(40, 0.4 * self.max_width_mm / columns)
        same_y = len({panel.y for panel in panels}) == 1 and not panels[0].y.levels
        margins, heights = [0.0] * columns, []
        for index, (axes, panel) in enumerate(zip(all_axes, panels, strict=True)):
            margin, needed = ticks.set_up_y(axes, panel.y, height, widest_level)
            if same_y and index % columns:
                axes.tick_params(labelleft=False)
                margin = _GUTTER
            margins[index % columns] = max(margins[index % columns], margin)
            heights.append(needed)
        width = max((right - start - sum(margins)) / columns - OVERHANG - _GUTTER, _NARROWEST_PLOT)
        if self.square:
            height = width
        lefts = [start + sum(margins[: i + 1]) + i * (width + OVERHANG + _GUTTER) for i in range(columns)]

        # Down: each row has its titles, its plots, and the labels of its horizontal axes.
        boxes: list[tuple[float, float, float, float]] = []
        bottom = EDGE - _ROW_GAP
        for first in range(0, len(panels), columns):
            row = slice(first, first + columns)
            top = bottom + _ROW_GAP + _add_titles(all_axes[row], panels[row], width + OVERHANG)
            row_height = max(height, *heights[row])
            boxes += [(left, top, width, row_height) for left, _ in zip(lefts, panels[row], strict=False)]
            below = [ticks.set_up_x(a, panel.x, width) for a, panel in zip(all_axes[row], panels[row], strict=True)]
            bottom = top + row_height + max(below)
        centre, plots_top, plots_bottom = (lefts[0] + lefts[-1] + width) / 2, boxes[0][1], top + row_height
        x_title, x_title_top = LABEL.wrap(x_title, lefts[-1] + width - lefts[0]), bottom + 1
        bottom += LABEL.height(x_title) + 0.5 if x_title else 0

        legend = side_legend or Legend.fit(self._layers, self.width_mm - 2 * EDGE)
        if side_legend:
            corner = (right, max(plots_top, plots_bottom - legend.height))
        else:
            corner = (max(EDGE, min(centre - legend.width / 2, self.width_mm - EDGE - legend.width)), bottom + 2)
        set_size(figure, self.width_mm, max(bottom, corner[1] + legend.height if legend.labels else 0) + EDGE)
        handles = []
        for axes, panel, box in zip(all_axes, panels, boxes, strict=True):
            place(axes, figure, *box)
            handles += draw_layers(axes, panel.layers)
        legend.draw(figure, handles, *corner)
        if x_title:
            x, y = position(figure, centre, x_title_top)
            figure.supxlabel(x_title, x=x, y=y, verticalalignment="top", **LABEL.properties)
        if y_title:
            x, y = position(figure, EDGE, (plots_top + plots_bottom) / 2)
            figure.supylabel(y_title, x=x, y=y, **LABEL.properties)

    @property
    def _layers(self) -> list[Layer]:
        return [layer for panel in self.panels for layer in panel.layers]

    @property
    def _single_width(self) -> float:
        """Of a single panel, up to its legend."""
        return EDGE + _USUAL_MARGIN + (_SINGLE_SQUARE if self.square else _SINGLE_OBLONG)[0] + OVERHANG + _GUTTER

    @property
    def _side_legend(self) -> Legend | None:
        """That of a single panel, if there is room beside it."""
        legend = Legend.fit(self._layers, _WIDEST_LEGEND, stacked=True)
        fits = self._single_width + legend.width + EDGE <= self.max_width_mm
        return legend if len(self.panels) == 1 and fits else None

    @property
    def _columns(self) -> int:
        """As few rows as can be, filled evenly. A few panels with long titles or levels get twice the width."""
        count, names = len(self.panels), [name for panel in self.panels for name in panel.x.levels + panel.y.levels]
        titles = () if self.square else (panel.title for panel in self.panels)  # squares would only grow taller
        longest = max(TICK.width(*names), HEADING.width(*titles) / _MOST_TITLE_LINES)
        wordy = count <= 4 and longest > _NARROWEST_CELL
        rows = math.ceil(count / max(self.max_width_mm // (_NARROWEST_CELL * (2 if wordy else 1)), 1))
        return math.ceil(count / rows)

    @property
    def _nominal_height(self) -> float:
        if self._side_legend:
            return (_SINGLE_SQUARE if self.square else _SINGLE_OBLONG)[1]
        cell = self.width_mm / self._columns
        return min(_LARGEST_SQUARE, cell - 11) if self.square else min(_TALLEST_OBLONG, cell / 2 + 11)

    def _without_shared_titles(self) -> tuple[list[Subplot], str, str]:
        """The panels, and the titles of x and of y that they all had. A single panel loses its own title."""
        panels, first = list(self.panels), self.panels[0]
        if len(panels) == 1:
            return [replace(first, title="")], "", ""
        x, y = first.x.title, first.y.title
        if same_x := all(panel.x.title == x for panel in panels):
            panels = [replace(panel, x=replace(panel.x, title="")) for panel in panels]
        if same_y := all(panel.y.title == y for panel in panels):
            panels = [replace(panel, y=replace(panel.y, title="")) for panel in panels]
        return panels, x if same_x else "", y if same_y else ""


def _add_titles(row: Sequence["Axes"], panels: Sequence[Subplot], width: float) -> float:
    """Returns the height that the titles and notes of a row take."""
    titles = [HEADING.wrap(panel.title, width) for panel in panels]
    notes = [NOTE.wrap(panel.note, width) for panel in panels]
    below_titles = NOTE.height(*notes) + HEADROOM
    for axes, title, note in zip(row, titles, notes, strict=True):
        axes.set_title(title, loc="left", pad=(below_titles + 0.9) / MM_PER_POINT, **HEADING.properties)
        offset = (0, (below_titles - 0.3) / MM_PER_POINT)
        axes.annotate(note, (0, 1), offset, "axes fraction", "offset points", va="top", **NOTE.properties)
    return HEADING.height(*titles) + below_titles
