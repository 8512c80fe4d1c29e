"""Each cut-off asked for: its rule, its accuracy, how far to trust a chosen one, and the zones between two."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.core.resampled import Resampled
from rocreport.core.rows import count_people, count_states
from rocreport.core.rules import Threshold
from rocreport.core.two_by_two import RATES, TwoByTwo
from rocreport.data.cohort import Status, Truth
from rocreport.results import split_withheld
from rocreport.results.cutoffs import Corrected, Cutoff, CutoffInterval, Rates, Reanalyses, Zone, Zones
from rocreport.stats.arrays import Mask
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.optimism import shifted_limits
from rocreport.stats.roc.choice import middle_choices, share_with_no_cutoff

_OFTEN, _LARGE_GROUP = 0.05, 30


def cutoffs_of(prepared: PreparedTest, resampled: Resampled | None) -> tuple[Cutoff, ...]:
    """`resampled` is None where only the counts and their measures are wanted."""
    return tuple(_cutoff(prepared, index, resampled) for index in range(len(prepared.thresholds)))


def _cutoff(prepared: PreparedTest, index: int, resampled: Resampled | None) -> Cutoff:
    request, (threshold, *ties) = prepared.requests[index], prepared.thresholds[index]
    table = prepared.estimator.table_at(threshold)
    accuracy = replace(table.accuracy(prepared.context), indeterminate=_reanalyses(prepared, threshold))
    found = Cutoff(
        **vars(threshold.rule),
        **vars(accuracy),
        criterion=request.criterion,
        prespecified=request.prespecified if request.typed else False,
        minimum=request.stated_minimum,
        zone=request.zone,
        ties=tuple(map(prepared.operating_point, ties)),
    )
    if resampled is None:
        return found
    parts = prepared.groups(index) if request.groups else []
    of_parts = resampled.groups.get(index) or [Resampled(withheld=resampled.withheld)] * len(parts)
    by_group = tuple(_cutoff(part, 0, own) for part, own in zip(parts, of_parts, strict=True))
    if any(map(_is_too_small_to_show, parts)):
        found = replace(found, withheld={**found.withheld, "by_group": Reason.TOO_FEW})
    else:
        found = replace(found, by_group=by_group)
    # "Everyone" and "nobody" do in new participants exactly what they did here.
    if prepared.row_set.held_out or not request.chosen or threshold.rule.calls:
        return found
    if index in resampled.choices and prepared.offers(Output.CUTOFF_RANGE):
        found = replace(found, interval=_interval(prepared, index, threshold.point_on(prepared.curve), resampled))
    if by_group:
        corrected = _corrected_over_groups(prepared, table, by_group, parts)
    elif request.formula or not prepared.estimator.has_curve:
        corrected = Reason.CHOSEN_CUTOFF
    else:
        corrected = _corrected_for_optimism(prepared, threshold.point_on(prepared.curve), table, resampled)
    if isinstance(corrected, Reason):
        return replace(found, withheld={**found.withheld, "corrected": corrected})
    return replace(found, corrected=corrected)


def _reanalyses(prepared: PreparedTest, threshold: Threshold) -> Reanalyses | None:
    unclear = prepared.rows.status == Status.INDETERMINATE.value
    if not (unclear & (prepared.rows.truth <= Truth.POSITIVE.value)).any():
        return None
    states = count_states(prepared.rows, unclear)
    positive, negative = prepared.results_at(threshold)
    as_positive = Rates(**prepared.estimator.table(positive | unclear, negative).measures(*RATES))
    as_negative = Rates(**prepared.estimator.table(positive, negative | unclear).measures(*RATES))
    as_errors = Rates(as_negative.sensitivity, as_positive.specificity)
    return Reanalyses(states.positive, states.negative, as_positive, as_negative, as_errors)


def _is_too_small_to_show(group: PreparedTest) -> bool:
    """No group is then shown, since the others and the whole would give this one away."""
    return 0 < count_people(group.rows, group.rows.analysable) < group.study.report.min_cell


def _corrected_over_groups(
    prepared: PreparedTest, table: TwoByTwo, groups: Sequence[Cutoff], parts: Sequence[PreparedTest]
) -> Corrected | Reason:
    """The optimism of the whole rule is the mean of its groups', weighted by their cases or their controls."""
    if reason := next(filter(None, (group.withheld.get("corrected") for group in groups)), None):
        return reason

    def optimism(measure: str) -> float:
        sizes = [float(part.estimator.state_totals[RATES.index(measure)]) for part in parts]
        excess = (
            size * (getattr(group.unbiased, measure).value - getattr(fair, measure).value)
            for group, size in zip(groups, sizes, strict=True)
            if (fair := group.corrected)
        )
        return float(sum(excess) / sum(sizes))

    of_groups = (group.corrected.sensitivity.withheld for group in groups if group.corrected)
    withheld = next((reason for reason in of_groups if reason in (Reason.OFTEN_NO_CUTOFF, Reason.TOO_FEW)), None)
    return _corrected(prepared, table, map(optimism, RATES), withheld, by_group=True)


