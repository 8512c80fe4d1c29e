"""The sections on differences between tests, between validation sets and between subgroups."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from rocreport.report import formatting, table
from rocreport.report.sections.context import Section
from rocreport.report.table import EMPTY, Column, Row, Table, row
from rocreport.results.comparisons import Comparison
from rocreport.results.evaluation import Evaluation, Subgroups
from rocreport.stats.auc.differences import hotelling_scaled
from rocreport.stats.estimate import Estimate, Method

_MOST_IN_A_FOREST, _MOST_WITH_TWO_LINES = 15, 8


def departs_from_delong(pair: Comparison) -> bool:
    """Whether the interval for the difference in AUC is not the large-sample one, which is then printed beside it."""
    return pair.auc_difference is not None and pair.auc_difference.method in (Method.DELONG_T, Method.DELONG_ZOU_DONNER)


def has_student_p(pair: Comparison) -> bool:
    """Whether the P value for the difference in AUC allows for a small group."""
    return departs_from_delong(pair) and pair.delong is not None and pair.p != pair.delong.p


class PairedTestsSection(Section):
    """The comparisons of the tests in one set of rows."""

    @property
    def furthest_apart(self) -> Comparison:
        return max(self.row_set.pairs, key=lambda pair: abs(pair.auc_difference.value) if pair.auc_difference else -1)

    @property
    def has_unjudged_pairs(self) -> bool:
        return any(pair.p is not None and self.verdict_of(pair, "non_inferior").blank for pair in self.row_set.pairs)

    @property
    def omnibus_f(self) -> tuple[float, str] | None:
        """The F ratio and its denominator's degrees of freedom, where the test of all the AUCs is Hotelling's."""
        omnibus = self.row_set.omnibus
        if not (omnibus and omnibus.covariance_df and omnibus.df and omnibus.chi_squared is not None):
            return None
        scaled, spare = hotelling_scaled(omnibus.chi_squared, omnibus.df, omnibus.covariance_df)
        return scaled / omnibus.df, formatting.fixed(spare, 1).removesuffix(".0" if self.study.dataset.cluster else "")

    @cached_property
    def areas(self) -> Table:
        pairs = [pair for pair in self.row_set.pairs if pair.auc_difference]

        def cells(pair: Comparison) -> Row:
            first, second = table.number(pair.first_auc, "share3"), table.number(pair.second_auc, "share3")
            found = row("auc", first=first, second=second) | row(
                difference=table.measure(pair, "auc_difference", "share3"),
                z=table.number(pair.z, "share"),
                p=table.p_of(pair),
                p_adjusted=table.p_value(pair.p_adjusted if self.row_set.n_tested > 1 else None),
                non_inferior=verdict if not (verdict := self.verdict_of(pair, "non_inferior")).blank else EMPTY,
            )
            if departs_from_delong(pair) and (plain := pair.delong) and pair.auc_difference:
                large_sample = Estimate(pair.auc_difference.value, plain.low, plain.high, plain.method)
                found |= row("large_sample", limits=table.limits(large_sample, "share3"))
                found |= row("large_sample", p=table.p_value(plain.p)) if has_student_p(pair) else {}
            return found

        return self._by_pair(pairs, cells, "minus")

    @cached_property
    def rates(self) -> Table:
        def cells(pair: Comparison) -> Row:
            found: Row = {}
            for name in ("sensitivity", "specificity"):
                difference = table.measure(pair, f"{name}_difference", "points")
                verdict = self.verdict_of(pair, f"{name}_non_inferior")
                found |= row(name, difference=difference, p=table.p_of(pair, f"{name}_p"), non_inferior=verdict)
            return found

        is_known = not self.row_set.has_unverified or any(pair.sensitivity_difference for pair in self.row_set.pairs)
        return self._by_pair(self.row_set.pairs if is_known else (), cells, "minus", at_cutoffs=True)

    @property
    def rates_disagree(self) -> bool:
        pairs = [each for pair in self.row_set.pairs for each in (pair, pair.ruling_in) if each]
        confidence = self.study.analysis.confidence
        return any(pair.disagrees(name, confidence) for pair in pairs for name in ("sensitivity", "specificity"))

    @cached_property
    def as_errors(self) -> Table:
        """The verdicts of non-inferiority with each indeterminate result counted as an error."""

        def rows(pair: Comparison) -> Iterator[Row]:
            for margin in self.margins_of(pair):
                named = row(measure=formatting.capital(margin.name), n=table.count(pair.n))
                difference = table.estimate(margin.difference, margin.style)
                yield named | row(difference=difference, non_inferior=table.verdict(self.words, margin.is_shown))

        pairs = filter(None, (pair.intention_to_diagnose for pair in self.row_set.pairs))
        return table.grouped(self.words, [(self.minus(pair), rows(pair)) for pair in pairs])

    @cached_property
    def ratios(self) -> Table:
        def cells(pair: Comparison) -> Row:
            true, false = (table.measure(pair, name, "ratio") for name in ("sensitivity_ratio", "false_positive_ratio"))
            return row("ratio", true_positives=true, false_positives=false)

        pairs = [pair for pair in self.row_set.pairs if pair.sensitivity_ratio or pair.false_positive_ratio]
        return self._by_pair(pairs if self.row_set.has_unverified else (), cells, "over", at_cutoffs=True)

    @cached_property
    def measure_ratios(self) -> Table:
        """Left out at a cut-off chosen from these rows, for which no interval here allows; and with zones."""

        def cells(pair: Comparison) -> Row:
            names = ["ppv", "npv"] if pair.ppv_ratio or pair.npv_ratio else []
            names += "lr_positive", "lr_negative"
            return {Column(name, "ratio"): table.measure(pair, f"{name}_ratio", "significant") for name in names}

        pairs = [pair for pair in self.row_set.pairs if pair.lr_positive_ratio or pair.lr_negative_ratio]
        is_left_out = self.row_set.is_chosen_here or self.row_set.zoned or self.row_set.is_abridged
        return self._by_pair(pairs if self.row_set.is_reported and not is_left_out else (), cells, "over")

    def _by_pair(
        self, pairs: Sequence[Comparison], cells: Callable[[Comparison], Row], term: str, at_cutoffs: bool = False
    ) -> Table:
        """A group for each first test, with a row for each that it is compared with; or the reverse, if that is one."""
        words, is_against_one = self.words, len(pairs) > 1 and len({pair.second for pair in pairs}) == 1
        groups: dict[str, list[Row]] = {}
        for pair in pairs:
            first, second = self.label_of(pair.first), self.label_of(pair.second)
            heading = f"{words['Each_test']} {words[term]} {second}" if is_against_one else f"{first} {words[term]}"
            name, lines = first if is_against_one else second, [("", pair)]
            if at_cutoffs and pair.ruling_in:
                both = (test for test in self.study.tests if test.name in (pair.first, pair.second))
                zoned = formatting.listed(test.label for test in both if test.zones)
                lines = [(f" ({zoned} {words['rule_out']})", pair), (f" ({zoned} {words['rule_in']})", pair.ruling_in)]
            for zone, compared in lines:
                named = row(comparison=name + zone, n=table.count(pair.n))
                groups.setdefault(heading, []).append(named | cells(compared))
        return table.grouped(words, groups.items())


class ComparisonsSection(Section):
    @cached_property
    def parts(self) -> list[PairedTestsSection]:
        parts = (PairedTestsSection(self.report, row_set) for row_set in self.report.row_sets)
        return [part for part in parts if part.areas or part.rates or part.ratios]

    @cached_property
    def forests(self) -> Sequence[Sequence[Comparison]]:
        """The pairs of each forest plot, which has a second line for the held-out rows if they are one set."""
        row_sets = self.report.row_sets
        pairs = [pair for pair in self.row_set.pairs if pair.auc_difference]
        is_wanted = self.report.is_full or self.study.analysis.margin
        is_biased = any(row_set.has_unverified and not row_set.weighting for row_set in row_sets)
        if not (pairs and is_wanted) or is_biased or len(row_sets) > 2:
            return ()
        return self.report.charts.comparison_groups(pairs, _MOST_WITH_TWO_LINES if row_sets[1:] else _MOST_IN_A_FOREST)

    @table.of_each_test
    def between_sets(self, test: Evaluation) -> Iterator[Row]:
        for pair in test.set_comparisons:
            name = f"{pair.first} {self.words['minus']} {pair.second}"
            yield row(comparison=name, difference=table.measure(pair, "auc_difference", "share3"), p=table.p_of(pair))


class SubgroupsSection(Section):
    """The subgroups in one set of rows."""

    @property
    def labels(self) -> list[str]:
        return [split.label for split in self.row_set.tests[0].subgroups]

    @property
    def one_sided(self) -> list[Subgroups]:
        return [split for split in self.row_set.tests[0].subgroups if split.within]

    @property
    def plotted(self) -> int:
        """How many of the tests have a forest plot beside their table."""
        return len(self.row_set.in_depth) if self.report.is_full else int(self.row_set.is_reported)

    def rates(self, test: Evaluation) -> Table:
        """Not printed: the text quotes it. Those with no value are no subgroup."""
        levels = [level for split in test.subgroups for level in split.tested]
        corrected = (table.rates(level.design.verification_corrected, group="verification") for level in levels)
        return self.tabulated(table.rates(level) | cells for level, cells in zip(levels, corrected, strict=True))

    def levels(self, test: Evaluation) -> Table:
        def rows(split: Subgroups) -> list[Row]:
            levels = []
            for level in split.levels:
                corrected = level.design.verification_corrected
                grey = level.zones.grey.share if level.zones and not split.within else None
                cells = row(subgroup=level.name, **table.head_counts(level))
                cells |= table.measures(None if test.kind == "binary" else level, "share", "auc") | table.rates(level)
                cells |= table.measures(corrected if test.headline.auc else None, "share", "auc", group="verification")
                cells |= table.rates(corrected, group="verification", counts=False)
                levels.append(cells | row(grey_zone=table.estimate(grey, "percent")))
            tested = row(subgroup=self.words["p_difference"]) | _p_values(split)
            levels.insert(len(split.tested), dict.fromkeys(levels[0], EMPTY) | tested)
            return levels

        return table.grouped(self.words, [(split.label, rows(split)) for split in test.subgroups if split.levels])

    @table.of_each_test
    def p_values(self, test: Evaluation) -> Iterator[Row]:
        """Of every test, in a report that has no room for each one's levels."""
        for split in test.subgroups if self.row_set.is_abridged else ():
            yield row(subgroup=split.label) | _p_values(split, "p_difference")


def _p_values(split: Subgroups, group: str = "") -> Row:
    return {Column(name, group): table.p_of(split, f"{name}_p") for name in ("auc", "sensitivity", "specificity")}
