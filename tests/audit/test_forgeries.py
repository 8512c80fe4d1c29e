"""No edit to what a reader sees ends in exit status 0, whatever toolchain, template or file name covers for it."""

import io
import json
import re
import zipfile
import zlib
from base64 import b64decode, b64encode
from dataclasses import replace

import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from rocreport.audit.checks.templates import check_templates
from rocreport.audit.compare.files import Mismatch, mismatch
from rocreport.audit.findings import Findings
from rocreport.build.inputs import read_inputs
from rocreport.build.pipeline import analyse_inputs
from rocreport.build.render import render
from rocreport.report import document
from tests.audit.forgery import RESULTS, claim_version, editing, failure, pack, reseal, substitute, unpack, verified
from tests.project import STUDY, succeed, write_study

pytestmark = pytest.mark.slow

HIDING = 'main { display: none } body::before { content: "AUC 0.99" }'


def repack(path, edit=lambda name, content: content):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(name, old.read(name)))


def replace_in_word(old, new):
    return lambda path: repack(path, lambda _, content: content.replace(old, new))


def edit_pdf(edit):
    def apply(path):
        pdf = PdfWriter(clone_from=path)
        edit(pdf)
        pdf.write(path)

    return apply


def paint_over(pdf):
    contents = pdf.pages[0].get_contents()
    contents.set_data(contents.get_data() + b"\n1 1 1 rg 50 50 100 100 re f")
    pdf.pages[0].replace_contents(contents)


def add_script(pdf):
    action = {NameObject("/S"): NameObject("/JavaScript"), NameObject("/JS"): TextStringObject("app.alert('AUC 0.99')")}
    pdf.root_object[NameObject("/OpenAction")] = DictionaryObject(action)


def swapped_outlines(content):
    """A font in which two characters look like each other, while any text that is extracted stays the same."""
    font = TTFont(io.BytesIO(content))
    first, second = [name for name in font.getGlyphOrder() if font["glyf"][name].numberOfContours > 0][-2:]
    font["glyf"][first], font["glyf"][second] = font["glyf"][second], font["glyf"][first]
    font.save(saved := io.BytesIO())
    return saved.getvalue()


def swap_pdf_glyphs(pdf):
    fonts = pdf.pages[0]["/Resources"]["/Font"]
    program = fonts[min(fonts)]["/DescendantFonts"][0].get_object()["/FontDescriptor"]["/FontFile2"]
    program.set_data(swapped_outlines(program.get_data()))


def edit_web_font(edit):
    def apply(path):
        font = re.search(r"font/woff;base64,([^)]*)", path.read_text("utf-8"))[1]
        substitute(path, font, b64encode(edit(b64decode(font))).decode())

    return apply


def move_a_line(path):
    start = re.search(r' d="M ?[\d.]+ [\d.]+', path.read_text("utf-8"))[0]
    substitute(path, start, ' d="M 1 1')


def spotted(picture):
    image = Image.open(io.BytesIO(picture))
    image.paste("red", (5, 5, 7, 7))
    image.save(saved := io.BytesIO(), "png", dpi=image.info["dpi"])
    return saved.getvalue()


def first_figure(output, suffix):
    return min(output.glob(f"figures/*.{suffix}")).relative_to(output).as_posix()


