"""However degenerate the data, the analysis gives strict JSON or a refusal, and no warning."""

import json
from dataclasses import fields, is_dataclass

import numpy as np
import pytest

from rocreport.analyses.curve.thresholds import full_table
from rocreport.errors import InputError
from tests.validation.agreement.generate import DESIGNS, SHAPES, Case, simulated

pytestmark = pytest.mark.slow


def scores(*values):
    return lambda columns, rng: {"a": rng.choice(values, len(columns["a"]))}


def spread_over(low, high, signs=(1,)):
    def change(columns, rng):
        size = len(columns["a"])
        return {"a": (10 ** rng.uniform(low, high, size) * rng.choice(signs, size)).astype(str)}

    return change


def only_one(state, other):
    def change(columns, rng):
        alone = np.arange(len(columns["a"])) == np.flatnonzero(columns["state"] == state)[0]
        return {"state": np.where(alone, state, other)}

    return change


def where(target, cell, column, value):
    return lambda columns, rng: {target: np.where(columns[column] == value, cell, columns[target])}


MISHAPS = {
    "constant scores": scores("3"),
    "all zero": scores("0", "-0.0"),
    "two values": scores("0", "1"),
    "neighbouring floats": lambda columns, rng: {"a": (1 + 2.0**-52 * rng.permutation(len(columns["a"]))).astype(str)},
    "huge values": spread_over(98, 99.9, (1, -1)),
    "values near overflow": spread_over(307, 308.2, (1, -1)),
    "tiny values": spread_over(-323, -315, (1, -1)),
    "every magnitude": spread_over(-320, 99),
    "all below the range": scores("<0.5"),
    "all beyond the range": scores("<-2", ">2"),
    "overlapping censoring": scores("<5", ">1", "≤3", "≥0", "2"),
    "above zero": scores(">0", "0", "<0"),
    "one case": only_one("ill", "well"),
    "one control": only_one("well", "ill"),
    "no case": where("state", "well", "state", "ill"),
    "one cluster": lambda columns, rng: {"family": np.where(columns["set"] == "later", "later", "first")},
    "a cluster for each state": lambda columns, rng: {"family": np.char.add(columns["state"], columns["set"])},
    "an empty subgroup level": where("a", "", "site", "south"),
    "a subgroup of one state": where("state", "ill", "site", "south"),
    "validation rows of one state": where("state", "well", "set", "later"),
    "validation rows unverified": where("state", "", "set", "later"),
    "validation rows with no result": where("a", "", "set", "later"),
    "identical tests": lambda columns, rng: {"a": columns["b"]},
    "no row with both results": lambda columns, rng: {
        name: np.where(np.arange(len(columns["a"])) // 2 % 2 == half, "", columns[name])
        for half, name in enumerate("ab")
    },
    "millions in a row": lambda columns, rng: {"n": rng.choice([1, 1, 1_500_000], len(columns["a"]))},
}
REFUSED = ("no case", "values near overflow")
NEEDS_DESIGN = {"millions": "count", "cluster": "cluster", "validation": "validation", "subgroup": "subgroups"}


def degenerate(mishap, seed):
    rng = np.random.default_rng([seed, list(MISHAPS).index(mishap)])
    designs = {name for name in DESIGNS[:-3] if rng.random() < 0.25}
    designs |= {design for word, design in NEEDS_DESIGN.items() if word in mishap}
    shapes = "continuous", "rounded", rng.choice(SHAPES)
    case = simulated(int(rng.integers(2**30)), rng.choice([14, 40]), designs, shapes)
    settings = {**case.settings, "analysis": {**case.settings["analysis"], "resamples": 200}}
    if "unverified" in mishap and "verification" not in designs:
        settings["state"] = settings["state"] | {"unverified": "unknown" if seed < 2 else "chance"}
    if seed % 2:
        settings["tests"] = [
            {key: item for key, item in test.items() if key not in ("cutoffs", "intervals", "goals")}
            for test in settings["tests"]
        ]
    return Case(settings, case.columns | MISHAPS[mishap](case.columns, rng))


def arrays_in(value, name=""):
    if is_dataclass(value):
        for field in fields(value):
            yield from arrays_in(getattr(value, field.name), field.name)
    elif isinstance(value, tuple) and name != "edges":
        for item in value:
            yield from arrays_in(item, name)
    elif isinstance(value, np.ndarray | tuple):
        yield name, np.asarray(value)


def outcome(case):
    try:
        text = json.dumps(case.json, allow_nan=False)
    except InputError as error:
        assert all(len(fault.message) > 20 for fault in error.faults)
        return "refused"
    assert json.loads(text) == case.json
    for test in case.results.tests:
        assert len({len(column) for column in full_table(case.results, test, case.cohort).values()}) == 1
        assert (sum(test.distribution.positive), sum(test.distribution.negative)) == (test.n_positive, test.n_negative)
        assert min(test.distribution.positive + test.distribution.negative) >= 0
        assert all(np.diff(test.distribution.edges) > 0)
        for name, array in arrays_in(test):
            # A curve's first threshold is infinite, and a predictive value may be undefined.
            assert name in ("threshold", "ppv", "npv") or np.isfinite(array).all(), name
    return "analysed"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mishap", MISHAPS)
def test_degenerate_data_are_analysed_or_refused(mishap):
    outcomes = {outcome(degenerate(mishap, seed)) for seed in range(4)}
    assert ("analysed" in outcomes) == (mishap not in REFUSED)
