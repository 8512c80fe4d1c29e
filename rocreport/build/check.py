"""What was understood from a study and its data, short of analysing them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rocreport.analyses.participants.baseline import count_participants
from rocreport.build.inputs import Inputs, gather_inputs
from rocreport.data.cohort import OUTSIDE_STUDY, Categories, Cohort, Measurements, Predictor, Source, Status, Truth
from rocreport.data.read import read_table
from rocreport.data.review import ColumnSummary, points_to_check, variable_summaries
from rocreport.data.table import DataTable, MatchedRows
from rocreport.errors import Fault, InputError
from rocreport.progress import Progress, no_progress
from rocreport.report.checklist import OpenItem, open_items
from rocreport.results.participants import Participants
from rocreport.run import load, settle_rules
from rocreport.study.columns import stard_columns
from rocreport.study.index_tests import IndexTest
from rocreport.study.load import parse_study
from rocreport.study.model import StudySettings


@dataclass(frozen=True)
class CheckedFile:
    """`skipped` has the cells of each row that was left out, by its number. `unit` is "row" or "line"."""

    path: str
    source: Source
    unit: str
    skipped: Mapping[int, str]


@dataclass(frozen=True)
class CheckedTest:
    """`counts` go by the state, and then by whether there is a result. Only a measurement has `results`."""

    test: IndexTest
    counts: Mapping[Truth, Mapping[Status, int]]
    results: ColumnSummary | None = None
    predictors: tuple[ColumnSummary, ...] = ()


@dataclass(frozen=True)
class Checked:
    """A study that can be analysed. It quotes cells, so it belongs in no report.

    The first of the `files` is the main one, whose source says how every column was read. Of their `records`, those
    `outside` the study are counted nowhere else. `negative_labels` has, by column, a value that was read as negative.
    """

    study: StudySettings
    files: tuple[CheckedFile, ...]
    records: int
    outside: int
    variables: tuple[ColumnSummary, ...]
    participants: Participants | None
    design_counts: tuple[tuple[int, str], ...]
    negative_labels: Mapping[str, str]
    tests: tuple[CheckedTest, ...]
    groups: tuple[ColumnSummary, ...]
    open_items: tuple[OpenItem, ...]
    points_to_check: tuple[str, ...]


def check_study(
    content: bytes, path: Path, data: bytes | None = None, progress: Progress = no_progress
) -> Checked | tuple[Fault, ...]:
    """Checks `content` as the study file at `path`, where it need not be saved. `data` stands in for its data file."""
    try:
        inputs = gather_inputs(parse_study(content, str(path)), path.parent, data=data)
        with inputs.study_file.locating():
            return _checked(inputs, progress)
    except InputError as error:
        return error.faults


def _checked(inputs: Inputs, progress: Progress) -> Checked:
    study, dataset = inputs.study_file.study, inputs.study_file.study.dataset
    progress("Reading the data", 0, 0)
    table = read_table(study, inputs.data, inputs.joined, identifiers=not (dataset.id or dataset.cluster))
    progress("Checking the study", 0, 0)
    loaded = load(study, table, progress)
    settle_rules(loaded)
    cohort, design = loaded.cohort, loaded.design
    paths = [dataset.path, *(joined.path or dataset.path for joined in dataset.join)]
    tables: Sequence[DataTable | MatchedRows] = table.files or [table]
    files = zip(paths, (cohort.source, *cohort.source.joined), tables, strict=True)
    return Checked(
        study=study,
        files=tuple(CheckedFile(path, source, rows.origin.unit, rows.skipped) for path, source, rows in files),
        records=len(cohort.ledger.fate),
        outside=int(np.count_nonzero(cohort.ledger.fate == OUTSIDE_STUDY)),
        variables=tuple(variable_summaries(study, table, cohort)),
        participants=count_participants(design) if study.state else None,
        design_counts=tuple(design.counts_to_confirm()),
        negative_labels=cohort.negative_labels,
        tests=tuple(_test(test, cohort) for test in study.tests),
        groups=_groups(study, design.data.cohort),
        open_items=open_items(study),
        points_to_check=tuple(points_to_check(study, table, cohort)),
    )


def _test(test: IndexTest, cohort: Cohort) -> CheckedTest:
    if test.curve:
        return CheckedTest(test, {})
    readings, counts = cohort.readings[test.name], {}
    for truth in (Truth.POSITIVE, Truth.NEGATIVE):
        rows = cohort.truth == truth
        counts[truth] = {status: int(cohort.count[rows & (readings.status == status)].sum()) for status in Status}
    if test.model or test.kind != "numeric":
        predictors = tuple(_summary(each.name, _as_column(each), cohort) for each in readings.predictors)
        return CheckedTest(test, counts, predictors=predictors)
    censored = 0 if readings.censored is None else int(cohort.count[readings.censored != 0].sum())
    return CheckedTest(test, counts, _summary(test.name, Measurements(readings.value), cohort, censored))


def _as_column(predictor: Predictor) -> Categories | Measurements:
    if predictor.labels:
        return Categories(predictor.labels, np.nan_to_num(predictor.values, nan=-1).astype(np.int64))
    return Measurements(predictor.values)


def _groups(study: StudySettings, cohort: Cohort) -> tuple[ColumnSummary, ...]:
    names = [entry.column for entry in study.subgroups] + [entry.column for entry in study.characteristics]
    names += [item.column or "" for item in stard_columns(study).values()]
    columns = (*cohort.subgroups, *cohort.characteristics, *cohort.stard_columns.values())
    return tuple(_summary(name, column, cohort) for name, column in zip(names, columns, strict=True))


def _summary(name: str, column: Categories | Measurements, cohort: Cohort, censored: int = 0) -> ColumnSummary:
    if isinstance(column, Measurements):
        span = float(np.nanmin(column.values)), float(np.nanmax(column.values))
        return ColumnSummary(name, {}, int(cohort.count[np.isnan(column.values)].sum()), span, censored)
    missing, *people = np.bincount(column.codes + 1, cohort.count, len(column.labels) + 1).astype(int).tolist()
    return ColumnSummary(name, dict(zip(column.labels, people, strict=True)), missing)