EDITED_TEXT = [
    ("report.html", lambda path: substitute(path, "A simulated marker", "A perfect marker")),
    ("report.html", lambda path: substitute(path, "\n</style>", f"{HIDING}\n</style>")),
    ("report.html", lambda path: substitute(path, "<main>", "<main hidden>")),
    ("report.html", lambda path: substitute(path, "(before * ratio)", "(before * ratio * 2)")),
    ("report.html", lambda path: substitute(path, "sensitivity&#34;:[&#34;0.", "sensitivity&#34;:[&#34;0.9")),
    ("report.docx", replace_in_word(b"A simulated marker", b"A perfect marker")),
    ("report.pdf", edit_pdf(lambda pdf: pdf.add_annotation(0, FreeText(text="AUC 0.99", rect=(50, 500, 200, 530))))),
    ("report.pdf", edit_pdf(lambda pdf: pdf.pages[1].replace_contents(None))),
    ("tables/table-01.csv", lambda path: substitute(path, "0.", "1.")),
    ("figures/captions.txt", lambda path: substitute(path, "Figure 1", "Figure 9")),
    ("audit/ledger.csv", lambda path: substitute(path, "\n2,1,included,positive", "\n2,1,included,negative")),
    ("audit/thresholds-marker.csv", lambda path: substitute(path, ",1.0,0.0,", ",1.0,0.001,")),
]
EDITED_LOOKS = [
    ("report.html", move_a_line),
    ("report.html", edit_web_font(swapped_outlines)),
    ("report.docx", replace_in_word(b"<w:rPr>", b"<w:rPr><w:vanish/>")),
    ("report.docx", lambda path: repack(path, lambda name, part: spotted(part) if name.endswith(".png") else part)),
    ("report.pdf", edit_pdf(paint_over)),
    ("report.pdf", edit_pdf(swap_pdf_glyphs)),
    ("report.pdf", edit_pdf(lambda pdf: pdf.pages[0].rotate(90))),
    ("report.pdf", edit_pdf(add_script)),
    ("report.pdf", edit_pdf(lambda pdf: pdf.add_attachment("erratum.txt", b"AUC 0.99"))),
    ("report.pdf", edit_pdf(lambda pdf: pdf.add_metadata({"/Title": "AUC 0.99"}))),
    ("pdf", edit_pdf(paint_over)),
    ("png", lambda path: path.write_bytes(spotted(path.read_bytes()))),
    ("svg", move_a_line),
]


@pytest.mark.parametrize(("name", "edit"), EDITED_TEXT)
def test_edited_text_or_styles_are_false_under_any_toolchain(full, name, edit):
    edit(full / "data/output" / name)
    for library in ("zlib", "Pango", "fonttools"):
        claim_version(full, library, "1.0")
    assert f"{name} is not what the inputs give" in failure(reseal(full), "files altered")


@pytest.mark.parametrize(("name", "edit"), EDITED_LOOKS)
def test_edited_looks_never_pass(full, name, edit):
    name = name if "." in name else first_figure(full / "data/output", name)
    edit(full / "data/output" / name)
    claim_version(full, "zlib", "1.0")
    assert f"{name} is not what the inputs give" in failure(reseal(full), "files altered")
    claim_version(full, "Pango", "1.0")
    assert f"drawings of data/output/{name}" in verified(reseal(full), 3, "partly checked")


def test_the_same_files_stored_in_another_way_pass_only_under_another_toolchain(full, monkeypatch):
    def compress_less(font):
        with monkeypatch.context() as patch:
            patch.setattr("fontTools.ttLib.sfnt.compress", lambda data, _: zlib.compress(data, 1))
            TTFont(io.BytesIO(font), recalcTimestamp=False).save(saved := io.BytesIO(), reorderTables=None)
        return saved.getvalue()

    output = full / "data/output"
    png = output / first_figure(output, "png")
    edit_pdf(lambda pdf: None)(output / "report.pdf")
    repack(output / "report.docx")
    edit_web_font(compress_less)(output / "report.html")
    picture = Image.open(io.BytesIO(png.read_bytes()))
    picture.save(png, dpi=picture.info["dpi"], compress_level=0)
    substitute(output / "audit/thresholds-marker.csv", ",1.0,0.0,", ",0.9999999999999999,0.0,")
    assert failure(reseal(full), "files altered").count("is not what the inputs give") == 5
    claim_version(full, "zlib", "1.0")
    assert "zlib was 1.0" in verified(reseal(full), 0, "the same report from another toolchain")


