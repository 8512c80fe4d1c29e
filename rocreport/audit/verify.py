"""Checks an archive, an output folder or a PDF against a fresh analysis of its inputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rocreport.audit.archive import bag
from rocreport.audit.bundle import Bundle, open_bundle
from rocreport.audit.checks import originals, other_release
from rocreport.audit.checks.integrity import check_archive_files, check_files, check_source
from rocreport.audit.checks.rebuild import check_rebuilt, toolchain_changes
from rocreport.audit.compare.records import changes
from rocreport.audit.findings import Findings
from rocreport.build.formats import RESULTS
from rocreport.build.inputs import Inputs, gather_inputs, read_file
from rocreport.build.pipeline import analyse_inputs, results_record
from rocreport.errors import InputError
from rocreport.progress import Progress, no_progress
from rocreport.study.load import StudyFile, parse_study


def verify(path: Path, study: Path | None = None, progress: Progress = no_progress) -> Findings:
    """`study` is the user's own study file. No path in the study file of an archive or a folder is ever followed."""
    findings = Findings()
    with findings.noting_damage(), open_bundle(path) as bundle:
        progress("Checking the hashes", 0, 0)
        check_files(bundle, findings)
        findings.toolchain += toolchain_changes(bundle).values()
        if not bundle.is_this_release:
            other_release.check_report(bundle, findings)
        if bundle.kind == "archive" and bundle.manifest:
            with findings.noting_damage():
                check_archive_files(bundle, bundle.manifest, findings)
                if bundle.is_this_release:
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
    if not findings.recomputed and not findings.unchecked:
        findings.unchecked.append("The numbers, which were not recomputed.")
    return findings


@contextmanager
def _noting_refusal(bundle: Bundle, findings: Findings) -> Iterator[None]:
    """Another release may have accepted what this one refuses. That is nothing false, and no pass either."""
    try:
        yield
    except InputError as error:
        if bundle.is_this_release:
            raise
        findings.cannot_check(
            "The numbers. This release will not recompute them, since it refuses the inputs:",
            "Leave the study file as it is for this check: an edited one describes another report.",
        )
        findings.unchecked += map(str, error.faults)


def _accepted_study(content: bytes, name: str, bundle: Bundle, findings: Findings) -> StudyFile | None:
    """None where this release refuses the study file of another."""
    with _noting_refusal(bundle, findings):
        return parse_study(content, name)
    return None


def _check_against(study: Path, bundle: Bundle, findings: Findings, progress: Progress) -> None:
    study_file = _accepted_study(read_file(study, "study file"), str(study), bundle, findings)
    if study_file is None:
        findings.unchecked.append(f"Whether {study} and its data are those of the report.")
        return
    inputs = gather_inputs(study_file, study.parent, study_path=study)
    originals.check_identity(bundle, inputs, findings)
    _recompute(bundle, inputs, findings, progress)
    if not bundle.holds_data:
        originals.check_typed_study(bundle, inputs, findings)


def _check_archived(bundle: Bundle, findings: Findings, progress: Progress, *, recompute: bool) -> None:
    try:
        study_file = _accepted_study(bundle.read(bag.STUDY), bag.STUDY, bundle, findings)
        if study_file is None:
            originals.check_recorded_identity(bundle, findings)
            return
        inputs = originals.archived_inputs(bundle, study_file)
        originals.check_copies(bundle, inputs, findings)
        originals.check_typed_study(bundle, inputs, findings)
        originals.check_identity(bundle, inputs, findings)
        if recompute:
            _recompute(bundle, inputs, findings, progress)
    except InputError as error:
        faults = findings.altered if bundle.is_this_release else findings.unchecked
        faults.extend(f"The archived inputs are refused: {fault}" for fault in error.faults)


def _recompute(bundle: Bundle, inputs: Inputs, findings: Findings, progress: Progress) -> None:
    with _noting_refusal(bundle, findings):
        analysed = analyse_inputs(inputs, progress)
        findings.recomputed = True
        stamp_keys = dict(bundle.stamp)
        recomputed = {key: value for key, value in results_record(analysed).items() if key not in stamp_keys}
        differences = changes(bundle.results, recomputed)
        if not differences:
            findings.checked.append(f"Every number in {RESULTS} follows from the inputs.")
        elif bundle.is_this_release:
            findings.false_results += [change.as_recomputed() for change in differences]
            findings.unchecked.append("The report's pages and tables, since the numbers behind them differ.")
            return
        else:
            other_release.list_differences(bundle, recomputed, differences, findings)
        if bundle.manifest and not findings.altered:
            originals.check_manifest(bundle, bundle.manifest, analysed, findings)
        if bundle.is_this_release:
            check_rebuilt(bundle, analysed, findings, progress)
