"""Paired comparisons of the tests, in the rows that have every result compared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from math import sqrt
from sys import float_info
from typing import Any

import numpy as np

from rocreport.analysis.accuracy import accuracy_of
from rocreport.analysis.design import Design
from rocreport.analysis.fixed_rates import compared_at_fixed_rates
from rocreport.analysis.intervals import AucEstimates, Intervals
from rocreport.analysis.nested import allowing_for_fits, are_alike, are_nested, likelihood_ratio
from rocreport.analysis.prepared import PreparedTest
from rocreport.analysis.rows import Rows
from rocreport.analysis.weights import weighted_area
from rocreport.data.cohort import Cohort, Status, Truth
from rocreport.designs.verification.formulas import could_move_ratio
from rocreport.results import split_withheld
from rocreport.results.comparisons import Comparison, DeLong, Omnibus, SharedFigures
from rocreport.stats.arrays import Ints, Mask
from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import auc_covariance, placements
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.counts.paired_ratios import ratio_of_likelihood_ratios, ratio_of_predictive_values
from rocreport.stats.distributions import chi_squared_p, two_sided_p
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.roc.curve import Sample

# With more tests than this, the report shows only the first against each of the others.
_MOST_IN_PAIRS = 4
# Two tests' figures are of different people where over this share of one's cases, or controls, lack the other's result.
_MOST_UNSHARED = 0.1
_Results = tuple[Mask, Mask]


class _ComparedTest:
    """A test with what every comparison needs of it, so that this is worked out once."""

    def __init__(self, prepared: PreparedTest, rows: Rows) -> None:
        self.prepared, self.rows, self.has_curve = prepared, rows, prepared.test.kind != "binary"

    @cached_property
    def _placed_in_own_rows(self) -> tuple[AucEstimates, Ints]:
        return _placed(self.prepared)

    def placed(self, shared: Mask) -> tuple[AucEstimates, Ints]:
        """The AUC and the placement values in these rows. Most pairs share all their rows."""
        return (
            self._placed_in_own_rows
            if (shared == self.rows.analysable).all()
            else _placed(self.prepared.within(shared))
        )

    @cached_property
    def results(self) -> list[tuple[Mask, Mask]]:
        """The positive rows and the negative ones, at each threshold of the primary rule."""
        return [self.prepared.results_at(threshold) for threshold in self.prepared.leading]

    @cached_property
    def with_errors(self) -> "_ComparedTest | None":
        """With each indeterminate result as the worst possible one for its state. None if there are none."""
        unclear = self.rows.status == Status.INDETERMINATE.value
        if not (unclear & (self.rows.truth <= Truth.POSITIVE.value)).any():
            return None
        worst = np.where(self.rows.truth == Truth.POSITIVE.value, -float_info.max, float_info.max)
        status = np.where(unclear, np.int8(Status.USABLE), self.rows.status)
        rows = replace(self.rows, score=np.where(unclear, worst, self.rows.score), status=status)
        return _ComparedTest(replace(self.prepared, rows=rows), rows)


def _placed(prepared: PreparedTest) -> tuple[AucEstimates, Ints]:
    assert prepared.area and prepared.rows
    return prepared.area, placements(prepared.rows.sample, prepared.curve)


def compare(tests: Sequence[PreparedTest], cohort: Cohort) -> tuple[tuple[Comparison, ...], Omnibus | None]:
    """The tests must be in the same set of rows."""
    compared = [_ComparedTest(prepared, prepared.rows) for prepared in tests if prepared.rows]
    if not compared:
        return (), None

    def pair(one: int, other: int, shown: bool) -> Comparison:
        first, second = compared[one], compared[other]
        found = _pair(first, second, shown)
        found = _with(found, likelihood_ratio=likelihood_ratio(first.prepared, second.prepared, cohort))
        if not shown:
            return found
        if first.with_errors or second.with_errors:
            as_errors = _pair(first.with_errors or first, second.with_errors or second, with_ratios=False)
            found = replace(found, intention_to_diagnose=as_errors)
        return replace(found, shared=_shared_figures(first, second))

    return in_pairs(tests, pair), _omnibus(compared)


def compare_pair(first: PreparedTest, second: PreparedTest) -> Comparison:
    """With no ratios, no verdict and no adjusted P value."""
    assert first.rows and second.rows
    return _pair(_ComparedTest(first, first.rows), _ComparedTest(second, second.rows), with_ratios=False)


def in_pairs(tests: Sequence[PreparedTest], pair: Callable[[int, int, bool], Comparison]) -> tuple[Comparison, ...]:
    """Picks the pairs, judges them by the margins and adjusts their P values.

    `pair` is given the places of two tests, and whether the report shows their comparison.
    """
    places, study = range(len(tests)), tests[0].design.study
    wanted = study.compared_with.name if study.compared_with else None
    named = next((place for place in places if tests[place].test.name == wanted), None)
    chosen = combinations(places, 2) if named is None else [(place, named) for place in places if place != named]
    # Non-inferiority is a claim about one test, and no study claims it of every pair in the order of its file.
    leader = next((place for place in places if tests[place].test.kind != "binary"), None)
    pairs = []
    for first, second in chosen:
        shown = named is not None or len(tests) <= _MOST_IN_PAIRS or first == 0
        found = replace(pair(first, second, shown), shown=shown)
        judges = {"auc": named is not None or first == leader, "rates": named is not None or first == 0}
        pairs.append(_with_verdicts(found, tests[first], tests[second], **judges))
    adjusted = _holm(dict(enumerate(pairs))) | _holm({index: each for index, each in enumerate(pairs) if each.shown})
    return tuple(replace(each, p_adjusted=adjusted.get(index)) for index, each in enumerate(pairs))


def _holm(pairs: Mapping[int, Comparison]) -> dict[int, float]:
    tested = {index: pair.p for index, pair in pairs.items() if pair.p is not None}
    return dict(zip(tested, differences.holm(list(tested.values())), strict=True))


def _pair(first: _ComparedTest, second: _ComparedTest, with_ratios: bool) -> Comparison:
    shared = first.rows.analysable & second.rows.analysable
    rows = first.rows.where(shared)
    outcomes = _areas(first, second, shared, rows.sample) if first.has_curve and second.has_curve else {}

    def at_cutoffs(place: int) -> dict[str, Any]:
        results, design = (first.results[place], second.results[place]), _design_of(first, second)
        ratios = _paired_ratios(first.rows, *results, design) if with_ratios else {}
        return ratios | _rates(first, second, shared, rows, place)

    if outcomes and rows.sample.has_both_states:
        outcomes |= compared_at_fixed_rates(first.prepared, second.prepared, shared)
    names = first.prepared.test.name, second.prepared.test.name
    pair = partial(Comparison, first=names[0], second=names[1], n=int(rows.count.sum()))
    if first.prepared.test.zones or second.prepared.test.zones:
        outcomes["ruling_in"] = pair(**split_withheld(**at_cutoffs(-1)))
    return pair(**split_withheld(**outcomes, **at_cutoffs(0)))


def _design_of(first: _ComparedTest, second: _ComparedTest) -> Design:
    """For a comparison at the cut-offs. It takes the greater of the two variance factors."""
    fitting = max(each.prepared.design.intervals.fitting for each in (first, second))
    return first.prepared.design.allowing_for(fitting)


def _rates(first: _ComparedTest, second: _ComparedTest, shared: Mask, rows: Rows, place: int) -> dict[str, Any]:
    """The fields of a comparison that concern the cut-offs, at this place among those of each primary rule."""
    intervals, results = _design_of(first, second).intervals, (first.results[place], second.results[place])
    outcomes: dict[str, Any] = {}
    first_right, second_right = (positive[shared] == rows.sample.is_case for positive, _ in results)
    # In cases, then in controls: only the first is right; only the second; both or neither.
    cells = rows.tally(np.where(first_right == second_right, 2, second_right) + 3 * ~rows.sample.is_case, 6)
    against = first.prepared.reason_against_p_at_cutoff or second.prepared.reason_against_p_at_cutoff
    for measure, counts in (("sensitivity", cells[:3]), ("specificity", cells[3:])):
        difference = outcomes[f"{measure}_difference"] = intervals.paired_difference(*counts)
        reason = Reason.UNDEFINED if difference is None else against or difference.withheld
        outcomes[f"{measure}_p"], outcomes[f"{measure}_test"] = (
            (reason, None) if reason else intervals.paired_p(*counts)
        )
    if first.rows.verification or first.rows.sampling:
        outcomes |= _compared_with_weights(first.rows, *results, intervals=intervals)
    return outcomes


def _areas(first: _ComparedTest, second: _ComparedTest, shared: Mask, sample: Sample) -> dict[str, Any]:
    """The fields of a comparison that concern the AUCs."""
    if not sample.has_both_states:
        return {"p": Reason.UNDEFINED}
    if first.prepared.is_within_clusters or second.prepared.is_within_clusters:
        return dict.fromkeys(("auc_difference", "p"), Reason.WITHIN_CLUSTERS)
    intervals = first.prepared.design.intervals
    if first.rows.is_weighted:
        # Rows with no state stay, since their weights say how heavy a participant could be.
        both = (first.rows.status == Status.USABLE.value) & (second.rows.status == Status.USABLE.value)
        against = first.prepared.reason_against_claim or second.prepared.reason_against_claim
        return _weighted_areas(first.rows.where(both), second.rows.where(both), intervals, against)
    (first_area, first_placed), (second_area, second_placed) = first.placed(shared), second.placed(shared)
    found = {"first_auc": first_area.plain.value, "second_auc": second_area.plain.value}
    value = first_area.plain.value - second_area.plain.value
    covariance = auc_covariance((first_placed - second_placed)[None], sample)
    covariance = covariance and allowing_for_fits(
        covariance, [first.prepared, second.prepared], [first_area, second_area]
    )
    found["are_alike"] = are_alike(first.prepared, second.prepared)
    if covariance is None or not covariance.cautious_variance or first.prepared.has_unverified:
        reason = first_area.plain.withheld or Reason.NO_VARIANCE
        return {**found, "auc_difference": Estimate(value, withheld=reason), "delong": DeLong(), "p": reason}
    difference, p = intervals.area_difference(first_area, second_area, covariance)
    plain = differences.difference_interval(value, covariance, intervals.confidence)
    delong = DeLong(low=plain.low, high=plain.high, method=plain.method)
    if against := _reason_against_p([first, second]):
        return {**found, "auc_difference": difference, "delong": delong, "p": against}
    z = value / sqrt(covariance.cautious_variance)
    delong = replace(delong, z=z, p=two_sided_p(z, covariance.df))
    is_disputed = differences.is_disputed(difference, p, intervals.confidence)
    return {**found, "auc_difference": difference, "delong": delong, "z": z, "p": p, "is_disputed": is_disputed}


def _reason_against_p(compared: Sequence[_ComparedTest]) -> Reason | None:
    """Why these tests' AUCs cannot be tested against each other."""
    tests = [each.prepared for each in compared]
    if any(test.is_within_clusters for test in tests):
        return Reason.WITHIN_CLUSTERS
    nested = Reason.NESTED if any(are_nested(*pair) for pair in combinations(tests, 2)) else None
    return next(filter(None, (test.reason_against_p for test in tests)), nested)


