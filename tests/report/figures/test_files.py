"""The SVG of the report, the files for a journal, and a user's own Axes."""

import gc
import os
import pickle
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.legend import Legend
from PIL import Image
from pypdf import PdfReader

from rocreport.errors import InputError
from rocreport.report.document import Document
from rocreport.report.figures import catalogue, style
from rocreport.report.figures.export import cut_fonts, figure_files, to_file
from rocreport.report.figures.render import to_figure, to_raster, to_svg
from rocreport.report.fonts import builtin_fonts, font_set
from rocreport.report.numbering import NumberedFigure
from rocreport.study.model import FigureFiles
from tests.report.figures.drawing import figure_of, printed
from tests.report.figures.gallery import AWKWARD, charts, charts_of, study
from tests.report.figures.test_fonts import bar_font
from tests.report.figures.words import Words

pytestmark = pytest.mark.slow

KINDS = ("pdf", "svg", "eps", "png", "tiff")
FONTS = builtin_fonts()
SVG = "{http://www.w3.org/2000/svg}"


def words(text):
    return Words(40, text)


def darkness(png):
    return 255 - np.asarray(Image.open(BytesIO(png)).convert("L"), dtype=int)


def exported(chart, **settings):
    figure = NumberedFigure("roc", 1, "Curves of β.", "", chart)
    return figure_files(Document("", "", "A4", FONTS, (figure,), "", "", ""), FigureFiles(**settings))


@pytest.fixture(scope="module")
def overlay():
    return charts(study("awkward"))["roc_overlay"]


@pytest.fixture(scope="module")
def files(overlay):
    return exported(overlay, formats=KINDS, width_mm=127, dpi=100)


def test_the_svg_is_plain_and_keeps_its_text():
    for kind, chart in charts(study("awkward")).items():
        svg = to_svg(chart, FONTS, "one")
        root = ElementTree.fromstring(svg)
        texts = [(text.text, text.get("font-size")) for text in root.iter(f"{SVG}text")]
        assert texts == [(text, f"{size:g}px") for text, size, _ in printed(figure_of(chart))], kind
        assert {one.tag.removeprefix(SVG) for one in root.iter()} <= {
            *["svg", "defs", "g", "use", "path", "text", "clipPath", "rect"]
        }
        ids = re.findall(' id="(.*?)"', svg)
        assert all(name.startswith("one-") for name in ids) and len(set(ids)) == len(ids)
        assert set(re.findall(r'(?:href="|url\()#([^")]*)', svg)) <= set(ids)
        assert re.findall('font-family="(.*?)"', svg) == [FONTS.css_family]
        assert "style=" not in svg.replace("font-style=", "")


def test_the_svg_has_every_dot_where_matplotlib_puts_it():
    chart = charts(study("one"))["results_by_state-0"]
    figure = figure_of(chart)
    figure.set_dpi(72)
    (dots,) = (line for line in figure.axes[0].lines if line.get_color() == style.VERMILION)
    expected = figure.axes[0].transData.transform(dots.get_xydata())
    (path,) = ElementTree.fromstring(to_svg(chart, FONTS, "one")).findall(f"{SVG}path[@fill='{style.VERMILION}']")
    circles = [np.array(re.findall(r"(\S+\d) (\S+\d)", circle), float) for circle in path.get("d").split("M")[1:]]
    centres = np.array([(circle.min(axis=0) + circle.max(axis=0)) / 2 for circle in circles])
    assert np.add((0, figure.bbox.height), centres * (1, -1)) == pytest.approx(expected, abs=0.02)


def test_the_svg_starts_each_text_where_matplotlib_does(overlay):
    texts = ElementTree.fromstring(to_svg(overlay, FONTS, "one")).iter(f"{SVG}text")
    starts = [
        (text.get("x"), box.x0 * 72 / 600)
        for text, (_, _, box) in zip(texts, printed(figure_of(overlay)), strict=True)
        if not text.get("transform")
    ]
    assert len(starts) > 12 and all(float(x) == pytest.approx(expected, abs=0.6) for x, expected in starts)


def test_weasyprint_sets_the_svg_in_the_reports_fonts(overlay):
    from rocreport.report.formats.pdf import to_pdf

    figure = NumberedFigure("roc", 1, "", "ROC", overlay)
    markup = '<html lang="en"><head><title>T</title></head><body><img data-figure="roc" alt="ROC"></body></html>'
    css = f"body {{ font-family: {FONTS.css_family} }}"
    document = Document("T", "id", "A4", FONTS, (figure,), markup, css, "")
    pdf = PdfReader(BytesIO(to_pdf(document, {"roc": to_svg(overlay, FONTS, "roc")}, b"{}")))
    used = [font.get_object()["/BaseFont"] for font in pdf.pages[0]["/Resources"]["/Font"].values()]
    assert used and all("rocreport-" in name for name in used)
    assert "$5to$10" in "".join(pdf.pages[0].extract_text().split())


