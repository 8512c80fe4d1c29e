"""Everything that a report may say. The field names are those of results.json.

What is undefined or withheld is None, and a `withheld` mapping beside it gives the reason by field name. With a
comparator the fields keep their names here and hold agreement; results.json and the report rename them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from rocreport.stats.estimate import Reason

# Metadata for a field that results.json leaves out: the points of a curve, or the inputs.
UNPUBLISHED = {"published": False}
# For one that it leaves out where it is empty.
OPTIONAL = {"optional": True}


def split_withheld(**outcomes: Any) -> dict[str, Any]:
    """Fields for a result: each outcome, or None where it is a reason; and `withheld`, with those reasons."""
    withheld = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Reason)}
    return {**outcomes, **dict.fromkeys(withheld), "withheld": withheld}


@dataclass(frozen=True, kw_only=True)
class Block:
    """One analysis's results for one test. It is empty where the analysis does not apply."""

    withheld: Mapping[str, Reason] = field(default_factory=dict)

    @classmethod
    def withholding(cls, reason: Reason, *names: str) -> Self:
        return cls(withheld=dict.fromkeys(names, reason))
