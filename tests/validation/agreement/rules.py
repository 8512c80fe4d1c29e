"""Rules that vary, zones, one-sided subgroups and secondary analyses, against a count made row by row."""

import random
from fractions import Fraction
from functools import cache
from math import inf
from operator import ge, gt, le, lt

import numpy as np
import yaml
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from rocreport.errors import InputError
from rocreport.results.serialise import to_json
from tests.support import results_of
from tests.validation.agreement.people import read_cells
from tests.validation.agreement.sheet import CLOSED_FORM, NAIVE, Check
from tests.validation.agreement.weighting import weighting_of

MEETS = {">=": ge, ">": gt, "<=": le, "<": lt}


def _rows(rng, sign, layout, gap=1.3):
    rows = []
    for index in range(rng.choice([60, 150, 400])):
        family = index // 3 if layout == "cluster" else index
        ill, sex = rng.random() < 0.4, "FM"[family % 2]
        score = sign * round(rng.gauss(5 + gap * ill + (sex == "M"), 1), 1)
        rows.append(
            {
                "y": int(ill),
                "x": "" if rng.random() < 0.05 else score,
                "sex": sex,
                "age": 40 + family * 7 % 40,
                "stage": rng.choice(["early", "late"]) if ill else "",
                "site": "AB"[family // 2 % 3 == 0],
                "family": family,
                "n": rng.randint(1, 4) if layout == "count" else 1,
            }
        )
    return rows


def _cutoff(rng, sign, at, criterion):
    strict = rng.choice(["", ">" if sign > 0 else "<"])
    return rng.choice(
        [
            f"{strict} {sign * at}".strip(),
            criterion,
            {"by": "sex", "values": {"F": f"{strict} {sign * (at - 0.5)}".strip(), "M": sign * (at + 0.5)}},
            {"by": "sex", "values": {"F": criterion, "M": criterion}},
            {"formula": f"{strict} {sign} * ({at} + (age - 60) * 0.02)"},
        ]
    )


def _csv(rows):
    return "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)])


@cache
def generated(seed):
    """A study with rules drawn at random, its rows and its results. Typed zones that overlap are drawn again."""
    rng = random.Random(seed)
    while True:
        sign, layout = rng.choice([1, -1]), rng.choice(["plain", "count", "cluster"])
        # A marker this good needs no grey zone, so its chosen zones overlap.
        rows = _rows(rng, sign, layout, 5 if seed % 4 == 3 else 1.3)
        test = {
            "column": "x",
            "direction": "higher" if sign > 0 else "lower",
            "cutoffs": [_cutoff(rng, sign, 6, "youden")],
        }
        if rng.random() < 0.6:
            out, inside = (
                _cutoff(rng, sign, 5, {"min_sensitivity": 0.95}),
                _cutoff(rng, sign, 7, {"min_specificity": 0.95}),
            )
            test["zones"] = {"rule_out": out, "rule_in": inside}
        study = {
            "dataset": {"path": "data.csv"}
            | {"count": {"count": "n"}, "cluster": {"cluster": "family"}}.get(layout, {}),
            "state": {"column": "y", "positive": 1},
            "tests": [test],
            "subgroups": ["stage"],
            "secondary": [
                {"name": "Early", "exclude": {"column": "stage", "values": "late", "reason": "Late"}},
                {"name": "Late or not", "state": {"column": "stage", "positive": "late", "negative": ["early", ""]}},
                *([{"name": "Patients", "per": "cluster"}] if layout == "cluster" else []),
            ],
            "analysis": {"resamples": 200},
            "report": {"min_cell": 1},
            **({"validation": {"column": "site", "values": "B"}} if rng.random() < 0.3 else {}),
        }
        text = _csv(rows)
        try:
            return study, rows, text, results_of(yaml.safe_dump(study, sort_keys=False), text)
        except InputError as error:
            if not any(cause in str(error) for cause in ("overlap", "both states")):
                raise


def _formula_at(rule, row):
    return int(rule["formula"].split("(")[1].split()[0]) + Fraction(row["age"] - 60, 50)


def is_positive(rule, row, sign):
    """By the printed rule."""
    if "groups" in rule:
        return is_positive(next(group for group in rule["groups"] if group["name"] == row["sex"]), row, sign)
    if rule["calls"]:
        return rule["calls"] == "everyone"
    if "formula" in rule:
        return MEETS[rule["operator"]](Fraction(str(row["x"])), sign * _formula_at(rule, row))
    return MEETS[rule["operator"]](row["x"], rule["value"])


def _strictness(rule, row, sign):
    """Orders this row's printed rules, from the one that calls the most results positive."""
    if "groups" in rule:
        return _strictness(next(group for group in rule["groups"] if group["name"] == row["sex"]), row, sign)
    if rule["calls"]:
        return (-inf if rule["calls"] == "everyone" else inf), False
    at = _formula_at(rule, row) if "formula" in rule else sign * Fraction(str(rule["value"]))
    return at, "=" not in rule["operator"]


def _patients(rows, sign):
    for family in {row["family"] for row in rows}:
        own = [row for row in rows if row["family"] == family]
        scores = [row["x"] for row in own]
        best = "" if "" in scores else max(scores, key=lambda score: sign * score)
        yield own[0] | {"y": max(row["y"] for row in own), "x": best}


def _numbers(found, rules, rows, sign, is_independent):
    """(what, source, actual, expected) for one test in these rows."""
    people = [row for row in rows if row["x"] != "" for _ in range(row["n"])]
    if len({row["y"] for row in people}) == 2:
        expected = roc_auc_score([row["y"] for row in people], [sign * row["x"] for row in people])
        yield "auc", "scikit-learn roc_auc_score", found["auc"]["value"], expected
    for rule, cutoff in zip(rules, found.get("cutoffs", ()), strict=False):
        parts = zip(rule.get("groups", ()), cutoff.get("by_group", ()), strict=False)
        for table, own in ((cutoff, people), *((t, [r for r in people if r["sex"] == g["name"]]) for g, t in parts)):
            cells = [(row["y"], is_positive(rule, row, sign)) for row in own]
            for name, cell in {"tp": (1, True), "fn": (1, False), "fp": (0, True), "tn": (0, False)}.items():
                yield name, NAIVE, table[name], cells.count(cell)
    cases, controls = ([row for row in people if row["y"] == state] for state in (1, 0))
    if "sensitivity" in found and cases and controls:
        last = rules[1] if found["zones"] else rules[0]
        detected = sum(is_positive(rules[0], row, sign) for row in cases)
        cleared = sum(not is_positive(last, row, sign) for row in controls)
        yield "sensitivity", NAIVE, found["sensitivity"]["value"], detected / len(cases)
        yield "specificity", NAIVE, found["specificity"]["value"], cleared / len(controls)
    for place, (name, zone) in enumerate((found["zones"] or {}).items()):
        ill, well = (
            sum(sum(is_positive(rule, row, sign) for rule in rules[:2]) == place for row in group)
            for group in (cases, controls)
        )
        yield from ((name, NAIVE, zone["n_positive"], ill), (name, NAIVE, zone["n_negative"], well))
        if well and cases:
            yield f"{name} lr", NAIVE, zone["lr"]["value"], ill / len(cases) / (well / len(controls))
            yield f"{name} risk", NAIVE, zone["post_test_probability"]["value"], ill / (ill + well)
        if is_independent and people:
            for limit, expected in zip(
                ("low", "high"), proportion_confint(ill + well, len(people), method="wilson"), strict=True
            ):
                yield f"{name} share", "statsmodels proportion_confint", zone["share"][limit], expected


def _youden(cutoff, rows, sign):
    """Each group that chose by Youden's index has the highest one that any threshold gives there."""
    for group, table in zip(cutoff.get("groups", ()), cutoff.get("by_group", ()), strict=True):
        if group["criterion"] == "youden":
            own = [row for row in rows if row["sex"] == group["name"] and row["x"] != ""]
            total = {state: sum(row["n"] for row in own if row["y"] == state) for state in (0, 1)}
            best = max(
                sum((2 * row["y"] - 1) * row["n"] / total[row["y"]] for row in own if sign * row["x"] >= sign * at)
                for at in {row["x"] for row in own}
            )
            yield "youden", NAIVE, table["youden"]["value"], best


def checks_of(seed, record=None):
    study, rows, _, results = generated(seed)
    record = record or to_json(results)
    (test,) = record["tests"]
    sign, rules, is_independent = (
        1 if test["direction"] == "higher" else -1,
        test["cutoffs"],
        "cluster" not in study["dataset"],
    )

    def in_each_set(found, rows, is_independent=is_independent):
        sets = [(found, [row for row in rows if not found["validation"] or row["site"] == "A"])]
        sets += [(found["validation"], [row for row in rows if row["site"] == "B"])] if found["validation"] else []
        for part, own in sets:
            yield from _numbers(part, rules, own, sign, is_independent)
            for level in (level for split in part["subgroups"] for level in split["levels"]):
                kept = [row for row in own if row["stage"] in (level["name"], "")]
                yield from _numbers(level, rules, kept, sign, is_independent)

    early, late, *by_patient = (analysis["tests"][0] for analysis in record["secondary"])
    numbers = [
        *in_each_set(test, rows),
        *_youden(rules[-1], [row for row in rows if not test["validation"] or row["site"] == "A"], sign),
        *in_each_set(early, [row for row in rows if row["stage"] != "late"]),
        *in_each_set(late, [row | {"y": int(row["stage"] == "late")} for row in rows]),
        *(number for found in by_patient for number in in_each_set(found, list(_patients(rows, sign)), True)),
    ]
    if "zones" in study["tests"][0]:
        overlap = any(
            _strictness(rules[0], row, sign) > _strictness(rules[1], row, sign) for row in rows if row["x"] != ""
        )
        numbers += [("zones withheld", NAIVE, int(not found["zones"]), int(overlap)) for found in (test, early, late)]
    return _checks(seed, numbers)


def partly_verified_checks_of(seed):
    """A stated rule that varies decides who is verified. The weights are those of `weighting_of`."""
    rng = random.Random(seed)
    sign, layout = rng.choice([1, -1]), rng.choice(["plain", "count", "cluster"])
    by_sex = rng.random() < 0.5
    chances = rng.choice([(0.3, 0.9), (0.5, 1), (0.97, 1), (0, 1)])
    rows = [row for _ in range(3) for row in _rows(rng, sign, layout)]
    for row in rows:
        row["x"] = row["x"] and round(row["x"])
        limit = 5 + 2 * (row["sex"] == "M") if by_sex else 6 + Fraction(row["age"] - 60, 20)
        row["called"] = int(row["x"] != "" and sign * row["x"] >= limit)
        row["y"] = row["y"] if rng.random() < chances[row["called"]] else ""
    groups, formula = {"F": sign * 5, "M": sign * 7}, f"{sign} * (6 + (age - 60) * 0.05)"
    unexplained = {"unverified": "chance" if seed % 2 else "unknown"}
    cutoff = {"by": "sex", "values": groups} if by_sex else {"formula": formula}
    study = {
        "dataset": {"path": "data.csv"} | {"count": {"count": "n"}, "cluster": {"cluster": "family"}}.get(layout, {}),
        "state": {"column": "y", "positive": 1}
        | rng.choice([*({"verified_by": column} for column in ("called", "called", "site")), unexplained]),
        "tests": [{"column": "x", "direction": "higher" if sign > 0 else "lower", "cutoffs": [cutoff]}],
        "analysis": {"resamples": 200},
    }
    results = results_of(yaml.safe_dump(study), _csv(rows))
    cells = read_cells(results.study, _csv(rows))
    weighting = weighting_of(results.study, cells, np.ones(len(cells["y"]), bool))
    headline = results.tests[0].headline
    is_withheld = bool(weighting and weighting.withheld)
    numbers = [("withheld", NAIVE, int("sensitivity" in headline.withheld), int(is_withheld))]
    weights = weighting.weights if weighting else np.ones(len(cells["y"]))
    for measure, state in () if is_withheld else (("sensitivity", "1"), ("specificity", "0")):
        own = (cells["y"] == state) & (cells["x"] != "")
        expected = float(weights[own & (cells["called"] == state)].sum() / weights[own].sum())
        numbers.append(
            (f"weighted {measure}" if weighting else measure, NAIVE, getattr(headline, measure).value, expected)
        )
    return _checks(seed, numbers)


def _checks(seed, numbers):
    return [
        Check(f"study {seed}: {what}", source, actual, expected, abs(actual - expected), CLOSED_FORM)
        for what, source, actual, expected in numbers
    ]
