"""Whether the data and the study are those of the report: by its ID, its manifest and each copy of the study file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rocreport.audit.archive import bag
from rocreport.audit.archive.write import input_files, joined_stem
from rocreport.audit.bundle import Bundle
from rocreport.audit.compare.records import changes
from rocreport.audit.findings import Findings
from rocreport.audit.safe_zip import DamagedError
from rocreport.build.formats import STUDY_COPY, checksum
from rocreport.build.identity import identify, resolved_study
from rocreport.build.inputs import Inputs
from rocreport.build.manifest import Manifest, describe
from rocreport.build.pipeline import Analysed
from rocreport.errors import InputError
from rocreport.study.load import StudyFile, parse_study


def archived_inputs(bundle: Bundle, study_file: StudyFile) -> Inputs:
    """Found by their places in the archive, whatever paths its study file names."""
    data = _data_file(bundle, bag.DATA_STEM)
    tables = enumerate(study_file.study.dataset.join)
    joined = tuple(_data_file(bundle, joined_stem(index)) if table.path else data for index, table in tables)
    templates = {name: text.decode(errors="replace") for name, text in _files_under(bundle, bag.TEMPLATES).items()}
    return Inputs(study_file, data, templates, _files_under(bundle, bag.FONTS), joined=joined)


def _files_under(bundle: Bundle, prefix: str) -> dict[str, bytes]:
    return {name.removeprefix(prefix): bundle.read(name) for name in sorted(bundle.files) if name.startswith(prefix)}


def _data_file(bundle: Bundle, stem: str) -> bytes:
    found = list(_files_under(bundle, stem).values())
    if len(found) != 1:
        raise DamagedError(f"The archive should hold one data file at {stem}, and holds {len(found)}.")
    return found[0]


def check_copies(bundle: Bundle, inputs: Inputs, findings: Findings) -> None:
    """The study file that an auditor would rebuild from must name these very files."""
    expected = input_files(inputs)
    added = [name for name in bundle.files if name.startswith(bag.INPUTS) and name not in expected]
    findings.altered += [f"{name} was added." for name in added]
    if parse_study(expected[bag.STUDY], bag.STUDY).study != inputs.study_file.study:
        findings.altered.append(f"{bag.STUDY} names files other than the archived ones.")
    elif bundle.is_this_release and inputs.study_file.content.count(b"#") != expected[bag.STUDY].count(b"#"):
        findings.altered.append(f"{bag.STUDY} has comments that rocreport did not write.")


def check_typed_study(bundle: Bundle, inputs: Inputs, findings: Findings) -> None:
    """The copy that an auditor would read must say what was analysed, unless another release had other defaults."""
    if STUDY_COPY not in bundle.outputs:
        return
    name = bundle.prefix + STUDY_COPY
    try:
        typed = replace(inputs, study_file=parse_study(bundle.read(name), name))
    except InputError:
        differing = [name]
    else:
        settings = changes(resolved_study(typed), resolved_study(inputs))
        differing = [f"The setting {change.place} in {name}" for change in settings]
        if b"#" in typed.study_file.content:
            findings.ignored.append(f"The authors' comments in {name}.")
    for subject in differing:
        if bundle.is_this_release:
            findings.differs(subject)
        else:
            findings.unchecked.append(f"{subject}, which differs from the study as this release reads it.")


def check_manifest(bundle: Bundle, manifest: Manifest, analysed: Analysed, findings: Findings) -> None:
    """The rest of it: the study, the ID, the versions and the outputs have checks of their own."""
    expected = describe(analysed, manifest.versions, manifest.outputs)
    record = (expected.public() if manifest.study is None else expected).model_dump()
    record["inputs"]["study"] = manifest.inputs.study  # that of the copy, whose comments may differ
    for change in changes(bundle.record(bundle.manifest_name), record):
        is_checked_elsewhere = change.path[0] in ("study", "report_id")
        is_another_format = not bundle.is_this_release and (change.path[0] == "format" or change.is_one_sided_key)
        if not (is_checked_elsewhere or is_another_format):
            found, wanted = change.texts()
            findings.altered.append(f"The manifest gives {change.place} as {found}, and not {wanted}.")


def check_identity(bundle: Bundle, inputs: Inputs, findings: Findings) -> None:
    """A later release has more settings, so the ID is recomputed from those that the manifest recorded."""
    settings = resolved_study(inputs)
    joined = settings["dataset"]["joined_sha256"]
    recorded = bundle.manifest.study if bundle.manifest else None
    as_built = settings if recorded is None else recorded
    for change in changes(as_built, settings):
        is_joined_file = change.path[:2] == ("dataset", "joined_sha256") and joined != bundle.stamp.joined_sha256
        is_typed = change.path in inputs.study_file.lines
        is_new_default = not bundle.is_this_release and change.is_one_sided_key and not is_typed
        if not (is_joined_file or is_new_default):
            old, new = change.texts()
            findings.altered.append(f"The setting {change.place} was {old} in the report's study, and is now {new}.")
    _check_id(bundle, inputs.data, joined, as_built, findings)


def check_recorded_identity(bundle: Bundle, findings: Findings) -> None:
    """For an archive whose study file this release cannot read, so that only the manifest says what the study was."""
    if not (bundle.manifest and bundle.manifest.study):
        return  # noted with the manifest's other faults
    data = _data_file(bundle, bag.DATA_STEM)
    stems = map(joined_stem, range(len(bundle.stamp.joined_sha256)))
    # A joined sheet of the data file has no file of its own.
    joined = [_data_file(bundle, stem) if _files_under(bundle, stem) else data for stem in stems]
    _check_id(bundle, data, list(map(checksum, joined)), bundle.manifest.study, findings)
    findings.unchecked.append(f"Whether {bag.STUDY}, the templates and the fonts are those that the manifest records.")


def _check_id(bundle: Bundle, data: bytes, joined: list[str], settings: Mapping[str, Any], findings: Findings) -> None:
    stamp = bundle.stamp
    report_id, data_sha256 = identify(data, settings, bundle.release)
    if data_sha256 != stamp.data_sha256:
        findings.altered.append("The data file is not the one that the report was built from: its hash differs.")
    elif joined != stamp.joined_sha256:
        findings.altered.append("The joined files are not those that the report was built from: their hashes differ.")
    elif report_id == stamp.report_id:
        findings.checked.append("The report ID follows from the data and the study.")
    elif (bundle.manifest and bundle.manifest.study) or bundle.is_this_release:
        findings.altered.append(f"These inputs give the report ID {report_id}, and not {stamp.report_id}.")
    else:
        findings.unchecked.append("The report ID, which another release of rocreport derived.")
