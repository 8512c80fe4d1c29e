"""The sections of a reader study: each reader and their mean, the tests' differences, and the readers' agreement."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from rocreport.report import table
from rocreport.report.formatting import capital
from rocreport.report.rules import criterion_text, rule_text, with_rule
from rocreport.report.sections.comparisons import ComparisonsSection
from rocreport.report.sections.context import Section, Tests, having
from rocreport.report.sections.cutoffs import cell_counts
from rocreport.report.table import EMPTY, Cell, Row, Table, row
from rocreport.results.comparisons import Comparison
from rocreport.results.cutoffs import Cutoff
from rocreport.results.designs import COMPARED, ReaderResult
from rocreport.results.evaluation import Evaluation
from rocreport.stats.auc.differences import is_disputed
from rocreport.stats.estimate import Estimate, Method

_MOST_FORESTS = 3


class ReadersSection(Section):
    """The readers in one set of rows."""

    @cached_property
    def overall(self) -> "ReadersSection":
        """Every set of rows, subgroup and secondary analysis as one, so that Methods covers them all."""
        row_sets = [*self.report.row_sets, *(each for report in self.report.secondary for each in report.reported)]
        tests = [test for row_set in row_sets for test in row_set.tests]
        levels = (level for test in tests for split in test.subgroups for level in split.levels)
        pairs = tuple(pair for row_set in row_sets for pair in row_set.pairs)
        return replace(self, row_set=replace(self.row_set, tests=(*tests, *levels), pairs=pairs))

    @property
    def _in_each_set(self) -> list["ReadersSection"]:
        return [replace(self, row_set=row_set) for row_set in self.report.row_sets]

    @property
    def count(self) -> int:
        return len(self.report.results.readers)

    @property
    def with_readers(self) -> Tests:
        """The tests whose results differ between readers."""
        return having(self.row_set.tests, "readers")

    @property
    def without_readers(self) -> Tests:
        return tuple(test for test in self.row_set.tests if not test.design.readers)

    @property
    def drawn(self) -> Tests:
        return having(self.row_set.in_depth, "readers") or self.with_readers[:1]

    @property
    def plotted_pairs(self) -> list[Comparison]:
        return [pair for pair in self.row_set.pairs if pair.readers and pair.auc_difference][:_MOST_FORESTS]

    @cached_property
    def areas(self) -> Table:
        return self.areas_of(self.row_set.tests)

    def areas_of(self, tests: Tests) -> Table:
        def cells(test: Evaluation) -> Row:
            fixed = test.design.fixed_readers.auc if test.design.fixed_readers else None
            found = row(test=table.text(test.label), auc=table.measure(test, "auc", "share3"))
            found |= row("these_readers", limits=table.limits(fixed, "share3") if fixed else EMPTY)
            return found | table.plain_auc(test.auc_delong)

        return self.tabulated(map(cells, having(tests, "auc")))

    @cached_property
    def rates(self) -> Table:
        return self.rates_of(self.row_set.tests)

    def rates_of(self, tests: Tests) -> Table:
        """The mean of each test at each of its cut-offs."""

        def rows(test: Evaluation) -> Iterator[Row]:
            for cutoff in test.cutoffs:
                criterion = "" if test.kind == "binary" else capital(criterion_text(self.words, cutoff))
                yield (
                    row(rule=Cell(rule_text(test, cutoff), detail=criterion, number=False))
                    | table.rates(cutoff, counts=False)
                    | table.rates(cutoff.corrected, "percent", group="optimism", counts=False)
                )

        names = {test.name for test in tests}
        return self.by_test(rows, tuple(test for test in self.row_set.abridged() if test.name in names))

    @cached_property
    def cross(self) -> Table:
        """Each reader, and the mean of these readers. A test with no readers has one row."""

        def cells(name: Cell, area: Estimate | None, counted: ReaderResult | Cutoff | None, rates: object) -> Row:
            start = row(reader=name, auc=table.estimate(area, "share3"))
            return start | cell_counts(counted) | table.rates(rates, counts=False)

        def rows(test: Evaluation) -> Iterator[Row]:
            yield from (cells(table.text(reader.name), reader.auc, reader, reader) for reader in test.design.readers)
            if fixed := test.design.fixed_readers:
                yield cells(table.text(self.words["Mean"]), fixed.auc, None, fixed)
            else:
                yield cells(table.text(self.words["No_reader"]), test.auc, test.primary, test.primary)

        tests = [
            test for test in self.row_set.tests if any(test is each for each in self.drawn) or not test.design.readers
        ]
        labels = (with_rule(self.words, test, test.primary) for test in tests)
        return table.grouped(self.words, [(label, list(rows(test))) for label, test in zip(labels, tests, strict=True)])

    @cached_property
    def singly(self) -> Table:
        """Each reader's rates. Not printed: the text quotes it."""
        return self.tabulated(table.rates(reader) for test in self.drawn for reader in test.design.readers)

    @cached_property
    def differences(self) -> Table:
        def rows(pair: Comparison) -> Iterator[Row]:
            for name, (difference, p, verdict) in COMPARED.items():
                if not getattr(pair, difference):
                    continue
                is_auc = name == "auc"
                style = "share3" if is_auc else "points"
                cells = row(
                    measure=table.text(capital(self.words[name])),
                    difference=table.measure(pair, difference, style),
                    p=table.p_of(pair, p),
                    p_adjusted=table.p_value(pair.p_adjusted) if is_auc and self.row_set.n_tested > 1 else EMPTY,
                    non_inferior=self.verdict_of(pair, verdict),
                )
                if fixed := pair.fixed_readers:
                    limits = table.limits(getattr(fixed, difference), style)
                    cells |= row("these_readers", limits=limits, p=table.p_of(fixed, p))
                yield cells

        groups = ((self.minus(pair), list(rows(pair))) for pair in self.row_set.pairs)
        return table.grouped(self.words, groups)

    @cached_property
    def between_sets(self) -> Table:
        """Only a test with no readers is compared between the validation sets."""
        return ComparisonsSection(self.report, self.row_set.of(self.without_readers)).between_sets

    def has_newcombe(self, fixed: bool) -> bool:
        """Whether a mean AUC has a limit of Newcombe's. With `fixed`, those for these readers only count too."""
        owners = [*self.with_readers, *(test.design.fixed_readers for test in self.with_readers if fixed)]
        used = _methods(owner.auc for owner in owners if owner)
        return Method.READERS_NEWCOMBE in used or Method.NEWCOMBE_AUC in used

    def has_recovered(self, fixed: bool) -> bool:
        """Likewise, whether a difference has a limit of Zou and Donner's."""
        return Method.READERS_RECOVERED in _methods(difference for difference, _ in self._tested(fixed))

    def has_dispute(self, fixed: bool) -> bool:
        """Likewise, whether a difference's interval holds 0 although its P value is significant."""
        return any(is_disputed(*each, float(self.study.analysis.confidence)) for each in self._tested(fixed))

    def _tested(self, fixed: bool) -> Iterator[tuple[Estimate | None, float | None]]:
        for pair in filter(None, [*self.row_set.pairs, *(pair.fixed_readers for pair in self.row_set.pairs if fixed)]):
            yield from ((getattr(pair, difference), getattr(pair, p)) for difference, p, _ in COMPARED.values())

    @property
    def single_area_methods(self) -> list[Method]:
        """Of each reader whom the report shows, and of the tests with none."""
        readers = (reader for each in self._in_each_set for test in each.drawn for reader in test.design.readers)
        return _methods([reader.auc for reader in readers] + [test.auc for test in self.overall.without_readers])

    @property
    def single_difference_methods(self) -> list[Method]:
        pairs = (pair for each in self._in_each_set for pair in each.plotted_pairs)
        return _methods(reader.auc_difference for pair in pairs for reader in pair.readers)

    @property
    def agreement_methods(self) -> list[Method]:
        found = (test.design.reader_agreement for row_set in self.report.row_sets for test in row_set.tests)
        return _methods(agreement.pairs for agreement in found if agreement)

    @cached_property
    def agreement(self) -> Table:
        rows = (
            row(
                test=table.text(test.label),
                agreeing_pairs=table.estimate(agreement.pairs, "percent"),
                fleiss=table.measure(agreement, "kappa", "share"),
                concordance=table.number(agreement.concordance, "share"),
            )
            for test in self.with_readers
            if (agreement := test.design.reader_agreement)
        )
        return self.tabulated(rows)


def _methods(estimates: Iterable[Estimate | None]) -> list[Method]:
    used = {estimate.method for estimate in estimates if estimate and estimate.low is not None}
    return [method for method in Method if method in used]
