"""What changed between two builds, archives or PDFs."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from rocreport.audit.archive import bag
from rocreport.audit.bundle import Bundle, open_bundle
from rocreport.audit.checks.integrity import check_archive_files, check_files
from rocreport.audit.compare.records import ABSENT, Change, changes
from rocreport.audit.findings import Findings
from rocreport.audit.headlines import UnreadableResultsError, moved_headlines
from rocreport.audit.safe_zip import DamagedError
from rocreport.build.formats import AUDIT, RESULTS, STUDY_COPY, checksum, file_or_folder, formats_among


@dataclass(frozen=True)
class Difference:
    """`headlines` are the rows of a table, and each other part holds a sentence for each change.

    `settings` is None where there is no telling. `one_sided` names the files that only one side has.
    """

    report_ids: tuple[str, str]
    headlines: list[tuple[str, str, str]]
    data: list[str]
    settings: list[str] | None
    versions: list[str]
    numbers: list[str]
    files: list[str]
    one_sided: list[str]

    @property
    def found(self) -> bool:
        old_id, new_id = self.report_ids
        return any([old_id != new_id, self.data, self.settings, self.versions, self.numbers, self.files])


def diff(old_path: Path, new_path: Path) -> Difference:
    with open_bundle(old_path) as old, open_bundle(new_path) as new:
        damage = _damage(old, old_path) + _damage(new, new_path)
        versions = [change for change in changes(old.versions, new.versions) if ABSENT not in (change.old, change.new)]
        numbers = [change for change in changes(old.results, new.results) if change.path[-1] != "message"]
        same_report = old.stamp.report_id == new.stamp.report_id and not numbers
        before, after = _checksums(old), _checksums(new)
        try:
            headlines = moved_headlines(old.results, new.results)
        except UnreadableResultsError as error:
            raise DamagedError(f"One side's {RESULTS} is not as rocreport writes it: {error}") from error
        return Difference(
            report_ids=(old.stamp.report_id, new.stamp.report_id),
            headlines=headlines,
            data=_data(old, new),
            settings=_settings(old, new),
            versions=list(map(_in_words, versions)),
            numbers=list(map(_in_words, numbers)),
            files=damage + (_files(before, after, same_toolchain=not versions) if same_report else []),
            one_sided=sorted(set(map(file_or_folder, before.keys() ^ after.keys()))),
        )


def _data(old: Bundle, new: Bundle) -> list[str]:
    found = []
    hashes = ([side.stamp.data_sha256, *side.stamp.joined_sha256] for side in (old, new))
    for number, (before, after) in enumerate(zip_longest(*hashes), 1):
        name = "The data file" if number == 1 else f"The file of joined table {number}"
        if not (before and after):
            found.append(f"{name} is {'new' if after else 'gone'}.")
        elif before != after:
            found.append(f"{name} changed: its SHA-256 began {before[:12]} and now begins {after[:12]}.")
    return found


def _settings(old: Bundle, new: Bundle) -> list[str] | None:
    if old.manifest and old.manifest.study and new.manifest and new.manifest.study:
        found = changes(old.manifest.study, new.manifest.study)
        found = [change for change in found if change.path[:2] != ("dataset", "joined_sha256")]
        # A later release has more settings, and one that is left empty says nothing.
        return [_setting_in_words(change) for change in found if change.new or change.old is not ABSENT]
    if old.stamp.report_id == new.stamp.report_id:
        return []
    # The ID has three parts, so where the other two are the same, the study must have changed.
    if not _data(old, new) and old.versions.get("rocreport") == new.versions.get("rocreport"):
        return ["The study changed. To see how, compare archives with data, or builds with --format audit."]
    return None


def _setting_in_words(change: Change) -> str:
    is_hash = change.path[:2] in (("report", "templates"), ("report", "fonts"))
    return f"{change.place} changed." if is_hash else _in_words(change)


def _files(before: dict[str, str], after: dict[str, str], *, same_toolchain: bool) -> list[str]:
    """Takes the checksums of two copies of one report. From one toolchain, any difference is an edit."""
    shared_formats = set(formats_among(before)) & set(formats_among(after))

    def must_be_the_same(name: str) -> bool:
        both_should_have_it = (name in before and name in after) or bool(shared_formats & set(formats_among([name])))
        is_input_or_script = (bag.PAYLOAD + name).startswith((bag.R_SCRIPT, bag.INPUTS))
        return both_should_have_it and (same_toolchain or is_input_or_script)

    names = filter(must_be_the_same, before | after)
    advice = "although the numbers are the same. Check each with rocreport verify."
    return [f"{name} differs, {advice}" for name in names if before.get(name) != after.get(name)]


def _checksums(side: Bundle) -> dict[str, str]:
    """Of the outputs, and of the rest of an archive's payload.

    The manifests are left out, since they follow from the other files. So is the typed study file, whose comments and
    paths are no part of the report.
    """
    outputs = {name: side.prefix + name for name in side.outputs if name not in (STUDY_COPY, AUDIT + RESULTS)}
    payload = [name for name in side.files if side.kind == "archive" and name.startswith(bag.PAYLOAD)]
    rest = {name.removeprefix(bag.PAYLOAD): name for name in payload if not name.startswith(bag.OUTPUT)}
    present = side.files.keys() - {side.manifest_name}
    checksums = {name: side.checksum(place) for name, place in (outputs | rest).items() if place in present}
    return checksums | {RESULTS: checksum(side.results_json)}


def _damage(side: Bundle, path: Path) -> list[str]:
    """What a side says of itself holds only while its files match their checksums."""
    findings = Findings()
    try:
        check_files(side, findings)
        if side.kind == "archive" and side.manifest:
            check_archive_files(side, side.manifest, findings)
    except DamagedError as error:
        raise DamagedError(f"In {path}: {error}") from error
    return [f"In {path}: {fault}" for fault in dict.fromkeys(findings.broken + findings.altered)]


def _in_words(change: Change) -> str:
    old, new = change.texts()
    if change.old is ABSENT:
        return f"{change.place} is new."
    if change.new is ABSENT:
        return f"{change.place} is gone."
    return f"{change.place} was {old}, and is now {new}."
