"""Results by state, and accuracy along the scale, on a grid that gives away no observed value."""

from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, inf, log10, sqrt

import numpy as np

from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.results.curves import Spread
from rocreport.results.plot_data import Distribution, Profile
from rocreport.stats.arrays import Floats, quantiles
from rocreport.stats.auc.limits import logit
from rocreport.stats.regression.logistic import expit
from rocreport.stats.rounding import round_step

_FEWEST_BINS, _MOST_BINS = 6, 40
# A scale from zero is drawn as logarithmic where it reaches this many medians beyond its median.
_SKEWED = 4
_FINER_PROFILE_FROM = 100
_CROWDED_AT_ONE = 0.99


def spread_of(prepared: PreparedTest) -> Spread:
    if not prepared.offers(Output.CURVE_SUMMARIES):
        return Spread()
    n_censored = 0 if prepared.offers(Output.HEAD_COUNTS) else None
    if (censored := prepared.scorer.readings.censored) is not None:
        n_censored = int(prepared.context.cohort.count[prepared.row_set.mask & (censored != 0)].sum())
    if not prepared.estimator.has_curve:
        return Spread(n_censored=n_censored)
    distribution, profile = _distribution_and_profile(prepared)
    found = Spread(continuous=prepared.is_continuous, n_censored=n_censored, distribution=distribution)
    return found if prepared.test.kind == "binary" else replace(found, profile=profile)


def _distribution_and_profile(prepared: PreparedTest) -> tuple[Distribution | None, Profile]:
    curve, scale = prepared.curve, prepared.scale
    if not prepared.offers(Output.HEAD_COUNTS):
        return None, _profile(prepared, scale.positions(curve.threshold[np.isfinite(curve.threshold)])[:: -scale.sign])
    values = scale.positions(curve.threshold[1:])[:: -scale.sign]
    if prepared.test.kind != "numeric":
        values = np.arange(len(prepared.test.levels) or 2, dtype=np.float64)
    if not prepared.is_continuous:
        return _by_category(prepared, values), _profile(prepared, values)

    count = np.diff(curve.tp + curve.fp)[:: -scale.sign]
    lowest, median, highest = quantiles(values, count, np.array([0, 0.5, 1]))
    logarithmic = bool(lowest >= 0 and median > 1e-300 and highest - median > _SKEWED * median)
    # A result of ">0" is held as the smallest float of all, and counts as a zero here.
    shown = values[values > 1e-300] if logarithmic else values
    edges = _edges(prepared, float(shown[0]), float(shown[-1]), logarithmic)
    cutoff = prepared.primary.rule.value
    if prepared.test.is_risk and isinstance(cutoff, float) and _CROWDED_AT_ONE < cutoff < 1:
        binned = _by_log_odds(prepared, values, cutoff)
    else:
        counts = _between(prepared, edges[1:-1])
        binned = Distribution(*counts, tuple(edges.tolist()), (), logarithmic, len(shown) < len(values))
    return binned, _profile(prepared, edges if count.sum() < _FINER_PROFILE_FROM else _halved(edges, logarithmic))


