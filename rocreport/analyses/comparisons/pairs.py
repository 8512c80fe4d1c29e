"""Which pairs of tests are compared, what is added to each comparison, and its verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import combinations
from sys import float_info
from typing import Any

import numpy as np

from rocreport.analyses.curve.fixed_rates import compared_at_fixed_rates
from rocreport.analyses.panel.scorer import Panel
from rocreport.core.estimator import Output
from rocreport.core.evaluate import evaluate
from rocreport.core.pairs import Pair, compare_pair, covariance_of_differences, in_rows, reason_against_area_test
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import cases_and_controls
from rocreport.data.cohort import Status, Truth
from rocreport.results import split_withheld
from rocreport.results.comparisons import Comparison, LikelihoodRatio, Omnibus, SharedFigures
from rocreport.stats.auc import differences
from rocreport.stats.distributions import chi_squared_p
from rocreport.stats.estimate import Reason

# With more tests than this, the report shows only the first against each of the others.
_MOST_IN_PAIRS = 4
# Two tests' figures are of different people where over this share of one's cases, or controls, lack the other's result.
_MOST_UNSHARED = 0.1


def compare(tests: Sequence[PreparedTest]) -> tuple[tuple[Comparison, ...], Omnibus | None]:
    """Picks the pairs, judges them by the margins and adjusts their P values. The tests must be in one set of rows."""
    if not tests[0].offers(Output.COMPARISONS):
        return (), None
    places, wanted = range(len(tests)), tests[0].study.compared_with
    named = next((place for place in places if wanted and tests[place].test.name == wanted.name), None)
    chosen = combinations(places, 2) if named is None else [(place, named) for place in places if place != named]
    # Non-inferiority is a claim about one test, and no study claims it of every pair in the order of its file.
    leader = next((place for place in places if tests[place].test.kind != "binary"), None)
    with_errors, found = cache(_with_errors), []
    for first, second in chosen:
        pair = Pair(tests[first], tests[second], shown=named is not None or len(tests) <= _MOST_IN_PAIRS or first == 0)
        as_errors = Pair(with_errors(pair.first), with_errors(pair.second)) if pair.shown else pair
        judges = {"auc": named is not None or first == leader, "rates": named is not None or first == 0}
        found.append(_with_verdicts(_comparison(pair, as_errors), pair, **judges))
    everything = dict(enumerate(found))
    adjusted = _holm(everything) | _holm({index: each for index, each in everything.items() if each.shown})
    return tuple(replace(each, p_adjusted=adjusted.get(index)) for index, each in everything.items()), _omnibus(tests)


def _holm(pairs: Mapping[int, Comparison]) -> dict[int, float]:
    tested = {index: pair.p for index, pair in pairs.items() if pair.p is not None}
    return dict(zip(tested, differences.holm(list(tested.values())), strict=True))


def _comparison(pair: Pair, as_errors: Pair) -> Comparison:
    """`as_errors` is the same pair, unless either test has indeterminate results."""
    intention_to_diagnose = None
    if as_errors != pair:
        intention_to_diagnose = _with(compare_pair(as_errors), **compared_at_fixed_rates(as_errors))
    return _with(
        compare_pair(pair, with_ratios=pair.shown and pair.first.offers(Output.PAIRED_RATIOS)),
        shown=pair.shown,
        **compared_at_fixed_rates(pair),
        **pair.first.estimator.pair_findings(pair),
        likelihood_ratio=_likelihood_ratio(pair.first, pair.second) or _likelihood_ratio(pair.second, pair.first),
        shared=_shared_figures(pair) if pair.shown else (),
        intention_to_diagnose=intention_to_diagnose,
    )


def _with_errors(test: PreparedTest) -> PreparedTest:
    """With each indeterminate result as the worst possible one for its state."""
    rows = test.rows
    unclear = rows.status == Status.INDETERMINATE.value
    if not (unclear & (rows.truth <= Truth.POSITIVE.value)).any():
        return test
    worst = np.where(rows.truth == Truth.POSITIVE.value, -float_info.max, float_info.max)
    status = np.where(unclear, np.int8(Status.USABLE), rows.status)
    rows = replace(rows, score=np.where(unclear, worst, rows.score), status=status)
    return replace(test, estimator=replace(test.estimator, rows=rows))


def _likelihood_ratio(larger: PreparedTest, smaller: PreparedTest) -> LikelihoodRatio | Reason | None:
    # An inherited fit is that of other rows.
    if isinstance(larger.scorer, Panel) and not larger.inherited:
        return larger.scorer.likelihood_ratio(smaller.scorer)
    return None


def _shared_figures(pair: Pair) -> tuple[SharedFigures, ...]:
    """Each test in those with both results, where they lack many of the cases or controls behind its own figures."""
    both = pair.first.rows, pair.second.rows
    groups = (rows.count * (rows.analysable & state) for rows in both for state in cases_and_controls(rows.truth))
    if not any(group[~pair.shared].sum() > _MOST_UNSHARED * group.sum() for group in groups):
        return ()

    def figures(test: PreparedTest) -> SharedFigures:
        found = evaluate(test).headline
        area = None if test.reason_against_curve_area else found.auc
        return SharedFigures(*(each.value if each else None for each in (area, found.sensitivity, found.specificity)))

    return figures(pair.first.within(pair.tested)), figures(pair.second.within(pair.tested))


def _with_verdicts(found: Comparison, pair: Pair, auc: bool, rates: bool) -> Comparison:
    """Non-inferior where the lower limit of the difference is above minus the margin, in the AUC or in the rates."""
    first, second, outcomes = pair.first, pair.second, dict[str, bool | Reason]()
    settings, biased = first.study.analysis, first.context.design.reason_against_verdict

    def verdict(measure: str, lower_limit: float, margin: Decimal) -> bool | Reason:
        disputes = (test.estimator.dispute(found, measure) for test in (first, second))
        return next(filter(None, disputes), None) or bool(lower_limit > -float(margin))

    # Those two reasons leave the interval sound.
    has_interval = found.p is not None or found.withheld.get("p") in (Reason.NESTED, Reason.FEW_EFFECTIVE)
    if auc and settings.margin and has_interval and found.auc_difference and found.auc_difference.low is not None:
        outcomes["non_inferior"] = biased or verdict("auc", found.auc_difference.low, settings.margin)
    against = first.reason_against_claim or second.reason_against_claim or biased
    against = against or (Reason.CHOSEN_CUTOFF if first.is_chosen_here or second.is_chosen_here else None)
    for measure, margin in settings.margins if rates and settings.margins else ():
        if margin is not None:
            difference = getattr(found, name := f"{measure}_difference")
            reason = against or (difference.withheld if difference else found.withheld.get(name, Reason.UNDEFINED))
            outcomes[f"{measure}_non_inferior"] = reason or verdict(measure, difference.low, margin)
    as_errors = found.intention_to_diagnose and _with_verdicts(found.intention_to_diagnose, pair, auc, rates)
    return _with(found, intention_to_diagnose=as_errors, **outcomes)


def _with(pair: Comparison, **outcomes: Any) -> Comparison:
    """With further fields, or the reasons for their absence."""
    fields = split_withheld(**outcomes)
    fields["withheld"] = {**pair.withheld, **fields["withheld"]}
    return replace(pair, **fields)


def _omnibus(everyone: Sequence[PreparedTest]) -> Omnibus | None:
    """Whether the AUCs of three or more tests differ, in those who have every result."""
    tests = [test for test in everyone if test.test.kind != "binary"]
    if len(tests) < 3 or not tests[0].offers(Output.OMNIBUS):
        return None
    shared = np.logical_and.reduce([test.rows.analysable for test in tests])
    tests, n = in_rows(tests, shared), int(tests[0].rows.count[shared].sum())
    against = reason_against_area_test(tests)
    if against or not tests[0].estimator.has_curve:
        return Omnibus(n, None, None, None, against or Reason.UNDEFINED)
    covariance = covariance_of_differences(tests, any(Pair(*two).are_alike for two in combinations(tests, 2)))
    if covariance is None:
        return Omnibus(n, None, None, None, Reason.TOO_FEW)
    first, *others = (test.area for test in tests if test.area)
    contrasts = np.array([first.value - area.value for area in others])
    statistic, df = differences.wald_chi_squared(contrasts, covariance.matrix)
    if not df or (covariance.df is not None and covariance.df < df):
        return Omnibus(n, None, None, None, Reason.TOO_FEW if df else Reason.NO_VARIANCE)
    plain_p = differences.hotelling_p(statistic, df, covariance.df) if covariance.df else chi_squared_p(statistic, df)
    # The chi-square test rejects too often with few participants, or with many tests for their number.
    is_large = covariance.df is None and min(first.sizes) >= differences.LARGE_GROUP * max(df - 1, 1)
    if is_large or tests[0].study.analysis.auc_interval == "delong":
        return Omnibus(n, statistic, df, plain_p, covariance_df=covariance.df, delong_p=plain_p)
    if covariance.df is not None:
        # As for two AUCs, clusters that happen to agree must not give more precision than independent rows would.
        statistic = min(statistic, differences.wald_chi_squared(contrasts, covariance.independent)[0])
    covariance_df = covariance.df or differences.variance_df(covariance, *first.sizes)
    if covariance_df < df - 1e-9:
        return Omnibus(n, None, None, None, Reason.TOO_FEW)
    p = differences.hotelling_p(statistic, df, covariance_df)
    return Omnibus(n, statistic, df, p, covariance_df=covariance_df, delong_p=plain_p)
