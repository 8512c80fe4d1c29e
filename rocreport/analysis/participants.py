"""Who took part: everyone counted from the ledger."""

import numpy as np

from rocreport.analysis.design import sets_of_rows
from rocreport.analysis.rows import Rows, count_states
from rocreport.data.cohort import Cohort, Truth
from rocreport.results.participants import (
    Clusters,
    Departure,
    Participants,
    StateWeights,
    ValidationSet,
    Weights,
)
from rocreport.stats.roc.curve import sum_by
from rocreport.stats.weighting import real_sum
from rocreport.study.model import StudySettings


def count_participants(study: StudySettings, cohort: Cohort) -> Participants | None:
    """None for curve points."""
    if study.state is None:
        return None
    cohort = cohort.people
    ledger, held_out = cohort.ledger, cohort.held_out
    exclusions = tuple(
        Departure(exclusion.reason, int(ledger.count[ledger.fate == index].sum()))
        for index, exclusion in enumerate(study.exclude)
    )
    screened_out = tuple(Departure(group.reason, group.count) for group in study.stard.screened_out)
    eligible, excluded = count_states(cohort), sum(departure.count for departure in exclusions)
    return Participants(
        outside=ledger.outside,
        screened=eligible.total + excluded + sum(departure.count for departure in screened_out),
        screened_out=screened_out,
        total=eligible.total + excluded,
        excluded=excluded,
        exclusions=exclusions,
        eligible=eligible.total,
        **vars(eligible),
        development=None if held_out is None else count_states(cohort, ~held_out),
        validation=None if held_out is None else count_states(cohort, held_out),
        validation_sets=tuple(
            ValidationSet(**vars(count_states(cohort, rows)), name=name)
            for name, rows in sets_of_rows(study, cohort)
            if name
        ),
        clusters=count_clusters(cohort),
    )


def count_clusters(rows: Cohort | Rows, design_effect: float | None = None) -> Clusters | None:
    if (cluster := rows.cluster) is None:
        return None
    sizes = sum_by(cluster, rows.count, 0)
    has_case, has_control = (
        np.bincount(cluster[rows.truth == state.value], minlength=len(sizes)) > 0
        for state in (Truth.POSITIVE, Truth.NEGATIVE)
    )
    kinds = sizes > 0, has_case, has_control, sizes > 1, has_case & has_control
    count, with_positive, with_negative, with_several, with_both = (int(kind.sum()) for kind in kinds)
    return Clusters(count, with_positive, with_negative, with_several, with_both, design_effect)


def weights_of(cohort: Cohort) -> Weights | None:
    if (sampling := cohort.sampling) is None:
        return None

    def of_state(state: Truth) -> StateWeights:
        count, weight = cohort.count[cohort.truth == state], sampling.weight[cohort.truth == state]
        total = real_sum(count * weight)
        return StateWeights(total, total / int(count.sum()), total**2 / real_sum(count * weight**2))

    ratio = float(sampling.weight.max() / sampling.weight.min())
    return Weights(of_state(Truth.POSITIVE), of_state(Truth.NEGATIVE), ratio, len(np.unique(sampling.stratum)))
