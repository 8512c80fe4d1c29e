"""Where a test pays, and how that moves with the costs and the prevalence."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.results.cutoffs import Accuracy
from rocreport.results.decisions import Consequences, CostShift, Indifference, UsefulRange
from rocreport.results.plot_data import DecisionCurve
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.choice import exact_loss, losses_along, optima
from rocreport.stats.roc.criteria import Utilities, indifference_intercept, indifference_slope, least_cost, net_benefit

_RATIO_FACTORS = (Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2), Fraction(4))
_ODDS_FACTORS = (Fraction(1, 3), Fraction(1), Fraction(3))


def consequences_of(prepared: PreparedTest, primary: Accuracy) -> Consequences:
    context, decisions = prepared.context, _decision_curve(primary, prepared)
    if not (context.utilities and prepared.estimator.has_curve):
        return Consequences(decision_curve=decisions)
    reason = prepared.reason_against(Output.CURVE_READINGS) or context.development.prevalence.withheld
    if reason or context.prevalence is None:
        withheld = dict.fromkeys(("indifference", "useful_range", "cost_shifts"), reason or Reason.UNDEFINED)
        return Consequences(decision_curve=decisions, withheld=withheld)
    found = Consequences(indifference=_indifference(prepared), decision_curve=decisions)
    if prepared.test.kind == "binary":
        return found
    shifts = _cost_shifts(prepared, context.utilities, context.prevalence)
    return replace(found, useful_range=_useful_range(prepared), cost_shifts=shifts)


def _indifference(prepared: PreparedTest) -> Indifference:
    slope = prepared.slope
    sensitivity, specificity = prepared.rates(prepared.best(least_cost(slope))[0])
    touching = sensitivity - slope * (1 - specificity)
    return Indifference(float(slope), float(indifference_intercept(slope)), float(touching))


def _useful_range(prepared: PreparedTest) -> UsefulRange | None:
    """None where no cut-off costs less than both "everyone" and "nobody"."""
    curve, scale, loss = prepared.curve.estimated, prepared.scale, least_cost(prepared.slope)
    to_beat = min(exact_loss(curve, loss, point) for point in (0, curve.last))
    if prepared.curve.weighted:
        to_beat -= to_beat // 10**7  # weighted rates are rounded, which must not make a tie pay
    rough = losses_along(curve, loss)
    pays = rough < float(to_beat)
    for point in np.flatnonzero(np.isclose(rough, float(to_beat), rtol=1e-9, atol=0)):
        pays[point] = exact_loss(curve, loss, int(point)) < to_beat
    points = np.flatnonzero(pays & scale.allows(curve.threshold))
    if not len(points):
        return None
    low, high = scale.range_between(prepared.curve, int(points[0]), int(points[-1]))
    return UsefulRange(low, high, gaps=bool(points[-1] - points[0] >= len(points)))


def _cost_shifts(prepared: PreparedTest, utilities: Utilities, stated: Fraction) -> tuple[CostShift, ...]:
    rules = zip(prepared.requests, prepared.thresholds, strict=True)
    chosen = [tied[0] for request, tied in rules if not (request.typed or request.groups)]
    printed = {threshold.point_on(prepared.curve): threshold for threshold in chosen}
    shifts = []
    for odds_factor in _ODDS_FACTORS:
        prevalence = stated * odds_factor / (stated * odds_factor + 1 - stated)
        for factor in _RATIO_FACTORS:
            ratio = utilities.cost_ratio * factor
            loss = least_cost(indifference_slope(ratio, prevalence))
            point = optima(prepared.curve.estimated, prepared.candidates, loss)[0]
            threshold = printed.get(point) or prepared.scale.chosen_hiding_extreme(prepared.curve, point)
            # A point's own cost is at the study's costs, which would mislead beside these.
            best = replace(prepared.operating_point(threshold), cost=None)
            shifts.append(CostShift(float(ratio), float(prevalence), factor == odds_factor == 1, best))
    return tuple(shifts)


def _decision_curve(primary: Accuracy, prepared: PreparedTest) -> DecisionCurve | None:
    rates, prevalence = primary.unbiased_rates, float(prepared.row_set.prevalence.estimated or 0)
    if rates is None or not prevalence or not (prepared.context.utilities or prepared.study.analysis.decision_curve):
        return None
    threshold = np.linspace(0, 0.99, 100)
    test, everyone = net_benefit(threshold, prevalence, *rates), net_benefit(threshold, prevalence, 1, 0)
    return DecisionCurve(prevalence, threshold, test, everyone)
