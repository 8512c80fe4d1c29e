"""Short ways to read a small table, or to get the message that refuses it."""

import numpy as np
import pytest

from rocreport.errors import InputError
from rocreport.study.load import parse_study
from tests.support import read_cohort


def study_text(dataset="", state="positive: 1", test="direction: higher", more="", name="data.csv"):
    return (
        f"dataset: {{path: {name}, {dataset}}}\nstate: {{column: y, {state}}}\ntests: [{{column: x, {test}}}]\n{more}"
    )


def read(data, text=None, joined=(), **keys):
    study_file = parse_study((text or study_text(**keys)).encode(), "study.yaml")
    with study_file.locating():
        return read_cohort(study_file.study, _bytes(data), list(map(_bytes, joined)))


def _bytes(data):
    return data.encode() if isinstance(data, str) else data


def refusal(data, text=None, **keys):
    with pytest.raises(InputError) as caught:
        read(data, text, **keys)
    return str(caught.value)


def pairs(cohort):
    """Each row's result and state, with None for no result."""
    values = [None if np.isnan(value) else value for value in cohort.readings["x"].value.tolist()]
    return list(zip(values, cohort.truth.tolist(), strict=True))


def column(*cells, separator=","):
    """A table with these results, then a control and a case whose results settle no decimal mark."""
    rows = [(f'"{cell}"', "0") for cell in cells]
    return "".join(f"{x}{separator}{y}\n" for x, y in [("x", "y"), *rows, ("1", "0"), ("2", "1")])
