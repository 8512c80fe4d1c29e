"""Turns a chart into a matplotlib Figure in the report's style and fonts, and that into SVG or a file."""

import gc
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath, FontProperties
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.transforms import Bbox, TransformedBbox
from PIL import Image

from rocreport.errors import Fault, InputError
from rocreport.report.figures.chart import Chart
from rocreport.report.figures.style import RC_PARAMS
from rocreport.report.figures.svg import inline_svg
from rocreport.report.figures.text import LINE_SPACING
from rocreport.report.fonts import REGULAR, SEMIBOLD, FontSet, needs_shaping

_MOST_PIXELS = 150_000_000  # a whole page at 1,200 dpi
_CLIP_MARGIN_INCHES = 0.08  # the radius of the largest marker
_LEFT_ALONE = ("backend", "backend_fallback", "interactive")


class _FileFont(FontProperties):
    """Finds its families in `files`, so that they fall back on each other without being added to matplotlib's own."""

    files: tuple[tuple[tuple[str, int], str], ...] = ()

    def __copy__(self) -> Self:
        (copy := object.__new__(type(self))).__dict__.update(self.__dict__)
        return copy

    def get_file(self) -> Any:
        files, family = dict(self.files), self.get_family()[0]
        weight = REGULAR if self.get_weight() in (REGULAR, "normal", "regular") else SEMIBOLD
        path = files.get((family, weight)) or files.get((family, REGULAR))
        return FontPath(path, 0) if path else super().get_file()


@contextmanager
def drawn(chart: Chart, fonts: FontSet, settings: Mapping[Any, object] | None = None) -> Iterator[Figure]:
    """The chart's figure, to be saved inside the block. There the user's matplotlibrc has no effect."""
    with _own_settings(settings or {}), _report_font(fonts) as font:
        yield _figure(chart, fonts, font)


def to_figure(chart: Chart, fonts: FontSet) -> Figure:
    """A figure to keep, edit and save."""
    with _own_settings({}), ExitStack() as files:
        figure = _figure(chart, fonts, files.enter_context(_report_font(fonts)))
        weakref.finalize(figure, files.pop_all().close)
    for axes in figure.axes:
        # What lies along an edge is unclipped, and would run over the figure once a user zooms in.
        x, y = _CLIP_MARGIN_INCHES * figure.dpi / np.array(axes.bbox.size)
        near = TransformedBbox(Bbox.from_extents(-x, -y, 1 + x, 1 + y), axes.transAxes)
        for artist in (*axes.lines, *axes.collections):
            if not artist.get_clip_on() and artist.get_transform() is not figure.transFigure:
                artist.set(clip_on=True, clip_box=near)
    return figure


@contextmanager
def _own_settings(settings: Mapping[Any, object]) -> Iterator[None]:
    with matplotlib.rc_context():
        for name, value in dict.items(matplotlib.rcParamsDefault):
            if name not in _LEFT_ALONE:
                matplotlib.rcParams._set(name, value)  # documented as stable; skips 300 needless validations
        matplotlib.rcParams.update({**RC_PARAMS, "svg.hashsalt": "rocreport", **settings})
        yield


@contextmanager
def _report_font(fonts: FontSet) -> Iterator[_FileFont]:
    """matplotlib reads fonts only from files, so those in memory are written out for the time of the block."""
    with ExitStack() as stack:
        files, folder = {}, ""
        for face in (face for face in fonts.faces if face.style == "normal"):
            if not isinstance(path := face.source, Path):
                folder = folder or stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
                path = Path(folder, f"{face.family}-{face.weight}.ttf")
                path.write_bytes(face.content)
            files[face.family, face.weight] = str(path)
        font = _FileFont(family=list(dict.fromkeys(family for family, _ in files)))
        font.files = tuple(files.items())
        yield font


def _figure(chart: Chart, fonts: FontSet, font: _FileFont) -> Figure:
    fonts.require(chart.text)
    chart.draw(figure := Figure())
    for text in figure.findobj(Text):
        size, weight = text.get_fontsize(), text.get_fontweight()
        text.set_fontproperties(font)
        text.set_fontsize(size)
        text.set_fontweight(weight)
        if "\n" in text.get_text():
            text.set_linespacing(LINE_SPACING)
    return figure


def to_svg(chart: Chart, fonts: FontSet, id_prefix: str) -> str:
    """An `<svg>` element whose text is text, in fonts that the page must supply. No other figure shares its ids."""
    with drawn(chart, fonts, {"svg.fonttype": "none"}) as figure:
        figure.patch.set_visible(False)
        if needs_shaping(chart.text):
            # WeasyPrint sets an SVG's text letter by letter, so text that needs shaping goes in as outlines.
            for text in figure.findobj(Text):
                text.set_path_effects([Normal()] if needs_shaping(text.get_text()) else [])
        FigureCanvasSVG(figure).print_svg(saved := BytesIO(), metadata={"Date": None})  # type: ignore[no-untyped-call]
    return inline_svg(saved.getvalue(), id_prefix.removesuffix("-"), fonts)


def to_raster(chart: Chart, fonts: FontSet, dpi: int, kind: str = "png", scale: float = 1) -> bytes:
    """A PNG, or a TIFF with LZW compression, on white and with no alpha channel."""
    picture = _picture(chart, fonts, dpi * scale)
    gc.collect(0)  # a figure's cycles hold its pixels, and the command runs with the collector off
    compression = {"compression": "tiff_lzw"} if kind == "tiff" else {"compress_level": 4}
    picture.save(saved := BytesIO(), kind, dpi=(dpi, dpi), **compression)
    return saved.getvalue()


def _picture(chart: Chart, fonts: FontSet, dpi: float) -> Image.Image:
    with drawn(chart, fonts) as figure:
        width, height = (round(side * dpi) for side in figure.get_size_inches())
        if width * height > _MOST_PIXELS:
            message = f"A figure of {width:,} by {height:,} pixels is too large to draw. Lower dpi or width_mm."
            raise InputError(Fault(message, key=("report", "figures")))
        figure.set(dpi=dpi, size_inches=((width + 0.01) / dpi, (height + 0.01) / dpi))
        (canvas := FigureCanvasAgg(figure)).draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
