"""One simulated population, and what each feature of the study file does to it, to its sample and to the study.

The truth is counted in a large draw that no sampling has distorted, by code that shares nothing with the product.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

CUTOFF = 1.0
CENSORED_BELOW, CENSORED_ABOVE = -0.5, 2.5
PREVALENCE = 0.2
READERS = 5
POPULATION = 20_000


@dataclass
class Feature:
    """`world` changes the truth. `sample` changes only what is seen of it. The rest are keys of the study file."""

    world: Callable | None = None
    sample: Callable | None = None
    study: dict = field(default_factory=dict)
    dataset: dict = field(default_factory=dict)
    state: dict = field(default_factory=dict)
    test: dict = field(default_factory=dict)
    analysis: dict = field(default_factory=dict)
    secondary: dict | None = None
    needs: tuple = ()


class Level(float):
    """A value of the marker, which the study file gives as a risk where the test's result is one."""


@cache
def people(rows, seed):
    """Age raises both the marker and the risk. A family's two rows share their state and their lots."""

    def by_family(values):
        return np.repeat(values, 2)

    rng, families = np.random.default_rng(seed), rows // 2
    old = by_family(rng.random(families) < 0.5)
    y = by_family(rng.random(families)) < np.where(old, 0.45, 0.15)
    frame = pd.DataFrame({"id": np.arange(rows), "family": np.arange(rows) // 2, "y": 1 * y, "old": 1 * old})
    for lot in ("sampled", "verified", "lost", "unclear", "known", "late", "held", "enrolled", "treated"):
        frame[f"lot_{lot}"] = by_family(rng.random(families))
    return frame.assign(
        age=np.where(old, "old", "young"),
        mean=1.4 * y + 0.6 * old,
        noise=rng.normal(size=rows),
        shared=by_family(rng.normal(size=families)),
        b=np.round(rng.normal(0.9 * y), 1),
        severe=1 * (y & (frame.lot_late < 0.5)),
        cohort=np.select([frame.lot_held < 0.5, frame.lot_held < 0.8], ["first", "second"], "third"),
        treated=np.where(frame.lot_treated < 0.3, "yes", "no"),
        chance=rng.normal(size=rows),
        usable=True,
        is_verified=True,
        is_lost=False,
    )


def weaker_when_held_out(frame):
    return frame.assign(mean=frame["mean"] - 0.7 * frame.y * (frame.cohort != "first"))


def no_cases_in_third(frame):
    return frame[(frame.cohort != "third") | (frame.y == 0)]


def matched(frame):
    """Leaves one control for each case of the same age, on average."""
    return frame[(frame.y == 1) | (frame.lot_enrolled < np.where(frame.old, 45 / 55, 15 / 85))]


def oversampled(frame):
    weight = np.where(frame.referred == "yes", 1, 4)
    return frame.assign(w=weight)[frame.lot_sampled < 1 / weight]


def verified_if_referred(frame):
    return frame.assign(is_verified=frame.is_verified & ((frame.referred == "yes") | (frame.lot_verified < 0.3)))


def verified_by_chance(frame):
    return frame.assign(is_verified=frame.is_verified & (frame.lot_verified < 0.6))


def zones(rule_out, rule_in):
    return {"zones": {"rule_out": rule_out, "rule_in": rule_in}, "cutoffs": []}


def without(column, value):
    return {"column": column, "values": value, "reason": "Not eligible"}


FEATURES = {
    "count": Feature(dataset={"count": "n"}),
    "cluster": Feature(lambda f: f.assign(noise=0.6 * f.noise + 0.8 * f.shared), dataset={"cluster": "family"}),
    "weight": Feature(sample=oversampled, dataset={"weight": "w"}),
    "strata": Feature(dataset={"strata": "referred"}, needs=("weight",)),
    "reader": Feature(dataset={"id": "id", "reader": "reader"}),
    "verified_by": Feature(sample=verified_if_referred, state={"verified_by": "referred"}),
    "unverified by chance": Feature(sample=verified_by_chance, state={"unverified": "chance"}),
    "unverified unknown": Feature(sample=verified_if_referred, state={"unverified": "unknown"}),
    "unverified excluded": Feature(sample=verified_if_referred, study={"exclude": [without("biopsy", "no")]}),
    "exclusion": Feature(
        sample=lambda f: f.assign(a=f.a.mask(f.treated == "yes", -f.a)), study={"exclude": [without("treated", "yes")]}
    ),
    "case-control": Feature(
        lambda f: f[(f.y == 1) | (f.lot_enrolled < 0.43)], study={"design": "case-control", "prevalence": PREVALENCE}
    ),
    "matched": Feature(matched, study={"design": "case-control", "matched_on": "age"}),
    "comparator": Feature(state={"comparator": True}),
    "missing": Feature(sample=lambda f: f.assign(is_lost=f.lot_lost < np.where(f.y, 0.3, 0.1))),
    "indeterminate": Feature(test={"indeterminate": "unclear"}),
    "censored": Feature(),
    "second test": Feature(),
    "margins": Feature(
        analysis={"margin": 0.05, "margins": {"sensitivity": 0.1, "specificity": 0.1}, "compare_with": "b"},
        needs=("second test",),
    ),
    "goals": Feature(test={"goals": {"auc": 0.7, "sensitivity": 0.6}}),
    "panel": Feature(test={"model": ["a", "b"]}),
    "probability": Feature(test={"probability": True}),
    "chosen": Feature(test={"cutoffs": ["youden"]}),
    "by group": Feature(test={"cutoffs": [{"by": "age", "values": {"young": Level(0.5), "old": Level(1.5)}}]}),
    "zones": Feature(test=zones(Level(0.2), Level(1.8))),
    "overlapping zones": Feature(test=zones({"min_sensitivity": 0.5}, {"min_specificity": 0.5})),
    "adjust_for": Feature(test={"adjust_for": "age"}),
    "subgroups": Feature(study={"subgroups": "age_if_known"}),
    "validation": Feature(
        weaker_when_held_out, study={"validation": {"column": "cohort", "values": ["second", "third"]}}
    ),
    "validation sets": Feature(
        lambda f: no_cases_in_third(weaker_when_held_out(f)),
        study={"validation": {"column": "cohort", "sets": {"second": "second", "third": "third"}}},
    ),
    "secondary exclusion": Feature(secondary={"exclude": without("age", "old")}),
    "secondary state": Feature(
        lambda f: f.assign(mean=f["mean"] + 0.8 * (f.severe - f.y / 2)),
        secondary={"state": {"column": "severe", "positive": 1, "label": "severe disease"}},
    ),
    "secondary per cluster": Feature(secondary={"per": "cluster"}, needs=("cluster",)),
    "secondary choosing again": Feature(
        secondary={"exclude": without("age", "young"), "choose_again": True}, needs=("chosen",)
    ),
    "secondary with no cases": Feature(secondary={"exclude": without("y", 1)}),
    "costs": Feature(study={"costs": {"false_negative": 3, "false_positive": 1}}),
}


def with_needs(names):
    wanted = {*names, *(need for name in names for need in FEATURES[name].needs)}
    return tuple(name for name in FEATURES if name in wanted)


def risk(marker):
    return np.round(expit(1.5 * marker - 2.2), 4)


def world(names, rows, seed):
    frame = people(rows, seed)
    for change in (FEATURES[name].world for name in names):
        frame = change(frame) if change else frame
    frame = frame.assign(a=np.round(frame["mean"] + frame.noise, 1))
    frame["referred"] = np.where(frame.a + frame.chance / 2 > CUTOFF, "yes", "no")
    if "indeterminate" in names:
        frame["usable"] = (abs(frame.a - CUTOFF) > 0.5) | (frame.lot_unclear < 0.5)
    return frame


def result(names, marker):
    marker = marker.clip(CENSORED_BELOW - 0.1, CENSORED_ABOVE + 0.1) if "censored" in names else marker
    return risk(marker) if "probability" in names else marker


def study_of(names):
    def merged(part):
        return {key: value for name in names for key, value in getattr(FEATURES[name], part).items()}

    def typed(node):
        if isinstance(node, dict):
            return {key: typed(value) for key, value in node.items()}
        if isinstance(node, list):
            return list(map(typed, node))
        if isinstance(node, Level):
            return float(risk(node) if {"panel", "probability"} & {*names} else node)
        return node

    column = {} if "panel" in names else {"column": "a", "direction": "higher"}
    first = {"name": "marker", **column, "cutoffs": [Level(CUTOFF)]} | merged("test")
    second = {"column": "b", "label": "old test", "direction": "higher", "cutoffs": [0.5]}
    study = {
        "dataset": {"path": "data.csv"} | merged("dataset"),
        "state": {"column": "y", "positive": 1, "label": "disease"} | merged("state"),
        "design": "cohort",
        "tests": [first, second] if "second test" in names else [first],
        "analysis": {"resamples": 200} | merged("analysis"),
        "secondary": [{"name": name} | FEATURES[name].secondary for name in names if FEATURES[name].secondary],
    }
    exclusions = [rule for name in reversed(names) for rule in FEATURES[name].study.get("exclude", ())]
    return json.dumps(typed(study | merged("study") | {"exclude": exclusions}))


def sample_of(names, rows, seed):
    frame = world(names, rows, seed)
    for change in (FEATURES[name].sample for name in names):
        frame = change(frame) if change else frame
    if "reader" in names:
        rng = np.random.default_rng([seed, READERS])
        # Each reader's results have the distribution of the marker.
        errors = (0.8 * frame.noise + 0.6 * rng.normal(size=len(frame)) for _ in range(READERS))
        read = (frame.assign(reader=f"R{j}", a=np.round(frame["mean"] + error, 1)) for j, error in enumerate(errors))
        frame = pd.concat(read, ignore_index=True)
    return frame


def data_of(names, frame):
    """The sample as its file, with only the columns that the study names."""
    cells = result(names, frame.a).astype(str)
    if "censored" in names:
        low, high = result(names, np.array([CENSORED_BELOW, CENSORED_ABOVE]))
        cells = cells.mask(frame.a < CENSORED_BELOW, f"<{low}").mask(frame.a > CENSORED_ABOVE, f">{high}")
    frame = frame.assign(
        a=cells.where(frame.usable, "unclear").mask(frame.is_lost, ""),
        y=frame.y.astype(str).where(frame.is_verified, ""),
        severe=frame.severe.astype(str).where(frame.is_verified, ""),
        biopsy=np.where(frame.is_verified, "yes", "no"),
        age_if_known=frame.age.where(frame.lot_known < np.where(frame.y, 0.7, 0.9), ""),
    )
    words = set(re.findall(r"\w+", study_of(names)))
    frame = frame[[column for column in frame if column in words]]
    return (frame.value_counts().reset_index(name="n") if "count" in names else frame).to_csv(index=False)


@cache
def _population(names):
    frame = world(names, POPULATION, 0)
    frame = frame.assign(
        age=frame.age.astype("category"),
        cohort=frame.cohort.astype("category"),
        all_usable=frame.groupby("family").usable.transform("all"),
    )
    return frame[["family", "y", "severe", "age", "cohort", "a", "b", "usable", "all_usable"]]


def population(names):
    return _population(tuple(name for name in names if FEATURES[name].world or name == "indeterminate"))


def logistic_fit(frame):
    """Newton's method for the panel's equation, in the rows that it may be fitted to."""
    terms, coefficients = np.column_stack([np.ones(len(frame)), frame.a, frame.b]), np.zeros(3)
    for _ in range(10):
        fitted = expit(terms @ coefficients)
        coefficients += np.linalg.solve(terms.T * (fitted * (1 - fitted)) @ terms, terms.T @ (frame.y - fitted))
    return coefficients


def area(score, is_case):
    """The share of pairs in which the case scores higher, with ties as halves."""
    cases, controls = np.sort(score[is_case]), np.sort(score[~is_case])
    return np.mean([np.searchsorted(controls, cases, side) for side in ("left", "right")]) / len(controls)
