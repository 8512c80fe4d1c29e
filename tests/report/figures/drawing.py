"""Reads a chart back from the figure that matplotlib draws of it."""

import pickle
import re
from functools import cache
from itertools import combinations
from typing import NamedTuple

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D, Bbox

from rocreport.report.figures.render import to_figure
from rocreport.report.fonts import builtin_fonts

DPI = 600


def figure_of(chart):
    return to_figure(chart, builtin_fonts())


class InkRenderer(RendererAgg):
    """Notes each line of text that is drawn, with its size and the box of its ink, in place of drawing it."""

    def __init__(self):
        super().__init__(1, 1, DPI)
        self.lines = []

    def flipy(self):
        return False

    def get_text_width_height_descent(self, s, prop, ismath):
        return _measured(s, prop.copy(), ismath)

    def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
        width, height, descent = self.get_text_width_height_descent(s, prop, ismath)
        place = Affine2D().rotate_deg(angle).translate(x, y)
        corners = place.transform([(0, -descent), (width, height - descent)])
        if s.strip():
            self.lines.append((s, prop.get_size_in_points(), Bbox([corners.min(axis=0), corners.max(axis=0)])))


@cache
def _measured(text, font, ismath):
    """Most labels recur from figure to figure."""
    return RendererAgg(1, 1, DPI).get_text_width_height_descent(text, font, ismath)


def printed(figure):
    figure.set_dpi(DPI)
    figure.draw(renderer := InkRenderer())
    return renderer.lines


def flaws(figure, lines=None):
    """`lines` are what the figure has printed, if it is already drawn."""
    lines, sheet = lines or printed(figure), figure.bbox.padded(0.01)
    plots = [("the axes", 7, axes.bbox) for axes in figure.axes]
    found = [f"off the figure: {text}" for text, _, box in lines + plots if sheet.count_contains(box.corners()) < 4]
    found += [f"too small: {text}" for text, size, _ in lines if size < 7]
    found += [f"overlap: {a[0]} | {b[0]}" for a, b in combinations(lines, 2) if a[2].fully_overlaps(b[2])]
    found += ["a plot under 10 mm wide" for axes in figure.axes if axes.bbox.width / figure.dpi * 25.4 < 10]
    return found


class Drawing(NamedTuple):
    width_mm: float
    height_mm: float
    texts: list[str]
    flaws: list[str]


def drawing_of(chart):
    """A chart is drawn only once, however many tests or studies come to it."""
    return _drawing_of(pickle.dumps(chart))


@cache
def _drawing_of(pickled):
    figure = figure_of(pickle.loads(pickled))
    lines = printed(figure)
    return Drawing(*figure.get_size_inches() * 25.4, [text for text, _, _ in lines], flaws(figure, lines))


def sentence(chart):
    """All that a chart prints, in the order of drawing."""
    return re.sub(r"\s+", " ", " ".join(drawing_of(chart).texts))
