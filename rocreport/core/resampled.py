"""Everything that one test's bootstrap gives, from a single pass over its resamples."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import sqrt
from sys import float_info

import numpy as np

from rocreport.core.estimator import BootstrapPlan, Estimator, Output
from rocreport.core.prepared import PreparedTest
from rocreport.results.curves import Resampling
from rocreport.results.plot_data import Band
from rocreport.stats.arrays import Floats, Ints
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling import optimism, resampled_limits
from rocreport.stats.resampling.bootstrap import Resamples, SecondLevelStatistic, Statistic, bootstrap
from rocreport.stats.resampling.resampled_limits import AreaRange, partial_area_interval
from rocreport.stats.roc.area import partial_area
from rocreport.stats.roc.choice import choose_again
from rocreport.study.model import AnalysisSettings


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


def partial_range(settings: AnalysisSettings) -> AreaRange | None:
    asked = settings.partial_auc
    if asked is None or (ends := asked.specificity or asked.sensitivity) is None:
        return None
    return "specificity" if asked.specificity else "sensitivity", float(min(ends)), float(max(ends))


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


def resample(prepared: PreparedTest, on_progress: Callable[[int], None] = lambda _: None) -> Resampled:
    """In the development rows, each resample also repeats the choice of the cut-offs."""
    if (area := prepared.area) is None:
        return Resampled(withheld=Reason.UNDEFINED)
    estimator, settings = prepared.estimator, prepared.study.analysis
    if isinstance(plan := estimator.bootstrap_plan(area), Reason):
        return Resampled(withheld=plan)
    held_out, name = prepared.row_set.held_out, prepared.test.name + prepared.group
    statistics: dict[str, Statistic] = {"band": resampled_limits.resampled_sensitivity}
    can_resample_auc = prepared.offers(Output.BOOTSTRAP_AUC) and not prepared.reason_against_curve_area
    if settings.auc_interval == "bootstrap" and can_resample_auc:
        statistics["auc"] = partial(_resampled_auc, plan.curve.vertices())
    if over := partial_range(settings):
        statistics["partial_auc"] = partial(_resampled_partial_area, plan.curve.vertices(), over)
    second_level: dict[str, SecondLevelStatistic] = {}
    requests = {} if held_out or prepared.inherited else dict(enumerate(prepared.requests))
    chosen = [index for index, request in requests.items() if not (request.typed or request.groups)]
    printed = np.array([prepared.thresholds[index][0].point_on(prepared.curve) for index in chosen])
    if chosen:
        losses = [prepared.loss(prepared.requests[index]) for index in chosen]
        choose = partial(choose_again, curve=plan.curve, among=prepared.candidates, losses=losses)
        statistics |= {"choices": choose, "at_printed": partial(optimism.rates_at, printed)}
        second_level["second_level"] = partial(optimism.second_level, choose, printed)
    drawn = bootstrap(
        plan.sample,
        plan.curve,
        statistics,
        second_level,
        resamples=settings.resamples,
        seed=settings.seed,
        name=f"{name}\0validation\0{prepared.row_set.name}" if held_out else name,
        on_progress=on_progress,
        weight=plan.weight,
    )
    # Few degrees of freedom make resamples too alike, so the percentiles reach as far out as Student's t does.
    z = critical_value(estimator.confidence, plan.df) * sqrt(1 + estimator.fitting)
    tail = max(two_sided_p(z) / 2, float_info.min)
    band_limits = resampled_limits.band_limits(plan.cautious_curve, drawn["band"], z, tail, plan.design_effect)
    doubled = []
    if chosen:
        first_level = optimism.first_level(plan.curve, printed, drawn["choices"], drawn["at_printed"])
        doubled = list(optimism.double_bootstrap(first_level, drawn["second_level"]))
    return Resampled(
        record=Resampling(settings.resamples),
        band=Band(resampled_limits.GRID, *band_limits),
        auc=_whole_area(area.value, drawn["auc"], tail) if "auc" in drawn else None,
        partial_auc=over and _partial_area(estimator, plan, over, drawn["partial_auc"], z, tail),
        choices={index: drawn["choices"][:, column] for column, index in enumerate(chosen)},
        optimism=dict(zip(chosen, doubled, strict=True)),
        groups={
            index: tuple(Resampled() if part.requests[0].typed else resample(part) for part in prepared.groups(index))
            for index, request in requests.items()
            if request.groups and not request.typed
        },
    )


def _partial_area(
    estimator: Estimator, plan: BootstrapPlan, over: AreaRange, resampled: Floats, z: float, tail: float
) -> Estimate:
    value = float(partial_area(plan.curve.false_positive_rate, plan.curve.sensitivity, *over))
    if reason := estimator.reason_against(Output.PARTIAL_AUC_LIMITS):
        return Estimate(value, se=float(resampled.std(ddof=1)), withheld=reason)
    sizes = plan.cautious_curve.n_cases / plan.design_effect, plan.cautious_curve.n_controls / plan.design_effect
    return partial_area_interval(value, resampled, over, sizes, z, tail)
