"""The measures of one cross-table."""

from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from rocreport.analysis.design import Design
from rocreport.analysis.intervals import Intervals, share, transformed
from rocreport.analysis.rows import CrossTable
from rocreport.designs.verification.formulas import rate_bounds
from rocreport.results.cutoffs import (
    Accuracy,
    Bounds,
    ExpectedCost,
    Rates,
    Reanalyses,
    VerificationBounds,
    VerificationCorrected,
)
from rocreport.results.evaluation import Headline
from rocreport.stats.counts.ratios import post_test_probability
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.optimism import recovered_ratio_limits
from rocreport.stats.roc.criteria import expected_cost
from rocreport.stats.roc.precision import f1_at, f1_from_share, f1_limits

RATES, _LIKELIHOOD_RATIOS = ("sensitivity", "specificity"), ("lr_positive", "lr_negative")
_NEED_PREVALENCE = ("accuracy", "ppv", "npv")


def accuracy_of(table: CrossTable, design: Design) -> Accuracy:
    """The four cells are head counts, whatever weights the measures have."""
    weighted = table.weighted
    intervals = design.intervals.among_verified(weighted is not None and not weighted.is_sample)
    has_ratios = not design.study.has_comparator
    if weighted and weighted.is_sample:
        ratios = (*_LIKELIHOOD_RATIOS, "dor") if has_ratios else ()
        measures = intervals.weighted_measures(weighted, *RATES, "false_positive_rate", "youden", *ratios)
    else:
        measures = _counted_measures(table, intervals, has_ratios)
        measures["verification_corrected"] = _verification_corrected(table, design)
        measures["verification_bounds"] = _verification_bounds(table)
    tp, fn, fp, tn = (int(cell.sum()) if intervals.counted else None for cell in table.two_by_two)
    found = Accuracy(tp=tp, fn=fn, fp=fp, tn=tn, indeterminate=_reanalyses(table, intervals), **measures)
    if design.study.has_comparator:
        return _with_agreement(found, table, design)
    found = _with_predictive_values(found, table, design)
    return _with_cost(replace(found, f1=_f1(table, design)) if found.accuracy else found, design)


def _f1(table: CrossTable, design: Design) -> Estimate | None:
    """At the prevalence that the predictive values hold at."""
    intervals, stated = design.intervals, design.stated_prevalence
    if table.weighted:
        return intervals.weighted(partial(f1_at, stated), table.weighted)
    tp, fn, fp, tn = table.two_by_two
    if stated:
        limits = partial(f1_limits, stated, z=intervals.z)
        return intervals.estimate(partial(f1_at, stated), limits, Method.MOVER_WILSON, (tp, fn), (fp, tn))
    found = intervals.proportion(tp, fn + fp)
    return found and transformed(found, f1_from_share)


def _counted_measures(table: CrossTable, intervals: Intervals, has_ratios: bool) -> dict[str, Any]:
    tp, fn, fp, tn = cells = table.two_by_two
    summed = intervals.weighted_accuracy((1, 1), *cells)
    measures = {
        "sensitivity": intervals.proportion(tp, fn),
        "specificity": intervals.proportion(tn, fp),
        "false_positive_rate": intervals.proportion(fp, tn),
        "youden": summed and transformed(summed, lambda total: total - 1),
    }
    if has_ratios:
        measures["lr_positive"] = intervals.likelihood_ratio(tp, fn, fp, tn)
        measures["lr_negative"] = intervals.likelihood_ratio(fn, tp, tn, fp)
        measures["dor"] = intervals.odds_ratio(*cells)
    return measures


def _verification_corrected(table: CrossTable, design: Design) -> VerificationCorrected | None:
    """None where too few are unverified to matter. It holds no estimates where they cannot be made."""
    if (weighted := table.weighted) is None:
        return None
    positive, negative = (int(cell.sum()) for cell in table.unverified)
    names = [*RATES, *_LIKELIHOOD_RATIOS, "prevalence"]
    if weighted.withheld:
        return VerificationCorrected(positive, negative, withheld=dict.fromkeys(names, weighted.withheld))
    if design.study.has_comparator:
        names = [*RATES]
    elif design.study.design == "case-control":
        names.remove("prevalence")
    return VerificationCorrected(positive, negative, **design.intervals.weighted_measures(weighted, *names))


def _verification_bounds(table: CrossTable) -> VerificationBounds | None:
    if table.weighted is None or table.weighted.withheld is not Reason.VERIFICATION_UNKNOWN:
        return None
    tp, fn, fp, tn, positive, negative = (int(cell.sum()) for cell in (*table.two_by_two, *table.unverified))
    sensitivity, specificity = rate_bounds(tp, fn, positive, negative), rate_bounds(tn, fp, negative, positive)
    return VerificationBounds(sensitivity and Bounds(*sensitivity), specificity and Bounds(*specificity))


def unbiased_rates(found: Accuracy) -> tuple[float, float] | None:
    """Sensitivity and specificity, corrected where the unverified matter."""
    rates = found.verification_corrected or found
    return (rates.sensitivity.value, rates.specificity.value) if rates.sensitivity and rates.specificity else None


