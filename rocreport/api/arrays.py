"""One call on two arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import infer_dtype

from rocreport.api.analysis import Analysis
from rocreport.api.study import Study, settings_for_frame
from rocreport.core.rows import Rows
from rocreport.data.assembly import assemble
from rocreport.data.cohort import Cohort, Readings, Status, Truth
from rocreport.data.read import table_from_frame
from rocreport.designs.independent.design import Counted
from rocreport.errors import Fault, InputError
from rocreport.stats.estimate import Estimate
from rocreport.study.model import StudySettings

Direction = Literal["higher", "lower"]
_MOST_STATES = 16  # two labels, each in a few spellings, and those of a missing one


@dataclass(frozen=True)
class Area:
    """An AUC with the report's default interval, and with the plain DeLong one that other packages print.

    Attributes
    ----------
    auc : Estimate
        The area under the empirical ROC curve, with the interval that the report would print.
    auc_delong : Estimate
        The same area, plus and minus a normal quantile times DeLong's standard error, as pROC gives it.
    n_positive, n_negative : int
        How many with and without the condition are in the area.
    n_missing : int
        How many have no score, and are left out.
    n_unverified : int
        How many have a score and no state, and are left out.
    """

    auc: Estimate
    auc_delong: Estimate
    n_positive: int
    n_negative: int
    n_missing: int
    n_unverified: int


def roc(
    scores: ArrayLike,
    states: ArrayLike,
    *,
    positive: object,
    direction: Direction,
    cutoffs: Sequence[object] | None = None,
    label: str = "",
    unit: str = "",
    **keys: Any,
) -> Analysis:
    """Run the whole analysis of one numeric test.

    Parameters
    ----------
    scores : array-like of shape (n,)
        Each participant's test result. None and NaN are missing, and are counted.
    states : array-like of shape (n,)
        Each participant's state by the reference standard, as one of two labels. None and NaN are unverified.
    positive : object
        The label in `states` of those who have the condition. It is never guessed.
    direction : {"higher", "lower"}
        Whether higher or lower scores point to the condition. It is never guessed.
    cutoffs : sequence, optional
        Cut-offs, or criteria that choose one, as in a study file: `["youden", 1.5, {"min_sensitivity": 0.9}]`.
        The first is the primary one. By default, those of a study file that names none.
    label, unit : str, optional
        The test's name and unit, as the report prints them.
    **keys
        Further keys of a study file, such as `costs`, `prevalence` or `analysis`.

    Returns
    -------
    Analysis
        The results, with their tables, figures and report.

    Raises
    ------
    InputError
        If the arrays or an argument are wrong. Its text lists every fault.

    See Also
    --------
    auc : The area alone, which is quicker.
    Study.from_frame : Several tests, or a test that is not numeric.
    """
    test = {"label": label, "unit": unit} | ({} if cutoffs is None else {"cutoffs": cutoffs})
    _require_pairs(scores, states)
    return Study.from_frame(_frame(scores, states), **_keys(positive, direction, test, keys)).analyse()


def auc(
    scores: ArrayLike, states: ArrayLike, *, positive: object, direction: Direction, confidence: float = 0.95
) -> Area:
    """Estimate the area under the ROC curve and its confidence interval, with no resampling.

    Parameters
    ----------
    scores : array-like of shape (n,)
        Each participant's test result. None and NaN are missing, and are counted.
    states : array-like of shape (n,)
        Each participant's state by the reference standard, as one of two labels. None and NaN are unverified.
    positive : object
        The label in `states` of those who have the condition. It is never guessed.
    direction : {"higher", "lower"}
        Whether higher or lower scores point to the condition. It is never guessed.
    confidence : float, default 0.95
        The level of the intervals.

    Returns
    -------
    Area
        The area with two intervals, and the numbers of participants used and left out.

    Raises
    ------
    InputError
        If the arrays or an argument are wrong. Its text lists every fault.

    References
    ----------
    DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 1988;44:837–45.

    Examples
    --------
    >>> auc([1, 2, 3, 4], ["well", "ill", "well", "ill"], positive="ill", direction="higher").auc.value
    0.75
    """
    settings = settings_for_frame(_keys(positive, direction, {}, {"analysis": {"confidence": confidence}}))
    _require_pairs(scores, states)
    cohort = _cohort_by_example(settings, scores, states) or _cohort(settings, _frame(scores, states))
    (test,) = settings.tests
    rows = Rows.of(test, cohort.readings[test.name], cohort)
    area = Counted(rows, settings.analysis, fitting=0.0).area()
    missing = int(np.count_nonzero(rows.status == Status.MISSING.value))
    unverified = int(np.count_nonzero(rows.usable & (rows.truth == Truth.UNVERIFIED.value)))
    return Area(area.chosen, area.plain or area.chosen, *area.sizes, missing, unverified)


def _cohort(settings: StudySettings, frame: pd.DataFrame) -> Cohort:
    return assemble(settings, table_from_frame(settings, frame))


def _keys(positive: object, direction: Direction, test: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    if "tests" in keys:
        raise InputError(Fault("`roc` analyses one test. For `tests`, use Study.from_frame."))
    if not isinstance(keys.get("state", {}), Mapping):
        raise InputError(Fault("`state` takes a mapping of further keys, such as {'label': 'sepsis'}."))
    state = {"column": "state", "positive": positive, **keys.get("state", {})}
    return {**keys, "state": state, "tests": [{"column": "score", "direction": direction, **test}]}


def _require_pairs(scores: Any, states: Any) -> None:
    # NumPy would copy a whole list to find its shape.
    shapes = [
        (len(given), *np.shape(given[:1])[1:]) if isinstance(given, list | tuple) else np.shape(given)
        for given in (scores, states)
    ]
    if len(shapes[0]) != 1 or shapes[0] != shapes[1]:
        told = f"{shapes[0]} and {shapes[1]}"
        raise InputError(Fault(f"Give one score and one state for each participant. Their shapes are {told}."))
    if isinstance(scores, pd.Series) and isinstance(states, pd.Series) and not scores.index.equals(states.index):
        raise InputError(Fault("The two Series have different indexes, so their rows may not match. Align them first."))


def _frame(scores: Any, states: Any) -> pd.DataFrame:
    columns = {name: pd.Series(given, copy=False).array for name, given in (("score", scores), ("state", states))}
    return pd.DataFrame(columns, copy=False)


def _cohort_by_example(settings: StudySettings, scores: Any, states: Any) -> Cohort | None:
    """Reads one row for each state, and the two extreme scores, as any study would. The other rows follow those.

    None where the scores are not plain numbers, or anything is wrong: only reading every row can say where.
    Single-precision scores are not turned into the decimals that were typed, which would leave their order as it is.
    """
    scores, states = _column(scores), _column(states)
    if scores.dtype == object and infer_dtype(scores, skipna=False) == "floating":
        scores = scores.astype(np.float64)
    elif scores.dtype == object:
        scores = pd.Series(scores.tolist()).values
    if scores.dtype.kind not in "iuf":
        return None
    value = pd.Series(scores, copy=False).to_numpy(np.float64, na_value=np.nan)
    usable = ~np.isnan(value)
    if not usable.any() or (codes := _codes(states)).max() >= _MOST_STATES:
        return None
    rank = usable + np.int8(1)  # an example has a score, if any row of its state has
    examples = [int(((codes == code) * rank).argmax()) for code in range(codes.max() + 1)]
    extremes = [int((value == extreme.reduce(value)).argmax()) for extreme in (np.fmin, np.fmax)]
    try:
        few = _cohort(settings, _frame(value[examples + extremes], states.take(examples + extremes)))
    except InputError:
        return None
    status = np.where(usable, np.int8(Status.USABLE), np.int8(Status.MISSING))
    readings = {settings.tests[0].name: Readings(value, status)}
    return replace(few, truth=few.truth.take(codes), count=np.ones(len(value), np.int64), readings=readings)


def _column(given: Any) -> Any:
    """An array of NumPy's or pandas', without the time that pandas takes to infer a type."""
    if isinstance(given, list | tuple):
        return np.fromiter(given, object, len(given))
    return given if type(given) is np.ndarray else pd.Series(given, copy=False).values


def _codes(states: Any) -> NDArray[np.integer[Any]]:
    """Numbers the different states from 0. A missing one counts as a state."""
    if states.dtype.kind == "U":  # pandas would first make a Python string of each
        codes, left = np.zeros(len(states), np.int8), states != states[0]
        while left.any() and codes.max() < _MOST_STATES:
            codes += left
            left &= states != states[left.argmax()]
        return codes
    codes, found = pd.factorize(states)
    return np.where(codes < 0, len(found), codes) if codes.min() < 0 else codes
