"""The files of an output folder: the formats that can be asked for, their names, and their content until written."""

import hashlib
from collections.abc import Callable, Iterable

from rocreport.errors import Fault, InputError, refuse

PDF, HTML, DOCX, RESULTS = "report.pdf", "report.html", "report.docx", "results.json"
AUDIT = "audit/"
MANIFEST, STUDY_COPY, LEDGER = f"{AUDIT}manifest.json", f"{AUDIT}study.yaml", f"{AUDIT}ledger.csv"
PUBLIC_MANIFEST = "manifest.json"  # of a folder without audit/

# Each format's file or folder, in the order in which they are listed.
PLACES = {"pdf": PDF, "html": HTML, "docx": DOCX, "json": RESULTS, "figures": "figures/", "tables": "tables/"}
DOCUMENTS = (PDF, HTML, DOCX, RESULTS)
NEED_SVGS = frozenset({"pdf", "html"})

# The tables that grow with the data are made piece by piece, each time that they are needed.
Content = bytes | Callable[[], Iterable[bytes]]


def expand_formats(asked: Iterable[str]) -> tuple[str, ...]:
    """Takes names, comma-separated lists of them, and `all`, which is all that may be published."""
    names = {name for entry in asked for name in entry.lower().replace(",", " ").split()}
    choices = f"Choose from {', '.join(PLACES)}, audit or all."
    refuse(Fault(f"There is no format called {name}. {choices}") for name in sorted(names - {*PLACES, "audit", "all"}))
    if not names:
        raise InputError(Fault(f"The list of formats is empty. {choices}"))
    publishable = tuple(name for name in PLACES if name in names or "all" in names)
    return (*publishable, "audit") if "audit" in names else publishable


def file_or_folder(name: str) -> str:
    top, slash, _ = name.partition("/")
    return top + slash


def formats_among(file_names: Iterable[str]) -> tuple[str, ...]:
    tops = set(map(file_or_folder, file_names))
    return tuple(name for name, place in PLACES.items() if place in tops)


def pieces(content: Content) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content()


def whole(content: Content) -> bytes:
    return b"".join(pieces(content))


def checksum(content: Content, write: Callable[[bytes], object] | None = None) -> str:
    """The SHA-256 of the content, which is written on the way if `write` is given."""
    digest = hashlib.sha256()
    for piece in pieces(content):
        digest.update(piece)
        if write:
            write(piece)
    return digest.hexdigest()
