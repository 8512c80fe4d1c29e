"""Each design with each other key: it is refused with a reason, or the design reaches every figure and page."""

import zipfile
from functools import cache
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
import yaml

from rocreport.errors import InputError
from rocreport.report.wording import headlines
from rocreport.results.serialise import to_json
from tests.built import output_of, program
from tests.project import succeed, write_study
from tests.report.designs import page_of, text_of
from tests.support import results_of

CUTOFFS = {"cutoffs": [0.7]}
# What each key adds to the study, to its dataset, to its analysis and to its first test.
KEYS = {
    "readers": {"dataset": {"id": "id", "reader": "reader"}},
    "weights": {"dataset": {"weight": "w"}},
    "strata": {"dataset": {"weight": "w", "strata": "stratum"}},
    "verification": {"state": {"column": "partly", "verified_by": "band"}},
    "covariates": {"test": {"adjust_for": ["age", "site"]}},
    "model": {"test": {"column": "", "model": ["a", "age", "site"]}},
    "risk": {"test": {"column": "risk", "probability": True}, "analysis": {"risk_thresholds": 0.3}},
    "fixed rates": {"analysis": {"at_specificity": 0.9, "at_sensitivity": 0.9}},
    "margins": {"analysis": {"margins": {"sensitivity": 0.2, "specificity": 0.2}}},
    "margin": {"analysis": {"margin": 0.1, "compare_with": "b"}},
    "clusters": {"dataset": {"cluster": "village"}},
    "validation": {"study": {"validation": {"column": "set", "sets": {"One": 1, "Two": 2}}}},
    "subgroups": {"study": {"subgroups": ["site", "stage"]}},
    "characteristics": {"study": {"characteristics": [{"column": "age", "summary": "mean"}, "site"]}},
    "nomogram": {"analysis": {"nomogram": True, "prevalences": 0.02}},
    "costs": {"study": {"costs": {"false_negative": 3, "false_positive": 1}}, "test": {"cutoffs": [0.7, "cost"]}},
    "prevalence": {"study": {"design": "case-control", "prevalence": 0.05}},
    "case-control": {"study": {"design": "case-control"}},
    "comparator": {"state": {"comparator": True}},
    "chosen": {"test": {"cutoffs": ["youden", "closest", {"min_sensitivity": 0.9}]}},
    "goals": {"test": {"goals": {"auc": 0.6, "specificity": 0.5}}},
    "intervals": {"test": {"intervals": [0, 1]}},
    "fitted": {"test": {"fitted": True}},
    "indeterminate": {"test": {"column": "sometimes", "indeterminate": "invalid"}, "study": {"subgroups": "site"}},
    "partial area": {"analysis": {"partial_auc": {"specificity": [0.7, 1]}}},
    "smoothing": {"analysis": {"smoothing": "binormal"}},
    "bootstrap": {"analysis": {"auc_interval": "bootstrap"}},
    "zones": {"test": {"cutoffs": [], "zones": {"rule_out": {"min_sensitivity": 0.95}, "rule_in": 0.9}}},
    "by group": {"test": {"cutoffs": [{"by": "site", "values": {"north": 0.5, "south": "youden"}}]}},
    "formula": {"test": {"cutoffs": [{"formula": "age / 100"}]}},
    "secondary": {
        "study": {"secondary": {"name": "Young", "exclude": {"column": "age", "above": 70, "reason": "Old"}}}
    },
    "by cluster": {"dataset": {"cluster": "village"}, "study": {"secondary": {"name": "Villages", "per": "cluster"}}},
}
DESIGNS = ("readers", "weights", "verification", "covariates", "margins", "model")
REFUSED = {
    "readers": "weights strata verification covariates clusters validation subgroups costs prevalence intervals "
    "indeterminate partial_area smoothing bootstrap zones by_group formula secondary by_cluster model risk fixed_rates "
    "nomogram",
    "weights": "verification covariates smoothing bootstrap by_cluster model risk fixed_rates",
    "verification": "strata by_cluster model",
    "covariates": "strata model",
    "model": "strata risk comparator fitted indeterminate",
    "margins": "chosen zones by_group",
}
# Keys that can stand in one study, so that a few studies hold every pair that is allowed.
TOGETHER = (
    ("chosen", "intervals", "subgroups", "characteristics", "partial area", "margin", "strata", "nomogram"),
    ("costs", "prevalence", "indeterminate", "smoothing", "bootstrap", "by cluster", "covariates"),
    ("zones", "clusters", "validation", "case-control", "goals"),
    ("by group", "comparator", "fixed rates"),
    ("formula", "fitted", "margins", "secondary", "risk"),
)


def is_refused(design, key):
    return any(one.replace(" ", "_") in REFUSED.get(other, "").split() for one, other in permutations((design, key)))


def allowed(design, keys):
    return [key for key in keys if key != design and not is_refused(design, key)]


