"""Every kind of chart. This module and `designs` alone read the results and the terms, and pass plain data on."""

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import Literal, TypeVar

import numpy as np

from rocreport.report import formatting
from rocreport.report.figures import style
from rocreport.report.figures.chart import COLUMN_MM, AxisSpec, Point
from rocreport.report.figures.flow import Box, FlowDiagram
from rocreport.report.figures.forest import Forest, ForestColumn, ForestEntry, ForestRow
from rocreport.report.figures.layers import Dots, Histogram, Layer, LevelBars, ReferenceLine, Series, Shading
from rocreport.report.figures.nomogram import Nomogram, NomogramChart
from rocreport.report.figures.roc import CHANCE, MOST_NAMED, RocOverlay, RocTrace
from rocreport.report.figures.subplots import PanelChart, Subplot
from rocreport.report.formatting import NBSP
from rocreport.report.rules import Arm, arms, criterion_text, rule_text
from rocreport.report.terms import Words
from rocreport.results.comparisons import Comparison
from rocreport.results.cutoffs import Accuracy, Cutoff, Rule, VerificationCorrected
from rocreport.results.designs import ReaderResult
from rocreport.results.evaluation import Evaluation, Headline
from rocreport.results.participants import Participants, StateCounts
from rocreport.results.plot_data import Band, DecisionCurve, Distribution, Line, Profile
from rocreport.results.study import Results
from rocreport.stats.auc.limits import logit
from rocreport.stats.estimate import Estimate

T = TypeVar("T")

MOST_PANELS = 4
_MOST_DOTS, _MOST_DOTS_IN_A_BIN, _MOST_DOTTED_CUTOFFS = 300, 40, 20
_TALLEST_MM, _MOST_REASONS = 215.0, 60  # leaves room for the caption on a letter page
_MOST_ARMS_WITH_SIDE_BOXES = 3
_LONGEST_VARYING_RULE = 30  # in characters, beside a panel or in a legend
_LONGEST_AXIS_TITLE = 120  # in characters; the caption names the test in any case
_CALIBRATION_ENDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_BELOW_ZERO = 0.15  # how much harm a decision curve shows, as a share of the greatest benefit
_STATE_TERMS = {
    "positive": "with",
    "negative": "without_it",
    "indeterminate": "state_inconclusive",
    "unverified": "state_unverified",
}
_MEETS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def groups(items: Sequence[T], most: int = MOST_PANELS) -> tuple[tuple[T, ...], ...]:
    """In order, in groups of nearly equal size: one row of panels each, as a taller figure leaves gaps on the page."""
    count = math.ceil(len(items) / most)
    edges = [math.ceil(len(items) * index / count) for index in range(count)]
    return tuple(tuple(items[start:end]) for start, end in pairwise([*edges, len(items)]))


def has_dots(test: Evaluation) -> bool:
    """Whether `results_by_state` draws this test's participants as dots."""
    if (view := test.spread.distribution) is None or not view.edges:
        return False
    counts = view.positive + view.negative
    return sum(counts) <= _MOST_DOTS and max(counts) <= _MOST_DOTS_IN_A_BIN


@dataclass(frozen=True)
class AnalysisLine:
    """One test in one analysis and one set of rows, with the figures to print."""

    name: str
    test: Evaluation
    figures: Headline
    is_main: bool = False