def believed_ratios(headline: Headline) -> tuple[Estimate | None, Estimate | None]:
    """The likelihood ratios of a positive and a negative result that go with a headline's figures.

    Figures corrected for optimism have no counts, so their ratios' limits are recovered from those of the rates.
    """
    sensitivity, specificity = headline.sensitivity, headline.specificity
    if not (sensitivity and specificity):
        return None, None
    if headline.has_table_ratios:
        ratios = headline.table.verification_corrected or headline.table
        return ratios.lr_positive, ratios.lr_negative
    missed, false_alarms = (transformed(rate, lambda value: 1 - value) for rate in (sensitivity, specificity))
    return _ratio_of(sensitivity, false_alarms), _ratio_of(missed, specificity)


def _ratio_of(above: Estimate, below: Estimate) -> Estimate | None:
    if not (above.value or below.value):
        return None
    value = above.value / below.value if below.value else inf
    if above.low is None or above.high is None or below.low is None or below.high is None:
        return Estimate(value, withheld=above.withheld or below.withheld)
    limits = recovered_ratio_limits((above.value, above.low, above.high), (below.value, below.low, below.high))
    return Estimate(value, *limits, Method.MOVER_RATIO)


def _with_agreement(found: Accuracy, table: CrossTable, design: Design) -> Accuracy:
    intervals, weighted = design.intervals, table.weighted
    if reason := Reason.CASE_CONTROL if design.study.design == "case-control" else weighted and weighted.withheld:
        return replace(found, withheld=dict.fromkeys(("accuracy", "kappa"), reason))
    if weighted:
        return replace(found, **intervals.weighted_measures(weighted, "accuracy", "kappa"))
    tp, fn, fp, tn = cells = table.two_by_two
    overall = intervals.proportion(tp + tn, fn + fp)
    return replace(found, accuracy=overall, kappa=intervals.cohens_kappa(*cells))


def _with_predictive_values(found: Accuracy, table: CrossTable, design: Design) -> Accuracy:
    if reason := design.reason_against_prevalence:
        return replace(found, withheld=dict.fromkeys(_NEED_PREVALENCE, reason))
    intervals, stated, weighted = design.intervals, design.stated_prevalence, table.weighted
    tp, fn, fp, tn = cells = table.two_by_two
    if weighted and weighted.withheld:
        # Where everyone with one result was verified, its predictive value is a plain proportion.
        arms = {"ppv": (tp, fp), "npv": (tn, fn)}
        known: dict[str, Any] = {
            name: intervals.proportion(*arm)
            for (name, arm), unverified in zip(arms.items(), table.unverified, strict=True)
            if not (stated or unverified.any())
        }
        unknown = [name for name in (*_NEED_PREVALENCE, "verification_corrected") if name not in known]
        return replace(found, **known, withheld=dict.fromkeys(unknown, weighted.withheld))
    if stated:
        ratios = found.verification_corrected or found
        after_negative = post_test(ratios.lr_negative, stated)
        npv = after_negative and transformed(after_negative, lambda risk: 1 - risk)
        if weighted:
            accuracy = intervals.weighted(
                lambda tp, fn, fp, tn: stated * share(tp, fn) + (1 - stated) * share(tn, fp), weighted
            )
        else:
            accuracy = intervals.weighted_accuracy((stated, 1 - stated), *cells)
        return replace(found, accuracy=accuracy, ppv=post_test(ratios.lr_positive, stated), npv=npv, prevalence=stated)
    if weighted:
        accuracy, ppv, npv, prevalence = intervals.weighted_measures(weighted, *_NEED_PREVALENCE, "prevalence").values()
    else:
        accuracy, prevalence = intervals.proportion(tp + tn, fn + fp), intervals.proportion(tp + fn, fp + tn)
        ppv, npv = intervals.proportion(tp, fp), intervals.proportion(tn, fn)
    return replace(found, accuracy=accuracy, ppv=ppv, npv=npv, prevalence=prevalence.value if prevalence else None)


def post_test(ratio: Estimate | None, prevalence: float) -> Estimate | None:
    # A ratio of corrected rates is printed in no table, so its method is named with the probabilities.
    method = Method.MOVER_RATIO if ratio and ratio.method is Method.MOVER_RATIO else Method.BAYES
    return ratio and transformed(ratio, lambda value: post_test_probability(value, prevalence), method)


def _with_cost(found: Accuracy, design: Design) -> Accuracy:
    if (utilities := design.utilities) is None:
        return found
    rates, verification = unbiased_rates(found), design.development.verification
    if rates is None or design.prevalence is None:
        reason = found.withheld.get("verification_corrected") or (verification and verification.withheld)
        return replace(found, withheld={**found.withheld, "cost": reason or Reason.UNDEFINED})
    prevalence = float(design.prevalence)
    test, everyone, nobody = (expected_cost(utilities, prevalence, *point) for point in (rates, (1.0, 0.0), (0.0, 1.0)))
    return replace(found, cost=ExpectedCost(test, everyone, nobody, prevalence))


def _reanalyses(table: CrossTable, intervals: Intervals) -> Reanalyses | None:
    cases, controls = table.indeterminate
    if not (cases.any() or controls.any()):
        return None
    tp, fn, fp, tn = table.two_by_two
    if ways := table.with_indeterminate:
        as_positive, as_negative = (Rates(**intervals.weighted_measures(way, *RATES)) for way in ways)
    else:
        as_positive = Rates(intervals.proportion(tp + cases, fn), intervals.proportion(tn, fp + controls))
        as_negative = Rates(intervals.proportion(tp, fn + cases), intervals.proportion(tn + controls, fp))
    as_errors = Rates(as_negative.sensitivity, as_positive.specificity)
    return Reanalyses(int(cases.sum()), int(controls.sum()), as_positive, as_negative, as_errors)
