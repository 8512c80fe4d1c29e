"""Which files of an output folder a build may replace or remove."""

import hashlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from rocreport.build.formats import AUDIT, LEDGER, MANIFEST, PUBLIC_MANIFEST, STUDY_COPY, formats_among
from rocreport.build.manifest import Manifest
from rocreport.errors import Fault, InputError, OutputError, refuse

_SYSTEM_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def read_manifest(path: Path) -> Manifest | None:
    """Without a readable manifest, nothing in a folder is known to be ours."""
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValidationError):
        return None


def manifest_of(folder: Path) -> Manifest | None:
    return read_manifest(folder / MANIFEST) or read_manifest(folder / PUBLIC_MANIFEST)


def present_outputs(folder: Path, previous: Manifest) -> dict[str, str]:
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    return {name: digest for name, digest in previous.outputs.items() if name in present}


def still_current(ours: Mapping[str, str], previous: Manifest, new: Manifest) -> dict[str, str]:
    """The formats that were built before and not now. They stay only if they are of this very report."""
    same_tools = all(new.versions.get(name, version) == version for name, version in previous.versions.items())
    if previous.report_id != new.report_id or not same_tools:
        return {}
    rebuilt = set(formats_among(new.outputs))
    publishable = (name for name in ours if not name.startswith(AUDIT))
    return {name: ours[name] for name in publishable if rebuilt.isdisjoint(formats_among([name]))}


def refuse_obstacles(folder: Path, names: Collection[str]) -> None:
    """Folders and links are never replaced, even by force: there is no telling how much they hold."""
    subfolders = {folder / parent for name in names for parent in PurePosixPath(name).parents}
    obstacles = [path for path in subfolders if os.path.lexists(path) and (path.is_symlink() or not path.is_dir())]
    obstacles += [folder / name for name in names if (folder / name).is_dir()]
    if obstacles:
        raise OutputError(f"{min(obstacles)} is in the way of the output. Move it, or choose another output folder.")


def refuse_inputs(targets: Collection[Path], inputs: Collection[Path]) -> None:
    at_risk = [path for path in targets if path.exists() and any(map(path.samefile, filter(Path.exists, inputs)))]
    advice = "is an input of this study, and would be overwritten. Choose another place for the output, or use --force."
    refuse(Fault(f"{path} {advice}") for path in sorted(at_risk))


def edited(folder: Path, ours: Mapping[str, str], names: Collection[str]) -> set[str]:
    return {name for name in names if _file_sha256(folder / name) != ours[name]}


def refuse_edited(folder: Path, names: Collection[str], ours: Mapping[str, str], new: Mapping[str, str]) -> None:
    problems = [
        f"{folder / name} " + ("has been edited since it was built." if name in ours else "is not from the last build.")
        for name in sorted(names)
        if (folder / name).exists() and _file_sha256(folder / name) not in (ours.get(name), new.get(name))
    ]
    if problems:
        advice = "Nothing was written. Rename what you want to keep and build again, or use --force to discard it."
        raise OutputError("\n".join([*problems, advice]))


def refuse_edited_audit(folder: Path, ours: Mapping[str, str]) -> None:
    """For a build without audit/. An older one must not stay among the files to publish, nor an edit be lost."""
    audit = folder / AUDIT
    files = (path for path in audit.rglob("*") if path.is_file() and path.name not in _SYSTEM_FILES)
    names = {path.relative_to(folder).as_posix() for path in files}
    if names.isdisjoint({*ours, MANIFEST, LEDGER, STUDY_COPY}):
        return
    added = names - ours.keys() - ({MANIFEST} if read_manifest(folder / MANIFEST) else set())
    if changed := sorted(added | edited(folder, ours, names & ours.keys())):
        raise OutputError(
            f"{audit} holds participants' rows, and cannot be removed, since these are not as the last build left "
            f"them: {', '.join(changed)}.\nNothing was written. Move {audit} out of {folder} and build again, or use "
            "--force to discard the edits."
        )


def refuse_other_study(folder: Path, note: Path, study_path: Path) -> None:
    """`note` holds the path, from itself, of the study file that the folder was last built from."""
    if not note.exists():
        return
    owner = note.parent / os.fsdecode(note.read_bytes())
    if owner.is_file() and not owner.samefile(study_path):
        message = f"{folder} holds the report of another study file of that name, {owner.resolve()}."
        raise InputError(Fault(f"{message} Rename one, choose another output folder, or use --force to replace it."))


def note_study(note: Path, study_path: Path) -> None:
    study_path = study_path.resolve()
    same_drive = study_path.anchor == note.anchor
    note.write_bytes(os.fsencode(os.path.relpath(study_path, note.parent) if same_drive else study_path))


def _file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
