"""Reads a study and the files that it names, each once, so that what is hashed is what was analysed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rocreport.errors import Fault, InputError, KeyPath
from rocreport.study.limits import DATA_BYTES
from rocreport.study.load import StudyFile, decode, garbled, parse_study
from rocreport.study.spelling import suggestion

TEMPLATE_SUFFIXES = (".html", ".css", ".toml")
_TEMPLATES_KEY = ("report", "templates")


@dataclass(frozen=True)
class Inputs:
    """`templates` go by relative name, and `fonts` are in the study's order. So is `joined`, which has the file of
    each table under `dataset.join`.

    `study_path` and `paths` say where the files came from, if from disk, so that no output replaces one.
    """

    study_file: StudyFile
    data: bytes = field(repr=False)
    templates: Mapping[str, str] = field(default_factory=dict, repr=False)
    fonts: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    study_path: Path | None = None
    paths: tuple[Path, ...] = ()
    joined: tuple[bytes, ...] = field(default=(), repr=False)


def read_inputs(study_path: Path) -> Inputs:
    study_file = parse_study(read_file(study_path, "study file"), str(study_path))
    return gather_inputs(study_file, study_path.parent, study_path=study_path)


def gather_inputs(
    study_file: StudyFile,
    folder: Path,
    *,
    data: bytes | None = None,
    joined: Sequence[bytes] = (),
    study_path: Path | None = None,
) -> Inputs:
    """Reads what the study names, relative to `folder`. `data` and `joined` stand in for the data files."""
    study = study_file.study
    reader = _InputReader(folder)
    if data is None:
        data = reader.file(study.dataset.path, "data file", ("dataset", "path"))
        joined = [
            reader.file(table.path, "joined file", ("dataset", "join", index, "path")) if table.path else data
            for index, table in enumerate(study.dataset.join)
        ]
    templates = reader.templates(study.report.templates) if study.report.templates else {}
    font_names = enumerate(study.report.fonts)
    fonts = {name: reader.file(name, "font file", ("report", "fonts", index)) for index, name in font_names}
    if reader.faults:
        with study_file.locating():
            raise InputError(*reader.faults)
    paths = tuple(path.resolve() for path in (*reader.paths, study_path) if path)
    return Inputs(study_file, data, templates, fonts, study_path, paths, tuple(joined))


def read_file(path: Path, role: str, key: KeyPath = ()) -> bytes:
    try:
        if not path.is_file():
            problem = "is not a file." if path.exists() else f"does not exist.{_nearest(path, key)}"
        elif path.stat().st_size > DATA_BYTES:
            problem = f"is over the limit of {DATA_BYTES // 10**6:,} MB."
        else:
            return path.read_bytes()
    except OSError as error:
        problem = f"cannot be read ({error.strerror}). If another program has it open, close it there."
    raise InputError(Fault(f"The {role} {path} {problem}", key=key))


def _nearest(path: Path, key: KeyPath) -> str:
    hint = suggestion(path.name, sorted(entry.name for entry in path.parent.glob("*")))
    return hint or (" Write its path from the folder of the study file." if key else "")


@dataclass
class _InputReader:
    """Collects the faults of every file, so that they come at once."""

    folder: Path
    paths: list[Path] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def locate(self, typed: str) -> Path:
        # A study typed on Windows must build anywhere.
        return self.folder / typed.replace("\\", "/")

    def file(self, typed: str, role: str, key: KeyPath) -> bytes:
        path = self.locate(typed)
        try:
            content = read_file(path, role, key)
        except InputError as error:
            self.faults += error.faults
            return b""
        self.paths.append(path)
        return content

    def templates(self, typed: str) -> dict[str, str]:
        root = self.locate(typed)
        if not root.is_dir():
            return self._refuse(f"The template folder {root} does not exist.{_nearest(root, _TEMPLATES_KEY)}")
        if self.folder.resolve().is_relative_to(root.resolve()):
            return self._refuse("The template folder holds the study itself. Give the templates a folder of their own.")
        found = (path.relative_to(root) for path in root.rglob("*") if path.suffix.lower() in TEMPLATE_SUFFIXES)
        names = sorted(path.as_posix() for path in found if not any(part.startswith(".") for part in path.parts))
        if not names:  # as when an editor has saved terms.toml.txt
            return self._refuse(f"The template folder {root} holds no file that ends in .html, .css or .toml.")
        texts = {}
        for name in names:
            if decoded := decode(self.file(f"{typed}/{name}", "template", _TEMPLATES_KEY)):
                texts[name] = decoded[0]
                self.faults += garbled(*decoded, str(root / name))
            else:
                self._refuse(f"The template {name} is not plain text. Save it as plain text in UTF-8.")
        return texts

    def _refuse(self, message: str) -> dict[str, str]:
        self.faults.append(Fault(message, key=_TEMPLATES_KEY))
        return {}
