"""An archive, an output folder or a lone PDF, read in the same way. No name inside it leads outside it."""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from rocreport.audit.archive import bag
from rocreport.audit.compare.pdf_contents import attached_results
from rocreport.audit.safe_zip import DamagedError, open_zip, unreadable_as_damage
from rocreport.build.formats import AUDIT, MANIFEST, PDF, PUBLIC_MANIFEST, RESULTS, checksum
from rocreport.build.manifest import Manifest
from rocreport.errors import Fault, InputError
from rocreport.version import FORMAT, VERSION

MOST_BYTES_IN_MEMORY = 2 * 10**9
# What looking at a folder, or copying it, leaves there: each kind's name, and how its content starts.
_SYSTEM_FILES = {
    r"\._.+": rb"\x00\x05\x16\x07",
    r"\.DS_Store": rb"\x00\x00\x00\x01Bud1|\Z",
    r"Thumbs\.db": rb"\xd0\xcf\x11\xe0",
    r"desktop\.ini": rb"\xff\xfe|\s*\[",
}
# A viewer finds a PDF, a Word file or a web page behind any such start.
_DOCUMENT = re.compile(rb"%PDF|PK\x03\x04|(?i:<(html|body|script|style|svg|div|table|img|p|h1)[ >])")

Files = Mapping[str, Callable[[], IO[bytes]]]


class Stamp(BaseModel):
    """The part of results.json that says where it came from."""

    format: int
    report_id: str
    data_sha256: str
    joined_sha256: list[str] = []
    versions: dict[str, str]


Parsed = TypeVar("Parsed", Stamp, Manifest)


@dataclass
class Bundle:
    """`files` opens each file by its name within the bag or folder. `system_files` names those that were set aside."""

    kind: Literal["archive", "folder", "pdf"]
    files: Files
    system_files: tuple[str, ...] = ()
    _checksums: dict[str, str] = field(default_factory=dict)

    @property
    def prefix(self) -> str:
        """What stands before the name of each output."""
        return bag.OUTPUT if self.kind == "archive" else ""

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        if name not in self.files:
            raise DamagedError(f"{name} is missing.")
        with unreadable_as_damage(name), self.files[name]() as file:
            yield file

    def _pieces(self, name: str) -> Iterator[bytes]:
        with self.open(name) as file:
            yield from iter(partial(file.read, 2**20), b"")

    def read(self, name: str) -> bytes:
        content = bytearray()
        for piece in self._pieces(name):
            content += piece
            if len(content) > MOST_BYTES_IN_MEMORY:
                raise InputError(Fault(f"It is larger than the limit of {MOST_BYTES_IN_MEMORY:,} bytes.", name))
        return bytes(content)

    def checksum(self, name: str) -> str:
        if name not in self._checksums:
            self._checksums[name] = checksum(partial(self._pieces, name))
        return self._checksums[name]

    def record(self, name: str) -> Any:
        return _loads(self.read(name), name)

    @property
    def manifest_name(self) -> str:
        if self.kind == "folder":
            return MANIFEST if MANIFEST in self.files else PUBLIC_MANIFEST
        is_public = self.kind == "archive" and bag.MANIFEST_WITHOUT_DATA in self.files
        return bag.MANIFEST_WITHOUT_DATA if is_public else self.prefix + MANIFEST

    @property
    def has_audit(self) -> bool:
        return self.kind != "pdf" and self.manifest_name == self.prefix + MANIFEST

    @property
    def holds_data(self) -> bool:
        return self.kind == "archive" and self.has_audit

    @cached_property
    def manifest(self) -> Manifest | None:
        return None if self.kind == "pdf" else _parse(Manifest, self.read(self.manifest_name), self.manifest_name)

    @property
    def outputs(self) -> list[str]:
        """By their names in an output folder."""
        return list(self.manifest.outputs) if self.manifest else [PDF]

    @cached_property
    def results_json(self) -> bytes:
        if self.manifest is None:
            return attached_results(self.read(PDF))
        return self.read(self.prefix + (RESULTS if RESULTS in self.outputs else AUDIT + RESULTS))

    @cached_property
    def stamp(self) -> Stamp:
        return _parse(Stamp, self.results_json, RESULTS)

    @cached_property
    def results(self) -> dict[str, Any]:
        """Without the stamp."""
        stamped = self.stamp.model_fields_set
        return {key: value for key, value in _loads(self.results_json, RESULTS).items() if key not in stamped}

    @property
    def release(self) -> str:
        """The version of rocreport that the results claim."""
        return self.stamp.versions.get("rocreport", "")

    @property
    def is_this_release(self) -> bool:
        return self.release == VERSION

    @property
    def versions(self) -> dict[str, str]:
        return (self.manifest.versions if self.manifest else {}) | self.stamp.versions


