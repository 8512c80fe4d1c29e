"""Reads a finished PDF back: its attachment, its text, and everything else that decides what a viewer shows."""

import io
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rocreport.audit.safe_zip import DamagedError
from rocreport.build.formats import RESULTS

if TYPE_CHECKING:
    from pypdf import PageObject, PdfReader

_SOFTWARE = re.compile(rb"(?<=\(toolchain )[0-9a-f]{12}(?=\))|(?<=WeasyPrint )[0-9.]{1,10}")
_FONT_IN_USE = re.compile(rb"(/[A-Z]{6})(?= [\d.]+ Tf)")
# These say how a stream or a font is stored. `_glyphs` stands for the font program.
_STORAGE = frozenset({"/Length", "/FontFile2", "/FontFile3", "/CIDSet", "/CIDToGIDMap", "/MaxWidth", "/Params"})
_BITMAP_COLOUR_AND_HINT_TABLES = frozenset({"CBDT", "COLR", "EBDT", "SVG ", "sbix", "gvar", "fpgm", "prep"})


@dataclass(frozen=True)
class PdfText:
    """The text in reading order, apart from what depends on where the pages break.

    `repeated` holds the footers, the words of table headings, and any annotations. Page numbers are left out.
    """

    body: str
    figures: str
    repeated: frozenset[str]


@contextmanager
def _opened(pdf: bytes, *, strict: bool = False) -> Iterator["PdfReader"]:
    from pypdf import PdfReader

    try:
        yield PdfReader(io.BytesIO(pdf), strict=strict)
    except Exception as error:  # neither pypdf nor fontTools has one error for a damaged file
        raise DamagedError(f"The PDF cannot be read: {error}") from error


def attached_results(pdf: bytes) -> bytes:
    with _opened(pdf) as reader:
        attached = reader.attachments.get(RESULTS, [])
    if len(attached) != 1:
        raise DamagedError(f"The PDF has no {RESULTS} attached. It was saved anew, or not made by rocreport.")
    return attached[0]


def pdf_creator(pdf: bytes) -> str:
    with _opened(pdf) as reader:
        return str(reader.metadata and reader.metadata.creator)


def pdf_text(pdf: bytes) -> PdfText:
    body: list[str] = []
    figures: list[str] = []
    repeated: set[str] = set()
    with _opened(pdf) as reader:
        marked = {page.indirect_reference.idnum: _marked_text(page) for page in reader.pages if page.indirect_reference}
        root = reader.root_object.get("/StructTreeRoot")
        for tags, text in _tagged_text(root, marked, None, ()) if root else ():
            if "/Figure" in tags:
                figures.append(text)
            elif "/THead" in tags:
                repeated.update(re.findall(r"\w+", text))  # by word, since a heading may wrap elsewhere
            elif not ("/Link" in tags and text.strip().isdecimal()):
                body.append(text)
        for texts in marked.values():
            body.append(texts.pop(None, ""))
            repeated.update(re.sub(r"Page \d+ of \d+|\s", "", text) for text in texts.values())
        for note in (note.get_object() for page in reader.pages for note in page.annotations or ()):
            if note["/Subtype"] != "/Link":
                repeated.add(f"[annotation] {note.get('/Contents', '')}")
    return PdfText(" ".join(body), " ".join(figures), frozenset(filter(str.strip, repeated)))


def _marked_text(page: "PageObject") -> dict[int | None, str]:
    """The page's text by its marked-content identifier, or under None where it has none."""
    texts: defaultdict[int | None, str] = defaultdict(str)
    content_ids: list[int | None] = [None]

    def before(operator: bytes, operands: list[Any], *_: Any) -> None:
        if operator in (b"BDC", b"BMC"):
            properties = operands[-1] if isinstance(operands[-1], dict) else {}
            content_ids.append(properties.get("/MCID", content_ids[-1]))
        elif operator == b"EMC" and len(content_ids) > 1:
            content_ids.pop()

    def note(text: str, *_: Any) -> None:
        texts[content_ids[-1]] += text

    page.extract_text(visitor_operand_before=before, visitor_text=note)
    return texts


