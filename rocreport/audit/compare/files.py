"""Compares a finished file with the rebuilt one where their bytes differ, as they do under another toolchain."""

import csv
import html
import io
import re
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import IO

from fontTools.ttLib import TTFont

from rocreport.audit.compare.pdf_contents import pdf_contents, pdf_text
from rocreport.audit.compare.records import same_number
from rocreport.audit.compare.texts import text_difference
from rocreport.audit.safe_zip import DamagedError, open_zip, unreadable_as_damage
from rocreport.build.formats import DOCX, HTML, PDF, Content, pieces
from rocreport.report.fonts import needs_shaping
from rocreport.report.formats.reading import parse, plain_text

SVG = re.compile(r"<svg\b.*?</svg>", re.DOTALL)
_EMBEDDED = re.compile(r"data:(font/woff|image/png);base64,([A-Za-z0-9+/=\s]*)")


@dataclass(frozen=True)
class Mismatch:
    """How two files differ to a reader.

    `text` quotes a difference that no library could cause, and `labels` one in the text of a figure, whose ticks are
    Matplotlib's choice. With neither, they differ only in layout, fonts or drawings.
    """

    text: str = ""
    labels: str = ""


def mismatch(name: str, found: bytes, expected: bytes) -> Mismatch | None:
    """None only where the files hold the same in every respect, and are merely stored in another way."""
    if name.endswith(".pdf"):
        return _pdf_mismatch(found, expected, is_figure=name != PDF)
    if name == HTML or name.endswith(".svg"):
        return _markup_mismatch(found.decode(errors="replace"), expected.decode(), is_figure=name != HTML)
    if name == DOCX:
        return _word_mismatch(found, expected)
    if name.endswith((".png", ".tiff")):
        return None if _pixels(found) == _pixels(expected) else Mismatch()
    if name.endswith((".txt", ".csv")):
        return Mismatch(_first_difference(found.decode(errors="replace"), expected.decode()))
    return Mismatch()


def printed_text(name: str, content: bytes) -> str:
    """The words of a document or a table, without those in its figures."""
    if name == PDF:
        return pdf_text(content).body
    if name == DOCX:
        return _word_text(_members(content))
    if name == HTML:
        return plain_text(parse(SVG.sub("", content.decode(errors="replace"))))
    return content.decode(errors="replace").replace(",", ", ")  # so that two cells are not read as one number


def _first_difference(found: str, expected: str) -> str:
    return text_difference(found, expected) or "Its spaces or line breaks differ."


def _figure_labels(markup: str) -> str:
    figures = "".join(SVG.findall(markup))
    return html.unescape(re.sub(r"<[^<>]*>", " ", figures))


def _pdf_mismatch(found: bytes, expected: bytes, *, is_figure: bool) -> Mismatch | None:
    if pdf_contents(found) == pdf_contents(expected):
        return None
    theirs, ours = pdf_text(found), pdf_text(expected)
    body = text_difference(theirs.body, ours.body)
    if is_figure:
        return Mismatch(labels=body)
    their_letters, our_letters = (sorted("".join(text.body.split())) for text in (theirs, ours))
    if needs_shaping(ours.body) and their_letters == our_letters:
        body = ""  # right-to-left text is stored line by line, so its order depends on where the lines break
    repeated = text_difference(" ".join(sorted(theirs.repeated)), " ".join(sorted(ours.repeated)))
    return Mismatch(body or repeated, text_difference(theirs.figures, ours.figures))


def _markup_mismatch(found: str, expected: str, *, is_figure: bool) -> Mismatch | None:
    """Outside its figures and fonts, a page is written by rocreport alone: every tag and style must be the same."""
    (theirs, their_files), (ours, our_files) = _unpacked(found), _unpacked(expected)
    if (theirs, their_files) == (ours, our_files):
        return None
    their_page, our_page = SVG.sub("<svg>", theirs), SVG.sub("<svg>", ours)
    if their_page != our_page and not is_figure:
        return Mismatch(_first_difference(their_page, our_page))
    return Mismatch(labels=text_difference(_figure_labels(theirs), _figure_labels(ours)))


