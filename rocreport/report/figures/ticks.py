"""Gives a matplotlib axis its range, its title, and as many ticks as its length has room for."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, Formatter, Locator, LogLocator, MaxNLocator, NullLocator

from rocreport.report import formatting
from rocreport.report.figures.chart import MM_PER_POINT, MOST_LEVELS, OVERHANG, AxisSpec
from rocreport.report.figures.style import LABEL, SLATE, TICK, Style
from rocreport.report.figures.text import split_words

_TICK_LENGTH, _GAP = 1.0, 0.9
_TICK_STYLE: Style = {"color": SLATE, "labelcolor": TICK.colour, "labelsize": TICK.size}
_MOST_TICKS = 8
_ROTATED_WIDTHS = (14.0, 22.0, 32.0, 45.0)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def set_up_y(axes: Axes, spec: AxisSpec, length: float, widest_level: float = 40) -> tuple[float, float]:
    """Returns the width that the labels and the title take, and the height that the levels' names need."""
    if spec.kind == "log":
        axes.set_yscale("log", nonpositive="mask")
    axes.set_ylim(spec.low, spec.high)
    depth, needed = _set_title(axes.yaxis, spec.title, length, gap=1.2), 0.0
    if spec.levels:
        places = _labelled_levels(spec)
        labels = [_wrap_level(spec.levels[place], widest_level) for place in places]
        axes.set_yticks(places, labels, verticalalignment="center")
        needed = 1.1 * len(labels) * TICK.height(*labels)
    else:
        labels = _set_numbers(axes.yaxis, spec, length, vertical=True)
    return depth + TICK.width(*labels), needed


def set_up_x(axes: Axes, spec: AxisSpec, length: float) -> float:
    """Returns the height that the labels and the title take."""
    if spec.kind == "log":
        axes.set_xscale("log", nonpositive="mask")
    axes.set_xlim(spec.low, spec.high)
    depth = _set_title(axes.xaxis, spec.title, length + OVERHANG, gap=0.5)
    if spec.levels:
        return depth + _set_x_levels(axes, spec, length)
    return depth + TICK.height(*_set_numbers(axes.xaxis, spec, length, vertical=False))


def _set_title(axis: Axis, title: str, length: float, gap: float) -> float:
    axis.set_minor_locator(NullLocator())
    axis.set_tick_params(length=_TICK_LENGTH / MM_PER_POINT, pad=_GAP / MM_PER_POINT, width=0.5, **_TICK_STYLE)
    axis.set_label_text(wrapped := LABEL.wrap(title, length), **LABEL.properties)
    return _TICK_LENGTH + _GAP + (LABEL.height(wrapped) + gap if wrapped else 0)


def _labelled_levels(spec: AxisSpec) -> range:
    count = len(spec.levels)
    stride = math.ceil(count / _MOST_TICKS) if count > MOST_LEVELS else 1
    return range(stride // 2, count - stride // 2, stride)


def _wrap_level(name: str, width: float) -> str:
    return "\n".join(TICK.wrap(part, width) for part in name.split("\n"))


def _set_x_levels(axes: Axes, spec: AxisSpec, length: float) -> float:
    """Names are horizontal if their words fit. Otherwise they are rotated, and in the end only some are shown."""
    places = _labelled_levels(spec)
    names, slot = [spec.levels[place] for place in places], length / len(places)
    longest = TICK.width(*(word for name in names for word in split_words(name)))
    labels = [_wrap_level(name, slot - 0.8) for name in names]
    if longest <= slot - 0.8 and TICK.height(*labels) <= 4 * TICK.line_height:
        axes.set_xticks(places, labels)
        return TICK.height(*labels)
    for width in _ROTATED_WIDTHS:
        labels = [_wrap_level(name, width) for name in names]
        if longest <= width and TICK.height(*labels) <= slot:
            break
    stride = math.ceil(TICK.height(*labels) / slot)
    shown = slice((stride - 1) // 2, len(labels) - stride // 2, stride)
    axes.set_xticks(places[shown], labels[shown], rotation=90, multialignment="right")
    return TICK.width(*labels)


def _set_numbers(axis: Axis, spec: AxisSpec, length: float, vertical: bool) -> list[str]:
    """Takes the first locator whose labels stay apart and near the axes, or else a single tick. Returns the labels."""
    formatter, scale = NumberFormatter(spec.kind), axis.get_transform()
    axis.set_major_formatter(formatter)
    low, high = scale.transform([spec.low, spec.high])
    central = (spec.low + spec.high) / 2
    for locator in _locators(spec):
        axis.set_major_locator(locator)
        values = np.asarray(locator())
        places = (scale.transform(values) - low) / (high - low) * length
        inside = abs(places - length / 2) <= length / 2 + 1e-6
        if not 2 <= inside.sum() <= _MOST_TICKS:
            continue
        labels, places = np.array(formatter.format_ticks(list(values)))[inside].tolist(), places[inside]
        central = values[inside][np.argmin(abs(places - length / 2))]
        half = np.array([0.6 * TICK.line_height if vertical else TICK.width(label) / 2 for label in labels])
        stay_apart = np.diff(places).min() >= 2 * half.max() + 1.6
        stay_near = (half <= np.minimum(places, length - places) + OVERHANG).all()
        if stay_apart and stay_near:
            return list(labels)
    axis.set_major_locator(FixedLocator([central]))
    return formatter.format_ticks([central])


def _locators(spec: AxisSpec) -> Iterator[Locator]:
    """From the densest to the sparsest."""
    if spec.kind == "log" and spec.high > 5 * spec.low:
        yield from (LogLocator(subs=digits, numticks=1000) for digits in ((1, 2, 5), (1, 3)))
        yield from (LogLocator(numticks=count) for count in range(_MOST_TICKS, 1, -1))
    yield from (MaxNLocator(count, steps=(1, 2, 5, 10)) for count in range(_MOST_TICKS, 1, -1))


class NumberFormatter(Formatter):
    """The report's own numbers, with no offset and no mathematical type: `−0.05`, `40%`, `2×10⁷`."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        numbers = self._rounded(values)
        if self._kind == "percent":
            return list(map(formatting.stated_percent, numbers))
        low, high = sorted(self.axis.get_view_interval()) if self.axis else (-math.inf, math.inf)
        # A locator also gives ticks just beyond the axis, which must not decide the form of those that show.
        shown = [number for number in numbers if low <= float(number) <= high] or numbers
        extreme = any(number and not -5 < number.adjusted() < 6 for number in shown)
        if extreme and all(len(number.as_tuple().digits) < 4 for number in shown):
            return list(map(_as_power, numbers))
        if self._kind == "log":
            return list(map(formatting.exact, numbers))
        places = max([int(self._kind == "share"), *(-int(number.as_tuple().exponent) for number in numbers)])
        return [formatting.fixed(number, places) for number in numbers]

    def _rounded(self, values: Sequence[float]) -> list[Decimal]:
        """Without the error of floating point, which turns 0 into 1e-17 and 0.3 into 0.30000000000000004."""
        if self._kind == "log" or len(values) < 2:
            return [Decimal(f"{value:.14g}").normalize() for value in values]
        places = 2 - math.floor(math.log10(np.diff(np.unique(values)).min()))
        return [Decimal(repr(round(float(value), places) + 0)).normalize() for value in values]


def _as_power(number: Decimal) -> str:
    if not number or number.adjusted() == 0:
        return formatting.exact(number)
    factor = formatting.exact(number.scaleb(-number.adjusted()))
    return ("" if factor == "1" else f"{factor}×") + "10" + str(number.adjusted()).translate(_SUPERSCRIPTS)
