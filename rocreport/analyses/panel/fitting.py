"""Fits each panel, unless its rows cannot support one. It is then analysed as any other test is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rocreport.analyses.panel.scorer import Panel, Term, term_values
from rocreport.core.rows import count_people
from rocreport.core.scorer import Scorer, StudyData
from rocreport.data.cohort import Cohort, Predictor, Status, Truth
from rocreport.errors import Fault, InputError, KeyPath, refuse
from rocreport.stats.arrays import Mask
from rocreport.stats.regression.internal_validation import Patterns
from rocreport.stats.regression.logistic import expit, first_dependent
from rocreport.stats.regression.panel import FittedPanel
from rocreport.study import limits
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings
from rocreport.study.spelling import listed, quoted

FEWEST_TO_CROSS_VALIDATE = 3


def scored(study: StudySettings, cohort: Cohort) -> StudyData:
    """With a scorer for each test: its column, or its model once that is fitted."""
    scorers = {
        test.name: _fit_panel(study, cohort, test, ("tests", index, "model"))
        if test.model
        else Scorer(test, cohort.readings[test.name])
        for index, test in enumerate(study.tests)
    }
    return StudyData(study, cohort, scorers)


def _fit_panel(study: StudySettings, cohort: Cohort, test: IndexTest, key: KeyPath) -> Panel:
    """A row that it is fitted to gets its cross-validated score, and any other that of the printed equation."""
    readings = cohort.readings[test.name]
    usable = readings.status == Status.USABLE.value
    used = usable & (cohort.truth <= Truth.POSITIVE.value) & cohort.development
    among = "that have a state and every predictor" + ("" if cohort.held_out is None else ", and are not held out")
    refuse(
        Fault(message, key=(*key, place))
        for place, predictor in enumerate(readings.predictors)
        for message in _level_faults(predictor, cohort, usable, used, among, study.report.min_cell)
    )
    terms, count = tuple(term for each in readings.predictors for term in _terms(each, used)), cohort.count[used]
    if len(terms) > limits.MODEL_TERMS or count.sum() > limits.MODEL_PARTICIPANTS:
        most = f"{limits.MODEL_TERMS} terms, counting each level but one, and {limits.MODEL_PARTICIPANTS:,}"
        raise InputError(Fault(f"A model can have at most {most} participants.", key=key))
    values = term_values(terms, readings)
    cluster = None if cohort.cluster is None else cohort.cluster[used]
    patterns = Patterns.of(values[:, used], cohort.truth[used] == Truth.POSITIVE.value, count, cluster)
    refuse(Fault(message, key=key) for message in _fit_faults(patterns, terms, among))
    is_moved = study.design == "case-control" and study.prevalence and not study.matched_on
    panel = FittedPanel.of(patterns, study.analysis.seed, float(study.prevalence or 0) if is_moved else None)
    apparent = np.where(usable, expit(panel.printed.log_odds(values)), np.nan)
    value = apparent.copy()
    value[used] = panel.cross_validated_risk[patterns.of_row]
    return Panel(test, replace(readings, value=value), replace(readings, value=apparent), panel, terms, study)


def _terms(predictor: Predictor, used: Mask) -> Iterator[Term]:
    """A categorical predictor has an indicator for each level but its first."""
    if not predictor.labels:
        yield Term(predictor.name)
        return
    first, *others = np.unique(predictor.values[used]).astype(np.int64).tolist()
    for code in others:
        yield Term(predictor.name, predictor.labels[code], predictor.labels[first])


def _level_faults(
    predictor: Predictor, cohort: Cohort, usable: Mask, used: Mask, among: str, min_cell: int
) -> Iterator[str]:
    name, values = quoted(predictor.name), predictor.values
    if values[used].min() == values[used].max():
        yield f"{name} is the same in all the rows {among}, so it cannot predict anything. Remove it from the model."
        return
    distinct = np.unique(values[used])
    if not predictor.labels and len(distinct) == 2:
        people = min(count_people(cohort, used & (values == each)) for each in distinct)
        if people < min_cell:
            yield (
                f"{name} singles out {people} of the {min_cell} people that report.min_cell asks for, and its "
                "coefficient would describe them. Remove it from the model."
            )
    merge = "Merge levels with a variable's recode, or exclude those rows."
    for code, label in enumerate(predictor.labels):
        people = count_people(cohort, used & (values == code))
        if not people and (usable & (values == code)).any():
            yield f"The level {quoted(label)} of {name} is in none of the rows {among}, so has no coefficient. {merge}"
        elif 0 < people < min_cell:
            yield (
                f"The level {quoted(label)} of {name} has {people} of the {min_cell} people that report.min_cell asks "
                f"for, and the equation would print it. {merge}"
            )


def _fit_faults(patterns: Patterns, terms: tuple[Term, ...], among: str) -> Iterator[str]:
    people, units = int(patterns.count.sum()), "participants" if patterns.cluster is None else "clusters"
    if patterns.units_of_rarer_state < FEWEST_TO_CROSS_VALIDATE:
        yield (
            f"A model cannot be cross-validated with fewer than {FEWEST_TO_CROSS_VALIDATE} {units} of each state, "
            f"and one state has {patterns.units_of_rarer_state} among the rows {among}."
        )
    elif people <= len(terms) + 1:
        yield f"This model has {len(terms)} terms for the {people} participants {among}. Use far fewer predictors."
    elif dependent := first_dependent(patterns.predictors, patterns.count):
        index, others = dependent
        names = list(dict.fromkeys(terms[other].name for other in others))
        yield (
            f"{quoted(terms[index].name)} is a linear function of {listed(names)} in the rows {among}, so their "
            "effects cannot be told apart. Remove one of them from the model."
        )