def _unpacked(markup: str) -> tuple[str, list[object]]:
    """The markup without its embedded fonts and pictures, and what each of those holds."""
    files: list[object] = []
    for kind, encoded in _EMBEDDED.findall(markup):
        try:
            if kind == "image/png":
                files.append(_pixels(b64decode(encoded)))
            else:
                font = TTFont(io.BytesIO(b64decode(encoded))).reader
                tables = {table: font[table] for table in font.tables}
                files.append(tables | {"head": tables["head"][:8] + tables["head"][12:]})  # less the file's checksum
        except Exception as error:  # fontTools has no one error for a damaged file
            raise DamagedError(f"A font or picture in the page cannot be read: {error}") from error
    return _EMBEDDED.sub(r"data:\1", markup), files


def _pixels(picture: bytes) -> object:
    """With its format, frames and metadata, which can change the colours or the orientation that a viewer shows."""
    from PIL import ExifTags, Image

    with unreadable_as_damage("A picture"):
        try:
            image = Image.open(io.BytesIO(picture), formats=("PNG", "TIFF"))
            pixels = image.tobytes()
        except (Image.DecompressionBombError, SyntaxError, ValueError) as error:
            raise OSError(error) from error
        frames, orientation = getattr(image, "n_frames", 1), image.getexif().get(ExifTags.Base.Orientation)
        return image.format, image.mode, image.size, frames, orientation, image.info, image.getpalette(), pixels


def _members(docx: bytes) -> dict[str, bytes]:
    archive = open_zip(io.BytesIO(docx), DOCX)
    with unreadable_as_damage(DOCX):
        return {name: archive.read(name) for name in sorted(archive.namelist())}


def _word_text(members: dict[str, bytes]) -> str:
    printed = re.compile(r"word/(document|header\d*|footer\d*|footnotes|endnotes|comments)\.xml")
    markup = "".join(members[name].decode(errors="replace") for name in members if printed.fullmatch(name))
    return html.unescape(re.sub(r"<[^<>]*>", "", markup.replace("</w:p>", "\n")))


def _word_mismatch(found: bytes, expected: bytes) -> Mismatch | None:
    def parts(members: dict[str, bytes]) -> Iterator[object]:
        return ((name, _pixels(part) if name.endswith(".png") else part) for name, part in members.items())

    theirs, ours = _members(found), _members(expected)
    if all(old == new for old, new in zip_longest(parts(theirs), parts(ours))):
        return None
    return Mismatch(text_difference(_word_text(theirs), _word_text(ours)))


def table_difference(file: IO[bytes], rebuilt: Content) -> str:
    """Where two CSV tables differ, apart from the last digits of their decimals.

    Quotes the first difference. Neither table is held in memory.
    """
    found = csv.reader(io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline=""))
    expected = csv.reader(_lines(rebuilt))
    try:
        headings = next(expected)
        if next(found, []) != headings:
            return "Its headings differ."
        for line, (found_row, expected_row) in enumerate(zip_longest(found, expected), start=2):
            if found_row == expected_row:
                continue
            if found_row is None or expected_row is None or len(found_row) != len(headings):
                return f"Its rows differ from line {line}."
            for heading, cell, wanted in zip(headings, found_row, expected_row, strict=True):
                if not _same_cell(cell, wanted):
                    return f'In line {line}, {heading} is "{cell}" in place of "{wanted}".'
    except csv.Error as error:
        return f"It is no table: {error}."
    return ""


def _lines(content: Content) -> Iterator[str]:
    for piece in pieces(content):
        yield from io.StringIO(piece.decode("utf-8-sig"), newline="")


def _same_cell(found: str, expected: str) -> bool:
    if found == expected or expected.isdecimal():  # a count must be exact
        return found == expected
    try:
        return same_number(float(found), float(expected))
    except ValueError:
        return False
