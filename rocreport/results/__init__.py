"""Everything that a report may say. The field names are those of results.json.

What is undefined or withheld is None, and a `withheld` mapping beside it gives the reason by field name. With a
comparator the fields keep their names here and hold agreement; results.json and the report rename them.
"""

from typing import Any

from rocreport.stats.estimate import Reason

# Metadata for a field that results.json leaves out: the points of a curve, or the inputs.
UNPUBLISHED = {"published": False}
# For one that it leaves out where it is empty.
OPTIONAL = {"optional": True}


def split_withheld(**outcomes: Any) -> dict[str, Any]:
    """Fields for a result: each outcome, or None where it is a reason; and `withheld`, with those reasons."""
    withheld = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Reason)}
    return {**outcomes, **dict.fromkeys(withheld), "withheld": withheld}
