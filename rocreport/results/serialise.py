"""Results as strict JSON."""

import re
from collections.abc import Callable, Mapping
from dataclasses import Field, fields, is_dataclass
from enum import Enum
from math import isinf
from typing import Any

from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import BLOCKS, Evaluation
from rocreport.results.study import Results
from rocreport.stats.estimate import Estimate
from rocreport.version import FORMAT

_AGREEMENT_NAMES = {
    "sensitivity": "positive_agreement",
    "specificity": "negative_agreement",
    "accuracy": "overall_agreement",
}
_ACCURACY_NAME = re.compile("|".join(_AGREEMENT_NAMES))
# The fields whose text is a name of ours, and never the user's.
_HOLD_A_NAME = ("criterion", "measure")
# A test's keys, in their published order. Each is a field of its evaluation, or of one of the blocks.
_OF_A_TEST = (
    "name", "label", "unit", "kind", "direction", "continuous", "n_positive", "n_negative", "n_missing",
    "n_indeterminate", "n_unverified", "n_excluded_unverified", "n_censored", "flow", "clusters", "auc", "auc_delong",
    "verification_corrected", "adjusted_auc", "adjustment", "model", "calibration", "net_benefit", "at_specificity",
    "at_sensitivity", "indeterminate_rate", "readers", "fixed_readers", "reader_agreement", "auc_grade", "gini",
    "mann_whitney", "partial_auc", "smoothed", "precision_recall", "resampling", "cutoffs", "zones", "thresholds",
    "intervals", "predictive_values", "post_test", "goals", "indifference", "useful_range", "cost_shifts", "subgroups",
    "validation", "validation_sets", "set_comparisons", "withheld",
)  # fmt: skip
_ALWAYS_IN_AN_ESTIMATE = ("value", "low", "high", "method")


def agreement_name(name: str) -> str:
    """What a field or criterion is called where the state column is a comparator."""
    return _ACCURACY_NAME.sub(lambda match: _AGREEMENT_NAMES[match[0]], name)


def to_json(results: Results) -> dict[str, Any]:
    return {"format": FORMAT, **_plain(results, agreement_name if results.study.has_comparator else str)}


def _plain(value: Any, rename: Callable[[str], str]) -> Any:
    if isinstance(value, Cutoff):
        value = value.as_published()
    if isinstance(value, Evaluation):
        value = _flattened(value)
    if is_dataclass(value):
        value = _published(value)
    if isinstance(value, Mapping):
        return {
            rename(key): rename(item) if key in _HOLD_A_NAME else _plain(item, rename) for key, item in value.items()
        }
    if isinstance(value, tuple):
        return [_plain(item, rename) for item in value]
    if isinstance(value, float):
        return ("Infinity" if value > 0 else "-Infinity") if isinf(value) else float(value)
    return value.value if isinstance(value, Enum) else value


def _published(owner: Any) -> dict[str, Any]:
    return {
        field.name: _only(getattr(owner, field.name), field.metadata.get("keys"))
        for field in fields(owner)
        if field.metadata.get("published", True) and not _is_empty_extra(owner, field)
    }


def _flattened(test: Evaluation) -> dict[str, Any]:
    """With each block's fields in its place. A field that `_OF_A_TEST` lacks is an error, and never left out."""
    record = _published(test)
    for block in BLOCKS:
        record |= _published(record.pop(block))
    record["withheld"] = test.withheld
    return {key: record[key] for key in sorted(record, key=_OF_A_TEST.index)}


def _only(items: Any, keys: tuple[str, ...] | None) -> Any:
    return items if keys is None else tuple({key: getattr(item, key) for key in keys} for item in items)


def _is_empty_extra(owner: object, field: Field[Any]) -> bool:
    if isinstance(owner, Estimate):
        return field.name not in _ALWAYS_IN_AN_ESTIMATE and getattr(owner, field.name) is None
    return "optional" in field.metadata and not getattr(owner, field.name)
