"""One simulated population, and recipes for what each feature does to it, to its sample and to the study file.

The truth is counted in a large draw that no sampling has distorted, by code that shares nothing with the product.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

CUTOFF = 1.0
CENSORED_BELOW, CENSORED_ABOVE = -0.5, 2.5
PREVALENCE = 0.2
READERS = 5
POPULATION = 20_000


@dataclass
class Recipe:
    """`world` changes the truth. `sample` changes only what is seen of it. `needs` names other recipes.

    `described` names its features that have no one key. The rest are keys of the study file, or a further test.
    """

    world: Callable | None = None
    sample: Callable | None = None
    study: dict = field(default_factory=dict)
    dataset: dict = field(default_factory=dict)
    state: dict = field(default_factory=dict)
    test: dict = field(default_factory=dict)
    analysis: dict = field(default_factory=dict)
    secondary: dict | None = None
    other_test: dict | None = None
    needs: tuple = ()
    described: tuple = ()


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
        weight_kg=np.round(rng.normal(75, 10, rows)),
        usable=True,
        is_verified=True,
        is_staged=True,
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


def staged_if_referred(frame):
    return frame.assign(is_staged=(frame.referred == "yes") | (frame.lot_verified < 0.3))


def enriched(frame):
    return frame[(frame.y == 1) | (frame.lot_enrolled < 0.43)]


def verified_by_chance(frame):
    return frame.assign(is_verified=frame.is_verified & (frame.lot_verified < 0.6))


def zones(rule_out, rule_in):
    return {"zones": {"rule_out": rule_out, "rule_in": rule_in}}


def without(column, value):
    return {"column": column, "values": value, "reason": "Not eligible"}


def staged(**keys):
    return Recipe(sample=staged_if_referred, secondary={"state": {"column": "stage", "positive": 1} | keys})


# Each pair of these is a study of its own.
MAIN = {
    "curve": Recipe(test={"curve": {"sensitivity": "tpr", "false_positive_rate": "fpr"}}),
    "count": Recipe(dataset={"count": "n"}),
    "cluster": Recipe(lambda f: f.assign(noise=0.6 * f.noise + 0.8 * f.shared), dataset={"cluster": "family"}),
    "weight": Recipe(sample=oversampled, dataset={"weight": "w"}),
    "strata": Recipe(dataset={"strata": "referred"}, needs=("weight",)),
    "reader": Recipe(dataset={"id": "id", "reader": "reader"}),
    "verified_by": Recipe(sample=verified_if_referred, state={"verified_by": "referred"}),
    "unverified by chance": Recipe(sample=verified_by_chance, state={"unverified": "chance"}),
    "unverified unknown": Recipe(sample=verified_if_referred, state={"unverified": "unknown"}),
    "unverified excluded": Recipe(sample=verified_if_referred, study={"exclude": [without("biopsy", "no")]}),
    "exclusion": Recipe(
        sample=lambda f: f.assign(a=f.a.mask(f.treated == "yes", -f.a)), study={"exclude": [without("treated", "yes")]}
    ),
    "case-control": Recipe(enriched, study={"design": "case-control"}),
    "case-control with prevalence": Recipe(study={"prevalence": PREVALENCE}, needs=("case-control",)),
    "matched": Recipe(matched, study={"design": "case-control", "matched_on": "age"}),
    "comparator": Recipe(state={"comparator": True}),
    "missing": Recipe(sample=lambda f: f.assign(is_lost=f.lot_lost < np.where(f.y, 0.3, 0.1))),
    "indeterminate": Recipe(test={"indeterminate": "unclear"}),
    "censored": Recipe(),
    "margins": Recipe(
        analysis={"margins": {"sensitivity": 0.1, "specificity": 0.1}, "compare_with": "b"},
        needs=("second test",),
    ),
    "panel": Recipe(test={"model": ["a", "b"]}),
    "probability": Recipe(test={"probability": True}),
    "chosen": Recipe(test={"cutoffs": ["youden"]}),
    "by group": Recipe(
        test={"cutoffs": [{"by": "age", "values": {"young": Level(0.5), "old": Level(1.5)}}]},
        described=("cutoffs that vary",),
    ),
    "zones": Recipe(test=zones(Level(0.2), Level(1.8))),
    "overlapping zones": Recipe(test=zones({"min_sensitivity": 0.5}, {"min_specificity": 0.5})),
    "adjust_for": Recipe(test={"adjust_for": "age"}),
    "subgroups": Recipe(study={"subgroups": "age_if_known"}),
    "validation": Recipe(
        weaker_when_held_out, study={"validation": {"column": "cohort", "values": ["second", "third"]}}
    ),
    "validation sets": Recipe(
        lambda f: no_cases_in_third(weaker_when_held_out(f)),
        study={"validation": {"column": "cohort", "sets": {"second": "second", "third": "third"}}},
    ),
    "secondary exclusion": Recipe(secondary={"exclude": without("age", "old")}),
    "secondary state": Recipe(
        lambda f: f.assign(mean=f["mean"] + 0.8 * (f.severe - f.y / 2)),
        secondary={"state": {"column": "severe", "positive": 1, "label": "severe disease"}},
    ),
    "secondary per cluster": Recipe(secondary={"per": "cluster"}, needs=("cluster",)),
    "secondary choosing again": Recipe(
        secondary={"exclude": without("age", "young"), "choose_again": True}, needs=("chosen",)
    ),
    "secondary with no cases": Recipe(secondary={"exclude": without("y", 1)}, needs=("secondary exclusion",)),
}
# These add figures or settings, and many can stand in one study. Those of the second group would mask the first's.
OPTIONS = (
    {
        "prevalence": Recipe(study={"prevalence": PREVALENCE}),
        "reference": Recipe(state={"reference": "histology"}),
        "id": Recipe(dataset={"id": "id"}),
        "second test": Recipe(
            other_test={"column": "b", "label": "old test", "direction": "higher", "cutoffs": [0.5]},
            described=("tests without curve",),
        ),
        "goals": Recipe(test={"goals": {"auc": 0.7, "sensitivity": 0.6}}),
        "margin": Recipe(analysis={"margin": 0.05}, needs=("second test",)),
        "costs": Recipe(study={"costs": {"false_negative": 3, "false_positive": 1}}),
        "decision curve": Recipe(analysis={"decision_curve": True}),
        "nomogram": Recipe(analysis={"nomogram": True}),
        "prevalences": Recipe(analysis={"prevalences": 0.02}),
        "intervals": Recipe(test={"intervals": [Level(0), Level(1)]}),
        "partial area": Recipe(analysis={"partial_auc": {"specificity": [0.7, 1]}}),
        "smoothing": Recipe(analysis={"smoothing": "binormal"}),
        "at specificity": Recipe(analysis={"at_specificity": 0.9}),
        "at sensitivity": Recipe(analysis={"at_sensitivity": 0.9}),
        "characteristics": Recipe(study={"characteristics": [{"column": "weight_kg", "summary": "mean"}, "age"]}),
        "stard column": Recipe(study={"stard": {"severity": {"column": "age"}}}, described=("columns under stard",)),
        "sample size": Recipe(study={"sample_size": {"sensitivity": 0.9, "prevalence": 0.2, "half_width": 0.1}}),
        "criteria": Recipe(test={"cutoffs": [Level(0.9), "closest", {"min_sensitivity": 0.9}]}),
        "cost criterion": Recipe(test={"cutoffs": [Level(1.1), "cost"]}, needs=("costs",)),
    },
    {
        "binary test": Recipe(other_test={"column": "c", "positive": 1}, described=("tests without curve",)),
        "utilities": Recipe(study={"utilities": {"false_negative": -3, "false_positive": -1}}),
        "formula": Recipe(test={"cutoffs": [{"formula": "0.3 + 0.2 * old"}]}, described=("cutoffs that vary",)),
        "fitted": Recipe(test={"fitted": True}),
        "risk thresholds": Recipe(analysis={"risk_thresholds": 0.3}, needs=("probability",)),
        "bootstrap": Recipe(analysis={"auc_interval": "bootstrap"}),
        "exact proportions": Recipe(analysis={"proportion_interval": "exact"}),
        "log ratios": Recipe(analysis={"ratio_interval": "log"}),
        "secondary verified_by": staged(verified_by="referred"),
        "secondary unverified unknown": staged(unverified="unknown"),
    },
)
RECIPES = MAIN | OPTIONS[0] | OPTIONS[1]
PARTS = ("study", "dataset", "state", "test", "analysis")


def with_needs(names):
    wanted = {*names, *(need for name in names for need in RECIPES[name].needs)}
    return tuple(name for name in RECIPES if name in wanted)


def risk(marker):
    return np.round(expit(1.5 * marker - 2.2), 4)


def world(names, rows, seed):
    frame = people(rows, seed)
    for change in (RECIPES[name].world for name in names):
        frame = change(frame) if change else frame
    frame = frame.assign(a=np.round(frame["mean"] + frame.noise, 1))
    frame["referred"] = np.where(frame.a + frame.chance / 2 > CUTOFF, "yes", "no")
    if "indeterminate" in names:
        frame["usable"] = (abs(frame.a - CUTOFF) > 0.5) | (frame.lot_unclear < 0.5)
    return frame


def result(names, marker):
    marker = marker.clip(CENSORED_BELOW - 0.1, CENSORED_ABOVE + 0.1) if "censored" in names else marker
    return risk(marker) if "probability" in names else marker


def are_alternatives(names):
    """Whether two of the recipes give one key different values. Lists are joined instead."""
    given = {}
    for name, part in product(names, PARTS):
        for key, value in getattr(RECIPES[name], part).items():
            if given.setdefault((part, key), value) != value and not isinstance(value, list):
                return True
    return False


def settings_of(names):
    def merged(part):
        keys = {}
        for name in names:
            for key, value in getattr(RECIPES[name], part).items():
                keys[key] = keys.get(key, []) + value if isinstance(value, list) else value
        return keys

    column = {} if "panel" in names else {"column": "a", "direction": "higher"}
    cutoffs = {} if "zones" in merged("test") else {"cutoffs": [Level(CUTOFF)]}
    first = {"name": "marker", **column, **cutoffs} | merged("test")
    study = {
        "dataset": {"path": "data.csv"} | merged("dataset"),
        "design": "cohort",
        "tests": [first, *filter(None, (RECIPES[name].other_test for name in names))],
        "analysis": {"resamples": 200} | merged("analysis"),
        "secondary": [{"name": name} | RECIPES[name].secondary for name in names if RECIPES[name].secondary],
    } | merged("study")
    if merged("state") or "curve" not in names:
        study["state"] = {"column": "y", "positive": 1, "label": "disease"} | merged("state")
    return study | {"exclude": study.get("exclude", [])[::-1]}


def features_of(names):
    """As the table of what goes together names them, and found without its code."""

    def keys(node, path):
        if isinstance(node, list):
            return {key for entry in node for key in keys(entry, path)}
        if isinstance(node, dict):
            return {path}.union(*(keys(value, f"{path}.{key}".lstrip(".")) for key, value in node.items()))
        return {path, f"{path}: {node}"}

    return keys(settings_of(names), "").union(*(RECIPES[name].described for name in names)) - {""}


def study_of(names):
    def typed(node):
        if isinstance(node, dict):
            return {key: typed(value) for key, value in node.items()}
        if isinstance(node, list):
            return list(map(typed, node))
        if isinstance(node, Level):
            return float(risk(node) if {"panel", "probability"} & {*names} else node)
        return node

    return json.dumps(typed(settings_of(names)))


def sample_of(names, rows, seed):
    frame = world(names, rows, seed)
    for change in (RECIPES[name].sample for name in names):
        frame = change(frame) if change else frame
    if "reader" in names:
        rng = np.random.default_rng([seed, READERS])
        # Each reader's results have the distribution of the marker. Every other column is constant within a case.
        errors = (0.8 * frame.noise + 0.6 * rng.normal(size=len(frame)) for _ in range(READERS))
        read = (frame.assign(reader=f"R{j}", a=np.round(frame["mean"] + error, 1)) for j, error in enumerate(errors))
        frame = pd.concat(read, ignore_index=True)
    return frame


def curve_of(names, frame):
    frame = frame[~frame.is_lost]
    scores, is_case = result(names, frame.a).to_numpy(), frame.y.to_numpy() == 1
    is_positive = scores >= np.unique(scores)[:, None]
    rates = {"tpr": is_positive[:, is_case].mean(axis=1), "fpr": is_positive[:, ~is_case].mean(axis=1)}
    return pd.DataFrame({"a": np.unique(scores), **rates})


def data_of(names, frame):
    """The sample as its file, with only the columns that the study names."""
    if "curve" in names:
        return curve_of(names, frame).to_csv(index=False)
    cells = result(names, frame.a).astype(str)
    if "censored" in names:
        low, high = result(names, np.array([CENSORED_BELOW, CENSORED_ABOVE]))
        cells = cells.mask(frame.a < CENSORED_BELOW, f"<{low}").mask(frame.a > CENSORED_ABOVE, f">{high}")
    frame = frame.assign(
        a=cells.where(frame.usable, "unclear").mask(frame.is_lost, ""),
        y=frame.y.astype(str).where(frame.is_verified, ""),
        severe=frame.severe.astype(str).where(frame.is_verified, ""),
        stage=frame.severe.astype(str).where(frame.is_verified & frame.is_staged, ""),
        c=1 * (frame.b + frame.chance / 2 > 0.5),
        biopsy=np.where(frame.is_verified, "yes", "no"),
        age_if_known=frame.age.where(frame.lot_known < np.where(frame.y, 0.7, 0.9), ""),
    )
    words = set(re.findall(r"\w+", study_of(names)))
    frame = frame[[column for column in frame if column in words]]
    return (frame.value_counts().reset_index(name="n") if "count" in names else frame).to_csv(index=False)


def files_of(names, rows=360):
    """The study file and the data of these recipes, and of those that they need."""
    names = with_needs(names)
    return study_of(names), data_of(names, sample_of(names, rows, seed=1))


@cache
def _population(names):
    frame = world(names, POPULATION, 0)
    frame = frame.assign(
        age=frame.age.astype("category"),
        cohort=frame.cohort.astype("category"),
        all_usable=frame.groupby("family").usable.transform("all"),
    )
    return frame[["family", "y", "severe", "age", "old", "cohort", "a", "b", "usable", "all_usable"]]


def population(names):
    return _population(tuple(name for name in names if RECIPES[name].world or name == "indeterminate"))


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
