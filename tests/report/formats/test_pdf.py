import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from rocreport.errors import InputError, OutputError
from rocreport.report.formats.pdf import to_pdf, toolchain
from tests.built import output_of, program
from tests.report.handmade import FIGURE, document_of, svgs_of

ROOT = Path(__file__).parents[3]
BODY = f"<h1>A title</h1><h2>Methods</h2><p>Ферритин βγ fi</p><h2>Results</h2>{FIGURE}"
PRINT_HASH = """
import hashlib
from tests.report.formats.test_pdf import BODY, pdf_of
print(hashlib.sha256(pdf_of(BODY)).hexdigest())
"""
# WeasyPrint finds its libraries through cffi.
HIDE_LIBRARY = """
import cffi
real = cffi.FFI.dlopen
def dlopen(self, name, flags=0):
    if {!r} in name:
        raise OSError(name)
    return real(self, name, flags)
cffi.FFI.dlopen = dlopen
"""


def pdf_of(body, **options):
    document = document_of(body, **options)
    return to_pdf(document, svgs_of(document), b'{"format": 1}', creator="rocreport 1.0")


def run_python(code, cwd=ROOT, **environment):
    return output_of(sys.executable, "-c", code, cwd=cwd, env=os.environ | {"PYTHONPATH": str(ROOT)} | environment)


@pytest.fixture(scope="module")
def reader():
    return PdfReader(io.BytesIO(pdf_of(BODY)))


def test_it_has_a_title_a_language_and_bookmarks_and_no_date(reader):
    assert (reader.metadata.title, reader.root_object["/Lang"]) == ("A title", "en")
    assert reader.metadata.creator == "rocreport 1.0"
    title, sections = reader.outline
    assert [mark.title for mark in (title, *sections)] == ["A title", "Methods", "Results"]
    assert reader.metadata.creation_date is None


def test_results_are_attached(reader):
    assert dict(reader.attachments) == {"results.json": [b'{"format": 1}']}


def test_a_figure_is_tagged_with_its_alt_text_and_can_be_searched(reader):
    def alts(element):
        if isinstance(element := element.get_object(), dict):
            yield from [element["/Alt"]] if "/Alt" in element else []
            for child in element.get("/K", []):
                yield from alts(child)

    assert list(alts(reader.root_object["/StructTreeRoot"])) == ["A <b> word"]
    assert "бгдп" in "".join(reader.pages[0].extract_text().split())


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_clock_folder_zone_or_hash_seed(tmp_path):
    code = HIDE_LIBRARY.format("harfbuzz-subset") + PRINT_HASH  # its stand-in, fontTools, reads the clock
    here = run_python(code, TZ="UTC", PYTHONHASHSEED="1")
    assert here == run_python(code, tmp_path, TZ="JST-9", PYTHONHASHSEED="2", SOURCE_DATE_EPOCH="2000000000")


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_the_locale(tmp_path):
    """The fonts have Serbian shapes for some Cyrillic letters."""
    made = subprocess.run([program("localedef"), "-i", "sr_RS", "-f", "UTF-8", tmp_path / "sr_RS.UTF-8"], check=False)
    if made.returncode:
        pytest.skip("the system has no locale sources")
    check = "import locale; assert locale.setlocale(locale.LC_ALL, '') == 'sr_RS.UTF-8'"
    serbian = run_python(check + PRINT_HASH, LOCPATH=str(tmp_path), LC_ALL="sr_RS.UTF-8", LANGUAGE="sr")
    assert serbian == run_python(PRINT_HASH, LC_ALL="C", LANGUAGE="en")