def _omnibus(everyone: Sequence[_ComparedTest]) -> Omnibus | None:
    compared = [each for each in everyone if each.has_curve]
    if len(compared) < 3:
        return None
    shared = np.logical_and.reduce([each.rows.analysable for each in compared])
    sample = compared[0].rows.where(shared).sample
    n = int(sample.count.sum())
    against = _reason_against_p(compared)
    if against or not sample.has_both_states:
        return Omnibus(n, None, None, None, against or Reason.UNDEFINED)
    (first, first_placed), *others = (each.placed(shared) for each in compared)
    covariance = auc_covariance(np.array([first_placed - placed for _, placed in others]), sample)
    if covariance is None:
        return Omnibus(n, None, None, None, Reason.TOO_FEW)
    covariance = allowing_for_fits(covariance, [each.prepared for each in compared], [first, *(a for a, _ in others)])
    contrasts = np.array([first.plain.value - area.plain.value for area, _ in others])
    statistic, df = differences.wald_chi_squared(contrasts, covariance.matrix)
    if not df or (covariance.df is not None and covariance.df < df):
        return Omnibus(n, None, None, None, Reason.TOO_FEW if df else Reason.NO_VARIANCE)
    plain_p = differences.hotelling_p(statistic, df, covariance.df) if covariance.df else chi_squared_p(statistic, df)
    # The chi-square test rejects too often with few participants, or with many tests for their number.
    is_large = covariance.df is None and min(first.sizes) >= differences.LARGE_GROUP * max(df - 1, 1)
    if is_large or compared[0].prepared.design.intervals.settings.auc_interval == "delong":
        return Omnibus(n, statistic, df, plain_p, covariance_df=covariance.df, delong_p=plain_p)
    if covariance.df is not None:
        # As for two AUCs, clusters that happen to agree must not give more precision than independent rows would.
        statistic = min(statistic, differences.wald_chi_squared(contrasts, covariance.independent)[0])
    covariance_df = covariance.df or differences.variance_df(covariance, *first.sizes)
    if covariance_df < df - 1e-9:
        return Omnibus(n, None, None, None, Reason.TOO_FEW)
    p = differences.hotelling_p(statistic, df, covariance_df)
    return Omnibus(n, statistic, df, p, covariance_df=covariance_df, delong_p=plain_p)