@cache
def simulated(readers=1, rows=360):
    rng = np.random.default_rng(1)
    y, place = 1 * (rng.random(rows) < 0.4), np.arange(rows)
    a, b = (rng.normal(gap * y) for gap in (1.4, 1))
    frame = pd.DataFrame({"id": place, "y": y, "village": place // 3, "stratum": place // 90, "set": place // 3 % 3})
    frame = frame.assign(age=rng.integers(40, 85, rows), site=rng.choice(["north", "south"], rows), band=1 * (a > 0.5))
    frame = frame.assign(
        w=np.where(a > 0.5, 1, rng.integers(2, 9, rows)), stage=np.where(y, rng.choice(["I", "II"], rows), "")
    )
    frame["partly"] = frame.y.astype(str).where(rng.random(rows) < np.where(a > 0.5, 0.95, 0.4), "")
    read = [
        frame.assign(reader=j, a=np.round(a + j * rng.normal(0, 0.2, rows), 2), b=np.round(b, 2))
        for j in range(readers)
    ]
    frame = pd.concat(read, ignore_index=True)
    frame["risk"] = 1 / (1 + np.exp(1.4 - 1.4 * frame.a))
    frame["c"] = 1 * (frame.a + frame.b > 1.3)
    return frame.assign(sometimes=frame.a.astype(str).where(frame.id % 17 > 0, "invalid")).to_csv(index=False)


def study_with(*keys, **dataset):
    def merged(part):
        return {name: value for key in keys for name, value in KEYS[key].get(part, {}).items()}

    first = {"name": "a", "column": "a", "direction": "higher", **CUTOFFS} | merged("test")
    study = {
        "dataset": {"path": "data.csv"} | merged("dataset") | dataset,
        "state": {"column": "y", "positive": 1} | merged("state"),
        "tests": [first, {"column": "b", "direction": "higher", **CUTOFFS}, {"column": "c", "positive": 1}],
        "analysis": {"resamples": 200} | merged("analysis"),
    }
    return yaml.safe_dump(study | merged("study"))


def data_for(*keys):
    return simulated(readers=3 if "readers" in keys else 1)


def test_every_key_is_tried():
    assert {key for keys in TOGETHER for key in keys} == KEYS.keys() - {"readers", "weights", "verification", "model"}


@pytest.mark.parametrize(("design", "key"), [pair for pair in product(DESIGNS, KEYS) if is_refused(*pair)])
def test_a_pair_with_no_sound_method_is_refused(design, key):
    with pytest.raises(InputError) as refusal:
        results_of(study_with(design, key), data_for(design, key))
    assert "is not a key" not in str(refusal.value)


@pytest.mark.parametrize(("design", "keys"), list(product(DESIGNS, TOGETHER)))
def test_the_design_reaches_every_page_of_the_other_pairs(design, keys):
    keys = allowed(design, keys)
    results = results_of(study_with(design, *keys), data_for(design))
    page = page_of(results)
    assert "not shown." not in text_of(page)
    assert all(page.find(id=link["href"][1:]) for link in page.select('a[href^="#"]'))
    said = text_of(page.find(id="summary")), text_of(page.find(id="paper")), " ".join(headlines(results))
    words = {"readers": "readers", "weights": "weighted", "verification": "corrected", "covariates": "djusted"}
    words["model"] = "validation" if "validation" in keys else "cross-validated"
    if not {design, *keys} >= {"covariates", "verification"} and not {design, *keys} >= {"margins", "fitted"}:
        assert all(words.get(design, "on-inferiority") in text for text in said)


def estimates(node, path=""):
    """Every rate, ratio, area, cost and cut-off, but none that is a count, a limit or comes from resamples."""
    skipped = ("corrected", "interval", "thresholds", "baseline", "weights", "caveats", "clusters", "mann_whitney")
    # A goal is that of the validation set with the lowest limit.
    skipped += ("goals",) if "validation" not in path else ()
    # Only weights give ratios here, as a by-product of the differences.
    skipped += ("sensitivity_ratio", "false_positive_ratio") if "intention_to_diagnose" in path else ()
    if isinstance(node, dict):
        if node.get("cutoffs") and node["cutoffs"][0].get("corrected"):
            skipped += ("predictive_values", "post_test")
        for key, value in node.items():
            if (
                key not in (*skipped, "low", "high", "se", "z", "delong")
                and not key.endswith(("_p", "p_adjusted"))
                and key != "p"
            ):
                yield from estimates(value, f"{path}.{key}")
    elif isinstance(node, list):
        for index, value in enumerate(node):
            yield from estimates(value, f"{path}[{index}]")
    elif isinstance(node, float) and not path.startswith(".omnibus") and "set_comparisons" not in path:
        yield path, node


@pytest.mark.parametrize("keys", TOGETHER)
def test_whole_weights_give_every_estimate_that_counts_would(keys):
    keys = [key for key in allowed("weights", keys) if key != "strata"]
    weighted, counted = (
        to_json(results_of(study_with(*keys, **{role: "w"}), simulated())) for role in ("weight", "count")
    )
    assert dict(estimates(weighted)) == pytest.approx(dict(estimates(counted)), rel=1e-6)
    assert weighted["participants"]["total"] == 360 < counted["participants"]["total"]


@pytest.mark.parametrize(
    "keys",
    [
        ("readers", "chosen"),
        ("strata", "clusters", "validation", "secondary", "zones"),
        ("verification", "by group"),
        ("covariates",),
        ("model", "by cluster", "validation", "zones"),
    ],
)
def test_the_archive_verifies_and_its_r_script_agrees(keys, tmp_path):
    write_study(tmp_path, study_with(*keys), data_for(*keys))
    succeed(tmp_path, "archive", "study.yaml", "--output", "bag.zip", "--format", "json")
    succeed(tmp_path, "verify", "bag.zip")
    zipfile.ZipFile(tmp_path / "bag.zip").extractall(tmp_path / "bag")
    said = output_of(program("Rscript"), next(tmp_path.glob("bag/**/check.R")))
    assert {"readers": "mean AUC", "covariates": "adjusted AUC", "model": "coefficients"}.get(
        keys[0], "weighted AUC"
    ) in said
