"""The table of thresholds: a short one for print, and the whole one for the audit."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.core.prepared import PreparedTest
from rocreport.core.rules import Scale, Threshold
from rocreport.data.cohort import Cohort
from rocreport.results.cutoffs import OperatingPoint
from rocreport.results.evaluation import Evaluation
from rocreport.results.serialise import agreement_name
from rocreport.results.study import Results
from rocreport.stats.arrays import Floats
from rocreport.stats.roc.criteria import distance_to_corner, youden_index
from rocreport.stats.rounding import roundest

_MOST_LISTED = 22
_MOST_ROUND_NUMBERS = 12
# Between two round thresholds lie about this many participants, or more.
_BETWEEN_ROWS = 4


def short_table(prepared: PreparedTest) -> tuple[OperatingPoint, ...]:
    """The study's own cut-offs among the others, most lenient first, and one row for each point."""
    others = _at_round_numbers(prepared) if prepared.is_continuous else _at_observed_values(prepared)
    own = [tied[0] for tied in reversed(prepared.thresholds) if tied[0].rule.value is not None]
    by_point = {rule.point_on(prepared.curve): rule for rule in (*others, *own) if prepared.scale.allows(rule.score)}
    return tuple(prepared.operating_point(by_point[point]) for point in sorted(by_point, reverse=True))


def _at_observed_values(prepared: PreparedTest) -> list[Threshold]:
    points = np.flatnonzero(np.isfinite(prepared.curve.threshold))
    if len(points) > _MOST_LISTED:
        points = points[np.linspace(0, len(points) - 1, _MOST_LISTED).astype(np.int64)]
    return [prepared.scale.observed(prepared.curve, int(point)) for point in points]


def _at_round_numbers(prepared: PreparedTest) -> list[Threshold]:
    curve, scale = prepared.curve, prepared.scale
    n = curve.n_cases + curve.n_controls
    shares = np.linspace(0.02, 0.98, min(_MOST_ROUND_NUMBERS, n // _BETWEEN_ROWS) + 1)
    bounds = np.unique(curve.threshold[np.searchsorted(curve.tp + curve.fp, shares * n)]).tolist()
    inner = [score for low, high in pairwise(bounds) if (score := roundest(low, high)) < high]
    return [scale.at(scale.sign * score) for score in inner]


def full_table(results: Results, found: Evaluation, cohort: Cohort) -> dict[str, NDArray[Any]]:
    """A row for every observed value, most lenient first. "Nobody" closes the table, with no operator or threshold."""
    curve = found.observed_curve
    assert curve is not None
    test = next(test for test in results.study.tests if test.name == found.name)
    scale = Scale.of(test, cohort.readings[test.name])
    listed = np.isfinite(curve.threshold)
    listed[0] = found.kind != "curve"
    points = np.flatnonzero(listed)[::-1]
    operator, threshold = _rule_columns(scale, curve.threshold[points], bool(found.spread.n_censored))
    tp, fp = curve.tp[points], curve.fp[points]
    rates = curve.estimated
    sensitivity, specificity = rates.sensitivity[points], (rates.n_controls - rates.fp[points]) / rates.n_controls
    counts = {"tp": tp, "fp": fp, "fn": curve.n_cases - tp, "tn": curve.n_controls - fp}
    name = agreement_name if results.study.has_comparator else str
    return {
        "operator": operator,
        "threshold": threshold,
        **({} if found.kind == "curve" else counts),
        name("sensitivity"): sensitivity,
        name("specificity"): specificity,
        "youden": youden_index(sensitivity, specificity),
        "distance": distance_to_corner(sensitivity, specificity),
    }


def _rule_columns(scale: Scale, scores: Floats, censored: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """Thresholds are floats, with NaN for "nobody"; or else objects, where some are labels."""
    finite = np.isfinite(scores)
    operator = np.where(finite, scale.at(0).rule.operator or "", "")
    values = np.where(finite, scale.positions(scores), np.nan)
    if scale.test.kind in ("ordinal", "binary"):
        labels = scale.test.levels or ("negative", "positive")
        return operator, np.array([labels[int(value)] for value in values[finite]] + [""], dtype=object)
    if censored:
        return operator, np.array([*map(scale.result_label, values[finite].tolist()), ""], dtype=object)
    return operator, values