def _weighted_areas(first: Rows, second: Rows, intervals: Intervals, against: Reason | None) -> dict[str, Any]:
    """The fields of a comparison that concern two weighted AUCs, in the same rows. `against` withholds the P value."""
    one, other = first.weighted_area, second.weighted_area
    gap = weighted_area(first, one.value - other.value, one.influence - other.influence)
    found = {"first_auc": one.value, "second_auc": other.value}
    if reason := intervals.weighted_auc(one).withheld or (
        None if gap.covariance.cautious_variance else Reason.NO_VARIANCE
    ):
        return found | {"auc_difference": Estimate(gap.value, withheld=reason), "p": reason}
    difference, p = intervals.weighted_auc_difference(one, other, gap)
    z = None if against or isinstance(p, Reason) else gap.value / sqrt(gap.covariance.cautious_variance)
    return found | {"auc_difference": difference, "z": z, "p": against or p}


def _joint_results(first: _Results, second: _Results) -> list[Mask]:
    """Positive on the first test only, on the second only, on both, and on neither. Each argument is `results_at`."""
    return [first[0] & second[1], first[1] & second[0], first[0] & second[0], first[1] & second[1]]


def _paired_ratios(
    rows: Rows, first: _Results, second: _Results, design: Design
) -> dict[str, Estimate | Reason | None]:
    """First over second. With weights, the ratios of positive results come from `_compared_with_weights`."""
    results, intervals = _joint_results(first, second), design.intervals
    statistics: dict[str, CellStatistic] = {}
    found: dict[str, Estimate | Reason | None] = {}
    if not design.study.has_comparator:
        statistics = {"lr_positive_ratio": ratio_of_likelihood_ratios(True)}
        statistics["lr_negative_ratio"] = ratio_of_likelihood_ratios(False)
        for name, positive in (("ppv_ratio", True), ("npv_ratio", False)):
            if reason := design.reason_against_prevalence:
                found[name] = reason
            else:
                statistics[name] = ratio_of_predictive_values(positive, design.stated_prevalence)
    if rows.verification or rows.sampling:
        table = rows.weighted_table(results)
        return found | {name: table.withheld or intervals.weighted(each, table) for name, each in statistics.items()}
    joint = 1 * results[0] + 2 * results[1] + 3 * results[2] + 4 * results[3]
    cells = rows.tally_by_state(joint, 5)
    cases, controls = (tuple(cells[1:, state]) for state in (Truth.POSITIVE, Truth.NEGATIVE))
    found["sensitivity_ratio"] = intervals.paired_ratio(*cases)
    found["false_positive_ratio"] = intervals.paired_ratio(*controls)
    return found | {name: intervals.ratio_of_measures(each, cases, controls) for name, each in statistics.items()}