def _tagged_text(
    node: Any, marked: dict[int, dict[int | None, str]], page: int | None, tags: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Takes from `marked` each text that the structure tree names, and gives it with the tags around it."""
    node = node.get_object()
    if isinstance(node, int):
        yield tags, marked.get(page or 0, {}).pop(node, "")
    elif isinstance(node, list):
        for child in node:
            yield from _tagged_text(child, marked, page, tags)
    elif isinstance(node, dict) and "/K" in node:
        page = node.raw_get("/Pg").idnum if "/Pg" in node else page  # type: ignore[attr-defined]
        yield from _tagged_text(node["/K"], marked, page, (*tags, node.get("/S", "")))


def pdf_contents(pdf: bytes) -> list[object]:
    """Every object of the PDF, in a form that is equal for two files only if they show and do the same.

    It leaves out only what differs between toolchains and cannot be seen: compression, the numbering of objects, how
    fonts are cut down and tagged, and the software's versions. The attached results have a check of their own.
    """
    with _opened(pdf, strict=True) as reader:
        # A viewer may read an earlier revision, or what follows the end, where pypdf does not.
        whole_file = pdf.count(b"startxref"), pdf.count(b"%PDF-"), pdf.rstrip().endswith(b"%%EOF"), reader.is_encrypted
        return [whole_file, *_walk(reader)]


def _walk(reader: "PdfReader") -> Iterator[object]:
    from pypdf.generic import IndirectObject, StreamObject

    fonts = _font_numbers(reader)
    results = reader.attachments.get(RESULTS, [])
    numbers: dict[int, int] = {}
    waiting = deque((key, reader.trailer.raw_get(key)) for key in ("/Root", "/Info") if key in reader.trailer)
    while waiting:
        key, item = waiting.popleft()
        if isinstance(item, IndirectObject):
            is_new = item.idnum not in numbers
            yield "object", numbers.setdefault(item.idnum, len(numbers))
            if not is_new:
                continue
            item = item.get_object()
        if isinstance(item, StreamObject):
            data = item.get_data()
            shown_data = _SOFTWARE.sub(b"", data) if key == "/Metadata" else data
            yield [] if data in results else _with_font_numbers(shown_data, fonts)
        if isinstance(item, dict):
            if "/FontDescriptor" in item:
                yield _glyphs(item)
            compression = ("/Filter", "/FlateDecode")
            shown = [name for name in item if name not in _STORAGE and (name, item[name]) != compression]
            names = {fonts.get(name.encode(), name) if key == "/Font" else name: name for name in shown}
            order = sorted(names, key=repr)
            yield order
            waiting.extend((names[name], item.raw_get(names[name])) for name in order)  # type: ignore[attr-defined]
        elif isinstance(item, list):
            yield "array", len(item)
            waiting.extend((key, entry) for entry in item)
        elif key in ("/BaseFont", "/FontName"):
            yield re.sub(r"^/[A-Z]{6}\+", "", str(item))
        elif key in ("/Creator", "/Producer"):
            yield _SOFTWARE.sub(b"", str(item).encode())
        else:
            yield type(item).__name__, repr(item)


def _with_font_numbers(stream: bytes, fonts: dict[bytes, int]) -> list[bytes | int]:
    parts = _FONT_IN_USE.split(stream)  # every second part is a font's name
    return [fonts.get(part, part) if index % 2 else part for index, part in enumerate(parts)]


def _font_numbers(reader: "PdfReader") -> dict[bytes, int]:
    """WeasyPrint names each font by a hash that depends on Pango, so they are numbered in their order of first use."""
    streams = []
    for page in reader.pages:
        resources: Any = page["/Resources"]
        forms = resources.get("/XObject", {})
        streams += [page.get_contents(), *(forms[name] for name in sorted(forms))]
    used = (tag for stream in streams if stream is not None for tag in _FONT_IN_USE.findall(stream.get_data()))
    return {tag: number for number, tag in enumerate(dict.fromkeys(used))}


def _glyphs(font: Any) -> object:
    """The outline and the hints of each character that the font gives a width, which is each that the PDF prints."""
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.ttLib import TTFont

    descriptor = font["/FontDescriptor"]
    programs = [descriptor[name].get_data() for name in ("/FontFile2", "/FontFile3") if name in descriptor]
    if len(programs) != 1 or "/W" not in font:
        return programs
    program = TTFont(io.BytesIO(programs[0]))
    shapes, names = program.getGlyphSet(), program.getGlyphOrder()
    mapping = font.get("/CIDToGIDMap", "/Identity")
    table = None if mapping == "/Identity" else mapping.get_object().get_data()
    glyphs: list[object] = [program["head"].unitsPerEm, _BITMAP_COLOUR_AND_HINT_TABLES.intersection(program.keys())]
    for first, widths in zip(font["/W"][::2], font["/W"][1::2], strict=True):
        for code in range(first, first + len(widths)):
            glyph_id = code if table is None else int.from_bytes(table[2 * code : 2 * code + 2])
            name, pen = names[glyph_id], DecomposingRecordingPen(shapes)
            shapes[name].draw(pen)
            hints = getattr(program["glyf"][name], "program", None) if "glyf" in program else None
            glyphs.append((pen.value, hints.getBytecode() if hints else b""))
    return glyphs