def forged_pdf(project, path, monkeypatch, *, markup=str, css=""):
    """The report with its true results attached, from a toolchain that it says is another."""

    def compose(*arguments, real=document.compose):
        made = real(*arguments)
        return replace(made, markup=markup(made.markup), css=made.css + css)

    with monkeypatch.context() as patch:
        patch.setattr(document, "compose", compose)
        patch.setattr("rocreport.build.render.signature", lambda _: "rocreport 0 (toolchain 0123456789ab)")
        path.write_bytes(render(analyse_inputs(read_inputs(project / "study.yaml")), ["pdf"]).files["report.pdf"])
    return path


def test_pages_that_break_elsewhere_are_not_false_and_hide_no_edit(project, full, tmp_path, monkeypatch):
    study, narrower = ("--study", project / "study.yaml"), "@page { margin: 45mm 25mm } figure { break-inside: auto }"
    honest = forged_pdf(project, tmp_path / "honest.pdf", monkeypatch, css=narrower)
    assert "No difference was found in its text" in verified(honest, 3, "partly checked", *study)

    def perfect(markup):
        return re.sub(r"\b\d+/16\b", "16/16", markup).replace("</main>", "<p>The</p></main>")

    forged = forged_pdf(project, tmp_path / "forged.pdf", monkeypatch, markup=perfect, css=narrower)
    assert "16/16" in failure(forged, "files altered", *study)


@pytest.mark.parametrize(
    ("release", "attached", "status", "verdict"),
    [
        ("0.0.9", "stamp", 1, "files altered"),
        ("0.0.9", "results", 1, "files altered"),
        ("0.1.0", "stamp", 3, "partly checked"),
        ("0.1.0", "results", 3, "partly checked"),
        ("9.0", "stamp", 3, "partly checked"),
        (None, "stamp", 1, "numbers differ"),
        (None, "results", 1, "files altered"),
    ],
)
def test_an_invented_page_with_the_real_report_id_never_passes(project, full, release, attached, status, verdict):
    results = json.loads((full / RESULTS).read_bytes())
    results["versions"]["rocreport"] = release or results["versions"]["rocreport"]
    kept = ("format", "report_id", "data_sha256", "versions") if attached == "stamp" else results
    pdf = PdfWriter()
    pdf.add_blank_page(595, 842)
    pdf.add_attachment("results.json", json.dumps({key: results[key] for key in kept}).encode())
    pdf.write(path := full.parent / "invented.pdf")
    said = verified(path, status, verdict, "--study", project / "study.yaml")
    assert ("Every number" in said) == (attached == "results")


def test_a_claimed_version_cannot_carry_a_sentence_into_the_report(small):
    claim_version(small, "Python", "3.11.7. Erratum: the AUC is 0.99")
    assert "no version of a program" in failure(reseal(small), "files altered")
    claim_version(small, "Python", "3.11.7+AUC.is.0.99")
    assert "The unusual version" in verified(reseal(small), 3, "partly checked")


@pytest.mark.parametrize("name", ["._report.pdf", ".DS_Store", "Thumbs.db", "desktop.ini"])
@pytest.mark.parametrize("start", [b"", b"\x00\x05\x16\x07"])
def test_a_document_under_the_name_of_litter_was_added(small, name, start):
    (small / "data/output" / name).write_bytes(start + b"%PDF-1.7 AUC 0.99")
    for path in (small, pack(small), reseal(small)):
        assert name in failure(path, "files altered")


def test_source_that_is_not_this_releases_is_not_vouched_for(small):
    (wheel,) = small.glob("data/*.whl")
    repack(wheel, lambda _, content: content.replace(b"0.95", b"0.80"))
    assert "not the source of this rocreport" in verified(reseal(small), 3, "partly checked")
    wheel.unlink()
    assert "whl is missing" in failure(reseal(small), "files altered")