def _with_verdicts(pair: Comparison, first: PreparedTest, second: PreparedTest, auc: bool, rates: bool) -> Comparison:
    """Non-inferior where the lower limit of the difference is above minus the margin, in the AUC or in the rates."""
    settings, outcomes = first.design.study.analysis, dict[str, bool | Reason]()
    biased = first.design.reason_against_verdict
    if (
        auc
        and settings.margin
        and (pair.p is not None or pair.withheld.get("p") in (Reason.NESTED, Reason.FEW_EFFECTIVE))
    ):
        assert pair.auc_difference and pair.auc_difference.low is not None
        disputed = Reason.SPARSE_COMPARISON if pair.is_disputed else None
        outcomes["non_inferior"] = biased or disputed or bool(pair.auc_difference.low > -float(settings.margin))
    against = first.reason_against_claim or second.reason_against_claim or biased
    against = against or (Reason.CHOSEN_CUTOFF if first.is_chosen_here or second.is_chosen_here else None)
    for measure, margin in settings.margins if rates and settings.margins else ():
        if margin is not None:
            difference = getattr(pair, name := f"{measure}_difference")
            reason = against or (difference.withheld if difference else pair.withheld.get(name, Reason.UNDEFINED))
            reason = reason or (Reason.MCNEMAR_DISAGREES if pair.disagrees(measure, settings.confidence) else None)
            outcomes[f"{measure}_non_inferior"] = reason or bool(difference.low > -float(margin))
    as_errors = pair.intention_to_diagnose and _with_verdicts(pair.intention_to_diagnose, first, second, auc, rates)
    return _with(replace(pair, intention_to_diagnose=as_errors), **outcomes)


