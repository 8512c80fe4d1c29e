"""Simulated studies: awkward data under every design, each from its seed alone."""

import csv
import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocreport.results.serialise import to_json
from rocreport.run import analyse
from rocreport.study.load import study_from_mapping
from tests.support import loaded_from

_AT_RANDOM = ("count", "cluster", "validation", "subgroups", "verification", "comparator", "case-control")
DESIGNS = (*_AT_RANDOM, "weights", "covariates", "curve")
SHAPES = ("continuous", "rounded", "ratings", "censored", "ordinal", "binary")
LEVELS = ["none", "mild", "moderate", "marked", "severe"]

_CRITERIA = ("youden", "closest", {"min_sensitivity": 0.9}, {"min_specificity": 0.8})


@dataclass(frozen=True)
class Case:
    """`settings` are the keys of a study file, and `columns` the cells of its data."""

    settings: dict
    columns: dict

    @cached_property
    def study(self):
        return study_from_mapping(self.settings)

    @cached_property
    def text(self):
        file = io.StringIO()
        csv.writer(file, lineterminator="\n").writerows([self.columns, *zip(*self.columns.values(), strict=True)])
        return file.getvalue()

    @cached_property
    def loaded(self):
        return loaded_from(self.study, self.text)

    @property
    def cohort(self):
        return self.loaded.cohort

    @cached_property
    def results(self):
        return analyse(self.loaded)

    @cached_property
    def json(self):
        return to_json(self.results)

    def with_settings(self, **changes):
        return Case({**self.settings, **changes}, self.columns)

    def with_rows(self, rows):
        return Case(self.settings, {name: np.asarray(column)[rows] for name, column in self.columns.items()})


def generated(seed, most_rows=1000):
    """Every hundredth study has `most_rows` rows; the others have from 4 to 1,000."""
    rng = np.random.default_rng([seed, 1])
    rows = most_rows if seed % 100 == 99 else round(4 * (min(most_rows, 1000) / 4) ** rng.random())
    chances = (0.15, 0.15, 0.15, 0.25, 0.15, 0.1, 0.15)
    designs = {
        name for name, chance in zip(_AT_RANDOM, chances, strict=True) if 24 <= rows <= 1000 and rng.random() < chance
    }
    if 24 <= rows <= 1000 and seed % 5 in (1, 2):
        designs.add("weights" if seed % 5 == 1 and "verification" not in designs else "covariates")
    shapes = rng.choice(SHAPES, rng.integers(1, 4), p=(0.3, 0.2, 0.2, 0.1, 0.1, 0.1)).tolist()
    if rows >= 24 and seed % 10 == 3:
        designs = designs - {"comparator"} | {"case-control", "matched"}
        shapes[0] = "risk" if seed % 20 == 3 else shapes[0]
    if 24 <= rows <= 1000 and seed % 10 in (0, 5):
        designs |= {"verification", "excluded"} if seed % 20 == 0 else {"verification"}
    return simulated(seed, rows, {"curve"} if seed % 25 == 24 and seed % 100 != 99 else designs, shapes)