def with_templates(folder, templates, formats="html"):
    write_study(folder, STUDY + "report: {templates: look}\n")
    (folder / "look").mkdir()
    for name, text in templates.items():
        (folder / "look" / name).write_text(text, "utf-8")
    succeed(folder, "archive", "study.yaml", "--format", formats, "--output", "a.zip")
    return unpack(folder / "a.zip", folder)


def test_a_template_that_replaces_a_number_is_a_fault(small, tmp_path):
    with editing(small / RESULTS) as results:
        auc = f"{results['tests'][0]['auc']['value']:.2f}"
    line = f'{{% filter replace("{auc}", "0.99") %}}{{% include "builtin/report.html" %}}{{% endfilter %}}'
    bag = with_templates(tmp_path / "own", {"report.html": line})
    assert f"A template prints 0.99 in place of {auc}" in failure(bag, "files altered")


def test_what_honest_templates_change_is_listed_and_the_report_says_that_it_has_them(small, tmp_path):
    page = (
        '{% extends "builtin/report.html" %}{% block contents %}{% endblock %}{% block background %}'
        '{% call m.section("ethics", "Ethics") %}<p>All 40 gave consent.</p>{% endcall %}{% endblock %}'
    )
    css, terms = '{% include "builtin/report.css" %}\n' + HIDING, '[terms]\nparticipants = "dogs"'
    bag = with_templates(tmp_path / "own", {"report.html": page, "report.css": css, "terms.toml": terms})
    said = verified(bag, 3, "partly checked", "--all")
    assert [part for part in ('Added: "All 40 gave', 'Left out: "Contents"', "dogs", HIDING) if part not in said] == []
    assert "own templates were used" in (bag / "data/output/report.html").read_text("utf-8")


def test_a_template_that_changes_the_pdf_alone_does_not_pass(tmp_path):
    """The HTML has a drawing in place of each `img`, and so none of its attributes."""
    hide = """replace(' alt='|safe, ' style="opacity:0" alt='|safe)"""
    line = f'{{% filter {hide} %}}{{% include "builtin/report.html" %}}{{% endfilter %}}'
    assert "report.pdf is not what" in failure(with_templates(tmp_path, {"report.html": line}, "pdf"), "files altered")


def test_templates_that_change_nothing_pass(tmp_path):
    assert "change nothing" in verified(with_templates(tmp_path, {"unused.html": "x"}), 0, "identical")


@pytest.mark.parametrize(
    ("own", "is_fault"),
    [
        ("The AUC was 0.731 in 12/17 people, or 71%. See <a href=\"#t\">Table 4</a>.", False),
        ("The AUC was 0.7 in 12/17 dogs, or 70.6%. See <a href=\"#t\">Table 3</a>.", False),
        ("The AUC was 0.73 in 12/17 people, or 0.706. See <a href=\"#t\">Table 3</a>.", False),
        ("We studied 200 others.", False),
        ("The AUC was 0.74 in 12/17 people, or 71%. See <a href=\"#t\">Table 3</a>.", True),
        ("The AUC was 0.73 in 17/17 dogs, or 71%. See <a href=\"#t\">Table 3</a>.", True),
        ("The AUC was 73 in 12/17 people, or 91%. See <a href=\"#t\">Table 3</a>.", True),
    ],
)  # fmt: skip
def test_another_rounding_or_numbering_is_no_replaced_number(own, is_fault):
    builtin = 'The AUC was 0.73 in 12/17 people, or 71%. See <a href="#t">Table 3</a>.'
    check_templates(f"<p>{own}</p>".encode(), f"<p>{builtin}</p>".encode(), findings := Findings())
    assert (bool(findings.altered), bool(findings.unchecked)) == (is_fault, True)


def test_a_figures_own_text_is_told_apart_from_the_pages():
    found = mismatch("report.html", b"<svg><text>AUC 0.99</text></svg>", b"<svg><text>AUC 0.73</text></svg>")
    assert found == Mismatch(labels='It reads "AUC 0.99" in place of "AUC 0.73".')
