"""Everything that one test's bootstrap gives, from a single pass over its resamples."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import sqrt
from sys import float_info

import numpy as np

from rocreport.analysis.prepared import PreparedTest
from rocreport.results.evaluation import Resampling
from rocreport.results.plot_data import Band
from rocreport.stats.arrays import Floats, Ints
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling import optimism, resampled_limits
from rocreport.stats.resampling.bootstrap import Resamples, SecondLevelStatistic, Statistic, bootstrap
from rocreport.stats.resampling.resampled_limits import AreaRange, partial_area_interval
from rocreport.stats.roc.area import partial_area
from rocreport.stats.roc.choice import choose_again
from rocreport.stats.roc.curve import RocCurve, Sample
from rocreport.stats.weighting import at_effective_sizes
from rocreport.study.model import Analysis

# With fewer, the extreme results that a partial area rests on can all lie in one or two clusters.
_MANY_CLUSTERS = 30


@dataclass(frozen=True)
class Resampled:
    """`choices`, `optimism` and `groups` go by the cut-off's place in the study. `groups` has, for a rule by group,
    the resamples of each group that chose its own cut-off.

    `withheld` says why there were no resamples.
    `auc` is set only where the study asks for its bootstrap interval.
    """

    record: Resampling | None = None
    band: Band | None = None
    auc: Estimate | None = None
    partial_auc: Estimate | None = None
    choices: dict[int, Floats] = field(default_factory=dict)
    optimism: dict[int, Floats] = field(default_factory=dict)
    groups: dict[int, tuple["Resampled", ...]] = field(default_factory=dict)
    withheld: Reason | None = None


def partial_range(settings: Analysis) -> AreaRange | None:
    asked = settings.partial_auc
    if asked is None or (ends := asked.specificity or asked.sensitivity) is None:
        return None
    return "specificity" if asked.specificity else "sensitivity", float(min(ends)), float(max(ends))


def _area_statistics(settings: Analysis, curve: RocCurve) -> dict[str, Statistic]:
    statistics: dict[str, Statistic] = {}
    if settings.auc_interval == "bootstrap":
        statistics["auc"] = partial(_resampled_auc, curve.vertices())
    if over := partial_range(settings):
        statistics["partial_auc"] = partial(_resampled_partial_area, curve.vertices(), over)
    return statistics


def _resampled_auc(vertices: Ints, resamples: Resamples) -> Floats:
    tp, fp = resamples.cases.at(vertices), resamples.controls.at(vertices)
    twice = np.einsum("ij,ij->i", np.diff(fp), tp[:, 1:] + tp[:, :-1])  # whole numbers, so exact in any order
    return np.asarray(twice / (2 * tp[:, -1] * fp[:, -1]))


def _resampled_partial_area(vertices: Ints, over: AreaRange, resamples: Resamples) -> Floats:
    x, y = (state.at(vertices) / state.total for state in (resamples.controls, resamples.cases))
    return partial_area(x, y, *over)


def _whole_area(value: float, resampled: Floats, tail: float) -> Estimate:
    low, high = np.quantile(resampled, [tail, 1 - tail]).tolist()
    if high - low < 1e-12:
        return Estimate(value, withheld=Reason.NO_VARIANCE)
    return Estimate(value, low, high, Method.BOOTSTRAP, float(resampled.std(ddof=1)))


def _partial_area(
    sample: Sample,
    curve: RocCurve,
    over: AreaRange,
    resampled: Floats,
    sizes: tuple[float, float],
    z: float,
    tail: float,
) -> Estimate:
    value = float(partial_area(curve.false_positive_rate, curve.sensitivity, *over))
    if sample.cluster is not None and len(np.unique(sample.cluster)) < _MANY_CLUSTERS:
        return Estimate(value, se=float(resampled.std(ddof=1)), withheld=Reason.ONE_CLUSTER)
    return partial_area_interval(value, resampled, over, sizes, z, tail)


def resample(prepared: PreparedTest, on_progress: Callable[[int], None] = lambda _: None) -> Resampled:
    """In the development rows, each resample also repeats the choice of the cut-offs."""
    if prepared.rows is None or (area := prepared.area) is None:
        return Resampled(withheld=Reason.UNDEFINED if prepared.rows else Reason.CURVE_POINTS)
    settings, curve, intervals = prepared.design.study.analysis, prepared.curve, prepared.design.intervals
    if intervals.clustered and area.covariance is None:
        return Resampled(withheld=Reason.ONE_CLUSTER)
    if prepared.is_biased:
        return Resampled(withheld=Reason.PARTIAL_VERIFICATION)
    effect, df = area.design_effect, area.covariance.df if area.covariance else None
    widened, cautious_effect = curve, effect
    if curve.weighted:
        # The participants whom the sample may lack, and who widen the limits, could be the heaviest.
        widened, cautious_effect = at_effective_sizes(curve.weighted, *prepared.rows.weighted_area.least_sizes)
        curve, effect = at_effective_sizes(curve.weighted, *prepared.rows.weighted_area.effective_sizes)
    held_out, name = prepared.row_set.held_out, prepared.test.name + prepared.group
    statistics = {"band": resampled_limits.resampled_sensitivity, **_area_statistics(settings, curve)}
    if prepared.is_weighted or prepared.is_within_clusters:
        statistics.pop("auc", None)
    second_level: dict[str, SecondLevelStatistic] = {}
    requests = {} if held_out or prepared.inherited else dict(enumerate(prepared.requests))
    chosen = [index for index, request in requests.items() if not (request.typed or request.groups)]
    printed = np.array([prepared.point_of(prepared.thresholds[index][0]) for index in chosen])
    if chosen:
        losses = [prepared.loss(prepared.requests[index]) for index in chosen]
        choose = statistics["choices"] = partial(choose_again, curve=curve, among=prepared.candidates, losses=losses)
        statistics["at_printed"] = partial(optimism.rates_at, printed)
        second_level["second_level"] = partial(optimism.second_level, choose, printed)
    drawn = bootstrap(
        prepared.rows.sample,
        curve,
        statistics,
        second_level,
        resamples=settings.resamples,
        seed=settings.seed,
        name=f"{name}\0validation\0{prepared.row_set.name}" if held_out else name,
        on_progress=on_progress,
        weight=prepared.rows.sample_weight,
    )
    # Few clusters make resamples too alike, so the percentiles reach as far out as Student's t does.
    z = critical_value(intervals.confidence, df) * sqrt(1 + intervals.fitting)
    tail = max(two_sided_p(z) / 2, float_info.min)
    over, sizes = partial_range(settings), (widened.n_cases / cautious_effect, widened.n_controls / cautious_effect)
    found = Resampled(
        record=Resampling(settings.resamples),
        band=Band(
            resampled_limits.GRID, *resampled_limits.band_limits(widened, drawn["band"], z, tail, cautious_effect)
        ),
        auc=_whole_area(area.chosen.value, drawn["auc"], tail) if "auc" in drawn else None,
        partial_auc=over and _partial_area(prepared.rows.sample, curve, over, drawn["partial_auc"], sizes, z, tail),
        choices={index: drawn["choices"][:, column] for column, index in enumerate(chosen)},
        groups={
            index: tuple(Resampled() if part.requests[0].typed else resample(part) for part in prepared.groups(index))
            for index, request in requests.items()
            if request.groups and not request.typed
        },
    )
    if chosen:
        first_level = optimism.first_level(curve, printed, drawn["choices"], drawn["at_printed"])
        doubled = optimism.double_bootstrap(first_level, drawn["second_level"])
        found = replace(found, optimism=dict(zip(chosen, doubled, strict=True)))
    return found
