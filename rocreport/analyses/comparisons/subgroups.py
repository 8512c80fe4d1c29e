"""Whether a test does differently in the levels of a subgroup."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rocreport.analyses.participants.indeterminate import indeterminate_p, indeterminate_rate, proportions_p
from rocreport.analyses.participants.small_cells import pooled_subgroups
from rocreport.core.estimator import Output
from rocreport.core.evaluate import evaluate
from rocreport.core.prepared import PreparedTest
from rocreport.data.cohort import Categories, Cohort, Truth
from rocreport.data.roles.descriptors import with_missing_level
from rocreport.results import split_withheld
from rocreport.results.evaluation import Evaluation, Subgroups
from rocreport.stats.auc.subgroup_areas import AreaTest, Component, equal_areas_p, shared_components
from rocreport.stats.estimate import Reason
from rocreport.study.model import Subgroup


def subgroups_of(prepared: PreparedTest) -> Iterator[Subgroups]:
    study, cohort, inside = prepared.study, prepared.context.cohort, prepared.row_set.mask
    analysed = inside.copy()
    analysed[inside] = prepared.rows.analysable
    for subgroup, column in zip(study.subgroups, cohort.subgroups, strict=True):
        state = divided_state(cohort, column)
        divided = np.ones(len(inside), np.bool_) if state is None else cohort.truth == state.value
        pooled = pooled_subgroups(study, cohort, subgroup, column, analysed & divided)
        has_missing = bool((pooled.codes[divided] < 0).any())
        pooled = with_missing_level(pooled)
        codes = range(len(pooled.labels)) if state is None else np.unique(pooled.codes[divided]).tolist()
        is_own_sample = state is None and prepared.context.design.splits_into_samples(column)
        parts = [prepared.within(((pooled.codes == code) | ~divided)[inside], is_own_sample) for code in codes]
        levels = tuple(
            replace(evaluate(part, name=pooled.labels[code]), indeterminate_rate=indeterminate_rate(part))
            for part, code in zip(parts, codes, strict=True)
        )
        yield compare_levels(prepared, subgroup, parts, levels, state, has_missing)


def divided_state(cohort: Cohort, column: Categories) -> Truth | None:
    """The one state that this column divides, as a stage divides the cases.

    Everyone of the other state then has no value, or all have one of their own, such as "Control".
    """

    def codes_in(state: Truth) -> set[int]:
        return set(np.flatnonzero(np.bincount(column.codes[cohort.truth == state.value] + 1)) - 1)

    for state, other in ((Truth.POSITIVE, Truth.NEGATIVE), (Truth.NEGATIVE, Truth.POSITIVE)):
        own, others = codes_in(state), codes_in(other)
        is_missing, is_set_apart = others == {-1}, len(own) > 1 and own.isdisjoint(others)
        if len(others) == 1 and own - others and (is_missing or is_set_apart):
            return state
    return None


def compare_levels(
    whole: PreparedTest,
    subgroup: Subgroup,
    parts: Sequence[PreparedTest],
    levels: tuple[Evaluation, ...],
    state: Truth | None = None,
    has_missing: bool = False,
) -> Subgroups:
    """`levels` are the evaluations of `parts`, and `state` is their `divided_state`. Having no value is no subgroup."""
    parts, tested = (parts[:-1], levels[:-1]) if has_missing else (parts, levels)
    against = next(filter(None, (each.reason_against_p for each in (whole, *parts))), None)
    against = whole.reason_against(Output.P_BETWEEN_GROUPS) or against
    of_counts = whole.reason_against(Output.P_OF_COUNTS)
    at_cutoff = against or whole.reason_against_p_at_cutoff or of_counts

    def rates_p(measure: str, shared_if: Truth) -> float | Reason:
        if state is shared_if:
            return Reason.SHARED_GROUP
        return at_cutoff or proportions_p([getattr(level, measure) for level in tested])

    auc_p: float | Reason | None = None
    auc_test = None
    if whole.test.kind != "binary":
        found = against or (_auc_p(parts) if state is None else of_counts or _shared_auc_p(parts, state))
        auc_p, auc_test = (found, None) if isinstance(found, Reason) else found

    has_indeterminate = whole.test.indeterminate and whole.offers(Output.FLOW)
    outcomes = split_withheld(
        auc_p=auc_p,
        sensitivity_p=rates_p("sensitivity", Truth.NEGATIVE),
        specificity_p=rates_p("specificity", Truth.POSITIVE),
        indeterminate_p=indeterminate_p(whole, tested, state) if has_indeterminate else None,
    )
    return Subgroups(
        column=subgroup.column,
        label=subgroup.label or subgroup.column,
        levels=levels,
        within=None if state is None else "positive" if state is Truth.POSITIVE else "negative",
        has_missing=has_missing,
        auc_test=auc_test,
        **outcomes,
    )


def _auc_p(parts: Sequence[PreparedTest]) -> tuple[float, AreaTest] | Reason:
    """Among the levels large enough to have a variance."""
    tested = [(area, area.covariance) for part in parts if (area := part.area) and area.covariance]
    if len(tested) < 2:
        return Reason.TOO_FEW
    clusters = [np.unique(cluster) for part in parts if (cluster := part.rows.sample.cluster) is not None]
    if clusters and len(np.unique(np.concatenate(clusters))) < sum(map(len, clusters)):
        return Reason.CLUSTERS_SPAN_SUBGROUPS
    components = []
    for level, (area, covariance) in enumerate(tested):
        if covariance.df is not None:
            groups = [(covariance.cautious_variance, covariance.df)]
        else:
            assert covariance.of_cases is not None
            of_cases, (n_cases, n_controls) = float(covariance.of_cases[0, 0]), area.sizes
            groups = [(of_cases, n_cases - 1), (covariance.variance - of_cases, n_controls - 1)]
        components += [Component.of_level(level, len(tested), variance, df) for variance, df in groups]
    return equal_areas_p([area.sized for area, _ in tested], components, bool(clusters))


def _shared_auc_p(parts: Sequence[PreparedTest], state: Truth) -> tuple[float, AreaTest] | Reason:
    """Where every level has the same participants of the other state."""
    tested = [(part.rows.sample, part.curve) for part in parts if part.area and part.area.covariance]
    if len(tested) < 2:
        return Reason.TOO_FEW
    areas = [part.area.sized for part in parts if part.area and part.area.covariance]
    return equal_areas_p(areas, shared_components(tested, shares_controls=state is Truth.POSITIVE))
