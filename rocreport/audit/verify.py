"""Checks an archive, an output folder or a PDF against a fresh analysis of its inputs."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rocreport.audit import releases
from rocreport.audit.archive import bag
from rocreport.audit.archive.write import input_files, joined_stem
from rocreport.audit.bundle import Bundle, open_bundle
from rocreport.audit.checks.integrity import check_archive_files, check_files, check_source
from rocreport.audit.checks.rebuild import check_rebuilt, toolchain_changes
from rocreport.audit.compare.records import changes
from rocreport.audit.findings import Findings
from rocreport.audit.headlines import headlines
from rocreport.audit.r_script import r_script
from rocreport.audit.readings import changed_readings
from rocreport.audit.safe_zip import DamagedError
from rocreport.build.formats import RESULTS, STUDY_COPY, checksum
from rocreport.build.identity import identify, resolved_study
from rocreport.build.inputs import Inputs, gather_inputs, read_file
from rocreport.build.manifest import Manifest, describe
from rocreport.build.pipeline import Analysed, analyse_inputs, results_record
from rocreport.errors import InputError
from rocreport.progress import Progress, no_progress
from rocreport.study.load import StudyFile, parse_study

_MISREAD = (
    "Whose fault this is: rocreport 0.1.0 misread short SAS numbers, some missing codes and error cells, and labels "
    "that differ in letter case alone. The changelog lists these."
)


def verify(path: Path, study: Path | None = None, progress: Progress = no_progress) -> Findings:
    """`study` is the user's own study file. No path in the study file of an archive or a folder is ever followed."""
    findings = Findings()
    with findings.noting_damage(), open_bundle(path) as bundle:
        progress("Checking the hashes", 0, 0)
        check_files(bundle, findings)
        findings.toolchain += toolchain_changes(bundle).values()
        _check_release(bundle, findings)
        if bundle.kind == "archive" and bundle.manifest:
            with findings.noting_damage():
                check_archive_files(bundle, bundle.manifest, findings)
                check_source(bundle, findings)
        if study:
            _check_against(study, bundle, findings, progress)
        if bundle.holds_data:
            _check_archived(bundle, findings, progress, recompute=study is None)
        elif study is None:
            findings.cannot_check(
                f"The numbers and the pages: {path.name or path} does not hold the data file.",
                f'Get the study file and its data, and run: rocreport verify "{path}" --study STUDY.yaml',
            )
        if not bundle.is_this_release and findings.verdict.status == 3:
            _list_stored(bundle, findings)
    if not findings.recomputed and not findings.unchecked:
        findings.unchecked.append("The numbers, which were not recomputed.")
    return findings


def _check_release(bundle: Bundle, findings: Findings) -> None:
    """Anyone can claim another release, so that claim alone rules out a pass."""
    if not releases.could_exist(bundle.release):
        findings.altered.append(f"It claims to be from rocreport {bundle.release[:40]}, and there was no such release.")
    elif not bundle.is_this_release:
        pins = "--constraint data/requirements.txt " if bundle.kind == "archive" else ""
        findings.cannot_check(
            f"Whatever rocreport {bundle.release} did in another way than this release.",
            f"Get the source of rocreport {bundle.release} from the project's repository"
            f"{', and unpack the archive' if pins else ''}. In an empty environment with Python "
            f"{bundle.versions.get('Python', '3')}, run: python -m pip install {pins}SOURCE\n"
            'Then verify with that rocreport. Only the verdict "identical" is a full check in every release.',
        )


def _list_stored(bundle: Bundle, findings: Findings) -> None:
    try:
        findings.stored = list(headlines(bundle.results))
    except (LookupError, TypeError, ValueError, AttributeError):
        findings.unchecked.append(f"The headline figures in {RESULTS}, which this release cannot read.")


@contextmanager
def _noting_refusal(bundle: Bundle, findings: Findings) -> Iterator[None]:
    """Another release may have accepted what this one refuses. That is nothing false, and no pass either."""
    try:
        yield
    except InputError as error:
        if bundle.is_this_release:
            raise
        _decline("refuses the inputs", map(str, error.faults), findings)