def _with(pair: Comparison, **outcomes: Any) -> Comparison:
    """With further fields, or the reasons for their absence."""
    fields = split_withheld(**outcomes)
    fields["withheld"] = {**pair.withheld, **fields["withheld"]}
    return replace(pair, **fields)


def _shared_figures(first: _ComparedTest, second: _ComparedTest) -> tuple[SharedFigures, ...]:
    """Each test in those with both results, where they lack many of the cases or controls behind its own figures."""
    shared = first.rows.analysable & second.rows.analysable
    groups = (
        each.rows.count * (each.rows.analysable & (each.rows.truth == state.value))
        for each in (first, second)
        for state in (Truth.POSITIVE, Truth.NEGATIVE)
    )
    if not any(group[~shared].sum() > _MOST_UNSHARED * group.sum() for group in groups):
        return ()
    tested = (first.rows.status == Status.USABLE.value) & (second.rows.status == Status.USABLE.value)

    def figures(prepared: PreparedTest) -> SharedFigures:
        if prepared.is_biased:
            return SharedFigures(None, None, None)
        assert prepared.rows
        tables = [accuracy_of(prepared.cross_table(each), prepared.design) for each in prepared.leading]
        out, inside = (table.verification_corrected or table for table in (tables[0], tables[-1]))
        area = prepared.area and (prepared.rows.weighted_area if prepared.is_weighted else prepared.area.plain)
        area = None if prepared.is_within_clusters else area
        return SharedFigures(*(each.value if each else None for each in (area, out.sensitivity, inside.specificity)))

    return tuple(figures(each.prepared.within(tested)) for each in (first, second))


def _compared_with_weights(
    rows: Rows, first: _Results, second: _Results, *, intervals: Intervals
) -> dict[str, Estimate | Reason | None]:
    """The weighted differences at the cut-offs, and the ratios of true and of false positives (Schatzkin 1987).

    The ratios need no reference standard in those negative on both tests. `first` and `second` are `results_at`.
    """
    results = _joint_results(first, second)
    table, either = rows.weighted_table(results), np.any(results[:3], axis=0)
    cases, controls = (rows.truth == state.value for state in (Truth.POSITIVE, Truth.NEGATIVE))
    unverified = int(rows.count[either & (rows.truth == Truth.UNVERIFIED.value)].sum())

    def ratio(state: Mask, start: int) -> Estimate | Reason | None:
        if rows.verification:
            cells = [rows.tally((result & state).astype(np.int64), 2)[1] for result in results]
            discordant, left_out = int(cells[0].sum() + cells[1].sum()), rows.verification.left_out
            if not could_move_ratio(unverified, discordant):
                return intervals.paired_ratio(*cells)
            if left_out is None or could_move_ratio(int(rows.count[either & left_out].sum()), discordant):
                return table.withheld or Reason.NONE_VERIFIED
        return intervals.weighted(lambda *cells: _ratio(*cells[start : start + 3]), table)

    return {
        "sensitivity_difference": table.withheld or intervals.weighted(lambda *cells: _excess(*cells[:4]), table),
        "specificity_difference": table.withheld or intervals.weighted(lambda *cells: -_excess(*cells[4:]), table),
        "sensitivity_ratio": ratio(cases, 0),
        "false_positive_ratio": ratio(controls, 4),
    }


def _ratio(first_only: Any, second_only: Any, both: Any) -> Any:
    return (first_only + both) / (second_only + both)


def _excess(first_only: Any, second_only: Any, both: Any, neither: Any) -> Any:
    return (first_only - second_only) / (first_only + second_only + both + neither)
