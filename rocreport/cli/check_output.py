"""What `rocreport check` shows: how the file was read, who is counted where, and what the checklist still lacks."""

from collections.abc import Iterator

from rocreport.build.check import Checked, CheckedTest
from rocreport.cli.terminal import aligned, say, section
from rocreport.data.cohort import Source
from rocreport.data.review import ColumnSummary
from rocreport.results.participants import Participants
from rocreport.study.columns import picked_name
from rocreport.study.model import State
from rocreport.study.spelling import listed, quoted

_MOST_LABELS = 20


def show_check(checked: Checked) -> None:
    section("Data", _files(checked))
    columns = checked.files[0].source.columns
    section("Columns", aligned((column.column, f"{column.role}: {column.read_as}") for column in columns))
    variables = aligned((each.name, "; ".join(_variable(each, checked))) for each in checked.variables)
    section("Variables, among those included", variables)
    heading, counts = "Curves", checked.design_counts
    if (state := checked.study.state) and (people := checked.participants):
        heading = "Observations" if people.clusters else "Participants"
        counts = (*_participants(people, state, checked), *counts)
    width = max(len(f"{number:,}") for number, _ in counts)
    section(heading, [f"{number:>{width},}  {words}" for number, words in counts])
    for each in checked.tests:
        section(f"Test: {each.test.label}", _test(each, checked))
    section("Groups and characteristics", aligned((group.name, _described(group)) for group in checked.groups))
    items = aligned((item.number, item.key, item.topic) for item in checked.open_items)
    section(f"STARD items still open ({len(items)}), with the key that would fill each", items)
    section("Check these against your records", checked.points_to_check, "bold yellow")
    say("The study and its data can be analysed. Nothing was written.", "green")


def _files(checked: Checked) -> Iterator[str]:
    left_out = f", of which {checked.outside:,} are outside the study or count nobody" if checked.outside else ""
    in_all = checked.files[0].source.identifiers_in_all
    for file in checked.files:
        yield f"{file.path}: {_format(file.source)}"
        if in_all is None:
            yield f"{checked.records:,} rows of data{left_out}"
        else:
            lacking = in_all - (file.source.identifiers or 0)
            lacks = f"; it lacks {lacking:,} that another table has" if lacking else ""
            yield f"{file.source.rows:,} rows of data for {file.source.identifiers:,} identifiers{lacks}"
        yield from (f"{file.unit} {number} is skipped: {quoted(cells)}" for number, cells in file.skipped.items())
    if in_all is not None:
        yield f"Together they make {checked.records:,} records{left_out}"


def _format(source: Source) -> str:
    details = [
        source.format,
        source.encoding,
        source.separator and f"{source.separator} between the values",
        source.sheet and f"sheet {quoted(source.sheet)}",
        f"header in row {source.header_row}" if source.header_row else None,
        f"hidden or filtered rows read like any other ({source.hidden_rows:,})" if source.hidden_rows else None,
    ]
    return ", ".join(filter(None, details))


def _variable(variable: ColumnSummary, checked: Checked) -> Iterator[str]:
    if variable.span:
        yield "from {:.6g} to {:.6g}".format(*variable.span)
    if variable.censored:
        yield f"{variable.censored:,} beyond the range"
    if labels := _labels(variable):
        yield ", ".join(labels[:_MOST_LABELS]) + (" and more" if len(labels) > _MOST_LABELS else "")
    yield "identifiers" if variable.name == checked.study.dataset.cluster else f"{variable.missing:,} missing"
    if variable.undefined:
        yield f"{variable.undefined:,} cannot be worked out"
    if not variable.is_used:
        yield "the analysis does not use it"


def _participants(people: Participants, state: State, checked: Checked) -> Iterator[tuple[int, str]]:
    yield from ((gone.count, f"screened and not enrolled: {gone.reason}") for gone in people.screened_out)
    yield people.total, "in the file"
    yield from ((gone.count, f"excluded: {gone.reason}") for gone in people.exclusions)
    column, negative = quoted(state.column), state.negative or [checked.negative_labels[state.column]]
    yield people.positive, f"positive: {column} is {listed(state.positive)}"
    yield people.negative, f"negative: {column} is {listed(negative)}"
    if state.indeterminate:
        yield people.indeterminate, f"indeterminate: {column} is {listed(state.indeterminate)}"
    if people.unverified:
        yield people.unverified, f"unverified: {column} is missing"
    if held := people.validation:
        yield held.total, f"of these held out for validation ({held.positive:,} positive, {held.negative:,} negative)"
    if people.clusters:
        yield people.clusters.count, "clusters: the people, or other independent units, that these rows belong to"


def _test(found: CheckedTest, checked: Checked) -> Iterator[str]:
    test = found.test
    if test.model:
        yield from (f"{predictor.name}: {_described(predictor)}." for predictor in found.predictors)
    elif test.direction:
        yield f"{test.direction.capitalize()} values indicate the condition."
    elif test.levels:
        yield f"From least to most suggestive: {listed(test.levels, len(test.levels))}."
    else:
        name = picked_name(test.column, test.where)
        unnamed = [checked.negative_labels[name]] if name in checked.negative_labels else []
        yield f"Positive: {listed(test.positive)}. Negative: {listed(test.negative or unnamed) or 'none'}."
    for truth, by_status in found.counts.items():
        counts = ", ".join(f"{people:,} {status.name.lower()}" for status, people in by_status.items() if people)
        yield f"With a {truth.name.lower()} state: {counts}."
    if (results := found.results) and results.span:  # a missing-value code such as 999 shows here
        censored = f"; {results.censored:,} beyond the range" if results.censored else ""
        yield f"Results run from {results.span[0]:.10g} to {results.span[1]:.10g}{censored}."


def _labels(column: ColumnSummary) -> list[str]:
    return [f"{label} ({people:,})" for label, people in column.labels.items()]


def _described(column: ColumnSummary) -> str:
    text = "numbers from {:.10g} to {:.10g}".format(*column.span) if column.span else ", ".join(_labels(column))
    return f"{text or 'no values'}; {column.missing:,} missing" if column.missing else text
