"""Measures and wraps text by the widths of the built-in fonts, which is far quicker than drawing it."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from rocreport.report.figures.chart import MM_PER_POINT
from rocreport.report.fonts import REGULAR, SEMIBOLD, builtin_fonts

LINE_SPACING = 1.2
_UNKNOWN_EMS = 1.05  # a character from the user's own font: wide enough for Chinese


@dataclass(frozen=True)
class TextStyle:
    """`size` is in points, and the measures are in millimetres."""

    size: float
    colour: str = "#1a1a1a"
    bold: bool = False

    @property
    def properties(self) -> dict[str, Any]:
        """As keywords of a matplotlib Text."""
        return {"fontsize": self.size, "color": self.colour, "fontweight": SEMIBOLD if self.bold else REGULAR}

    @property
    def line_height(self) -> float:
        return self.size * MM_PER_POINT * LINE_SPACING

    def width(self, *texts: str) -> float:
        """Of the widest line."""
        lines = (line for text in texts for line in text.split("\n"))
        return max((sum(_ems(c, self.bold) for c in line) for line in lines), default=0) * self.size * MM_PER_POINT

    def height(self, *texts: str) -> float:
        """Of the tallest text."""
        return max((len(text.splitlines()) for text in texts), default=0) * self.line_height

    def wrap(self, text: str, width: float) -> str:
        """With line breaks that keep it within `width`. Nothing is ever left out."""
        lines: list[str] = []
        for word in split_words(text):
            if lines and self.width(f"{lines[-1]} {word}") <= width:
                lines[-1] += f" {word}"
            else:
                lines.extend(self._pieces(word, width))
        return "\n".join(lines)

    def _pieces(self, word: str, width: float) -> Iterator[str]:
        """A word that is too long for a line breaks after its punctuation, if it has any."""
        start, used = 0, 0.0
        for end, character in enumerate(word):
            used += self.width(character)
            if used > width + 1e-9 and end > start and not unicodedata.category(character).startswith("M"):
                joint = max(word.rfind(sign, start + (end - start) // 2, end) for sign in "_-/") + 1 or end
                yield word[start:joint]
                start, used = joint, self.width(word[joint : end + 1])
        yield word[start:]


def width_mm(text: str, size_pt: float, bold: bool = False) -> float:
    """How much room text will take in print."""
    return TextStyle(size_pt, bold=bold).width(text.replace("\n", " "))


def line_count(text: str, size_pt: float, room_mm: float, bold: bool = False) -> int:
    if width_mm(text, size_pt, bold) <= room_mm:
        return 1
    return len(TextStyle(size_pt, bold=bold).wrap(text, room_mm).splitlines())


def split_words(text: str) -> list[str]:
    """Split at spaces and control characters, but not at a no-break space."""
    spaced = (" " if c != "\u00a0" and (c.isspace() or unicodedata.category(c) == "Cc") else c for c in text)
    return [word for word in unicodedata.normalize("NFC", "".join(spaced)).split(" ") if word]


@lru_cache(maxsize=4096)
def _ems(character: str, bold: bool) -> float:
    face = builtin_fonts().face_of(character, SEMIBOLD if bold else REGULAR)
    return face.advances[character] if face else _UNKNOWN_EMS
