"""What `rocreport check` shows: how the file was read, who is counted where, and what the checklist still lacks."""

from collections.abc import Iterable, Iterator

import numpy as np

from rocreport.analyses.participants.counts import count_participants
from rocreport.cli.terminal import aligned, say, section
from rocreport.data.cohort import OUTSIDE_STUDY, Categories, Cohort, Measurements, Source, Status, Truth
from rocreport.data.review import points_to_check, variable_summaries
from rocreport.data.table import DataTable, MatchedRows
from rocreport.report.checklist import open_items
from rocreport.results.participants import Participants
from rocreport.study.columns import picked_name, stard_columns
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import State, StudySettings
from rocreport.study.spelling import listed, quoted


def show_check(study: StudySettings, table: DataTable, cohort: Cohort) -> None:
    section("Data", _files(study, table, cohort))
    section("Columns", aligned((column.column, f"{column.role}: {column.read_as}") for column in cohort.source.columns))
    section("Variables, among those included", aligned(variable_summaries(study, table, cohort)))
    if study.state and (people := count_participants(study, cohort)):
        section(
            "Observations" if people.clusters else "Participants", _counted(_participants(people, study.state, cohort))
        )
    for test in study.tests:
        section(f"Test: {test.label}", _test(test, cohort))
    section("Groups and characteristics", _descriptions(study, cohort.people))
    items = open_items(study)
    rows = aligned((item.number, item.key, item.topic) for item in items)
    section(f"STARD items still open ({len(items)}), with the key that would fill each", rows)
    section("Check these against your records", points_to_check(study, table, cohort), "bold yellow")
    say("The study and its data can be analysed. Nothing was written.", "green")


def _counted(rows: Iterable[tuple[int, str]]) -> list[str]:
    table = list(rows)
    width = max(len(f"{number:,}") for number, _ in table)
    return [f"{number:>{width},}  {words}" for number, words in table]


def _files(study: StudySettings, table: DataTable, cohort: Cohort) -> Iterator[str]:
    source, fate = cohort.source, cohort.ledger.fate
    outside = np.count_nonzero(fate == OUTSIDE_STUDY)
    left_out = f", of which {outside:,} are outside the study or count nobody" if outside else ""
    if not table.files:
        yield _file(study.dataset.path, source)
        yield f"{len(fate):,} rows of data{left_out}"
        yield from _skipped(table)
        return
    paths = [study.dataset.path, *(joined.path or study.dataset.path for joined in study.dataset.join)]
    for path, each, rows in zip(paths, (source, *source.joined), table.files, strict=True):
        lacking = (source.identifiers_in_all or 0) - (each.identifiers or 0)
        yield _file(path, each)
        yield f"{each.rows:,} rows of data for {each.identifiers:,} identifiers" + (
            f"; it lacks {lacking:,} that another table has" if lacking else ""
        )
        yield from _skipped(rows)
    yield f"Together they make {len(fate):,} records{left_out}"


def _file(path: str, source: Source) -> str:
    details = [
        source.format,
        source.encoding,
        source.separator and f"{source.separator} between the values",
        source.sheet and f"sheet {quoted(source.sheet)}",
        f"header in row {source.header_row}" if source.header_row else None,
        f"hidden or filtered rows read like any other ({source.hidden_rows:,})" if source.hidden_rows else None,
    ]
    return f"{path}: {', '.join(filter(None, details))}"


def _skipped(file: DataTable | MatchedRows) -> list[str]:
    return [f"{file.origin.unit} {number} is skipped: {quoted(cells)}" for number, cells in file.skipped.items()]


