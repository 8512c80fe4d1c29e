"""The report as a tagged PDF/A-3 with results.json attached: the same bytes from the same toolchain.

WeasyPrint has no public way to give its libraries' versions, a missing glyph or a picture that failed. So its version
has an upper bound, and tests/report/formats/test_pdf.py tries each of these: run it before raising that bound.
"""

import io
import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from datetime import UTC, datetime
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from rocreport.errors import Fault, InputError, OutputError
from rocreport.report.document import Document

if TYPE_CHECKING:
    import weasyprint
    from weasyprint.text.fonts import FontConfiguration

_NO_DATE = datetime(1980, 1, 1, tzinfo=UTC)
# Names the figures and fonts, which are served from memory. Nothing is ever opened under it.
_BASE = "file:///rocreport/"
_PRIVATE_USE = re.compile(r"[\ue000-\uf8ff\U000f0000-\U0010fffd]")
# These come with pasted text. A browser shows a space, and Pango a box.
_LINE_SEPARATORS = re.compile(r"[\u2028\u2029]")
_ROWS_MAY_PART = "tbody, tr { break-before: auto !important; break-after: auto !important }"
_INSTALL_STEPS = {
    "darwin": "Install Homebrew from https://brew.sh, then run: brew install weasyprint\n"
    "If it is installed, run: export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib",
    "win32": "Install MSYS2 from https://www.msys2.org with its default options, then run in its UCRT64 window: "
    "pacman -S mingw-w64-ucrt-x86_64-pango\n"
    "If MSYS2 is not in C:\\msys64, set WEASYPRINT_DLL_DIRECTORIES to its folder ucrt64\\bin.",
    "linux": "On Debian or Ubuntu, run: sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0\n"
    "On Fedora, run: sudo dnf install pango",
}


def to_pdf(document: Document, svgs: Mapping[str, str], results_json: bytes, creator: str = "") -> bytes:
    """`svgs` holds each of the document's figures by id. `creator` names the software in the PDF's properties."""
    _load_weasyprint()
    from weasyprint import Attachment
    from weasyprint.text.fonts import FontConfiguration

    results = Attachment(
        string=results_json,
        name="results.json",
        description="Every number in this report, at full precision",
        relationship="Data",
        created=_NO_DATE,
        modified=_NO_DATE,
    )
    # Level A wants a description of each private-use character, which nobody but its font's maker could give.
    level = "u" if _PRIVATE_USE.search("".join([document.markup, *svgs.values()])) else "a"
    with _font_clock_stopped(), _drawing_errors() as errors, ExitStack() as cleanup:
        # WeasyPrint copies the fonts to a temporary folder, and leaves its removal to the garbage collector.
        fonts = FontConfiguration()
        cleanup.callback(fonts.__del__)
        pages = lay_out(document, svgs, fonts)
        pages.metadata.generator = creator or pages.metadata.generator
        content: bytes = pages.write_pdf(pdf_variant=f"pdf/a-3{level}", pdf_tags=True, attachments=[results])
    _require_complete(pages, document)
    for error in errors:
        if isinstance(error, KeyboardInterrupt | MemoryError):
            raise error
        raise OutputError(f"A picture could not be drawn in the PDF: {error!r}") from error
    return content


def lay_out(
    document: Document, svgs: Mapping[str, str], fonts: "FontConfiguration | None" = None
) -> "weasyprint.Document":
    _load_weasyprint()
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration

    faces = {f"{_BASE}font-{index}": face for index, face in enumerate(document.fonts.faces)}
    files = {url: (face.content, "font/sfnt") for url, face in faces.items()}
    for figure, svg in svgs.items():
        files[_figure_url(figure)] = _LINE_SEPARATORS.sub(" ", svg).encode(), "image/svg+xml"
    source = {"base_url": _BASE, "url_fetcher": _fetcher_of(files)}
    fonts = fonts or FontConfiguration()
    # Pango takes the language of figures, and of Cyrillic, from the locale. `locl` would then reshape letters.
    css = "".join(face.css_rule(url, 'font-feature-settings: "locl" 0; ') for url, face in faces.items())
    page = HTML(string=_LINE_SEPARATORS.sub(" ", document.markup), **source)
    for image in page.etree_element.iterfind(".//img[@data-figure]"):
        image.set("src", _figure_url(image.get("data-figure")))
    sheets = [CSS(string=text, font_config=fonts, **source) for text in (css, document.css)]
    try:
        return page.render(font_config=fonts, stylesheets=sheets)
    except AssertionError:  # WeasyPrint's failure where rows that must stay together are taller than a page
        return page.render(font_config=fonts, stylesheets=[*sheets, CSS(string=_ROWS_MAY_PART)])


