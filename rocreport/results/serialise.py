"""Results as strict JSON."""

import re
from collections.abc import Callable, Mapping
from dataclasses import Field, fields, is_dataclass
from enum import Enum
from math import isinf
from typing import Any

from rocreport.results.cutoffs import Cutoff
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
_ALWAYS_IN_AN_ESTIMATE = ("value", "low", "high", "method")


def agreement_name(name: str) -> str:
    """What a field or criterion is called where the state column is a comparator."""
    return _ACCURACY_NAME.sub(lambda match: _AGREEMENT_NAMES[match[0]], name)


def to_json(results: Results) -> dict[str, Any]:
    return {"format": FORMAT, **_plain(results, agreement_name if results.study.has_comparator else str)}


def _plain(value: Any, rename: Callable[[str], str]) -> Any:
    if isinstance(value, Cutoff):
        value = value.as_published()
    if is_dataclass(value):
        value = {
            field.name: _only(getattr(value, field.name), field.metadata.get("keys"))
            for field in fields(value)
            if field.metadata.get("published", True) and not _is_empty_extra(value, field)
        }
    if isinstance(value, Mapping):
        return {
            rename(key): rename(item) if key in _HOLD_A_NAME else _plain(item, rename) for key, item in value.items()
        }
    if isinstance(value, tuple):
        return [_plain(item, rename) for item in value]
    if isinstance(value, float):
        return ("Infinity" if value > 0 else "-Infinity") if isinf(value) else float(value)
    return value.value if isinstance(value, Enum) else value


def _only(items: Any, keys: tuple[str, ...] | None) -> Any:
    return items if keys is None else tuple({key: getattr(item, key) for key in keys} for item in items)


def _is_empty_extra(owner: object, field: Field[Any]) -> bool:
    if isinstance(owner, Estimate):
        return field.name not in _ALWAYS_IN_AN_ESTIMATE and getattr(owner, field.name) is None
    return "optional" in field.metadata and not getattr(owner, field.name)