@pytest.mark.parametrize("before", [None, "5"])
def test_the_environment_is_left_as_it_was(before, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    if before:
        monkeypatch.setenv("SOURCE_DATE_EPOCH", before)
    environment = dict(os.environ)
    pdf_of("<p>x</p>")
    assert dict(os.environ) == environment


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("body", '<img src="URL" alt="">'),
        ("body", '<a rel="attachment" href="URL">x</a>'),
        ("body", '<object data="URL"></object>'),
        ("body", '<svg width="9" height="9"><image href="URL" width="9" height="9"/></svg>'),
        ("head", '<link rel="attachment" href="URL">'),
        ("head", '<link rel="stylesheet" href="URL">'),
        ("css", "html { background: url(URL) }"),
        ("css", "@font-face { font-family: x; src: url(URL) }"),
    ],
)
@pytest.mark.parametrize("relative", [False, True])
def test_a_template_cannot_bring_in_a_file(part, text, relative, tmp_path, monkeypatch):
    (file := tmp_path / "notes.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>', "utf-8")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"notes\.svg.*reads no file") as refusal:
        pdf_of(**{"body": "<p>x</p>", part: text.replace("URL", file.name if relative else file.as_uri())})
    assert refusal.value.faults[0].key == ("report", "templates")


def test_a_picture_written_into_a_template_is_drawn():
    svg = "<svg xmlns='http://www.w3.org/2000/svg' width='90' height='30'><text y='20'>Logo</text></svg>"
    page = PdfReader(io.BytesIO(pdf_of(f'<img alt="x" src="data:image/svg+xml,{svg}">'))).pages[0]
    assert "".join(page.extract_text().split()) == "Logo"


@pytest.mark.parametrize(("cause", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (ValueError, OutputError)])
def test_half_a_figure_is_never_published(cause, raised, monkeypatch):
    def fail(*_):
        raise cause

    monkeypatch.setattr("weasyprint.svg.SVG.draw", fail)
    with pytest.raises(raised):
        pdf_of(FIGURE)


def test_a_figure_that_cannot_be_read_is_never_left_out():
    with pytest.raises(OutputError, match="could not be drawn"):
        to_pdf(document_of(FIGURE), {"plot": "<svg"}, b"{}")


def test_rows_that_cannot_stay_together_on_one_page_are_all_printed():
    rows = "".join(f"<tbody><tr><td>{f'row{row}<br>' * 30}</td></tr></tbody>" for row in range(4))
    body = f"<table><thead><tr><th>Item</th></tr></thead>{rows}</table>"
    pages = PdfReader(io.BytesIO(pdf_of(body, css="tr { break-inside: avoid; break-after: avoid }"))).pages
    text = "".join("".join(page.extract_text().split()) for page in pages)
    assert [text.count(f"row{row}") for row in range(4)] == [30] * 4


def test_invisible_characters_of_pasted_text_print_as_nothing():
    page = PdfReader(io.BytesIO(pdf_of("<p>a\u2028b\u2029c\u200bd\u00ade\ufefff\u202fg</p>"))).pages[0]
    assert re.findall(r"\w", page.extract_text()) == list("abcdefg")


def test_a_character_from_a_style_sheet_never_prints_as_a_box():
    with pytest.raises(InputError, match=r"U\+10FFFD.*report\.fonts"):
        pdf_of("<p>x</p>", css=r'p::after { content: "\10FFFD" }')


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "step"), [("linux", "apt install"), ("darwin", "brew install"), ("win32", "pacman")]
)
def test_without_pango_the_message_gives_the_step_for_the_system_and_nothing_else_is_printed(system, step):
    code = f"""
import types
from rocreport.errors import OutputError
from rocreport.report.formats import pdf
pdf.sys = types.SimpleNamespace(platform={system!r})
try:
    pdf.toolchain()
except OutputError as error:
    print(error)
"""
    printed = run_python(HIDE_LIBRARY.format("pango") + code)
    assert printed.startswith("The PDF needs the Pango library")
    assert step in printed


def test_the_toolchain_names_the_versions_that_the_libraries_report():
    versions = toolchain()
    from weasyprint.text.ffi import ffi, harfbuzz, pango

    ffi.cdef("const char *hb_version_string(void); const char *pango_version_string(void);", override=True)
    assert versions["Pango"] == ffi.string(pango.pango_version_string()).decode()
    assert re.match(r"[\d.]+", versions["HarfBuzz"])[0] == ffi.string(harfbuzz.hb_version_string()).decode()