def test_joined_scripts_become_outlines_in_the_svg():
    root = ElementTree.fromstring(to_svg(words("اختبار $a$"), FONTS, "one"))
    assert list(root.iter(f"{SVG}path")) and not list(root.iter(f"{SVG}text"))


def test_cut_fonts_still_join_arabic():
    chart = words("اختبار الدم")
    whole, cut = (darkness(to_raster(chart, fonts, 300)) for fonts in (FONTS, FONTS.cut_to(chart.text)))
    assert np.abs(whole - cut).sum() < 0.05 * whole.sum()


def test_file_names_and_captions(files):
    assert set(files) == {"captions.txt", *(f"figure-1.{kind}" for kind in KINDS)}
    assert files["captions.txt"].decode() == "Figure 1. Curves of β.\n"


@pytest.mark.parametrize("kind", ["png", "tiff"])
def test_pictures_have_their_size_and_no_alpha(files, kind):
    picture = Image.open(BytesIO(files[f"figure-1.{kind}"]))
    assert (picture.format.lower(), picture.mode, picture.width) == (kind, "RGB", 500)
    assert [round(float(dpi)) for dpi in picture.info["dpi"]] == [100, 100]
    assert picture.getpixel((0, 0)) == picture.getpixel((499, picture.height - 1)) == (255, 255, 255)
    assert picture.info.get("compression") == {"png": None, "tiff": "tiff_lzw"}[kind]


def test_vector_files_have_their_size_and_stand_alone(files):
    pdf = PdfReader(BytesIO(files["figure-1.pdf"]))
    assert float(pdf.pages[0].mediabox.width) == pytest.approx(360)
    assert all(label in pdf.pages[0].extract_text() for label in AWKWARD[:4])
    assert b"/FontFile2" in files["figure-1.pdf"] and not pdf.metadata
    assert b"%%BoundingBox: 0 0 360 " in files["figure-1.eps"] and b"/FontType 42" in files["figure-1.eps"]
    svg = ElementTree.fromstring(files["figure-1.svg"])
    assert svg.get("width") == "360pt" and not list(svg.iter(f"{SVG}text"))


@pytest.mark.parametrize("cff", [False, True])
def test_an_eps_defines_every_glyph_that_it_shows(cff):
    """PostScript calls glyphs by name, and prints nothing at all for a name that its font lacks."""
    chart = words("1 a中∑⚠")
    eps = to_file(chart, font_set({"bar": bar_font("中", cff)}).cut_to(chart.text), "eps", 40, 72).decode("latin-1")
    shown = re.findall(r"/(\S+) glyphshow", eps)
    assert len(set(shown)) == 6
    assert all(re.search(rf"/{re.escape(name)}( \d+ def|\{{)", eps) for name in shown)


def test_no_file_names_a_date_a_program_or_a_folder(files):
    for name, content in files.items():
        assert not re.search(rb"CreationDate|dc:date|Matplotlib|site-packages", content), name


def test_a_narrower_file_is_laid_out_afresh():
    chart = charts(study("three"))["roc_curves-0"]
    picture = Image.open(BytesIO(exported(chart, formats=["png"], width_mm=85, dpi=72)["figure-1.png"]))
    assert np.divide(*figure_of(chart).get_size_inches()) > 2 and picture.height > picture.width


def test_a_picture_too_large_for_memory_is_refused(overlay):
    with pytest.raises(InputError, match="Lower dpi or width_mm"):
        exported(overlay, formats=["tiff"], width_mm=400, dpi=1200)


def test_a_picture_is_freed_without_the_garbage_collector(overlay):
    gc.collect()
    gc.disable()
    try:
        to_raster(overlay, FONTS, 72)
        assert not [one for one in gc.get_objects() if type(one).__name__ == "RendererAgg"]
    finally:
        gc.enable()