def _between(prepared: PreparedTest, inner_edges: Floats) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The cases in each bin, and the controls."""
    curve, sign = prepared.curve, prepared.scale.sign
    points = np.concatenate(([0], curve.points_at(_scores(prepared, inner_edges)[::-sign]), [curve.last]))
    positive, negative = (tuple(np.diff(reached[points])[::-sign].tolist()) for reached in (curve.tp, curve.fp))
    return positive, negative


def _by_log_odds(prepared: PreparedTest, risks: Floats, cutoff: float) -> Distribution:
    """For risks that would all lie in one bin. Those of 0 and 1 join the outer bins."""
    inside, origin = risks[(risks > 1e-300) & (risks < 1)].tolist(), logit(cutoff)
    start, end = (logit(pick([cutoff, *inside])) - origin for pick in (min, max))
    width = round_step(max(end - start, 1) / _MOST_BINS * 2)
    steps = np.arange(floor(start / width) - 1, floor(end / width) + 2)
    edges = origin + width * steps
    counts = _between(prepared, np.where(steps == 0, cutoff, expit(edges))[1:-1])
    return Distribution(*counts, tuple(edges.tolist()), log_odds=True)


def _by_category(prepared: PreparedTest, values: Floats) -> Distribution:
    curve, scale = prepared.curve, prepared.scale
    scores = scale.positions(values)
    reaching, beyond = curve.points_at(scores), curve.points_at(np.nextafter(scores, inf))
    positive, negative = (tuple((reached[reaching] - reached[beyond]).tolist()) for reached in (curve.tp, curve.fp))
    labels = ("negative", "positive") if prepared.test.kind == "binary" else prepared.test.levels
    return Distribution(positive, negative, categories=labels or tuple(map(scale.result_label, values.tolist())))


def _edges(prepared: PreparedTest, lowest: float, highest: float, logarithmic: bool) -> Floats:
    """Evenly spaced edges that reach beyond both ends, one of them at the primary cut-off if that lies nearby."""
    n = prepared.curve.n_cases + prepared.curve.n_controls
    bins = min(max(2 * sqrt(n), _FEWEST_BINS), _MOST_BINS)
    to_axis = log10 if logarithmic else float
    start, end = to_axis(lowest), to_axis(highest)
    width = round_step(max(end - start or abs(end) or bins, abs(end) * 1e-9, 1e-290) / bins)
    anchor, cutoff = float(logarithmic), prepared.primary.rule.value
    if isinstance(cutoff, float) and (cutoff > 0 or not logarithmic):
        is_nearby = start - width <= to_axis(cutoff) <= end + width
        anchor = cutoff if is_nearby else anchor
    origin = to_axis(anchor)
    steps = range(ceil((start - origin) / width - 1e-3) - 1, floor((end - origin) / width + 1e-3) + 2)
    if logarithmic:
        return np.array([10 ** (origin + step * width) if step else anchor for step in steps])
    return np.array([float(Fraction(repr(anchor)) + step * Fraction(repr(width))) for step in steps])


def _halved(edges: Floats, logarithmic: bool) -> Floats:
    middles = np.sqrt(edges[1:]) * np.sqrt(edges[:-1]) if logarithmic else (edges[1:] + edges[:-1]) / 2
    return np.sort(np.concatenate((edges, middles)))


def _scores(prepared: PreparedTest, positions: Floats) -> Floats:
    """Thresholds at these positions, on a continuous scale with the primary rule's own operator."""
    scores = prepared.scale.positions(positions)
    strict = prepared.primary.rule.operator in (">", "<") and prepared.is_continuous
    return np.nextafter(scores, inf) if strict else scores


def _with_cutoffs(prepared: PreparedTest, positions: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """The grid with the reported cut-offs in it, so that the drawn lines pass through the printed figures."""
    by_position = dict(zip(positions.tolist(), scores.tolist(), strict=True))
    for threshold, *_ in reversed(prepared.thresholds):
        if isinstance(value := threshold.rule.value, float) and positions[0] <= value <= positions[-1]:
            by_position[value] = threshold.score
    with_cutoffs, their_scores = np.array(sorted(by_position.items())).T
    return with_cutoffs, their_scores


def _profile(prepared: PreparedTest, positions: Floats) -> Profile:
    curve, scale = prepared.curve.estimated, prepared.scale
    scores = _scores(prepared, positions)
    if prepared.is_continuous:
        positions, scores = _with_cutoffs(prepared, positions, scores)
    allowed = scale.allows(scores)
    points = curve.points_at(scores[allowed])
    sensitivity, specificity = curve.tp[points] / curve.n_cases, 1 - curve.fp[points] / curve.n_controls
    return Profile(positions[allowed], sensitivity, specificity, prepared.cost_at(sensitivity, specificity))