def _interval(prepared: PreparedTest, index: int, point: int, resampled: Resampled) -> CutoffInterval:
    curve, scale, choices = prepared.curve, prepared.scale, resampled.choices[index]
    strictest, lenient = middle_choices(choices, (1 - prepared.estimator.confidence) / 2)
    # Beyond a censoring limit no rule can be stated, so the range is left open there.
    start = strictest if scale.allows(curve.threshold[strictest]) else 0
    end = lenient if scale.allows(curve.threshold[lenient]) else curve.last
    low, high = scale.range_between(curve, start, end)
    return CutoffInterval(low, high, float((choices[:, 0] == point).mean()), share_with_no_cutoff(curve, choices))


def _corrected_for_optimism(
    prepared: PreparedTest, point: int, table: TwoByTwo, resampled: Resampled
) -> Corrected | Reason:
    """One rule has one figure: that of the first criterion in the study which came to this point of the curve."""
    if prepared.test.fitted:
        # The resamples repeat the choice of the cut-off, and cannot repeat the fit.
        return Reason.FITTED_SCORE
    if resampled.withheld and resampled.withheld is not Reason.UNDEFINED:
        return resampled.withheld
    alike = [index for index in resampled.optimism if prepared.thresholds[index][0].point_on(prepared.curve) == point]
    if not alike:
        return Reason.CHOSEN_CUTOFF
    # The limits must hold on each of those criteria's rows, so they allow for the luckiest.
    withheld = next(filter(None, (_reason_against_limits(prepared, index, resampled) for index in alike)), None)
    return _corrected(prepared, table, resampled.optimism[alike[0]], withheld)


def _reason_against_limits(prepared: PreparedTest, index: int, resampled: Resampled) -> Reason | None:
    """A sample may meet a minimum, or beat treating nobody, only by luck, which no resample can measure."""
    curve, request = prepared.curve, prepared.requests[index]
    if request.criterion in ("youden", "closest"):
        return None
    if share_with_no_cutoff(curve, resampled.choices[index]) >= _OFTEN:
        return Reason.OFTEN_NO_CUTOFF
    if request.minimum is None or prepared.is_continuous:
        return None
    # A level that happens to hold no error in a small group holds none in any resample either.
    size = curve.n_cases if request.criterion == "min_sensitivity" else curve.n_controls
    return Reason.TOO_FEW if size < _LARGE_GROUP and size * (1 - request.minimum) < 1 else None


def _corrected(
    prepared: PreparedTest, table: TwoByTwo, optimism: Iterable[float], withheld: Reason | None, by_group: bool = False
) -> Corrected:
    """From the optimism in each state, and any reason to give no limits."""
    observed, method = table.rates_to_correct(by_group)
    rates = zip(filter(None, observed), optimism, strict=True)
    sensitivity, specificity = (_less_optimism(rate, excess, withheld, method) for rate, excess in rates)
    cost = prepared.cost_at(sensitivity.value, specificity.value)
    return Corrected(sensitivity, specificity, None if cost is None else Estimate(cost, method=Method.OPTIMISM))


def _less_optimism(observed: Estimate, optimism: float, withheld: Reason | None, method: Method) -> Estimate:
    """A rate less its optimism. `withheld` is a reason to give it no limits."""
    value = min(max(observed.value - float(optimism), 0.0), 1.0)
    if withheld or observed.low is None or observed.high is None:
        return Estimate(value, withheld=observed.withheld or withheld)
    return Estimate(value, *shifted_limits((observed.low, observed.high), value - observed.value), method)


def zones_of(prepared: PreparedTest) -> Zones | None:
    if not prepared.test.zones:
        return None
    (not_out, ruled_out), (ruled_in, not_in) = map(prepared.results_at, prepared.primary_thresholds)
    return Zones(*(_zone(prepared, inside) for inside in (ruled_out, not_out & not_in, ruled_in)))


def _zone(prepared: PreparedTest, inside: Mask) -> Zone:
    """A zone's likelihood ratio and risk are the LR+ and PPV of the test "the result lies in this zone"."""
    table = prepared.estimator.table(inside, prepared.rows.usable & ~inside)
    found, in_zone = table.accuracy(prepared.context), table.measure("positive_share")
    if in_zone and prepared.study.design == "case-control":
        in_zone = replace(in_zone, low=None, high=None, method=Method.POINT, withheld=Reason.CASE_CONTROL)
    estimates = split_withheld(
        lr=found.unbiased.withheld.get("lr_positive") or found.unbiased.lr_positive,
        post_test_probability=found.withheld.get("ppv") or found.ppv,
    )
    states = count_states(prepared.rows, inside)
    return Zone(n_positive=states.positive, n_negative=states.negative, states=states, share=in_zone, **estimates)