def _decline(cause: str, reasons: Iterable[str], findings: Findings) -> None:
    findings.cannot_check(
        f"The numbers and the pages. This release will not recompute them, since it {cause}:",
        "Leave the study file as it is for this check: an edited one describes another report.",
    )
    findings.unchecked += reasons


def _check_against(study: Path, bundle: Bundle, findings: Findings, progress: Progress) -> None:
    content, study_file = read_file(study, "study file"), None
    with _noting_refusal(bundle, findings):
        study_file = parse_study(content, str(study))
    if study_file is None:
        findings.unchecked.append(f"Whether {study} and its data are those of the report.")
        return
    inputs = gather_inputs(study_file, study.parent, study_path=study)
    _recompute(bundle, inputs, findings, progress)
    if not bundle.holds_data:
        _check_typed_study(bundle, inputs, findings)


def _check_archived(bundle: Bundle, findings: Findings, progress: Progress, *, recompute: bool) -> None:
    try:
        study_file = None
        with _noting_refusal(bundle, findings):
            study_file = parse_study(bundle.read(bag.STUDY), bag.STUDY)
        if study_file is None:
            _check_recorded_identity(bundle, findings)
            return
        inputs = _archived_inputs(bundle, study_file)
        _check_copies(bundle, inputs, findings)
        _check_typed_study(bundle, inputs, findings)
        if recompute:
            _recompute(bundle, inputs, findings, progress)
        else:
            _check_identity(bundle, inputs, findings)
    except InputError as error:
        refusals = [f"The archived inputs are refused: {fault}" for fault in error.faults]
        (findings.altered if bundle.is_this_release else findings.unchecked).extend(refusals)


def _under(bundle: Bundle, prefix: str) -> dict[str, bytes]:
    return {name.removeprefix(prefix): bundle.read(name) for name in sorted(bundle.files) if name.startswith(prefix)}


def _data_file(bundle: Bundle, stem: str) -> bytes:
    found = list(_under(bundle, stem).values())
    if len(found) != 1:
        raise DamagedError(f"The archive should hold one data file at {stem}, and holds {len(found)}.")
    return found[0]


def _archived_inputs(bundle: Bundle, study_file: StudyFile) -> Inputs:
    """Found by their places in the archive, whatever paths its study file names."""
    data = _data_file(bundle, bag.DATA_STEM)
    tables = enumerate(study_file.study.dataset.join)
    joined = tuple(_data_file(bundle, joined_stem(index)) if table.path else data for index, table in tables)
    templates = {name: content.decode(errors="replace") for name, content in _under(bundle, bag.TEMPLATES).items()}
    return Inputs(study_file, data, templates, _under(bundle, bag.FONTS), joined=joined)


def _check_copies(bundle: Bundle, inputs: Inputs, findings: Findings) -> None:
    """The study file that an auditor would rebuild from must name these very files."""
    expected = input_files(inputs)
    findings.altered += [
        f"{name} was added." for name in bundle.files if name.startswith(bag.INPUTS) and name not in expected
    ]
    if parse_study(expected[bag.STUDY], bag.STUDY).study != inputs.study_file.study:
        findings.altered.append(f"{bag.STUDY} names files other than the archived ones.")
    elif bundle.is_this_release and inputs.study_file.content.count(b"#") != expected[bag.STUDY].count(b"#"):
        findings.altered.append(f"{bag.STUDY} has comments that rocreport did not write.")


def _check_typed_study(bundle: Bundle, inputs: Inputs, findings: Findings) -> None:
    """The copy that an auditor would read must say what was analysed."""
    if STUDY_COPY not in bundle.outputs:
        return
    name = bundle.prefix + STUDY_COPY
    try:
        typed = replace(inputs, study_file=parse_study(bundle.read(name), name))
    except InputError:
        findings.differs(name, same_release=bundle.is_this_release)
        return
    for change in changes(resolved_study(typed), resolved_study(inputs)):
        findings.differs(f"The setting {change.place} in {name}", same_release=bundle.is_this_release)
    if b"#" in typed.study_file.content:
        findings.ignored.append(f"The authors' comments in {name}.")


