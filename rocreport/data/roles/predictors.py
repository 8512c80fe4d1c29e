"""The predictors of a model, and a column of predicted risks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rocreport.data.cells.numbers import NumberColumn, read_numbers, refuse_undeclared_codes
from rocreport.data.cohort import Predictor, Readings, Status
from rocreport.data.roles.descriptors import MOST_CODES, read_categories
from rocreport.data.table import DataColumn, number_text
from rocreport.errors import Fault, InputError, KeyPath
from rocreport.stats.arrays import Ints
from rocreport.study import limits
from rocreport.study.index_tests import PredictorForm
from rocreport.study.model import Dataset
from rocreport.study.spelling import quoted

_ROUNDING_ERROR = float(np.finfo(np.float32).eps)
"""Models often work in single precision."""
_WORD_ADVICE = "If the predictor is a category, list it under the test's categories."


def read_predictor(
    name: str, column: DataColumn, dataset: Dataset, count: Ints, key: KeyPath, form: PredictorForm | None
) -> Predictor:
    """Words, and codes that all have labels, are categories. Numbers are a line, unless they could be codes."""
    numbers = read_numbers(column, dataset)
    refuse_undeclared_codes(numbers, column.as_missing)
    distinct = np.unique(numbers.value[~np.isnan(numbers.value)])[: limits.SUBGROUP_LEVELS + 1].tolist()
    is_labelled = all(number_text(value) in column.value_labels for value in distinct)
    if form == "categories" or not distinct or (is_labelled and not form):
        found = read_categories(column, dataset, count, key, "Group its values first, or take any unit out of them.")
        return Predictor(name, np.where(found.codes < 0, np.nan, found.codes), found.labels)
    numbers.checked(_WORD_ADVICE, cures=column.as_missing)
    advice = "Use a variable that says what to take it as, with a formula and censored: limit."
    column.refuse_value(numbers.censored != 0, f"lies beyond the measuring range, and a model needs a value. {advice}")
    if not form and _could_be_codes(distinct, int(count.sum())):
        message = (
            f"{quoted(name)} holds only {', '.join(map(number_text, distinct))}. If these are codes, add "
            f"categories: [{quoted(name)}] to the test, and each gets its own coefficient. If it is a count or a "
            f"score, in which each step changes the log odds alike, add linear: [{quoted(name)}]."
        )
        raise InputError(Fault(message, key=key))
    return Predictor(name, numbers.value)


def _could_be_codes(distinct: Sequence[float], people: int) -> bool:
    """Single digits that repeat. Two values fit alike either way, and a long run from 0 is a count."""
    are_digits = set(distinct) <= set(range(10)) and 2 < len(distinct) <= people / 2
    return are_digits and (len(distinct) <= MOST_CODES or distinct[0] == 1)


def unfitted(predictors: Sequence[Predictor]) -> Readings:
    """A row has a result if it has every predictor. The results themselves wait for the fit."""
    missing = np.any([np.isnan(each.values) for each in predictors], axis=0)
    status = np.where(missing, Status.MISSING, Status.USABLE).astype(np.int8)
    return Readings(np.full(len(status), np.nan), status, predictors=tuple(predictors))


def as_risks(numbers: NumberColumn) -> NumberColumn:
    """A risk that is a rounding error beyond 0 or 1 is taken as that limit."""
    risks = np.clip(numbers.value, 0, 1)
    is_out_of_range = np.abs(numbers.value - risks) > _ROUNDING_ERROR
    is_percentage = numbers.percent & ~np.isnan(risks)
    problem = "is no probability from 0 to 1. Divide percentages by 100 in a variable. For a score on another scale"
    advice = "write direction in place of probability."
    numbers.column.refuse_value(is_out_of_range | is_percentage, f"{problem}, {advice}")
    problem = "is only a bound, and a risk is judged by its value. Say in a variable what to take it as, with recode"
    numbers.column.refuse_value(numbers.censored != 0, f"{problem}, or {advice}")
    return replace(numbers, value=risks)