def test_the_same_bytes_in_another_environment(overlay, tmp_path):
    hostile = (
        "font.family: serif\ntext.usetex: True\npath.sketch: 2, 9, 3\npath.simplify_threshold: 1\nsavefig.bbox: tight"
    )
    (tmp_path / "matplotlibrc").write_text(
        hostile + "\nsvg.id: x\nfigure.facecolor: red\ntext.antialiased: False", "utf-8"
    )
    chart = replace(overlay, y_title="中 ∑ אב")
    fonts = font_set({"bar.ttf": bar_font("中")})
    code = (
        "import pickle, sys; from rocreport.report.figures import export, render; c, f = pickle.load(sys.stdin.buffer);"
        "cut = export.cut_fonts(f, c);"
        f"made = [render.to_svg(c, f, 'a'), *(export.to_file(c, cut, k, 90, 72) for k in {KINDS})];"
        "pickle.dump(made, sys.stdout.buffer)"
    )
    changes = {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "LC_ALL": "C", "SOURCE_DATE_EPOCH": "86400"}
    run = subprocess.run(
        [sys.executable, "-c", code],
        input=pickle.dumps((chart, fonts)),
        capture_output=True,
        cwd=tmp_path,
        env=os.environ | changes,
    )
    assert run.stderr == b""
    cut = cut_fonts(fonts, chart)
    assert pickle.loads(run.stdout) == [
        to_svg(chart, fonts, "a"),
        *(to_file(chart, cut, k, 90, 72) for k in KINDS),
    ]


@pytest.mark.parametrize("outlines", ["truetype", "cff"])
def test_a_users_font_draws_what_the_others_lack(outlines):
    with pytest.raises(InputError, match="U\\+4E2D"):
        to_svg(words("a中b"), FONTS, "one")
    fonts = font_set({"bar": bar_font("中", cff=outlines == "cff")})
    columns = (darkness(to_raster(words("a中b"), fonts, 720)) > 128).sum(axis=0)
    assert (columns >= 52).sum() == pytest.approx(0.8 * 75, abs=12)  # a bar of 0.8 by 0.7 em, and the stem of the b
    assert all(to_file(words("a中b"), fonts.cut_to("a中b"), kind, 40, 72) for kind in KINDS)


def test_a_figure_to_edit_keeps_a_users_font_until_it_is_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    figure = to_figure(words("a中b"), font_set({"bar": bar_font("中")}))
    figure.savefig(saved := BytesIO(), dpi=720)
    assert ((darkness(saved.getvalue()) > 128).sum(axis=0) >= 52).sum() == pytest.approx(0.8 * 75, abs=12)
    del figure
    gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("own_axes", [False, True])
def test_a_curve_stays_by_its_axes_when_a_user_zooms_in(own_axes):
    results = study("three")
    chart = charts_of(results).roc_overlay(results.tests[:1])
    figure = MatplotlibFigure() if own_axes else figure_of(chart)
    if own_axes:
        chart.draw_on(figure.subplots())
    figure.axes[0].set(xlim=(0, 0.5), position=(0.1, 0.1, 0.4, 0.4))
    for legend in figure.findobj(Legend):
        legend.remove()
    figure.savefig(saved := BytesIO(), dpi=100)
    columns = darkness(saved.getvalue()).any(axis=0)
    assert columns[: len(columns) // 2].any() and not columns[round(0.56 * len(columns)) :].any()


def test_drawing_leaves_matplotlibs_settings_alone(overlay):
    before = dict(dict.items(matplotlib.rcParams))
    to_svg(overlay, FONTS, "one"), to_file(overlay, FONTS, "pdf", 90, 72)
    assert dict(dict.items(matplotlib.rcParams)) == before


def test_a_users_axes_keep_their_style_and_labels_stay_literal():
    results = study("awkward")
    with matplotlib.rc_context({"axes.prop_cycle": "cycler(color=['red', 'black'])", "lines.linewidth": 4}):
        axes = MatplotlibFigure().subplots()
        axes.plot([0, 1], [0, 1], label="$x^2$")
        charts_of(results).roc_overlay(results.tests[:2], band=True).draw_on(axes)
        charts_of(results).roc_overlay(results.tests[2:]).draw_on(axes)
    theirs, *ours = axes.get_legend().get_texts()
    assert theirs.get_text() == "$x^2$" and theirs.get_parse_math()
    assert [text.get_text().partition(", AUC")[0] for text in ours] == list(AWKWARD)
    assert not any(text.get_parse_math() for text in ours)
    curve = next(line for line in axes.lines if line.get_label().startswith(AWKWARD[0]))
    assert (curve.get_color(), curve.get_linewidth(), len(axes.collections)) == ("black", 4, 2)
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(results.tests[0].auc.value, abs=0.002)


def test_a_binary_test_is_a_point_on_a_users_axes():
    results, axes = study("fda_agreement"), MatplotlibFigure().subplots()
    charts_of(results).roc_overlay(results.tests[:1]).draw_on(axes)
    table = results.tests[0].primary
    expected = [table.fp / (table.fp + table.tn), table.tp / (table.tp + table.fn)]
    assert axes.lines[-1].get_xydata().tolist() == [pytest.approx(expected)]
    assert axes.get_ylabel() == "Positive agreement" and not catalogue.has_dots(results.tests[0])
