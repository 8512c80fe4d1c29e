"""Fits each panel and gives its rows their scores, after which it is analysed as any other test is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rocreport.analysis.small_cells import count_people
from rocreport.data.cohort import Cohort, Predictor, Readings, Status, Term, Truth
from rocreport.errors import Fault, InputError, KeyPath, refuse
from rocreport.stats.arrays import Floats, Mask
from rocreport.stats.regression.internal_validation import Patterns
from rocreport.stats.regression.logistic import expit, first_dependent
from rocreport.stats.regression.panel import FittedPanel
from rocreport.study import limits
from rocreport.study.model import StudySettings
from rocreport.study.secondary import blaming_secondary, secondary_study
from rocreport.study.spelling import listed, quoted

_FEWEST_TO_CROSS_VALIDATE = 3


def with_panels(study: StudySettings, cohort: Cohort) -> Cohort:
    """The cohort with every panel's scores, in the secondary analyses too. A panel that has them already is kept.

    A row that the panel was fitted to gets its cross-validated score, and any other that of the printed equation.
    """
    fitted = {
        test.name: _fitted(study, cohort, cohort.readings[test.name], ("tests", index, "model"))
        for index, test in enumerate(study.tests)
        if test.model and cohort.readings[test.name].panel is None
    }
    if not fitted:
        return cohort
    secondary = []
    for index, (entry, rows) in enumerate(zip(study.secondary, cohort.secondary, strict=True)):
        with blaming_secondary(study, index):
            variant = secondary_study(study, entry)
            again = entry.choose_again and has_enough_to_choose(variant, rows)
            secondary.append(with_panels(variant, rows) if again else _inherited(rows, cohort, fitted))
    return replace(cohort, readings={**cohort.readings, **fitted}, secondary=tuple(secondary))


def has_enough_to_choose(study: StudySettings, cohort: Cohort) -> bool:
    """Whether the development rows have enough of each state for every test's cut-offs, and for every model's fit."""
    development = True if cohort.held_out is None else ~cohort.held_out
    states = [development & (cohort.truth == state.value) for state in (Truth.POSITIVE, Truth.NEGATIVE)]
    for test in study.tests:
        usable = cohort.readings[test.name].status == Status.USABLE.value
        if min(count_people(cohort, rows & usable) for rows in states) < (
            _FEWEST_TO_CROSS_VALIDATE if test.model else 1
        ):
            return False
    return True


def _inherited(rows: Cohort, main: Cohort, fitted: dict[str, Readings]) -> Cohort:
    """A secondary analysis has some of the main one's rows, which keep their scores."""
    kept = rows.ledger.kept_from(main.ledger)
    readings = dict(rows.readings)
    for name in readings.keys() & fitted.keys():
        own, scores = readings[name], fitted[name]
        assert scores.apparent is not None
        value, apparent = scores.value[kept], scores.apparent[kept]
        readings[name] = replace(own, value=value, apparent=apparent, panel=scores.panel, terms=scores.terms)
    return replace(rows, readings=readings)


def _fitted(study: StudySettings, cohort: Cohort, readings: Readings, key: KeyPath) -> Readings:
    usable = readings.status == Status.USABLE.value
    used = usable & (cohort.truth <= Truth.POSITIVE.value) & (True if cohort.held_out is None else ~cohort.held_out)
    among = "that have a state and every predictor" + ("" if cohort.held_out is None else ", and are not held out")
    refuse(
        Fault(message, key=(*key, place))
        for place, predictor in enumerate(readings.predictors)
        for message in _level_faults(predictor, cohort, usable, used, among, study.report.min_cell)
    )
    terms, count = tuple(term for each in readings.predictors for term in _terms(each, used)), cohort.count[used]
    if len(terms) > limits.MODEL_TERMS or count.sum() > limits.MODEL_PARTICIPANTS:
        sizes = (
            f"{limits.MODEL_TERMS} terms, counting each level but one, and {limits.MODEL_PARTICIPANTS:,} participants"
        )
        raise InputError(Fault(f"A model can have at most {sizes}.", key=key))
    values = np.array(list(term_values(replace(readings, terms=terms))))
    cluster = None if cohort.cluster is None else cohort.cluster[used]
    patterns = Patterns.of(values[:, used], cohort.truth[used] == Truth.POSITIVE.value, count, cluster)
    refuse(Fault(message, key=key) for message in _fit_faults(patterns, terms, among))
    is_moved = study.design == "case-control" and study.prevalence and not study.matched_on
    panel = FittedPanel.of(patterns, study.analysis.seed, float(study.prevalence or 0) if is_moved else None)
    apparent = np.where(usable, expit(panel.printed.log_odds(values)), np.nan)
    value = apparent.copy()
    value[used] = panel.cross_validated_risk[patterns.of_row]
    return replace(readings, value=value, apparent=apparent, panel=panel, terms=terms)


def _terms(predictor: Predictor, used: Mask) -> Iterator[Term]:
    """A categorical predictor has an indicator for each level but its first."""
    if not predictor.labels:
        yield Term(predictor.name)
        return
    first, *others = np.unique(predictor.values[used]).astype(np.int64).tolist()
    for code in others:
        yield Term(predictor.name, predictor.labels[code], predictor.labels[first])


def term_values(readings: Readings) -> Iterator[Floats]:
    """What each coefficient of a fitted model multiplies, in every row."""
    predictors = {each.name: each for each in readings.predictors}
    for term in readings.terms:
        values, labels = predictors[term.name].values, predictors[term.name].labels
        yield values if term.level is None else np.where(np.isnan(values), np.nan, values == labels.index(term.level))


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
    if patterns.units_of_rarer_state < _FEWEST_TO_CROSS_VALIDATE:
        yield (
            f"A model cannot be cross-validated with fewer than {_FEWEST_TO_CROSS_VALIDATE} {units} of each state, "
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