def _recompute(bundle: Bundle, inputs: Inputs, findings: Findings, progress: Progress) -> None:
    _check_identity(bundle, inputs, findings)
    is_first, analysed = bundle.release == str(releases.FIRST_RELEASE), None
    with _noting_refusal(bundle, findings):
        analysed = (releases.analyse_as_first_released if is_first else analyse_inputs)(inputs, progress)
    if analysed is None:
        return
    if reasons := changed_readings(bundle.release, analysed.inputs):
        _decline("reads the inputs in another way", reasons, findings)
        return
    findings.recomputed = True
    _check_numbers(bundle, analysed, findings)
    if findings.numbers:
        findings.unchecked.append("The report's pages and tables, since the numbers behind them differ.")
        if is_first:
            findings.unchecked.append(_MISREAD)
        return
    if bundle.manifest and not findings.altered:
        _check_manifest(bundle, bundle.manifest, analysed, findings)
    if bundle.holds_data and bundle.read(bag.R_SCRIPT) != r_script(analysed):
        findings.differs(bag.R_SCRIPT, same_release=bundle.is_this_release)
    check_rebuilt(bundle, analysed, findings, progress)


def _check_manifest(bundle: Bundle, manifest: Manifest, analysed: Analysed, findings: Findings) -> None:
    """The rest of it: the study, the ID, the versions and the outputs have checks of their own."""
    expected = describe(analysed, manifest.versions, manifest.outputs)
    record = (expected.public() if manifest.study is None else expected).model_dump()
    record["inputs"]["study"] = manifest.inputs.study  # that of the copy, whose comments may differ
    left_out = ("study", "report_id") if bundle.is_this_release else ("study", "report_id", "format")
    for change in changes(bundle.record(bundle.manifest_name), record):
        if change.path[0] not in left_out and (bundle.is_this_release or not change.is_new_or_retired_key):
            findings.altered.append("The manifest gives {} as {}, and not {}.".format(change.place, *change.texts()))


def _check_identity(bundle: Bundle, inputs: Inputs, findings: Findings) -> None:
    """A later release has more settings, so the ID is recomputed from those that the manifest recorded."""
    stamp, settings = bundle.stamp, resolved_study(inputs)
    joined = settings["dataset"]["joined_sha256"]
    recorded = bundle.manifest.study if bundle.manifest else None
    as_built = settings if recorded is None else recorded
    for change in changes(as_built, settings):
        is_joined_file = change.path[:2] == ("dataset", "joined_sha256") and joined != stamp.joined_sha256
        is_new_default = change.is_new_or_retired_key and change.path not in inputs.study_file.lines
        if not is_joined_file and (bundle.is_this_release or not is_new_default):
            findings.altered.append(
                "The setting {} was {} in the report's study, and is now {}.".format(change.place, *change.texts())
            )
    _check_id(bundle, inputs.data, joined, as_built, findings)


def _check_recorded_identity(bundle: Bundle, findings: Findings) -> None:
    """For an archive whose study file this release cannot read, so that only the manifest says what the study was."""
    if not (bundle.manifest and bundle.manifest.study):
        return  # noted with the manifest's other faults
    data = _data_file(bundle, bag.DATA_STEM)
    stems = map(joined_stem, range(len(bundle.stamp.joined_sha256)))
    # A joined sheet of the data file has no file of its own.
    joined = [checksum(_data_file(bundle, stem) if _under(bundle, stem) else data) for stem in stems]
    _check_id(bundle, data, joined, bundle.manifest.study, findings)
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


def _check_numbers(bundle: Bundle, analysed: Analysed, findings: Findings) -> None:
    recomputed = {key: value for key, value in results_record(analysed).items() if key not in dict(bundle.stamp)}
    is_another = releases.could_exist(bundle.release) and not bundle.is_this_release
    for change in changes(bundle.results, recomputed):
        line = "{}: reported {}, recomputed {}".format(change.place, *change.texts())
        if is_another and releases.is_added_since(change):
            continue
        if is_another and (reason := releases.why_moved(change, bundle.release)):
            is_wording = change.path[-1] == "message"
            findings.moved.setdefault(reason, []).append(f"{change.place} is worded anew" if is_wording else line)
        else:
            findings.numbers.append(line)
    if not findings.numbers:
        but = ", but for those that moved between releases" if findings.moved else ""
        findings.checked.append(f"Every number in {RESULTS} follows from the inputs{but}.")