def simulated(seed, rows, designs=(), shapes=("continuous", "ordinal", "binary"), separation=None, prevalence=None):
    rng = np.random.default_rng([seed, 2])
    family = np.sort(rng.integers(max(4, rows // rng.integers(1, 6)), size=rows))
    shared = rng.normal(size=family.max() + 1)[family] * ("cluster" in designs)
    ill = np.argsort(np.argsort(shared + rng.normal(size=rows))) < (prevalence or rng.choice([0.03, 0.2, 0.5])) * rows
    held_out = (family % 3 == 2) & ("validation" in designs)
    # These rows are spared every mishap, so that each study has two cases and two controls to analyse.
    spared = np.isin(np.arange(rows), np.flatnonzero(~held_out)[[0, 1, -2, -1]])
    ill[spared] = True, False, True, False

    def at_random(chance):
        return (rng.random(rows) < chance * rng.integers(2)) & ~spared

    # A small rounded sample can hold one -1, which looks like a code for no value.
    settings = {"dataset": {"path": "data.csv", "real_values": [-1]}, "tests": [], **_options(rng, designs, shapes)}
    columns, latent = {}, shared
    for name, shape in zip("abcdef", shapes, strict=False):
        gap = rng.choice([-0.5, 0, 0.7, 1.2, 1.2, 2, 3, 12]) if separation is None else separation
        latent = gap * ill + 0.7 * shared + rng.normal(size=rows) * np.where(ill, rng.choice([1, 1.5]), 1)
        test, cells = _test(rng, shape, latent, settings)
        columns[name] = np.where(at_random(0.1), "", np.where(at_random(0.04), "invalid", cells))
        if "covariates" in designs and shape in ("continuous", "rounded"):
            test["adjust_for"] = ["age", "site"][: 1 + seed % 2]
        settings["tests"].append({"column": name, "indeterminate": "invalid", **test})
    state = np.where(at_random(0.03), "unsure", np.where(ill, "ill", "well"))
    if "verification" in designs:
        skipped = rng.random(rows) < np.where(latent > 0.5, 0.2, 0.6) * rng.choice([0.05, 1, 1, 1])
        state = np.where(skipped & ~spared, "", state)
        columns["referred"] = np.where(latent > 0.5, "yes", "no")
    columns |= {
        "state": state,
        "family": np.char.add("P", family.astype(str)),
        "set": np.where(held_out, np.where((family % 2 == 0) | (seed % 2 == 0), "later", "abroad"), "first"),
        "site": np.where(at_random(0.05), "", np.array(["north", "south", "west"])[family // 3 % 3]),
        "age": np.where(at_random(0.05), "", rng.integers(np.where(spared, 18, 15), 90).astype(str)),
        "n": rng.choice([0, 1, 1, 2, 5, 30], rows) + spared,
    }
    if "weights" in designs:
        columns["stratum"] = family % 2
        columns["weight"] = (np.round(20 ** rng.random(rows), 2), np.where(ill, 1.3, 17), 1 + 5 * (latent < 0.5))[
            seed % 3
        ]
    if "curve" in designs:
        return _as_curve_points(rng, _with_designs(settings, set(designs) - {"curve"}, rows), columns, designs)
    settings = _with_designs(settings, designs, rows)
    if len(shapes) > 1 and "validation" in designs:
        settings["analysis"]["margins"] = {"sensitivity": 0.3, "specificity": 0.2}
    is_child = np.isin(columns["age"], ("15", "16", "17"))
    for rule in settings.get("exclude", ()):
        rule["none"] = not is_child.any()
    left_out = (state == "") & ("excluded" in designs)
    if (left_out & ~is_child).any():
        settings["exclude"].append({"column": "state", "values": "", "reason": "No reference standard"})
    counted = (columns["n"] > 0) | ("count" not in designs)
    if len(set(columns["set"][counted & ~is_child & ~left_out])) == 3:
        settings["validation"] = {"column": "set", "sets": {"Internal": "later", "External": "abroad"}}
    else:
        columns["set"] = np.where(held_out, "later", "first")
    return Case(settings, columns)


def _options(rng, designs, shapes):
    curves = sum(shape != "binary" for shape in shapes)
    analysis = {
        "confidence": rng.choice([0.95, 0.95, 0.9, 0.99]),
        "auc_interval": rng.choice(["logit", "logit", "logit", "delong", "bootstrap"]),
        "proportion_interval": rng.choice(["wilson", "wilson", "exact"]),
        "ratio_interval": rng.choice(["score", "score", "log"]),
    }
    if curves and rng.random() < 0.5:
        ranges = {"specificity": [0.8, 1]}, {"sensitivity": [0.6, 0.95]}
        analysis |= {"partial_auc": ranges[rng.integers(2)], "smoothing": ["binormal", "kernel"]}
    if curves > 1:
        analysis["margin"] = 0.1
        analysis |= {"compare_with": "b"} if shapes[1] == "continuous" and "curve" not in designs else {}
    options = {"analysis": analysis}
    if "comparator" in designs:
        return options
    if rng.random() < 0.4:
        options["prevalence"] = rng.choice([0.02, 0.25, 0.5])
    if rng.random() < 0.5 and "matched" not in designs and ("prevalence" in options or "case-control" not in designs):
        gains = {"true_positive": 20, "false_negative": -2, "false_positive": -10, "true_negative": 0.5}
        costs = {"false_negative": rng.choice([1, 3, 0.7, 25]), "false_positive": 1}
        options |= {"utilities": gains} if rng.random() < 0.3 else {"costs": costs}
    if rng.random() < 0.2:
        aims = {"sensitivity": 0.9, "specificity": 0.8, "half_width": 0.07, "min_sensitivity": 0.75}
        aims |= {"auc": round(rng.uniform(0.6, 0.85), 2), "power": 0.9, "sides": rng.integers(1, 3)}
        aims |= ({}, {"null_auc": 0.55}, {"second_auc": 0.9, "correlation": 0.4})[rng.integers(3)]
        options["sample_size"] = aims | ({"prevalence": 0.3}, {"controls_per_case": 2})[rng.integers(2)]
    return options


def _test(rng, shape, latent, settings):
    if shape == "binary":
        test = {"positive": "yes", "negative": "no", "goals": {"sensitivity": 0.6, "specificity": 0.5}}
        return test, np.where(latent > np.sort(latent)[len(latent) // 2 - 1], "yes", "no")
    sign = rng.choice([1, -1])
    if shape == "ordinal":
        test, fixed, edges = {"levels": LEVELS}, "moderate", ["mild", "marked"]
        cells = np.array(LEVELS)[np.digitize(latent, [-0.5, 0.3, 1, 2])]
    elif shape == "risk":
        test, fixed, edges = {"probability": True}, "0.5", [0.3, 0.7]
        cells = np.round(1 / (1 + np.exp(-latent / 2)), 12).astype(str)
    else:
        digits = {"continuous": 12, "ratings": 0}.get(shape, 1)
        value = np.round(sign * latent, digits) + 0.0
        test, edges = {"direction": "higher" if sign > 0 else "lower"}, [0, sign]
        fixed = ("> 0.5", "0.5", "1")[rng.integers(3)] if sign > 0 else ("< -0.5", "-0.5", "-1")[rng.integers(3)]
        cells = value.astype(str)
        if shape == "censored":
            cells = np.where(value < -1.1, rng.choice(["<-1.1", "≤-1.2"]), np.where(value > 1.5, ">1.5", cells))
    cutoffs = [fixed, *_CRITERIA, *(["cost"] if settings.keys() & {"costs", "utilities"} else [])]
    test["cutoffs"] = [cutoffs[index] for index in rng.permutation(len(cutoffs))[:3]]
    if rng.random() < 0.4:
        test["cutoffs"] = [fixed, *(cutoff for cutoff in test["cutoffs"] if cutoff != fixed)]
        test |= {"intervals": edges, "goals": {"sensitivity": 0.5, "auc": 0.6}}
    return test | {"fitted": rng.random() < 0.05}, cells


def _with_designs(settings, designs, rows):
    settings["state"] = {"column": "state", "positive": "ill", "negative": "well", "indeterminate": "unsure"}
    if rows >= 24 and "curve" not in designs:
        settings["exclude"] = [{"column": "age", "below": 18, "reason": "Child"}]
        settings["characteristics"] = [{"column": "age", "unit": "years", "summary": ["median", "mean"]}, "site"]
        settings["stard"] = {"screened_out": [{"reason": "Declined", "count": 7}]}
    if "count" in designs:
        settings["dataset"]["count"] = "n"
    if "cluster" in designs:
        settings["dataset"]["cluster"] = "family"
    if "validation" in designs:
        settings["validation"] = {"column": "set", "values": "later"}
    if "subgroups" in designs:
        settings["subgroups"] = ["site", {"column": "age", "breaks": [50]}]
        settings["report"] = {"min_cell": 1}  # so that the smallest subgroups are checked too
    if "verification" in designs and rows % 3:
        settings["state"]["verified_by"] = ["referred", {"column": "age", "breaks": [50]}][: rows % 3]
    elif "verification" in designs:
        settings["state"]["unverified"] = "chance" if rows % 2 else "unknown"
    if "matched" in designs:
        settings["matched_on"] = ["age"]
    if "weights" in designs:
        settings["dataset"] |= {"weight": "weight"} | ({"strata": "stratum"} if rows % 2 and rows > 60 else {})
        settings.pop("sample_size", None)
        for key in ("auc_interval", "proportion_interval", "ratio_interval", "smoothing"):
            settings["analysis"].pop(key, None)
    if "case-control" in designs:
        settings["design"] = "case-control"
    if "comparator" in designs:
        settings["state"]["comparator"] = True
        for test in settings["tests"]:
            test.pop("intervals", None)
    return settings


def _as_curve_points(rng, settings, columns, designs):
    """A few published points in place of the tests. Any other design stays in the study, to be refused or not."""
    rows, direction = min(len(columns["state"]), 9), rng.choice(["higher", "lower"])
    columns = {name: column[:rows] for name, column in columns.items()}
    columns["a"] = np.arange(rows, 0, -1) if direction == "higher" else np.arange(1, rows + 1)
    columns["se"] = np.sort(np.round(rng.beta(2, 1, rows), 2))
    columns["fpr"] = np.sort(np.round(rng.beta(1, 2, rows), 2))
    for key in (
        "exclude",
        "characteristics",
        "stard",
        *(() if {"comparator", "verification"} & set(designs) else ["state"]),
    ):
        settings.pop(key, None)
    if "prevalence" not in settings:
        settings = {key: item for key, item in settings.items() if key not in ("costs", "utilities")}
    cutoffs = [*_CRITERIA, 2, *(["cost"] if settings.keys() & {"costs", "utilities"} else [])]
    curve = {"sensitivity": "se", "false_positive_rate": "fpr"}
    settings["tests"] = [{"column": "a", "direction": direction, "curve": curve, "cutoffs": cutoffs}]
    settings["analysis"] = {"partial_auc": {"specificity": [0.7, 1]}}
    return Case(settings, columns)
