"""Writes the one file that an auditor needs."""

import filecmp
import glob
import os
import uuid
from collections.abc import Mapping
from importlib.resources import files as package_files
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from jinja2 import Environment, StrictUndefined

from rocreport.audit.archive import bag
from rocreport.audit.archive.software import requirements, wheel, wheel_name
from rocreport.audit.r_script import r_script
from rocreport.build.formats import AUDIT, MANIFEST, Content, checksum, formats_among
from rocreport.build.identity import joined_at, study_text
from rocreport.build.inputs import Inputs
from rocreport.build.manifest import Manifest, describe
from rocreport.build.ownership import refuse_inputs
from rocreport.build.pipeline import Analysed
from rocreport.build.publish import explaining_failure, patiently
from rocreport.build.records import file_stems
from rocreport.build.render import Rendered
from rocreport.errors import OutputError
from rocreport.version import VERSION

_ADVICE = "Choose another --output to keep both, or use --force to replace it."


def write_archive(analysed: Analysed, rendered: Rendered, path: Path, *, with_data: bool, force: bool) -> None:
    """Whole or not at all. An earlier archive is a record, so only `force` replaces it with a different one."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    with explaining_failure(path):
        if not force:
            refuse_inputs([path], analysed.inputs.paths)
        path.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):  # by a kill; it may hold data
            abandoned.unlink()
        try:
            with partial.open("xb") as file:
                # The fastest level: long tables of digits gain little from the slower ones.
                with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    _write_bag(archive, analysed, rendered, with_data)
                file.flush()
                os.fsync(file.fileno())
            if path.exists() and not force and not filecmp.cmp(partial, path, shallow=False):
                raise OutputError(f"{path} exists, and differs from the new archive. {_ADVICE}")
            patiently(partial.replace, path)
        finally:
            partial.unlink(missing_ok=True)


def _write_bag(archive: ZipFile, analysed: Analysed, rendered: Rendered, with_data: bool) -> None:
    report_id = analysed.provenance.report_id

    def add(files: Mapping[str, Content], prefix: str = "") -> dict[str, str]:
        return {name: _add(archive, f"report-{report_id}/{prefix}{name}", files[name]) for name in files}

    wanted = {name: content for name, content in rendered.files.items() if with_data or not name.startswith(AUDIT)}
    outputs = add(wanted, bag.OUTPUT)
    manifest = describe(analysed, rendered.versions, outputs)
    if with_data:
        rest = {bag.OUTPUT + MANIFEST: manifest.to_bytes(), **input_files(analysed.inputs)}
        rest[bag.R_SCRIPT] = r_script(analysed)
    else:
        manifest = manifest.public()
        rest = {bag.MANIFEST_WITHOUT_DATA: manifest.to_bytes()}
    payload = add(rest | {bag.REQUIREMENTS: requirements(), bag.PAYLOAD + wheel_name(VERSION): wheel()})
    payload |= {bag.OUTPUT + name: digest for name, digest in outputs.items()}
    size = sum(member.file_size for member in archive.infolist())
    tags = add({bag.README: readme(manifest), **bag.tag_files(report_id, payload, size)})
    add({bag.TAG_LIST: bag.checksum_list(tags)})


def _add(archive: ZipFile, name: str, content: Content) -> str:
    may_be_huge = not isinstance(content, bytes) or len(content) > 2**30
    with archive.open(name, "w", force_zip64=may_be_huge) as member:
        return checksum(content, member.write)


def readme(manifest: Manifest) -> bytes:
    """It must serve someone who has nothing but the zip."""
    text = package_files("rocreport.audit.archive").joinpath("readme.txt").read_text(encoding="utf-8")
    template = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True).from_string(text)
    return template.render(
        manifest=manifest,
        with_data=manifest.study is not None,
        formats=",".join([*formats_among(manifest.outputs), "audit"]),
        wheel=bag.PAYLOAD + wheel_name(manifest.versions.get("rocreport", "")),
    ).encode()


def input_files(inputs: Inputs) -> dict[str, bytes]:
    """The inputs side by side, wherever they lay, with a study file that points at these copies."""
    study = inputs.study_file.study
    data = bag.DATA_STEM + _suffix(study.dataset.path)
    own_fonts, tables = enumerate(inputs.fonts.items(), 1), enumerate(study.dataset.join)
    fonts = {f"{bag.FONTS}{number:03}{_suffix(name)}": content for number, (name, content) in own_fonts}
    joined = {index: joined_stem(index) + _suffix(table.path) for index, table in tables if table.path}
    paths = {index: name.removeprefix(bag.INPUTS) for index, name in joined.items()}
    places: dict[str, dict[str, object]] = {
        "dataset": {"path": data.removeprefix(bag.INPUTS), "join": joined_at(study, paths)},
        "report": {
            "fonts": [name.removeprefix(bag.INPUTS) for name in fonts],
            "templates": bag.TEMPLATES.removeprefix(bag.INPUTS) if inputs.templates else None,
        },
    }
    heading = b"# The archived study, with the paths of this folder. ../output/audit/study.yaml is the file as typed.\n"
    templates = {bag.TEMPLATES + name: text.encode() for name, text in inputs.templates.items()}
    files = {data: inputs.data} | {name: inputs.joined[index] for index, name in joined.items()}
    return {bag.STUDY: heading + study_text(study, places), **files, **templates, **fonts}


def joined_stem(index: int) -> str:
    """Tables are numbered as in the report, where the main one is 1."""
    return f"{bag.JOINED}{index + 2:02}"


def _suffix(typed: str) -> str:
    return "." + file_stems([PurePosixPath(typed).suffix.lower() or "dat"])[0]
