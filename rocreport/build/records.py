"""The tables of the audit folder, which are as sensitive as the data: the ledger, and every threshold."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.analysis.design import design_of
from rocreport.analysis.panels import term_values
from rocreport.analysis.thresholds import full_table
from rocreport.build.formats import AUDIT, LEDGER, STUDY_COPY, Content
from rocreport.build.long_csv import Cells, labelled, long_csv, plain
from rocreport.build.pipeline import Analysed
from rocreport.data.cohort import OUTSIDE_STUDY, Categories, Cohort, Ledger, Readings, Status, Truth
from rocreport.results.evaluation import Evaluation
from rocreport.stats.arrays import Ints, Mask
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import Exclusion, StudySettings


def audit_files(analysed: Analysed) -> dict[str, Content]:
    study, cohort = analysed.results.study, analysed.cohort
    files: dict[str, Content] = {
        STUDY_COPY: analysed.inputs.study_file.content,
        LEDGER: lambda: long_csv(ledger_columns(study, cohort), len(cohort.ledger.row)),
    }
    if rows := sum(len(file.row) for file in cohort.ledger.files):
        files[f"{AUDIT}rows.csv"] = lambda: long_csv(_file_row_columns(study, cohort.ledger), rows)
    tests = [test for test in analysed.results.tests if test.kind != "binary"]
    for stem, test in zip(file_stems([test.name for test in tests]), tests, strict=True):
        files[f"{AUDIT}thresholds-{stem}.csv"] = partial(_thresholds, analysed, test)
    return files


def file_stems(names: Sequence[str]) -> list[str]:
    """Names that every file system takes, and that differ even where it ignores letter case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = base = re.sub(r"[^\w.+-]+", "_", name)[:50].strip("._") or "test"
        repeat = 1
        while stem.casefold() in stems:
            repeat += 1
            stem = f"{base}-{repeat}"
        stems[stem.casefold()] = stem
    return list(stems.values())


def _thresholds(analysed: Analysed, test: Evaluation) -> Iterator[bytes]:
    table = full_table(analysed.results, test, analysed.cohort)
    return long_csv([(name, plain(values)) for name, values in table.items()], len(next(iter(table.values()))))


def _fates(exclusions: Sequence[Exclusion], fate: NDArray[np.int16]) -> Cells:
    excluded = (f"excluded: {exclusion.reason}" for exclusion in exclusions)
    return labelled(fate - OUTSIDE_STUDY, ["outside the study", "included", *excluded])


def _file_row_columns(study: StudySettings, ledger: Ledger) -> list[tuple[str, Cells]]:
    """Each row of each table, which are numbered from the main one, with the ledger's entry that it went into."""
    sizes = [len(file.row) for file in ledger.files]
    return [
        ("table", plain(np.repeat(np.arange(1, len(sizes) + 1), sizes))),
        ("row", plain(np.concatenate([file.row for file in ledger.files]))),
        ("entry", plain(np.concatenate([file.entry for file in ledger.files]) + 1)),
        ("fate", _fates(study.exclude, np.concatenate([file.fate for file in ledger.files]))),
    ]


def ledger_columns(study: StudySettings, cohort: Cohort) -> list[tuple[str, Cells]]:
    """A row that was left out has its fate and no more, since its other cells were never analysed."""
    ledger = cohort.ledger
    columns = [("entry", plain(np.arange(1, len(ledger.row) + 1))) if ledger.files else ("row", plain(ledger.row))]
    if ledger.id is not None:
        columns.append(("id", plain(ledger.id)))
    columns += [("count", plain(ledger.count)), ("fate", _fates(study.exclude, ledger.fate))]
    if cohort.curves:
        return columns
    included = ledger.included
    columns.append(("state", _spread_labels(cohort.truth, [truth.name.lower() for truth in Truth], included)))
    if study.validation and cohort.validation_set is not None:
        sets = [f"validation {number}" for number, _ in enumerate(study.validation.sets, start=1)] or ["validation"]
        columns.append(("set", _spread_labels(cohort.validation_set, ["development", *sets], included)))
    if cohort.cluster is not None:
        columns.append(("cluster", _spread_labels(cohort.cluster, _cluster_numbers(cohort.cluster), included)))
    columns += _design_columns(study, cohort, included)
    for test in study.tests:
        columns += _test_columns(test, cohort.readings[test.name], included)
    for number, (entry, further) in enumerate(zip(study.secondary, cohort.secondary, strict=True), 1):
        states = _spread_labels(further.truth, [truth.name.lower() for truth in Truth], further.ledger.included)
        columns.append((f"secondary {number} fate", _fates((*study.exclude, *entry.exclude), further.ledger.fate)))
        columns.append((f"secondary {number} state", states))
        for name, own in further.readings.items() if entry.choose_again else ():
            if own.apparent is not None:
                kept = further.ledger.included
                columns.append((f"secondary {number} {name} value", plain(_spread(own.value, np.nan, kept))))
                columns.append((f"secondary {number} {name} equation", plain(_spread(own.apparent, np.nan, kept))))
    return columns