@dataclass(frozen=True)
class Charts:
    """The charts of one study, which templates know as `charts`.

    A chart of `tests` has a panel for each; split a long list with `groups`. Each method's docstring starts with the
    field of `Evaluation` that it draws, which every test given to it must have. No chart is wider than 170 mm, and
    each has its own legend, so a caption need not name colours.
    """

    results: Results
    words: Words

    def roc_overlay(self, tests: Sequence[Evaluation], width_mm: float = 95, band: bool = False) -> RocOverlay:
        """For page 1: the headline of each evaluation on one pair of axes.

        A test is a curve with a ring at its primary cut-off or, if it has no headline AUC, one marker. `band` shades
        the confidence band.
        """
        traces = []
        for test in tests:
            points = (roc_point(each.unbiased) for each in test.primary_cutoffs)
            trace = RocTrace(test.label, None, tuple(filter(None, points)))
            if (auc := test.headline.auc) and test.curve.roc:
                label = f"{test.label}, {self.words['auc']}{NBSP}{formatting.point(auc, 'share')}"
                trace = replace(trace, label=label, curve=(test.curve.roc.x, test.curve.roc.y))
                if band and test.curve.band:
                    trace = replace(trace, band=(test.curve.band.x, test.curve.band.low, test.curve.band.high))
            traces.append(trace)
        x, y = self._roc_axes()
        people, unnamed = self.results.participants, len(tests) - MOST_NAMED
        term = "other_curve" if people and people.validation_sets else "other_test"
        others = self._counted(unnamed, term) if unnamed > 0 else ""
        return RocOverlay(width_mm, x.title, y.title, traces, others)

    def flow_diagram(self, test: Evaluation, held_out: str = "") -> FlowDiagram:
        """`flow`. The STARD diagram at the primary cut-off, without its empty boxes and arms.

        For a held-out set, named by `held_out`, the other rows leave by a side box and the arms count that set.
        Reasons for exclusion that the page has no room for are counted together.
        """
        return self._flow(test, self._reasons_named(test), held_out)

    def omits_reasons(self, tests: Sequence[Evaluation]) -> bool:
        """Whether the flow diagram of any of these tests has no room to name every reason for exclusion."""
        return any(self._reasons_named(test) < len(self.reasons()) for test in tests)

    def results_by_state(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`distribution`. The results of each state side by side, and a dashed line at the primary cut-off.

        Where `has_dots`, a dot is one participant, placed by its bin and not by its value. Otherwise a bar is the
        share of that state in a bin; the bars of up to 24 levels carry their counts.
        """
        titled = len(tests) == 1 and len(tests[0].label) <= _LONGEST_AXIS_TITLE
        views = _views(tests, lambda test: test.spread.distribution)
        return PanelChart(COLUMN_MM, [self._distribution(test, view, titled) for test, view in views])

    def roc_curves(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`roc`. The empirical curve with its pointwise band and its AUC, and a marker for each cut-off.

        Where the study has them: smoothed curves, the validation rows' curve, and the range of the partial area.
        """
        names = self._cutoff_names(tests)
        markers = dict(zip(dict.fromkeys(name for own in names for name in own[1:]), style.OUTLINES, strict=False))
        panels = []
        for test, own in zip(tests, names, strict=True):
            looks = [style.ring(style.BLUE), *(markers[name] for name in own[1:])]
            points = zip(map(_on_curve, test.cutoffs), looks, own, strict=True)
            layers = [*self._roc_layers(test), *(Series(*at, look, name) for at, look, name in points if at), CHANCE]
            auc = test.headline.auc or test.auc
            note = f"{self.words['auc']} {formatting.with_limits(auc, 'share')}" if auc else ""
            panels.append(Subplot(test.label, *self._roc_axes(), layers, note))
        return PanelChart(COLUMN_MM, panels, square=True)

    def precision_recall(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`precision_recall`. Precision against recall; a grey line at the prevalence is a test of no value."""
        words, panels = self.words, []
        x = AxisSpec(f"{words['Recall']} ({words['sensitivity']})")
        y = AxisSpec(_with_unit(words["Precision"], "" if self.results.study.has_comparator else words["ppv"]))
        for test, view in _views(tests, lambda test: test.curve.precision_recall):
            layers = _curve(view.line, style.FIRST, words["Observed"])
            layers.append(ReferenceLine("y", view.prevalence, style.GUIDE, words["Useless_test"]))
            note = f"{words['Average_precision']} {formatting.point(view.average_precision, 'share')}"
            panels.append(Subplot(test.label, x, y, layers, note))
        return PanelChart(COLUMN_MM, panels, square=True)

    def threshold_profile(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`profile`. Sensitivity and specificity against the cut-off, with the primary one marked."""
        panels = []
        for test, profile in _views(tests, lambda test: test.spread.profile):
            curves = [
                Series(profile.cutoff, profile.sensitivity, style.FIRST, self.words["Sensitivity"]),
                Series(profile.cutoff, profile.specificity, style.SECOND, self.words["Specificity"]),
            ]
            panels.append(self._cutoff_panel(test, profile, AxisSpec("", kind="percent"), curves))
        return PanelChart(COLUMN_MM, panels)

    def predictive_values(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`predictive_curves`. PPV and NPV of the primary cut-off against the prevalence, with that of the tables."""
        words, panels = self.words, []
        x, y = AxisSpec(words["Prevalence"], kind="percent"), AxisSpec(words["Predictive_value"], kind="percent")
        for test, curves in _views(tests, lambda test: test.predictive.predictive_curves):
            layers: list[Layer] = [
                Series(curves.prevalence, curves.ppv, style.FIRST, f"{words['Positive']} ({words['ppv']})"),
                Series(curves.prevalence, curves.npv, style.SECOND, f"{words['Negative']} ({words['npv']})"),
            ]
            if (prevalence := test.primary.prevalence) is not None:
                layers.append(ReferenceLine("x", prevalence, style.DOTTED, words["Tables_prevalence"]))
            panels.append(Subplot(test.label, x, y, layers, self._marked_rule(test)))
        return PanelChart(COLUMN_MM, panels)

    def nomograms(self, tests: Sequence[Evaluation]) -> NomogramChart:
        """`post_test`. Fagan's nomogram of the primary rule, with a line for each result."""
        words, panels = self.words, []

        def line(term: str, ratio: Estimate | None, after: Estimate | None) -> tuple[float | None, str]:
            if not (ratio and after):
                return None, f"{words[term]}: {words['no_value'].lower()}"
            return ratio.value, f"{words[term]}: {formatting.with_limits(after, 'percent')}"

        for test, found in _views(tests, lambda test: test.predictive.post_test):
            positive = line("Ruled_in" if test.zones else "Positive", found.lr_positive, found.after_positive)
            negative = line("Ruled_out" if test.zones else "Negative", found.lr_negative, found.after_negative)
            panels.append(Nomogram(test.label, found.prevalence, (positive, negative)))
        return NomogramChart(COLUMN_MM, panels, (words["Pre_test"], words["Lr"], words["Post_test"]))

    def cost_space(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`indifference`. The ROC curve, or a binary test's point, and the indifference line, above which it pays.

        A dashed parallel touches the curve at the point of least cost.
        """
        words, panels = self.words, []
        for test, line in _views(tests, lambda test: test.costs.indifference):
            ends, reaches_top = np.array([0, 1]), min(1, (1 - line.intercept) / line.slope)
            layers: list[Layer] = [
                Series(ends, line.intercept + line.slope * ends, style.INDIFFERENCE, words["Indifference"]),
                Shading((0, reaches_top), (line.intercept, 1), 1, {"color": style.PALE_GREEN}, words["Testing_pays"]),
                Series(ends, line.best_intercept + line.slope * ends, style.THIN_SECOND, words["Parallel"]),
            ]
            if test.kind == "binary":
                point, look, name = _on_curve(test.primary), style.SQUARE | {"markersize": 4.4}, words["Binary_test"]
            else:
                point, look, name = _cheapest(test), style.ring(style.BLUE), words["Least_cost"]
                layers[:0] = _curve(test.curve.roc, style.FIRST, words["Roc_curve"])
            layers += [Series(*point, look, name)] if point else []
            panels.append(Subplot(test.label, *self._roc_axes(), layers))
        return PanelChart(COLUMN_MM, panels, square=True)

    def cost_by_cutoff(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`profile.cost`. Expected cost, or utility, against the cut-off, and that of calling everyone or nobody."""
        words, study, panels = self.words, self.results.study, []
        title = _with_unit(words["Cost_per_participant"], study.outcomes.unit if study.outcomes else "")
        sign = study.cost_sign
        for test, profile in _views(tests, lambda test: test.spread.profile):
            amounts, lines = sign * np.asarray(profile.cost), []
            if untested := test.primary.cost:
                lines.append(ReferenceLine("y", sign * untested.everyone, style.THIN_SECOND, words["All_positive"]))
                lines.append(ReferenceLine("y", sign * untested.nobody, style.NOBODY, words["None_positive"]))
            y = AxisSpec.spanning(title, [*amounts, *(line.value for line in lines)], margin=0.06)
            curve = Series(profile.cutoff, amounts, style.FIRST, words["With_test"])
            panels.append(self._cutoff_panel(test, profile, y, [curve], lines))
        return PanelChart(COLUMN_MM, panels)

    def decision_curves(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`decision_curve`. Net benefit of the primary rule, and of treating everyone or nobody.

        With costs, a vertical line marks the threshold probability that they imply.
        """
        views = _views(tests, lambda test: test.costs.decision_curve)
        panels = [self._decisions(test.label, view, "Treat_positive", self._primary_rule(test)) for test, view in views]
        return PanelChart(COLUMN_MM, panels)

    def calibration(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`calibration`. The observed share against the predicted risk: a smooth curve, its band, and groups."""
        words, panels = self.words, []
        for test, found in _views(tests, lambda test: test.risk.calibration):
            layers = _curve(found.groups, style.marker("o", 3, style.INK), words["Risk_groups"])
            layers += _curve(found.curve if found.band else None, style.FIRST, words["Smooth_curve"])
            # The risks of a rare condition would all lie in one corner.
            lines = filter(None, (found.groups, found.curve))
            most = max(max(axis, default=0) for line in lines for axis in (line.x, line.y))
            end = next((end for end in _CALIBRATION_ENDS if 0 < most <= end), 1)
            layers += [Series((0, end), (0, end), style.CUTOFF, words["Perfect_calibration"]), *self._band(found.band)]
            x, y = (AxisSpec(words[term], 0, end, "percent") for term in ("Predicted_risk", "Observed_share"))
            note = f"{words['Slope']} {formatting.with_limits(found.slope, 'share')}" if found.slope else ""
            panels.append(Subplot(test.label, x, y, layers, note))
        return PanelChart(COLUMN_MM, panels, square=True)

    def risk_decisions(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`risk_decisions`. Net benefit of treating those whose risk is at least the threshold."""
        views = _views(tests, lambda test: test.risk.risk_decisions)
        return PanelChart(COLUMN_MM, [self._decisions(test.label, view, "Treat_at_risk") for test, view in views])

    def _decisions(self, title: str, curve: DecisionCurve, term: str, note: str = "") -> Subplot:
        words, implied = self.words, [self.results.costs.threshold_probability] if self.results.costs else []
        layers: list[Layer] = [
            Series(curve.threshold, curve.test, style.FIRST, words[term]),
            Series(curve.threshold, curve.everyone, style.THIN_SECOND, words["Treat_everyone"]),
            ReferenceLine("y", 0, style.NOBODY, words["Treat_nobody"]),
        ]
        for threshold in implied:
            label = f"{words['Implied_threshold']}, {formatting.percent(threshold)}"
            layers.append(ReferenceLine("x", threshold, style.DOTTED, label))
        greatest, last = max(curve.everyone.max(), curve.test.max(), 0), max([curve.threshold[-1], *implied])
        x = AxisSpec(words["Threshold_probability"], 0, min(1, 1.02 * last), "percent")
        y = AxisSpec.spanning(words["Net_benefit"], (-_BELOW_ZERO * greatest, 1.05 * greatest))
        return Subplot(title, x, y, layers, note)

    def comparison_forest(self, comparisons: Sequence[Comparison]) -> Forest:
        """A row for each of up to 30 comparisons that have an `auc_difference`: first minus second, with its interval.

        A dashed line marks minus the margin, if any. A difference in the validation rows has a second line.
        """
        words, study = self.words, self.results.study
        labels = {test.name: test.label for test in study.tests}
        shared = len(comparisons) > 1 and len({pair.first for pair in comparisons}) == 1
        held_out = any(pair.validation and pair.validation.auc_difference for pair in comparisons)
        rows = []
        for pair in comparisons:
            sets = ((pair, style.SQUARE, "Development"), (pair.validation, style.OPEN_SQUARE, "Validation"))
            entries = [
                ForestEntry([found], formatting.with_limits(found, "share3"), look, words[name] if held_out else "")
                for compared, look, name in sets
                if compared and (found := compared.auc_difference)
            ]
            first = "" if shared else f"{labels[pair.first]} {words['minus']} "
            rows.append(ForestRow(first + labels[pair.second], entries))
        heading = f"{labels[comparisons[0].first]} {words['minus']}" if shared else words["Comparison"]
        return self._difference_forest(heading, rows, study.analysis.margin)

    def _difference_forest(self, heading: str, rows: Sequence[ForestRow], margin: Decimal | None) -> Forest:
        words, lines = self.words, [ReferenceLine("x", 0, style.AXIS)]
        if margin:
            label = f"{words['Margin_line']}, {formatting.exact(-float(margin))}"
            lines.append(ReferenceLine("x", -float(margin), style.THIN_SECOND, label))
        x = AxisSpec.spanning(words["Auc_difference"], [*(line.value for line in lines), *_extent(rows)], margin=0.06)
        return Forest(COLUMN_MM, heading, f"{words['Difference']} ({words['ci']})", [ForestColumn("", x, lines)], rows)

    def comparison_groups(self, comparisons: Sequence[Comparison], most: int) -> tuple[tuple[Comparison, ...], ...]:
        """Split into `groups` of at most `most`, or of fewer where long labels would take a forest past its page."""
        splits = (groups(comparisons, size) for size in range(most, 1, -1))
        fitting = (split for split in splits if all(self.comparison_forest(part).fits_a_page for part in split))
        return next(fitting, groups(comparisons, 1))

    def subgroup_forests(self, test: Evaluation) -> tuple[Forest, ...]:
        """`subgroups`. AUC, sensitivity and specificity with their intervals, in as many charts as the levels need.

        The first row and a dotted line give the whole study's value. Figures are corrected for verification where
        that matters. There is no AUC where it cannot be, or for a binary test.
        """
        words, first = self.words, 0 if test.headline.auc else 1

        def entries(rows: Evaluation, look: style.Style) -> list[ForestEntry]:
            rates = rows.design.verification_corrected or rows
            estimates = rates.auc, rates.sensitivity, rates.specificity
            return [ForestEntry(estimates[first:], _head_counts(rows), look)]

        rows = [ForestRow(words["All_subgroups"], entries(test, style.DIAMOND), "heading")]
        for grouping in test.subgroups:
            rows.append(ForestRow(grouping.label, kind="heading"))
            rows += [ForestRow(level.name, entries(level, style.SQUARE), "member") for level in grouping.levels]
        return self._accuracy_forests(words["Subgroup"], rows, rows[0].entries[0].estimates)

    def secondary_forests(self, tests: Sequence[tuple[str, Sequence[AnalysisLine]]]) -> tuple[Forest, ...]:
        """Under each test's heading, a row for each analysis: its name, counts and figures. The first is a diamond."""
        first = 0 if any(line.figures.auc for _, lines in tests for line in lines) else 1
        rows = []
        for heading, lines in tests:
            rows.append(ForestRow(heading, kind="heading"))
            for line in lines:
                estimates = (line.figures.auc, line.figures.sensitivity, line.figures.specificity)[first:]
                entry = ForestEntry(estimates, _head_counts(line.test), style.DIAMOND if line.is_main else style.SQUARE)
                rows.append(ForestRow(line.name, [entry], "member"))
        return self._accuracy_forests(self.words["Analysis"], rows, (None,) * (3 - first))

    def _accuracy_forests(
        self, heading: str, rows: Sequence[ForestRow], marked: Sequence[Estimate | None]
    ) -> tuple[Forest, ...]:
        """`marked` has the place of a dotted line for the AUC, if it is drawn, the sensitivity and the specificity."""
        words, lowest = self.words, min(_extent(rows), default=0)
        start = next(start for start in (0.6, 0.4, 0.2, 0.0) if start <= max(lowest - 0.02, 0))
        columns = []
        for name, whole in zip(("Auc", "Sensitivity", "Specificity")[-len(marked) :], marked, strict=True):
            x = AxisSpec("", start, 1, "share" if name == "Auc" else "percent")
            lines = [ReferenceLine("x", whole.value, style.DOTTED)] if whole else []
            columns.append(ForestColumn(words[name], x, lines, grid=True))
        counted = f"{words['State_present']}{NBSP}/ {words['state_absent']}"
        return Forest(COLUMN_MM, heading, counted, columns, rows, text_first=True).pages()

    def _roc_axes(self) -> tuple[AxisSpec, AxisSpec]:
        return AxisSpec(f"1 − {self.words['specificity']}"), AxisSpec(self.words["Sensitivity"])

    def _band(self, band: Band | None) -> list[Layer]:
        return [Shading(band.x, band.low, band.high, {"color": style.PALE_BLUE}, self.words["band"])] if band else []

    def _roc_layers(self, test: Evaluation) -> Iterator[Layer]:
        words = self.words
        yield from _curve(test.curve.roc, style.FIRST, words["Development" if test.validation else "Observed"])
        yield from self._band(test.curve.band)
        if test.validation:
            yield from _curve(test.validation.curve.roc, style.THIN_SECOND, words["Validation"])
        for fit in test.curve.smoothed:
            yield from _curve(fit.line, style.SMOOTHED[fit.method], words[f"{fit.method.capitalize()}_fit"])
        if partial := test.curve.partial_auc:
            axis: Literal["x", "y"] = "y" if partial.measure == "sensitivity" else "x"
            for limit in (partial.start, partial.end):
                yield ReferenceLine(axis, limit if axis == "y" else 1 - limit, style.DOTTED, words["Partial_range"])

    def _cutoff_names(self, tests: Sequence[Evaluation]) -> list[list[str]]:
        """For each test, the primary one first. They are as exact as there are markers to tell them apart."""
        words = self.words

        def name_of(cutoff: Cutoff) -> str:
            return formatting.capital(words[cutoff.zone] if cutoff.zone else criterion_text(words, cutoff))

        names = [list(map(name_of, test.cutoffs)) for test in tests]
        if len(tests) == 1 and len(names[0][1:]) <= len(style.OUTLINES):
            rules = (self._rule(tests[0], cutoff) for cutoff in tests[0].cutoffs)
            primary, *others = (f"{name}: {rule}" for name, rule in zip(names[0], rules, strict=True))
            return [[primary if tests[0].zones else f"{primary} ({words['is_primary']})", *others]]
        if len({name for own in names for name in own[1:]}) > len(style.OUTLINES):
            names = [[words["Other_cutoffs"]] * len(own) for own in names]
        primary = words["Primary_or_rule_out" if any(test.zones for test in tests) else "Primary_cutoff"]
        return [[primary, *own[1:]] for own in names]

    def _rule(self, test: Evaluation, rule: Rule) -> str:
        if rule.varies:
            return rule_text(test, rule, room=_LONGEST_VARYING_RULE)
        return self.words[rule.calls] if rule.calls else formatting.rule(rule, test.unit, test.kind == "binary")

    def _marked_rule(self, test: Evaluation) -> str:
        """For a panel that uses every threshold of the primary rule."""
        if not test.zones:
            return self._primary_rule(test)
        rule_out = rule_text(test, negative=True, room=_LONGEST_VARYING_RULE)
        rule_in = rule_text(test, test.primary_cutoffs[1], room=_LONGEST_VARYING_RULE)
        return f"{self.words['Ruled_out']}: {rule_out}; {self.words['ruled_in']}: {rule_in}"

    def _primary_rule(self, test: Evaluation) -> str:
        if test.primary.calls:
            return self.words[f"Calls_{test.primary.calls}"]
        if not rule_text(test):
            return ""
        opening = f"{self.words['Positive_result']}:" if test.kind == "binary" else self.words["Rule"]
        return f"{opening} {self._rule(test, test.primary)}"

    def _counted(self, number: int, term: str) -> str:
        return formatting.counted(number, self.words[term], self.words[f"{term}s"])

    def _size(self, number: int) -> str:
        return f"{self.words['group_size']}{NBSP}={NBSP}{formatting.count(number)}"

    def _results_axis(self, title: str, values: Sequence[float], log: bool) -> AxisSpec:
        if log and min(values) > 0:
            title = f"{title}, {self.words['log_scale']}" if title else self.words["Log_scale"]
            return AxisSpec.spanning(title, values, log=True)
        return AxisSpec.spanning(title, values)

    def _distribution(self, test: Evaluation, view: Distribution, titled: bool) -> Subplot:
        words = self.words
        title, counts = _with_unit(test.label, test.unit) if titled else test.unit, (view.negative, view.positive)
        if view.log_odds:
            title = f"{title}, {words['log_odds']}" if title else words["Log_odds"]
        if view.edges:
            y = self._results_axis(title, view.edges, view.logarithmic)
        else:
            names = map(formatting.exact, view.categories)
            y = AxisSpec.of_levels(title, [words[name] if test.kind == "binary" else name for name in names])
        kind = Dots if has_dots(test) else Histogram if view.edges else LevelBars
        colours = enumerate((style.BLUE, style.VERMILION))
        layers: list[Layer] = [kind(counts, column, view.edges, {"color": colour}) for column, colour in colours]
        for sign, value in _thresholds(test) if test.kind != "binary" else ():
            if (cutoff := _dividing_line(view, sign, value)) is not None:
                layers.insert(0, ReferenceLine("y", cutoff, style.CUTOFF, words["Primary_cutoff"]))
        states = zip(("State_absent", "State_present"), counts, strict=True)
        x = AxisSpec.of_levels(words["Condition"], [f"{words[name]}\n{self._size(sum(own))}" for name, own in states])
        zeros = f". {words['Zeros_in_lowest_bin']}" if view.includes_zero else ""
        return Subplot(test.label, x, y, layers, self._marked_rule(test) + zeros)

    def _cutoff_panel(
        self, test: Evaluation, profile: Profile, y: AxisSpec, curves: Sequence[Series], guides: Sequence[Layer] = ()
    ) -> Subplot:
        """The cut-off is x. The primary one is marked where the profile has its accuracy: a score's `> 5` at 6.

        Where there are only a few cut-offs, nothing lies between them, so each gets a dot.
        """
        words, view = self.words, test.spread.distribution
        levels = next(stated.levels for stated in self.results.study.tests if stated.name == test.name)
        few_values, lower = view is not None and not view.edges, test.direction == "lower"
        marked: list[float] = []
        for sign, value in _thresholds(test):
            place = levels.index(value) if isinstance(value, str) else value
            positive = [float(cutoff) for cutoff in profile.cutoff if _MEETS[sign](cutoff, place)]
            marked += [place] if not few_values else positive[-1:] if lower else positive[:1]
        if levels:
            x = AxisSpec.of_levels(words["First_positive_level"], levels)
        else:
            name = words[("Highest_positive" if lower else "Lowest_positive") if few_values else "Cutoff_axis"]
            log = view is not None and view.logarithmic
            x = self._results_axis(_with_unit(name, test.unit), [*profile.cutoff, *marked], log)
        layers = []
        for curve in curves:
            layers.append(curve)
            if not test.spread.continuous and len(profile.cutoff) <= _MOST_DOTTED_CUTOFFS:
                layers.append(Series(curve.x, curve.y, style.marker("o", 2.6, curve.style["color"])))
        lines = [ReferenceLine("x", value, style.DOTTED, words["Primary_cutoff"]) for value in marked]
        return Subplot(test.label, x, y, [*layers, *guides, *lines], self._marked_rule(test))

    def reasons(self) -> list[tuple[str, int]]:
        """Each reason for which anyone was screened out or excluded, with their number."""
        people = self.results.participants
        departures = (*people.screened_out, *people.exclusions) if people else ()
        return [(gone.reason, gone.count) for gone in departures if gone.count]

    def _reasons_named(self, test: Evaluation) -> int:
        """How many reasons for exclusion the flow diagram can name and still fit on a page."""
        counts = range(1, min(len(self.reasons()), _MOST_REASONS) + 1)
        if counts and self._flow(test, counts[-1]).height_mm <= _TALLEST_MM:
            return counts[-1]
        return bisect_right(counts[:-1], _TALLEST_MM, key=lambda named: self._flow(test, named).height_mm)

    def _flow(self, test: Evaluation, named: int, held_out: str = "") -> FlowDiagram:
        words, people, flow = self.words, self.results.participants, test.counts.flow
        if people is None or flow is None:
            raise ValueError("the points of a curve have no flow of participants")
        reasons = self.reasons()
        if others := reasons[named:]:
            reasons[named:] = [(self._counted(len(others), "other_reason"), sum(count for _, count in others))]
        excluded = self._leaving("Flow_excluded", people.screened - people.eligible, reasons)
        trunk = [Box(words["Flow_screened"], self._size(people.screened))] if excluded else []
        trunk.append(Box(words["Flow_eligible"], self._size(people.eligible), self._by_state(people), leaving=excluded))
        if people.development:
            sets = [(each.name, each.total) for each in people.validation_sets if each.name != held_out]
            elsewhere = [(words["Development"], people.development.total), *sets] if sets else []
            other = self._leaving("Other_cohorts" if sets else "Development", people.eligible - flow.total, elsewhere)
            states = self._by_state(*vars(flow).values())
            trunk.append(Box(held_out or words["Validation"], self._size(flow.total), states, leaving=other))
        known = [(words["Final_present"], flow.missing.positive), (words["Final_absent"], flow.missing.negative)]
        rest = [(words["Other"], flow.missing.indeterminate + flow.missing.unverified)]
        untested = self._leaving("Flow_untested", flow.missing.total, [row for row in known + rest if row[1]])
        drawn = [arm for arm in (*arms(test), Arm("indeterminate", "", flow.indeterminate)) if arm.counts.total]
        if len(drawn) > _MOST_ARMS_WITH_SIDE_BOXES and any(arm.counts.unverified for arm in drawn):
            kinds = [(words["Missing"], flow.missing.total), (words["Indeterminate"], drawn.pop().counts.total)]
            untested = self._leaving("Flow_unusable", sum(count for _, count in kinds), kinds)
        tested = sum(arm.counts.total for arm in drawn)
        # The denominators of sensitivity and specificity, where the box above does not have them.
        lines = [test.label]
        if flow.indeterminate.total:
            lines.append(f"{words['Usable']}, {self._size(flow.positive.total + flow.negative.total)}:")
        if untested or flow.indeterminate.total:
            lines.append(self._by_state(flow.positive, flow.negative))
        trunk.append(Box(words["Test"], self._size(tested), "\n".join(lines), leaving=untested))
        return FlowDiagram(COLUMN_MM, trunk, [self._arm(f"Flow_{arm.term}", arm.counts, arm.rule) for arm in drawn])

    def _by_state(self, *groups: StateCounts | Participants) -> str:
        counts = {term: sum(getattr(group, state) for group in groups) for state, term in _STATE_TERMS.items()}
        shown = (term for term in counts if counts[term] or term in ("with", "without_it"))
        return ", ".join(f"{formatting.count(counts[term])}{NBSP}{self.words[term]}" for term in shown)

    def _arm(self, term: str, counts: StateCounts, detail: str) -> list[Box]:
        words, verified = self.words, counts.total - counts.unverified
        result = Box(words[term], self._size(counts.total), detail)
        unverified = self._leaving("Unverified", counts.unverified)
        if unverified and not verified:
            return [result, unverified]
        states = [("Final_present", counts.positive), ("Final_absent", counts.negative)]
        states += [("Final_inconclusive", counts.indeterminate)] if counts.indeterminate else []
        final = Box(words["Final"], rows=[(words[name], formatting.count(count)) for name, count in states])
        return [result, Box(words["Reference"], self._size(verified), leaving=unverified), final]

    def _leaving(self, term: str, number: int, reasons: Sequence[tuple[str, int]] = ()) -> Box | None:
        rows = [(reason, formatting.count(count)) for reason, count in reasons]
        return Box(self.words[term], self._size(number), rows=rows, aside=True) if number else None


def _head_counts(test: Evaluation) -> str:
    return f"{formatting.count(test.counts.n_positive)} / {formatting.count(test.counts.n_negative)}"


def _views(tests: Iterable[Evaluation], view_of: Callable[[Evaluation], T | None]) -> list[tuple[Evaluation, T]]:
    """Each test that has what a chart draws, with that."""
    return [(test, view) for test in tests if (view := view_of(test)) is not None]


def _curve(line: Line | None, look: style.Style, label: str) -> list[Layer]:
    return [Series(line.x, line.y, look, label)] if line else []


def _thresholds(test: Evaluation) -> list[tuple[str, float | str]]:
    """Every fixed threshold of the primary rule, after its operator: those of its zones and of its groups."""
    rules = (rule for cutoff in test.primary_cutoffs for rule in cutoff.groups or (cutoff,))
    return [(rule.operator, rule.value) for rule in rules if rule.operator and rule.value is not None]


def _with_unit(title: str, unit: str) -> str:
    return f"{title} ({unit})" if unit else title


def roc_point(rates: Accuracy | VerificationCorrected | ReaderResult) -> Point | None:
    if rates.sensitivity is None or rates.specificity is None:
        return None
    return 1 - rates.specificity.value, rates.sensitivity.value


def _on_curve(cutoff: Accuracy) -> Point | None:
    """The curve is corrected for verification wherever its cut-offs can be."""
    return roc_point(cutoff.unbiased) or roc_point(cutoff)


def _cheapest(test: Evaluation) -> Point | None:
    chosen = [_on_curve(cutoff) for cutoff in test.cutoffs if cutoff.criterion == "cost" and not cutoff.varies]
    stated = [(1 - shift.best.specificity, shift.best.sensitivity) for shift in test.costs.cost_shifts if shift.stated]
    return next(iter([*chosen, *stated]), None)


def _dividing_line(view: Distribution, sign: str, cutoff: float | str) -> float | None:
    """A cut-off on the scale of the results, or else between the two categories that it parts."""
    below = sign in (">=", "<")
    if isinstance(cutoff, str):
        return view.categories.index(cutoff) + (-0.5 if below else 0.5)
    if view.log_odds:
        return logit(cutoff) if 0 < cutoff < 1 else None
    if view.edges:
        return cutoff
    return (bisect_left if below else bisect_right)(view.categories, cutoff, key=_category_value) - 0.5


def _category_value(category: float | str) -> float:
    """A result beyond the measuring range, such as `<0.1`, lies just past its limit."""
    if isinstance(category, str):
        return math.nextafter(float(category[1:]), -math.inf if category[0] == "<" else math.inf)
    return category


def _extent(rows: Sequence[ForestRow]) -> list[float]:
    estimates: list[Estimate | None] = [one for row in rows for entry in row.entries for one in entry.estimates]
    return [value for one in estimates if one for value in (one.value, one.low, one.high) if value is not None]
