"""Summaries of precision and recall: F1, and limits for the average precision."""

from math import hypot, sqrt
from typing import Any

from rocreport.stats.arrays import Limits
from rocreport.stats.auc.limits import logit_limits
from rocreport.stats.counts.proportions import wilson


def f1_from_share(share: Any) -> Any:
    """F1 from TP/(TP + FP + FN). That is a proportion, so its limits give those of F1."""
    return 2 * share / (1 + share)


def f1_at(prevalence: float | None, tp: Any, fn: Any, fp: Any, tn: Any) -> Any:
    """F1 in a population with this prevalence, or else in the table's own."""
    if prevalence is None:
        return f1_from_share(tp / (tp + fn + fp))
    return _f1_of_rates(prevalence, tp / (tp + fn), fp / (fp + tn))


def _f1_of_rates(prevalence: float, sensitivity: Any, false_positive_rate: Any) -> Any:
    return f1_from_share(prevalence * sensitivity / (prevalence + (1 - prevalence) * false_positive_rate))


def f1_limits(prevalence: float, tp: float, fn: float, fp: float, tn: float, z: float) -> Limits:
    """At a stated prevalence, by variance recovery from Wilson's limits for the two rates (Zou and Donner 2008)."""
    sensitivity, false_alarms = tp / (tp + fn), fp / (fp + tn)
    value = _f1_of_rates(prevalence, sensitivity, false_alarms)
    by_cases = [_f1_of_rates(prevalence, limit, false_alarms) - value for limit in wilson(tp, tp + fn, z)]
    by_controls = [_f1_of_rates(prevalence, sensitivity, limit) - value for limit in wilson(fp, fp + tn, z)]
    below, above = map(hypot, by_cases, reversed(by_controls))
    return max(0.0, value - below), min(1.0, value + above)


def average_precision_limits(value: float, cases: float, z: float) -> Limits:
    """Boyd, Eng and Page's (2013) logit limits, for an average precision strictly between 0 and 1."""
    return logit_limits(value, sqrt(value * (1 - value) / cases), z)