def _loads(content: bytes, name: str) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(record := dict(pairs)) < len(pairs):  # a person would read the first, and a program the last
            raise DamagedError(f"{name} gives a key twice.")
        return record

    return json.loads(content, object_pairs_hook=once_each)


def _parse(model: type[Parsed], content: bytes, name: str) -> Parsed:
    try:
        record = model.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise DamagedError(f"{name} cannot be read: {'.'.join(map(str, first['loc']))} {first['msg']}.") from error
    if record.format > FORMAT:
        raise InputError(Fault(f"It is in format {record.format}, from a later rocreport. Upgrade to read it.", name))
    return record


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    if path.is_dir():
        yield _folder(path)
        return
    if not path.is_file():
        raise InputError(Fault(f"{path} does not exist. Give an archive, an output folder or a report's PDF."))
    with unreadable_as_damage(str(path)):
        file = path.open("rb")
    with file:
        start = file.read(4)
        if start == b"%PDF":
            yield Bundle("pdf", {PDF: partial(_open_unless_link, path.resolve())})
        elif start.startswith(b"PK") or path.suffix.lower() == ".zip":
            yield _zipped(file, path)
        else:
            raise _unknown(path)


def _folder(path: Path) -> Bundle:
    is_bag = any((path / name).exists() for name in (bag.DECLARATION, bag.PAYLOAD_LIST))
    if not is_bag and not any((path / name).exists() for name in (MANIFEST, RESULTS, PDF)):
        inside = sorted([*path.glob(f"*/{bag.DECLARATION}"), *path.glob(f"*/{RESULTS}"), *path.glob(f"*/{PDF}")])
        raise _unknown(path, f" Did you mean {inside[0].parent}?" if inside else "")
    if not is_bag and not any((path / name).exists() for name in (MANIFEST, PUBLIC_MANIFEST)):
        problem = f"{path} has no {PUBLIC_MANIFEST}, so it cannot be checked as a whole."
        raise InputError(Fault(f"{problem} Give its PDF instead."))
    found = (Path(parent, name) for parent, folders, names in os.walk(path) for name in folders + names)
    found = (file for file in found if file.is_symlink() or file.is_file())
    files = {file.relative_to(path).as_posix(): partial(_open_unless_link, file) for file in found}
    return _bundle("archive" if is_bag else "folder", files)


def _zipped(file: IO[bytes], path: Path) -> Bundle:
    archive = open_zip(file, str(path))
    files: Files = {name: partial(archive.open, name) for name in archive.namelist() if not name.endswith("/")}
    names = [name for name in files if not (name.startswith("__MACOSX/") and _is_system_file(name, files))]
    tag_files = [name for name in names if PurePosixPath(name).name in (bag.DECLARATION, bag.PAYLOAD_LIST)]
    if not tag_files:
        raise _unknown(path)
    folder, slash, _ = min(tag_files, key=len).rpartition("/")
    root = folder + slash
    for name in names:
        climbs_out = ".." in name.replace("\\", "/").split("/")
        if climbs_out or name.startswith("/") or not name.startswith(root):
            raise DamagedError(f"{path} holds {name}, which lies outside the archive's folder.")
    return _bundle("archive", {name.removeprefix(root): files[name] for name in names})


def _bundle(kind: Literal["archive", "folder"], files: Files) -> Bundle:
    """Sets aside what macOS and Windows leave, and gives each file the name under which it is listed."""
    as_found = Bundle(kind, files)
    listed: Iterable[str] = ()
    with suppress(DamagedError):  # the checks will say so
        listed = bag.read_checksum_list(as_found.read(bag.PAYLOAD_LIST)) if kind == "archive" else as_found.outputs
    missing = {_normalised(name): name for name in listed if name not in files}
    system_files = tuple(sorted(name for name in files if name not in listed and _is_system_file(name, files)))
    as_listed = {name: name if name in listed else missing.pop(_normalised(name), name) for name in sorted(files)}
    kept = {listed_name: files[name] for name, listed_name in as_listed.items() if name not in system_files}
    return Bundle(kind, kept, system_files)


def _normalised(name: str) -> str:
    """macOS may store é as e and an accent, and zips a name as UTF-8 without the flag that says so."""
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _open_unless_link(path: Path) -> IO[bytes]:
    if path.is_symlink():
        raise OSError("it is a link, and links are not followed.")
    return path.open("rb")


def _is_system_file(name: str, files: Files) -> bool:
    for pattern, start in _SYSTEM_FILES.items():
        if re.fullmatch(pattern, name.rpartition("/")[2]):
            content = Bundle("folder", files).read(name)
            return bool(re.match(start, content)) and not _DOCUMENT.search(content)
    return False


def _unknown(path: Path, hint: str = "") -> InputError:
    return InputError(Fault(f"{path} is not an archive, an output folder or a PDF made by rocreport.{hint}"))
