"""The tables of the audit folder, which are as sensitive as the data: the ledger, and every threshold."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.analyses.curve.thresholds import full_table
from rocreport.analyses.panel.scorer import Panel, term_values
from rocreport.build.formats import AUDIT, LEDGER, STUDY_COPY, Content
from rocreport.build.long_csv import CsvColumn, labelled, long_csv, plain
from rocreport.build.pipeline import Analysed
from rocreport.core.scorer import Scorer
from rocreport.data.cohort import OUTSIDE_STUDY, Categories, Cohort, Ledger, Status, Truth
from rocreport.results.evaluation import Evaluation
from rocreport.run import LoadedStudy
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.study.model import Exclusion, StudySettings


def audit_files(analysed: Analysed) -> dict[str, Content]:
    study, cohort = analysed.results.study, analysed.loaded.cohort
    files: dict[str, Content] = {
        STUDY_COPY: analysed.inputs.study_file.content,
        LEDGER: lambda: long_csv(ledger_columns(analysed.loaded), len(cohort.ledger.row)),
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
    table = full_table(analysed.results, test, analysed.loaded.cohort)
    return long_csv([(name, plain(values)) for name, values in table.items()], len(next(iter(table.values()))))


def _fates(exclusions: Sequence[Exclusion], fate: NDArray[np.int16]) -> CsvColumn:
    excluded = (f"excluded: {exclusion.reason}" for exclusion in exclusions)
    return labelled(fate - OUTSIDE_STUDY, ["outside the study", "included", *excluded])


def _file_row_columns(study: StudySettings, ledger: Ledger) -> list[tuple[str, CsvColumn]]:
    """Each row of each table, which are numbered from the main one, with the ledger's entry that it went into."""
    sizes = [len(file.row) for file in ledger.files]
    return [
        ("table", plain(np.repeat(np.arange(1, len(sizes) + 1), sizes))),
        ("row", plain(np.concatenate([file.row for file in ledger.files]))),
        ("entry", plain(np.concatenate([file.entry for file in ledger.files]) + 1)),
        ("fate", _fates(study.exclude, np.concatenate([file.fate for file in ledger.files]))),
    ]


def ledger_columns(loaded: LoadedStudy) -> list[tuple[str, CsvColumn]]:
    """A row that was left out has its fate and no more, since its other cells were never analysed."""
    study, cohort, ledger = loaded.as_read.study, loaded.cohort, loaded.cohort.ledger
    columns = [("entry", plain(np.arange(1, len(ledger.row) + 1))) if ledger.files else ("row", plain(ledger.row))]
    if ledger.id is not None:
        columns.append(("id", plain(ledger.id)))
    columns += [("count", plain(ledger.count)), ("fate", _fates(study.exclude, ledger.fate))]
    if study.state is None:
        return columns
    included = ledger.included
    columns.append(("state", _states(cohort)))
    if study.validation and cohort.validation_set is not None:
        sets = [f"validation {number}" for number, _ in enumerate(study.validation.sets, start=1)] or ["validation"]
        columns.append(("set", _spread_labels(cohort.validation_set, ["development", *sets], included)))
    columns += [(name, _spread_numbers(values, included)) for name, values in loaded.design.audit_columns()]
    columns += _covariate_columns(cohort, included)
    for scorer in loaded.as_read.scorers.values():
        columns += _test_columns(scorer, included)
    for number, analysis in enumerate(loaded.secondary, 1):
        entry, further = analysis.entry, analysis.data.cohort
        columns.append((f"secondary {number} fate", _fates((*study.exclude, *entry.exclude), further.ledger.fate)))
        columns.append((f"secondary {number} state", _states(further)))
        for name, own in analysis.data.scorers.items() if entry.choose_again else ():
            if isinstance(own, Panel):
                kept = further.ledger.included
                columns.append((f"secondary {number} {name} value", _spread_numbers(own.readings.value, kept)))
                columns.append((f"secondary {number} {name} equation", _spread_numbers(own.by_equation.value, kept)))
    return columns


def _states(cohort: Cohort) -> CsvColumn:
    return _spread_labels(cohort.truth, [truth.name.lower() for truth in Truth], cohort.ledger.included)


def _covariate_columns(cohort: Cohort, included: Mask) -> Iterator[tuple[str, CsvColumn]]:
    """A covariate's levels are numbered."""
    for name, covariates in cohort.covariates.items():
        for place, column in enumerate(covariates, 1):
            if isinstance(column, Categories):
                levels = [f"level {number}" for number, _ in enumerate(column.labels, 1)]
                yield f"{name} covariate {place}", _spread_labels(column.codes, levels, included)
            else:
                yield f"{name} covariate {place}", _spread_numbers(column.values, included)


def _spread_numbers(values: Floats | Ints, included: Mask) -> CsvColumn:
    """Whole numbers are codes, and are printed from 1."""
    if values.dtype.kind == "f":
        return plain(_spread(values, np.nan, included))
    return _spread_labels(values, [str(code + 1) for code in range(int(values.max(initial=0)) + 1)], included)


def _test_columns(scorer: Scorer, included: Mask) -> Iterator[tuple[str, CsvColumn]]:
    test, readings = scorer.test, scorer.readings
    yield f"{test.name} status", _spread_labels(readings.status, [status.name.lower() for status in Status], included)
    yield f"{test.name} value", _spread_numbers(readings.value, included)
    if isinstance(scorer, Panel):
        yield f"{test.name} equation", _spread_numbers(scorer.by_equation.value, included)
        for place, values in enumerate(term_values(scorer.terms, readings), 1):
            yield f"{test.name} term {place}", _spread_numbers(values, included)
    if test.levels:
        codes = np.nan_to_num(readings.value, nan=-1).astype(np.int32)
        yield f"{test.name} level", _spread_labels(codes, test.levels, included)
    if readings.censored is not None:
        yield f"{test.name} censored", _spread_labels(readings.censored + 1, ["below", "", "above"], included)
    for name, values in readings.cutoff_columns.items():
        yield f"{test.name} {name}", _spread_numbers(values.astype(np.float64), included)


def _spread_labels(codes: NDArray[Any], labels: Sequence[str], included: Mask) -> CsvColumn:
    return labelled(_spread(codes.astype(np.int32), -1, included), [*labels, ""])


def _spread(values: NDArray[Any], blank: float, included: Mask) -> NDArray[Any]:
    """From an entry for each row of the cohort to one for each row of the file."""
    if len(values) == len(included):
        return values
    spread = np.full(len(included), blank, dtype=values.dtype)
    spread[included] = values
    return spread
