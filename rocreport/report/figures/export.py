"""`--format figures`: each figure as the files that a journal asks for, with no date, name or path in them."""

import math
import re
from collections.abc import Mapping
from io import BytesIO

from pypdf import PdfWriter

from rocreport.report.document import Document
from rocreport.report.figures.chart import Chart
from rocreport.report.figures.render import drawn, to_raster
from rocreport.report.fonts import FontSet
from rocreport.study.model import FigureFiles, FigureFormat

# Those of the ticks, and the two letters by which matplotlib measures a line.
_ALWAYS_KEPT = " 0123456789.,%−×e+⁻⁰¹²³⁴⁵⁶⁷⁸⁹lp"
_NO_METADATA: Mapping[str, dict[str, None]] = {
    "pdf": dict.fromkeys(("Creator", "Producer", "CreationDate")),
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
}


def figure_files(document: Document, settings: FigureFiles) -> dict[str, bytes]:
    """By file name: `figure-1.pdf` and so on, and `captions.txt`."""
    # matplotlib would otherwise go through every glyph of every font again for each PDF and EPS file.
    fonts = cut_fonts(document.fonts, *(figure.chart for figure in document.figures))
    digits = len(str(len(document.figures)))
    files = {
        f"figure-{figure.number:0{digits}}.{kind}": to_file(figure.chart, fonts, kind, settings.width_mm, settings.dpi)
        for figure in document.figures
        for kind in dict.fromkeys(settings.formats)
    }
    captions = "\n".join(f"Figure {figure.number}. {figure.caption}\n" for figure in document.figures)
    return files | {"captions.txt": captions.encode()}


def cut_fonts(fonts: FontSet, *charts: Chart) -> FontSet:
    """With only the characters that these charts can print."""
    return fonts.cut_to("\n".join([_ALWAYS_KEPT, *(chart.text for chart in charts)]))


def to_file(chart: Chart, fonts: FontSet, kind: FigureFormat, width_mm: float | None, dpi: int) -> bytes:
    """PDF and EPS embed their fonts, and an SVG has its letters as outlines.

    Shrinking would shrink the type too, so a figure is first laid out afresh, and only then scaled to `width_mm`.
    """
    chart = chart.within(width_mm or chart.width_mm)
    scale = (width_mm or chart.width_mm) / chart.width_mm
    if kind in ("png", "tiff"):
        return to_raster(chart, fonts, dpi, kind, scale)
    # Journals ask for Type 42, which matplotlib can make from TrueType outlines only.
    font_type = 3 if any(face.content.startswith(b"OTTO") for face in fonts.faces) else 42
    with drawn(chart, fonts, {"pdf.fonttype": font_type, "ps.fonttype": font_type}) as figure:
        figure.savefig(saved := BytesIO(), format=kind, metadata=_NO_METADATA.get(kind))
    # matplotlib cannot scale a vector drawing as it saves it, nor leave the date out of PostScript.
    content, (width, height) = saved.getvalue(), figure.get_size_inches() * 72 * scale
    if kind == "svg":
        return re.sub(rb'width=".*?" height=".*?"', b'width="%gpt" height="%gpt"' % (width, height), content, count=1)
    if kind == "eps":
        boxes = f"%%BoundingBox: 0 0 {math.ceil(width - 1e-6)} {math.ceil(height - 1e-6)}\n"
        boxes += f"%%HiResBoundingBox: 0 0 {width:f} {height:f}\n"
        content = re.sub(rb"%%(Creator|CreationDate):.*\n", b"", content, count=2)
        content = re.sub(rb"%%BoundingBox:.*\n%%HiResBoundingBox:.*\n", boxes.encode(), content, count=1)
        return content.replace(b"%%EndProlog\n", b"%%%%EndProlog\n%f %f scale\n" % (scale, scale), 1)
    if scale == 1:
        return content
    pdf = PdfWriter(clone_from=BytesIO(content))
    pdf.pages[0].scale_by(scale)
    pdf.pages[0].compress_content_streams()
    pdf.metadata = None
    pdf.write(scaled := BytesIO())
    return scaled.getvalue()
