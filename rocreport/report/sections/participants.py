"""Who took part: their flow, their characteristics, their unusable results and their clusters."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from rocreport.report import formatting, table
from rocreport.report.rules import arm_text, arms, rule_text
from rocreport.report.sections.context import RowSetResults, Section, Tests
from rocreport.report.table import EMPTY, Cell, Column, Row, Table, row
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import Baseline, CharacteristicSummary, GroupSummary, StateCounts
from rocreport.stats.estimate import Reason

_GROUPS = {"present": "positive", "absent": "negative", "all": "overall"}
_STATES = {"present": "positive", "absent": "negative", "inconclusive": "indeterminate", "unverified": "unverified"}
# The keys under `stard` that may name a column, with the groups that its table describes.
STARD_COLUMNS = {
    "severity": ("present",),
    "other_diagnoses": ("absent",),
    "interval": tuple(_GROUPS),
    "adverse_events": tuple(_GROUPS),
}
# One item of a table of characteristics: its summary in each column, and its standardised differences.
_Described = tuple[CharacteristicSummary, Mapping[Column, GroupSummary], Mapping[Column, float | None]]


def by_state(label: str, *counts: StateCounts) -> Row:
    """One row of a cross-table, summed over `counts`. An inconclusive or absent state is blank where nobody has it."""
    sums = {term: sum(getattr(part, state) for part in counts) for term, state in _STATES.items()}
    cells = {term: table.count(total if total or term in _GROUPS else None) for term, total in sums.items()}
    return row(result=label, **cells, total=table.count(sum(sums.values())))


class ParticipantsSection(Section):
    stard_keys = tuple(STARD_COLUMNS)

    @property
    def drawn(self) -> Tests:
        """The tests that have a flow diagram."""
        report = self.report
        has_each = report.is_full and not (report.reported[1:] or report.results.readers)
        return self.row_set.in_depth if has_each else self.row_set.tests[:1]

    @property
    def flows(self) -> list[tuple[RowSetResults, Evaluation]]:
        return [(row_set, test) for row_set in self.report.reported for test in row_set.tests[: len(self.drawn)]]

    @cached_property
    def arms(self) -> list[tuple[RowSetResults, Table]]:
        """What a flow diagram would hold from the index test down, for the tests that have none."""
        row_sets = () if self.report.results.readers else self.report.reported
        others = [(row_set, row_set.tests[len(self.drawn) :]) for row_set in row_sets]
        return [(row_set, table.with_zeros(self.by_test(self._arms, tests))) for row_set, tests in others if tests]

    @property
    def most_different(self) -> CharacteristicSummary | None:
        compared = (item for item in self._baseline.characteristics if item.standardised_difference is not None)
        return max(compared, key=lambda item: item.standardised_difference or 0, default=None)

    @property
    def between_cohorts(self) -> float | None:
        """The largest standardised difference of any held-out set from the development rows."""
        found = (each for item in self._baseline.characteristics for each in item.set_differences if each is not None)
        return max(found, default=None)

    def commonest(self, key: str) -> tuple[list[str], int, GroupSummary]:
        """The labels of a column under `stard` that most people have, how many have each, and the group described."""
        item = self._baseline.stard[key]
        group = getattr(item, _GROUPS[STARD_COLUMNS[key][-1]])
        most = max(group.counts, default=0)
        return [label for label, count in zip(item.labels, group.counts, strict=True) if count == most], most, group

    @table.of_section
    def exclusions(self) -> Iterator[Row]:
        """Every reason for which someone was screened out or excluded, if a flow diagram has no room for all."""
        charts = self.report.charts
        if charts.omits_reasons([test for _, test in self.flows]):
            yield from (row(reason=reason, participants=table.count(count)) for reason, count in charts.reasons())

    @cached_property
    def baseline(self) -> Table:
        items = [
            (item, _by_group(item, tuple(_GROUPS)), {Column("smd"): item.standardised_difference})
            for item in self._baseline.characteristics
        ]
        return self._described(items)

    @cached_property
    def baseline_by_set(self) -> Table:
        row_sets = self.report.row_sets
        columns = [Column(row_set.suffix, label=row_set.title) for row_set in row_sets]
        of_each_set = [Column(row_set.suffix, "smd", row_set.title) for row_set in row_sets[1:]]
        compared = of_each_set if row_sets[2:] else [Column("smd")]
        items = []
        for item in self._baseline.characteristics:
            if item.by_set:
                summaries = dict(zip(columns, item.by_set, strict=True))
                items.append((item, summaries, dict(zip(compared, item.set_differences, strict=True))))
        return self._described(items)

    def stard_item(self, key: str) -> CharacteristicSummary | None:
        return self._baseline.stard.get(key)

    def stard_table(self, key: str) -> Table:
        item = self.stard_item(key)
        return self._described([(item, _by_group(item, STARD_COLUMNS[key]), {})] if item else [], named=False)

    @property
    def has_lone_median(self) -> bool:
        asked = zip(self._baseline.characteristics, self.study.characteristics, strict=False)
        return any("median" in entry.summary and self.lacks_quartiles(item) for item, entry in asked)

    def lacks_quartiles(self, item: CharacteristicSummary) -> bool:
        groups = item.positive, item.negative, item.overall, *item.by_set
        return any(each.median is not None and each.lower_quartile is None for each in groups)

    @property
    def most_unusable(self) -> tuple[Evaluation, int]:
        """The test with the most results missing or indeterminate, in all the rows, and their number."""

        def lacking(test: Evaluation) -> int:
            counts = (part.counts for part in (test, test.validation) if part)
            return sum((each.n_missing or 0) + (each.n_indeterminate or 0) for each in counts)

        test = max(self.row_set.tests, key=lacking)
        return test, lacking(test)

    @cached_property
    def unusable(self) -> Table:
        """In the standard report, only where the flow diagram and its table do not count them all by state."""
        first = self.row_set.tests[0]
        is_crowded_out = first.zones and first.counts.n_indeterminate
        is_needed = self.report.is_full or self.study.validation or self.report.results.readers or is_crowded_out

        def rows(test: Evaluation) -> list[Row]:
            flows = [part.counts.flow for part in (test, test.validation) if part and part.counts.flow]
            kinds = {kind: [getattr(flow, kind.lower()) for flow in flows] for kind in ("Missing", "Indeterminate")}
            return [by_state(self.words[kind], *parts) for kind, parts in kinds.items() if any(p.total for p in parts)]

        return table.with_zeros(self.by_test(rows, self.row_set.tests if is_needed else ()))

    @cached_property
    def clusters(self) -> Table:
        def rows(row_set: RowSetResults) -> Iterator[Row]:
            for test in row_set.tests:
                if held := test.design.clusters:
                    present, absent, total = map(table.count, (held.with_positive, held.with_negative, held.count))
                    cells = row(test=test.label) | row("observations", **table.head_counts(test))
                    cells |= row("clusters", present=present, absent=absent, total=total)
                    yield cells | row(design_effect=table.number(held.design_effect, "significant"))

        return table.grouped(self.words, [(row_set.title, rows(row_set)) for row_set in self.report.row_sets])

    @property
    def _baseline(self) -> Baseline:
        return self.report.results.baseline or Baseline((), {})

    def _arms(self, test: Evaluation) -> Iterator[Row]:
        words = self.words
        if flow := test.counts.flow:
            if test.zones:
                labelled = {arm_text(words, arm): arm.counts for arm in arms(test)[::-1]}
            else:
                rule = f", {rule_text(test)}" if rule_text(test) and not test.primary.calls else ""
                labelled = {words["Positive"] + rule: flow.positive, words["Negative"]: flow.negative}
            labelled |= {words["Indeterminate"]: flow.indeterminate, words["Missing"]: flow.missing}
            yield from (by_state(label, counts) for label, counts in labelled.items() if counts.total)

    def _described(self, items: Sequence[_Described], named: bool = True) -> Table:
        """Without `named`, the caption names the one item."""
        if not items:
            return self.tabulated([])
        sizes = {column: table.count(summary.n + summary.missing) for column, summary in items[0][1].items()}
        compared = [column for column in items[0][2] if any(found[column] is not None for _, _, found in items)]
        spare = dict.fromkeys(compared, EMPTY)
        groups = [("", [_line(self.words["Participants"], sizes) | spare])]
        asked = (each.summary for each in self.study.characteristics) if named else [("median",)]
        for (item, summaries, found), kinds in zip(items, asked, strict=True):
            first, *others = self._rows(item.labels, summaries, kinds)
            first |= {column: table.number(found[column], "share", Reason.NOT_COMPARABLE) for column in compared}
            label = ", ".join(filter(None, (item.label, item.unit))) if named else ""
            groups.append((label, [first, *(cells | spare for cells in others)]))
        return table.grouped(self.words, groups)

    def _rows(self, labels: Sequence[str], summaries: Mapping[Column, GroupSummary], kinds: Sequence[str]) -> list[Row]:
        words, items = self.words, summaries.items()
        rows = [
            _line(label, {column: _share(summary.counts[index], summary.n) for column, summary in items})
            for index, label in enumerate(labels)
            if any(summary.counts[index] for summary in summaries.values())
        ]
        for kind in () if labels else kinds:
            term, cells = ("Mean_sd", _means) if kind == "mean" else ("Median", _quartiles)
            rows.append(_line(words[term], dict(zip(summaries, cells(list(summaries.values())), strict=True))))
        if not any(summary.missing for summary in summaries.values()):
            return rows
        # The percentages are of those with a value, so that number heads them.
        recorded = _line(words["Recorded"], {column: table.count(summary.n) for column, summary in items})
        missing = _line(words["Missing"], {column: table.count(summary.missing) for column, summary in items})
        return [recorded, *rows, missing] if labels else [*rows, missing]


def _by_group(item: CharacteristicSummary, groups: Sequence[str]) -> dict[Column, GroupSummary]:
    return {Column(group): getattr(item, _GROUPS[group]) for group in groups}


def _line(label: str, cells: Row) -> Row:
    return row(characteristic=label) | cells


def _share(part: int, whole: int) -> Cell:
    return Cell(f"{formatting.count(part)} ({formatting.percent(part / whole)})" if whole else "0")


def _quartiles(groups: Sequence[GroupSummary]) -> Iterator[Cell]:
    """With the same decimals throughout the row."""
    values = (value for each in groups for value in (each.median, each.lower_quartile, each.upper_quartile))
    texts = formatting.measurements(values)
    for group, median, low, high in zip(groups, texts[::3], texts[1::3], texts[2::3], strict=True):
        if group.median is None:
            yield _too_few(group)
        else:
            yield Cell(median if group.lower_quartile is None else f"{median} ({low} to {high})")


def _means(groups: Sequence[GroupSummary]) -> Iterator[Cell]:
    """To the third digit of the row's largest SD."""
    widest = max(each.sd or 0 for each in groups) or max(abs(each.mean or 0) for each in groups)
    places = len(formatting.significant(widest).partition(".")[2])
    for group in groups:
        if group.mean is None:
            yield _too_few(group) if group.median is None else Cell(withheld=Reason.REVEALS_FEW)
        else:
            yield Cell(f"{formatting.fixed(group.mean, places)} ({formatting.fixed(group.sd, places)})")


def _too_few(group: GroupSummary) -> Cell:
    return Cell(withheld=Reason.TOO_FEW if group.n else Reason.UNDEFINED)
