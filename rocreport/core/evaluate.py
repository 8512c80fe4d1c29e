"""The one evaluator: a test's head counts, its AUC and the accuracy of each rule, in any design and any rows."""

from collections.abc import Sequence
from dataclasses import replace

from rocreport.core.context import StudyContext
from rocreport.core.cutoffs import cutoffs_of, zones_of
from rocreport.core.design import Design
from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.core.refusals import zone_faults, zones_overlap
from rocreport.core.resampled import Resampled
from rocreport.errors import refuse
from rocreport.results.cutoffs import Cutoff, Zones
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import HeadCounts


def prepare(design: Design, main: Sequence[PreparedTest] = ()) -> list[PreparedTest]:
    """Every test in the development rows, with the rules of `main` where that is given."""
    refuse(design.faults())
    context, settled = StudyContext.of(design), {each.test.name: each for each in main}
    prepared = [PreparedTest.of(test, context, settled.get(test.name)) for test in context.study.tests]
    refuse(zone_faults(prepared))

    def has_zones(test: PreparedTest) -> bool:
        return bool(settled[test.test.name].test.zones) if main else not zones_overlap(test)

    return [test if has_zones(test) else _without_zones(test) for test in prepared]


def _without_zones(prepared: PreparedTest) -> PreparedTest:
    """Its two cut-offs become ordinary ones."""
    if not prepared.test.zones:
        return prepared
    return replace(prepared, scale=replace(prepared.scale, test=prepared.test.model_copy(update={"zones": None})))


def evaluate(
    prepared: PreparedTest, resampled: Resampled | None = None, *, name: str = "", in_full: bool = False
) -> Evaluation:
    """Without `resampled`, a chosen cut-off is not corrected. The further analyses' blocks are left empty."""
    test, area = prepared.test, prepared.area
    cutoffs, zones, counted = cutoffs_of(prepared, resampled), zones_of(prepared), prepared
    if prepared.apparent:
        # The accuracy is cross-validated, and people are counted as the printed equation would place them.
        counted = prepared.applied_to(prepared.row_set, prepared.apparent)
        cutoffs = tuple(map(_with_counts, cutoffs, cutoffs_of(counted, Resampled())))
        if zones and (placed := zones_of(counted)):
            zones = Zones(*(replace(each, states=getattr(placed, key).states) for key, each in vars(zones).items()))
    return Evaluation(
        name=name or prepared.row_set.name or test.name,
        label=test.label,
        unit=test.unit,
        kind=test.kind,
        direction=test.direction,
        counts=_head_counts(counted),
        auc=(resampled and resampled.auc) or (area.chosen if area else None),
        auc_delong=area.plain if area else None,
        cutoffs=cutoffs,
        zones=zones,
        zones_overlap=bool(prepared.requests[0].zone and not test.zones),
        design=prepared.estimator.findings(prepared, cutoffs, in_full),
    )


def _with_counts(fair: Cutoff, apparent: Cutoff) -> Cutoff:
    return replace(fair, apparent=apparent, by_group=tuple(map(_with_counts, fair.by_group, apparent.by_group)))


def _head_counts(prepared: PreparedTest) -> HeadCounts:
    if not prepared.offers(Output.HEAD_COUNTS):
        return HeadCounts()
    has_flow = prepared.offers(Output.FLOW)
    flow = prepared.rows.flow(prepared.results_at(prepared.primary)[0] if has_flow else False)
    return HeadCounts(
        n_positive=flow.positive.positive + flow.negative.positive,
        n_negative=flow.positive.negative + flow.negative.negative,
        n_missing=flow.missing.total,
        n_indeterminate=flow.indeterminate.total,
        n_unverified=flow.positive.unverified + flow.negative.unverified,
        n_excluded_unverified=prepared.context.design.n_left_out,
        flow=flow if has_flow else None,
    )
