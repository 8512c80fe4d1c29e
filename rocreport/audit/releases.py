"""What this release knows of the others: which results they wrote, which have moved since, and why."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from packaging.version import InvalidVersion, Version

from rocreport.audit.compare.records import ABSENT, Change
from rocreport.build.formats import AUDIT
from rocreport.build.inputs import Inputs
from rocreport.build.pipeline import Analysed, analyse_inputs
from rocreport.build.records import file_stems
from rocreport.errors import Fault, InputError
from rocreport.progress import Progress
from rocreport.results.serialise import agreement_name
from rocreport.results.study import Results
from rocreport.study.model import Exclusion, StudySettings
from rocreport.study.spelling import quoted
from rocreport.version import VERSION

FIRST_RELEASE = Version("0.1.0")
# These follow from the data by definition, whatever methods a later release may use.
_NEVER_MOVE = (
    "participants.total",
    "participants.positive",
    "participants.negative",
    "tests.n_*tive",
    "tests.auc.value",
)


@dataclass(frozen=True)
class Move:
    """One entry of moves.toml, which explains the fields."""

    results: list[str]
    reason: str
    release: str = ""
    when: str = ""
    only: Literal["", "withheld", "given"] = ""

    def covers(self, key: str, change: Change) -> bool:
        old, new = change.parts[key]
        fits = {"": True, "withheld": new is None or new is ABSENT, "given": old is None}[self.only]
        return fits and _matches(key, self.results) and all(_holds(one, change) for one in self.when.split())


def could_exist(release: str) -> bool:
    try:
        return Version(release) >= FIRST_RELEASE and (release == VERSION or Version(release) != Version(VERSION))
    except InvalidVersion:
        return False


def is_added_since(change: Change) -> bool:
    """Whether the report lacks a key that the first release did not write either."""
    return _lacks_key(change) and not any(_matches(key, _first_keys()) for key in change.parts)


def _lacks_key(change: Change) -> bool:
    return change.old is ABSENT and not change.is_entry


def why_moved(change: Change, release: str) -> str:
    """The reason for which another release rightly gave another result, or nothing where there is none."""
    if _lacks_key(change):
        return ""
    if Version(release) > Version(VERSION):
        is_fixed = any(_matches(key, _NEVER_MOVE) for key in change.parts)
        return "" if is_fixed else f"rocreport {release} is later than this one, which cannot know its methods."
    since = [move for move in _moves() if Version(release) < Version(move.release or VERSION)]
    reasons = [next((move.reason for move in since if move.covers(key, change)), "") for key in change.parts]
    return reasons[0] if all(reasons) else ""


@dataclass(frozen=True)
class MovedTables:
    """The audit tables, and the columns in the others, that another release rightly filled in another way."""

    files: list[str]
    columns: list[str]


def moved_tables(release: str, results: Results) -> MovedTables:
    """Before 0.3.0, a model was cross-validated in another way."""
    is_older = could_exist(release) and Version(release) < Version("0.3.0")
    models = [test.name for test in results.tests if is_older and test.model]
    scales = [test.name for test in results.tests if test.kind != "binary"]
    stems = dict(zip(scales, file_stems(scales), strict=True))
    analyses = ["", *(f"secondary {number} " for number, _ in enumerate(results.secondary, 1))]
    columns = [f"{analysis}{name} value" for analysis in analyses for name in models]
    files = [f"{AUDIT}thresholds-{stems[name]}.csv" for name in models]
    return MovedTables(files, columns + _unweighted_columns(release, results))


def _unweighted_columns(release: str, results: Results) -> list[str]:
    """Of the audit's tables of thresholds, whose rates the first release did not weight for verification."""
    is_weighted = any(test.verification_corrected and test.verification_corrected.auc for test in results.tests)
    rates = ["sensitivity", "specificity", "youden", "distance", "cost"]
    return [*rates, *map(agreement_name, rates)] if is_weighted and Version(release) == FIRST_RELEASE else []


def analyse_as_first_released(inputs: Inputs, progress: Progress) -> Analysed:
    """Analyses a study of 0.1.0, with the settings that now say what that release took for granted.

    It pooled no rare labels, took any file that was not Unicode for Windows-1252, and accepted an exclusion that no
    row met.
    """
    study = inputs.study_file.study
    study = study.model_copy(update={"report": study.report.model_copy(update={"min_cell": 1})})
    while True:
        try:
            return analyse_inputs(replace(inputs, study_file=replace(inputs.study_file, study=study)), progress)
        except InputError as error:
            if (confirmed := _confirmed(study, error)) == study:
                raise
            study = confirmed


def _confirmed(study: StudySettings, error: InputError) -> StudySettings:
    exclude = [
        _without_unmet(rule, [fault for fault in error.faults if fault.key[:2] == ("exclude", index)])
        for index, rule in enumerate(study.exclude)
    ]
    dataset = study.dataset
    if any(fault.key == ("dataset", "encoding") for fault in error.faults):
        dataset = dataset.model_copy(update={"encoding": "windows-1252"})
    return study.model_copy(update={"exclude": tuple(exclude), "dataset": dataset})


def _without_unmet(rule: Exclusion, faults: list[Fault]) -> Exclusion:
    """Drops each value that no row has, which is the first that its fault quotes. The same rows are then excluded."""
    if any(fault.key[2:] != ("values",) for fault in faults):
        return rule.model_copy(update={"none": True})
    unmet = {
        min(rule.values, key=lambda value: (fault.message + quoted(value)).index(quoted(value))) for fault in faults
    }
    return rule.model_copy(update={"values": tuple(value for value in rule.values if value not in unmet)})


def _matches(key: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(agreement_name(key), agreement_name(pattern)) for pattern in patterns)


def _holds(condition: str, change: Change) -> bool:
    """It is judged by the recomputed results, so that no claim of the archive can meet it."""
    paths, relation, wanted = condition.partition("=")
    values = (value for around in change.within for path in paths.split("|") for value in _at(path.split("."), around))
    return any(value and (not relation or _matches(str(value), wanted.split("|"))) for value in values)


def _at(keys: Sequence[str], record: Any) -> Iterator[Any]:
    if not keys:
        yield record
    elif isinstance(record, dict):
        yield from _at(keys[1:], record.get(keys[0]))
    elif isinstance(record, list):
        entries, rest = (record, keys[1:]) if keys[0] == "*" else (record[:1], keys)
        for entry in entries:
            yield from _at(rest, entry)


def _table(name: str) -> Any:
    return tomllib.loads(files("rocreport.audit").joinpath(f"{name}.toml").read_text(encoding="utf-8"))[name]


@cache
def _moves() -> list[Move]:
    return [Move(**entry) for entry in _table("moves")]


@cache
def _first_keys() -> list[str]:
    places = [(under, entry["are"]) for entry in _table("keys") for under in entry["under"].split()]
    return [f"{under}.{key}".lstrip(".") for under, keys in places for key in keys.split()]