def _design_columns(study: StudySettings, cohort: Cohort, included: Mask) -> Iterator[tuple[str, Cells]]:
    """Readers, strata and a covariate's levels are numbered. A weight for verification is that within the row's set."""
    if readers := cohort.readers:
        number = np.empty(len(cohort.truth), np.int64)
        number[readers.rows] = np.arange(len(readers.names))[:, None]
        yield "reader", _spread_labels(number, _cluster_numbers(number), included)
    if sampling := cohort.sampling:
        yield "stratum", _spread_labels(sampling.stratum, _cluster_numbers(sampling.stratum), included)
        yield "weight", plain(_spread(sampling.weight, np.nan, included))
    elif (cohort.truth == Truth.UNVERIFIED).any():
        design, weight = design_of(study, cohort), np.full(len(cohort.truth), np.nan)
        for rows in (design.development, *(design.held_out[1:] or design.held_out)):
            if rows.verification and not rows.verification.withheld:
                weight[rows.mask] = np.where(
                    cohort.truth[rows.mask] <= Truth.POSITIVE, rows.verification.weight, np.nan
                )
        if not np.isnan(weight).all():
            yield "weight", plain(_spread(weight, np.nan, included))
    for name, covariates in cohort.covariates.items():
        for place, column in enumerate(covariates, 1):
            if isinstance(column, Categories):
                levels = [f"level {number}" for number, _ in enumerate(column.labels, 1)]
                yield f"{name} covariate {place}", _spread_labels(column.codes, levels, included)
            else:
                yield f"{name} covariate {place}", plain(_spread(column.values, np.nan, included))


def _cluster_numbers(cluster: Ints) -> list[str]:
    return [str(number + 1) for number in range(cluster.max(initial=0) + 1)]


def _test_columns(test: IndexTest, readings: Readings, included: Mask) -> Iterator[tuple[str, Cells]]:
    yield f"{test.name} status", _spread_labels(readings.status, [status.name.lower() for status in Status], included)
    yield f"{test.name} value", plain(_spread(readings.value, np.nan, included))
    if readings.apparent is not None:
        yield f"{test.name} equation", plain(_spread(readings.apparent, np.nan, included))
        for place, values in enumerate(term_values(readings), 1):
            yield f"{test.name} term {place}", plain(_spread(values, np.nan, included))
    if test.levels:
        codes = np.nan_to_num(readings.value, nan=-1).astype(np.int32)
        yield f"{test.name} level", _spread_labels(codes, test.levels, included)
    if readings.censored is not None:
        yield f"{test.name} censored", _spread_labels(readings.censored + 1, ["below", "", "above"], included)
    for name, values in readings.cutoff_columns.items():
        yield f"{test.name} {name}", plain(_spread(values.astype(np.float64), np.nan, included))


def _spread_labels(codes: NDArray[Any], labels: Sequence[str], included: Mask) -> Cells:
    return labelled(_spread(codes.astype(np.int32), -1, included), [*labels, ""])


def _spread(values: NDArray[Any], blank: float, included: Mask) -> NDArray[Any]:
    """From an entry for each row of the cohort to one for each row of the file."""
    if len(values) == len(included):
        return values
    spread = np.full(len(included), blank, dtype=values.dtype)
    spread[included] = values
    return spread
