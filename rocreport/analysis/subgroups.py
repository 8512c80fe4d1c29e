"""Whether a test does differently in the levels of a subgroup, or in the validation sets."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from rocreport.analysis.indeterminate import indeterminate_p
from rocreport.analysis.intervals import proportions_p
from rocreport.analysis.prepared import PreparedTest
from rocreport.data.cohort import Categories, Cohort, Truth
from rocreport.results import split_withheld
from rocreport.results.comparisons import SetComparison
from rocreport.results.evaluation import Evaluation, Subgroups
from rocreport.stats.auc.differences import is_disputed
from rocreport.stats.auc.subgroup_areas import AreaTest, Component, equal_areas_p, shared_components
from rocreport.stats.estimate import Estimate, Reason
from rocreport.study.model import Subgroup


def divided_state(cohort: Cohort, column: Categories) -> Truth | None:
    """The one state that this column divides, as a stage divides the cases.

    Everyone of the other state then has no value, or all have one of their own, such as "Control".
    """
    for state, other in ((Truth.POSITIVE, Truth.NEGATIVE), (Truth.NEGATIVE, Truth.POSITIVE)):
        own, others = (
            set(np.flatnonzero(np.bincount(column.codes[cohort.truth == each.value] + 1))) for each in (state, other)
        )
        is_missing = others == {0}
        if len(others) == 1 and own - others and (is_missing or (len(own) > 1 and own.isdisjoint(others))):
            return state
    return None


def is_known_for_the_unverified(cohort: Cohort, column: Categories) -> bool:
    """Whether most of those with no reference standard have a value. What only that standard shows, they lack."""
    unverified = cohort.count * (cohort.truth == Truth.UNVERIFIED.value)
    return bool(2 * unverified[column.codes < 0].sum() < unverified.sum())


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
    clustered = Reason.CLUSTERED if whole.design.intervals.clustered else None
    at_cutoff = against or whole.reason_against_p_at_cutoff or clustered

    def rates_p(measure: str, shared_if: Truth) -> float | Reason:
        if state is shared_if:
            return Reason.SHARED_GROUP
        return at_cutoff or proportions_p([getattr(level, measure) for level in tested])

    auc_p: float | Reason | None = None
    auc_test = None
    if whole.test.kind != "binary":
        found = against or (_auc_p(parts) if state is None else _shared_auc_p(parts, state))
        auc_p, auc_test = (found, None) if isinstance(found, Reason) else found

    outcomes = split_withheld(
        auc_p=auc_p,
        sensitivity_p=rates_p("sensitivity", Truth.NEGATIVE),
        specificity_p=rates_p("specificity", Truth.POSITIVE),
        indeterminate_p=indeterminate_p(whole, tested, state) if whole.test.indeterminate else None,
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


def compare_sets(sets: Sequence[PreparedTest]) -> Iterator[SetComparison]:
    """The difference in AUC for each pair of validation sets."""
    for first, second in combinations(sets, 2):
        if first.test.kind == "binary":
            return
        against = first.reason_against_p or second.reason_against_p
        difference: Estimate | Reason = against or Reason.UNDEFINED
        p: float | Reason = against or Reason.UNDEFINED
        intervals, disputed = first.design.intervals, False
        if first.area and second.area and not against:
            difference, p = intervals.unpaired_area_difference(first.area, second.area)
            disputed = not isinstance(p, Reason) and is_disputed(difference, p, intervals.confidence)
        outcomes = split_withheld(auc_difference=difference, p=p)
        yield SetComparison(first.row_set.name, second.row_set.name, is_disputed=disputed, **outcomes)


def _auc_p(parts: Sequence[PreparedTest]) -> tuple[float, AreaTest] | Reason:
    """Among the levels large enough to have a variance."""
    tested = [(area, area.covariance) for part in parts if (area := part.area) and area.covariance]
    if len(tested) < 2:
        return Reason.TOO_FEW
    clusters = [
        np.unique(rows.sample.cluster) for part in parts if (rows := part.rows) and rows.sample.cluster is not None
    ]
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
    if parts and parts[0].design.intervals.clustered:
        return Reason.CLUSTERED
    tested = [(part.rows.sample, part.curve) for part in parts if part.rows and part.area and part.area.covariance]
    if len(tested) < 2:
        return Reason.TOO_FEW
    areas = [part.area.sized for part in parts if part.area and part.area.covariance]
    return equal_areas_p(areas, shared_components(tested, shares_controls=state is Truth.POSITIVE))