def toolchain() -> dict[str, str]:
    """The system libraries on which the PDF's bytes depend. Raises OutputError where they are missing."""
    _load_weasyprint()
    from weasyprint.text.ffi import harfbuzz, harfbuzz_subset, pango

    # WeasyPrint binds no hb_version, only this comparison.
    version = [0, 0, 0]
    for place in range(3):
        while harfbuzz.hb_version_atleast(*version[:place], version[place] + 1, *version[place + 1 :]):
            version[place] += 1
    number = pango.pango_version()
    return {
        "Pango": f"{number // 10_000}.{number // 100 % 100}.{number % 100}",
        "HarfBuzz": ".".join(map(str, version)) + ("" if harfbuzz_subset else " without its subsetter"),
    }


def _load_weasyprint() -> None:
    """Import it, or say how to install Pango, without the banner that it prints."""
    try:
        with redirect_stdout(io.StringIO()):
            import_module("weasyprint")
    except OSError as error:
        step = _INSTALL_STEPS.get(sys.platform, "Install it with your system's package manager.")
        raise OutputError(f"The PDF needs the Pango library, which could not be loaded.\n{step}") from error


def _figure_url(figure: str) -> str:
    return f"{_BASE}{quote(figure, safe='')}.svg"


def _fetcher_of(files: Mapping[str, tuple[bytes, str]]) -> "weasyprint.URLFetcher":
    """Serves `files`, each with its media type, and `data:` addresses. It lists any other in `refused`."""
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in files:
                content, media_type = files[url]
                return URLFetcherResponse(url, content, {"Content-Type": media_type})
            if not url.lower().startswith("data:"):
                self.refused.append(url)  # `fail_on_errors` would go unheard from inside an SVG
            return super().fetch(url, headers)

    fetcher = Fetcher(allowed_protocols={"data"})
    fetcher.refused = []
    return fetcher


def _require_complete(pages: "weasyprint.Document", document: Document) -> None:
    """Only the finished pages show everything that a template and its style sheet asked for."""
    if refused := pages.url_fetcher.refused:
        message = (
            f"A template asks for {refused[0].removeprefix(_BASE)}, but a report reads no file or web address. "
            "Write the content into the template, as a data: address if it is a picture."
        )
        raise InputError(Fault(message, key=("report", "templates")))
    if boxes := "".join(chr(code) for font in pages.fonts.values() for code in font.missing):
        document.fonts.require(boxes)
        raise OutputError(f"The PDF would show a box for {boxes!r}. Leave font-family as it is in your templates.")


@contextmanager
def _drawing_errors() -> Iterator[list[BaseException]]:
    """WeasyPrint only logs whatever stops it in a picture, even Ctrl-C, and would leave half a figure or none."""
    errors: list[BaseException] = []

    def note(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith(("Failed to load image", "Failed to render SVG")) and (error := sys.exception()):
            errors.append(error)
        return True

    logger = logging.getLogger("weasyprint")
    logger.addFilter(note)
    try:
        yield errors
    finally:
        logger.removeFilter(note)


@contextmanager
def _font_clock_stopped() -> Iterator[None]:
    """fontTools stamps the time into each font that it saves, unless this variable gives one."""
    name = "SOURCE_DATE_EPOCH"
    before = os.environ.get(name)
    os.environ[name] = str(int(_NO_DATE.timestamp()))
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = before
