"""What a result means: where the condition is rarer or commoner than in the study, and within a range of results."""

from decimal import Decimal
from itertools import pairwise
from math import inf

import numpy as np

from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import count_states
from rocreport.core.two_by_two import post_test, predictive_values
from rocreport.results.decisions import ByInterval, PostTest, Predictive, PredictiveValues, ResultInterval
from rocreport.results.evaluation import Evaluation, Headline
from rocreport.results.plot_data import PredictiveCurves
from rocreport.stats.estimate import Estimate, Method, transformed
from rocreport.stats.resampling.optimism import recovered_ratio_limits
from rocreport.stats.roc.area import precision

_USUAL_PREVALENCES = tuple(map(Decimal, ("0.01", "0.05", "0.1", "0.25", "0.5")))


def predictive_of(prepared: PreparedTest, found: Evaluation) -> Predictive:
    """From the figures to believe. With zones, a negative result rules out and a positive one rules in."""
    study = prepared.study
    if study.has_comparator or study.matched_on or not prepared.offers(Output.PREDICTIVE_VALUES):
        return Predictive()
    positive, _ = believed_ratios(found.headline_at(found.primary_cutoffs[-1]))
    _, negative = believed_ratios(found.headline_at(found.primary))
    if not (positive or negative):
        return Predictive()
    asked = map(float, sorted(set(study.analysis.prevalences or _USUAL_PREVALENCES)))
    after = None
    if (before := found.primary.prevalence) and before != 1:
        after = PostTest(before, positive, negative, post_test(positive, before), post_test(negative, before))
    values = tuple(PredictiveValues(each, *predictive_values(positive, negative, each)) for each in asked)
    return Predictive(predictive_values=values, post_test=after, predictive_curves=_predictive_curves(found))


def _predictive_curves(found: Evaluation) -> PredictiveCurves | None:
    """With zones, the NPV is that of ruling out and the PPV that of ruling in."""
    out, inside = found.primary.unbiased_rates, found.primary_cutoffs[-1].unbiased_rates
    if out is None or inside is None:
        return None
    # Closer together near both ends, where the curves bend most.
    prevalence = (1 - np.cos(np.linspace(0, np.pi, 82)[1:-1])) / 2
    with np.errstate(invalid="ignore"):
        ppv = precision(inside[0], 1 - inside[1], prevalence)
        npv = precision(out[1], 1 - out[0], 1 - prevalence)
    return PredictiveCurves(prevalence, ppv, npv)


def by_interval(prepared: PreparedTest) -> ByInterval:
    """From least to most suggestive. Where the curve is biased, the ratios would be too, and are left out."""
    edges = sorted(map(prepared.scale.at, set(prepared.test.interval_edges)), key=lambda edge: edge.score)
    if not edges:
        return ByInterval()
    rules = [None, *(edge.rule for edge in edges), None]
    scores = [-inf, *(edge.score for edge in edges), inf]
    rows, reason, intervals = prepared.rows, prepared.reason_against(Output.CURVE_READINGS), []
    for (start, low), (end, high) in pairwise(zip(rules, scores, strict=True)):
        inside, ratio, probability = (rows.score >= low) & (rows.score < high), None, None
        if not reason:
            found = prepared.estimator.table(inside, rows.usable & ~inside).accuracy(prepared.context)
            ratio, probability = found.unbiased.lr_positive, found.ppv
        states = count_states(rows, inside)
        intervals.append(ResultInterval(start, end, states.positive, states.negative, ratio, probability))
    return ByInterval(intervals=tuple(intervals), withheld={"intervals": reason} if reason else {})


def believed_ratios(headline: Headline) -> tuple[Estimate | None, Estimate | None]:
    """The likelihood ratios of a positive and a negative result that go with a headline's figures.

    Figures corrected for optimism have no counts, so their ratios' limits are recovered from those of the rates.
    """
    sensitivity, specificity = headline.sensitivity, headline.specificity
    if not (sensitivity and specificity):
        return None, None
    if headline.has_table_ratios:
        ratios = headline.table.unbiased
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
