"""What a secondary analysis is run on: its study, its rows or their clusters, and its weights."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.analysis.design import Design, RowSet, design_of
from rocreport.analysis.panels import has_enough_to_choose
from rocreport.analysis.refusals import design_faults
from rocreport.analysis.rows import Verification, orientation
from rocreport.data.cohort import INCLUDED, Cohort, Ledger, Readings, Status, Truth
from rocreport.errors import Fault, InputError
from rocreport.stats.arrays import Ints, Mask
from rocreport.stats.estimate import Reason
from rocreport.study.columns import with_sources
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings
from rocreport.study.secondary import secondary_study
from rocreport.study.spelling import quoted
from rocreport.study.stard import Stard


def secondary_design(main: Design, cohort: Cohort, index: int) -> tuple[Design, Cohort]:
    """Of the analysis at this place. `main` and `cohort` are the main analysis's."""
    entry, rows = main.study.secondary[index], cohort.secondary[index]
    study = secondary_study(main.study, entry)
    design = design_of(study, rows)
    if entry.per:
        study, rows = _per_cluster(study, rows)
        design = replace(design_of(study, rows), n_excluded_unverified=design.n_excluded_unverified)
    if not _may_exclude_by_outcome(main, cohort, index):
        return design, rows
    if main.development.verification and not (entry.state or entry.per):
        design = replace(design, n_excluded_unverified=main.n_excluded_unverified)  # the weights stand for the rest
    # Weights from the rows that are left would take the unverified for the kinds of people who were kept.
    kept = cohort.secondary[index].ledger.kept_from(cohort.ledger)

    def weighted(own: RowSet, whole: RowSet) -> RowSet:
        if entry.state or entry.per:
            is_biased = own.verification or (whole.verification and not entry.state)
            verification = Verification(withheld=Reason.PARTIAL_VERIFICATION) if is_biased else None
        else:
            verification = whole.verification and whole.verification.where(kept[whole.mask])
        prevalence = None if verification and study.prevalence is None else own.prevalence
        return replace(own, verification=verification, prevalence=prevalence)

    sets = zip((design.development, *design.held_out), (main.development, *main.held_out), strict=True)
    development, *held_out = (weighted(own, whole) for own, whole in sets)
    if cohort.cluster is not None and not entry.per:
        rows = replace(rows, cluster=cohort.cluster[kept])  # the weights go by the main analysis's numbers
    return replace(design, development=development, held_out=tuple(held_out)), rows


def reason_against_secondary(design: Design, units: Cohort, choose_again: bool) -> Reason | None:
    """Why these rows cannot support the analysis. Choosing a cut-off needs more of them than applying one."""
    if not np.isin([Truth.POSITIVE, Truth.NEGATIVE], units.truth).all():
        return Reason.ONE_STATE
    if not choose_again:
        return None
    can_choose = has_enough_to_choose(design.study, units) and not any(design_faults(design.study, units))
    return None if can_choose else Reason.TOO_FEW


def _may_exclude_by_outcome(main: Design, cohort: Cohort, index: int) -> bool:
    """Whether, with some unverified, an exclusion may rest on what only the reference standard shows, such as a stage.

    One that removes verified and unverified rows alike, by another column than the state's, does not.
    """
    study, entry, rows = main.study, main.study.secondary[index], cohort.secondary[index]
    assert study.state
    unverified = cohort.truth == Truth.UNVERIFIED.value
    if not (unverified.any() or (rows.truth == Truth.UNVERIFIED.value).any()):
        return False
    fate = rows.ledger.fate[cohort.ledger.included]
    states = with_sources(study, (state.column for state in (study.state, entry.state) if state))
    for place, rule in enumerate(entry.exclude, len(study.exclude)):
        removed = unverified[fate == place]
        if len(removed) and (removed.all() or not removed.any() or states & with_sources(study, [rule.column])):
            return True
    return False


def _per_cluster(study: StudySettings, cohort: Cohort) -> tuple[StudySettings, Cohort]:
    """A cluster has the condition if any of its rows has, and its result is its most suggestive one.

    It has no result, or no state, if any row lacks one. Settling only those that are positive whatever that row would
    have shown would keep more positives than negatives.
    """
    assert cohort.cluster is not None
    _, first, cluster = np.unique(cohort.cluster, return_index=True, return_inverse=True)

    def any_row(rows: Mask) -> Mask:
        return np.bincount(cluster[rows], minlength=len(first)) > 0

    def shared(values: NDArray[Any], what: str, advice: str, among: Mask | bool = True) -> NDArray[Any]:
        """The one value that each cluster has among these rows."""
        rows = np.broadcast_to(among, values.shape)
        found = values[first]
        found[cluster[rows]] = values[rows]
        if mixed := np.count_nonzero(any_row(rows & (values != found[cluster]))):
            raise InputError(Fault(f"In {mixed:,} of the clusters, the rows differ in {what}. {advice}"))
        return found

    def readings(test: IndexTest) -> Readings:
        own = cohort.readings[test.name]
        usable, best = own.status == Status.USABLE.value, _most_suggestive(test, own, cluster)
        lacks = Status.MISSING, Status.INDETERMINATE
        status = np.select([any_row(own.status == each.value) for each in lacks], lacks, Status.USABLE)
        is_whole = status == Status.USABLE.value
        advice = "A cluster needs one cut-off: leave that test out under tests."
        if (apparent := own.apparent) is not None:
            apparent = np.where(
                is_whole, apparent[_most_suggestive(test, replace(own, value=apparent), cluster)], np.nan
            )
        return Readings(
            np.where(is_whole, own.value[best], np.nan),
            status.astype(np.int8),
            None if own.censored is None else own.censored[best] * is_whole,
            {
                name: shared(values, f"their cut-off for {quoted(test.name)}", advice, usable)
                for name, values in own.cutoff_columns.items()
            },
            own.cutoff_texts,
            panel=own.panel,
            terms=own.terms,
            apparent=apparent,
        )

    states = Truth.UNVERIFIED, Truth.POSITIVE, Truth.INDETERMINATE
    truth = np.select([any_row(cohort.truth == state.value) for state in states], states, Truth.NEGATIVE)
    count, advice = np.ones(len(first), np.int64), "Give this analysis a state whose verified_by describes clusters."
    rows = cohort.ledger.row[cohort.ledger.included][first]
    clusters = replace(
        cohort,
        truth=truth.astype(np.int8),
        count=count,
        readings={test.name: readings(test) for test in study.tests},
        ledger=Ledger(rows, count, np.full(len(first), INCLUDED, np.int16)),
        cluster=None,
        left_out=None,
        validation_set=None if cohort.validation_set is None else cohort.validation_set[first],
        verified_by=tuple(shared(codes, "what decided verification", advice) for codes in cohort.verified_by),
    )
    dataset = study.dataset.model_copy(update={"cluster": None})
    return study.model_copy(update={"dataset": dataset, "exclude": (), "stard": Stard()}), clusters


def _most_suggestive(test: IndexTest, readings: Readings, cluster: Ints) -> Ints:
    """That row of each cluster. Of equal results, one that may truly be more suggestive wins."""
    sign = orientation(test)
    score = np.where(readings.status == Status.USABLE.value, sign * readings.value, -np.inf)
    side = np.zeros(len(score)) if readings.censored is None else sign * readings.censored
    return np.lexsort((side, score, cluster))[np.cumsum(np.bincount(cluster)) - 1]