def _participants(people: Participants, state: State, cohort: Cohort) -> Iterator[tuple[int, str]]:
    yield from ((gone.count, f"screened and not enrolled: {gone.reason}") for gone in people.screened_out)
    yield people.total, "in the file"
    yield from ((gone.count, f"excluded: {gone.reason}") for gone in people.exclusions)
    column = quoted(state.column)
    yield people.positive, f"positive: {column} is {listed(state.positive)}"
    yield people.negative, f"negative: {column} is {listed(state.negative or [cohort.negative_labels[state.column]])}"
    if state.indeterminate:
        yield people.indeterminate, f"indeterminate: {column} is {listed(state.indeterminate)}"
    if people.unverified:
        yield people.unverified, f"unverified: {column} is missing"
    if held := people.validation:
        yield held.total, f"of these held out for validation ({held.positive:,} positive, {held.negative:,} negative)"
    if people.clusters:
        yield people.clusters.count, "clusters: the people, or other independent units, that these rows belong to"
    if cohort.readers:
        yield len(cohort.readers.names), "readers, who each read every case. Each test's counts are of readings."
        if cohort.readers.printed != cohort.readers.names:
            numbered = ", ".join(map(" is ".join, zip(cohort.readers.printed, cohort.readers.names, strict=True)))
            yield len(cohort.readers.names), f"names that the report replaces by numbers: {numbered}"
    if cohort.sampling:
        weight = cohort.sampling.weight
        strata = len(np.unique(cohort.sampling.stratum))
        yield strata, f"{'stratum' if strata == 1 else 'strata'}, with weights {_span(Measurements(weight))}"


def _test(test: IndexTest, cohort: Cohort) -> Iterator[str]:
    if test.model:
        for each in cohort.readings[test.name].predictors:
            codes = np.nan_to_num(each.values, nan=-1).astype(np.int64) if each.labels else None
            column = Measurements(each.values) if codes is None else Categories(each.labels, codes)
            yield f"{each.name}: {_described(column, cohort)}."
    elif test.direction:
        yield f"{test.direction.capitalize()} values indicate the condition."
    elif test.levels:
        yield f"From least to most suggestive: {listed(test.levels, len(test.levels))}."
    else:
        name = picked_name(test.column, test.where)
        found = [cohort.negative_labels[name]] if name in cohort.negative_labels else []
        yield f"Positive: {listed(test.positive)}. Negative: {listed(test.negative or found) or 'none'}."
    if test.curve:
        yield f"{len(cohort.curves[test.name].threshold):,} points of a curve."
        return
    readings = cohort.readings[test.name]
    for truth in (Truth.POSITIVE, Truth.NEGATIVE):
        rows = cohort.truth == truth
        people = np.bincount(readings.status[rows], cohort.count[rows], len(Status)).astype(int)
        counts = ", ".join(f"{people[status]:,} {status.name.lower()}" for status in Status if people[status])
        yield f"With a {truth.name.lower()} state: {counts}."
    if test.kind == "numeric" and not test.model:  # a missing-value code such as 999 shows here
        beyond = 0 if readings.censored is None else int(cohort.count[readings.censored != 0].sum())
        censored = f"; {beyond:,} beyond the range" if beyond else ""
        yield f"Results run {_span(Measurements(readings.value))}{censored}."


def _span(column: Measurements) -> str:
    return f"from {np.nanmin(column.values):.10g} to {np.nanmax(column.values):.10g}"


def _descriptions(study: StudySettings, cohort: Cohort) -> list[str]:
    names = [entry.column for entry in study.subgroups] + [entry.column for entry in study.characteristics]
    names += [item.column or "" for item in stard_columns(study).values()]
    columns = (*cohort.subgroups, *cohort.characteristics, *cohort.stard_columns.values())
    return aligned((name, _described(column, cohort)) for name, column in zip(names, columns, strict=True))


def _described(column: Categories | Measurements, cohort: Cohort) -> str:
    if isinstance(column, Measurements):
        text, absent = f"numbers {_span(column)}", np.isnan(column.values)
    else:
        people = np.bincount(column.codes + 1, cohort.count, len(column.labels) + 1).astype(int)[1:]
        text = ", ".join(f"{label} ({number:,})" for label, number in zip(column.labels, people, strict=True))
        absent = column.codes < 0
    return f"{text or 'no values'}; {int(cohort.count[absent].sum()):,} missing" if absent.any() else text
