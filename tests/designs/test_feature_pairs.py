"""Each pair of features: the study is refused with the table's reason, or page 1 is near the truth or says why not.

By default the sample is small, and only the reports of the pairs that are most at risk are composed.
FEATURE_PAIRS_ROWS=4000 takes a sample of that size, and composes every report.
"""

import json
import os
import re
import zipfile
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit, logit

from rocreport.errors import InputError
from rocreport.report.wording import headlines
from rocreport.results.serialise import to_json
from rocreport.study.compatibility import RESTRICTIONS
from rocreport.study.load import study_from_mapping
from tests.built import output_of, program
from tests.designs import features
from tests.designs.features import MAIN, OPTIONS, RECIPES, files_of, with_needs
from tests.project import succeed, write_study
from tests.report.designs import page_of, text_of
from tests.support import results_of

IS_THOROUGH = "FEATURE_PAIRS_ROWS" in os.environ
ROWS = int(os.environ.get("FEATURE_PAIRS_ROWS", "800"))
DESIGNS = {
    "weight",
    "reader",
    "verified_by",
    "unverified by chance",
    "unverified unknown",
    "unverified excluded",
    "matched",
}
AT_RISK = {*DESIGNS, "exclusion", "margins", "comparator", "validation sets"}
AT_RISK |= {"secondary exclusion", "secondary with no cases"}
BROKEN_TEXT = re.compile(
    r"\(\s*\)|\b(?:nan|inf)\b|\bNone\b(?! [a-z])|∞ \(∞|\d{15}|(?:\d{3},){5}|\w [.,;](?:\s|$)|[,;] ?[,.;]|\.\.(?!\.)"
)
# What page 1, the text for the paper and the terminal must all say of each design.
WORDS = {
    "reader": "readers",
    "weight": "weighted",
    "verified_by": "corrected",
    "adjust_for": "djusted",
    "margins": "on-inferiority",
    "panel": "cross-validated",
}
# Main recipes that those designs' reports also hold, beside each group of options.
BESIDE_OPTIONS = (
    ("chosen", "subgroups", "indeterminate", "secondary per cluster", "case-control with prevalence", "adjust_for"),
    ("zones", "by group", "validation", "secondary exclusion", "strata"),
)
# Pairs that the table allows, and that the data or the keys of one test rule out, with words of the refusal.
OTHERWISE_REFUSED = {
    ("curve", "panel"): "curve cannot go with model",
    ("curve", "probability"): "curve cannot go with probability",
    ("cluster", "strata"): "rows in another stratum",
    ("reader", "missing"): "every reader's result",
    ("reader", "indeterminate"): "every reader's result",
    ("verified_by", "unverified by chance"): "two answers",
    ("verified_by", "unverified unknown"): "two answers",
    ("verified_by", "secondary per cluster"): "differ in what decided verification",
    ("comparator", "secondary state"): "same comparator",
    ("comparator", "secondary verified_by"): "same comparator",
    ("comparator", "secondary unverified unknown"): "same comparator",
    ("panel", "indeterminate"): "cannot go with model",
    ("panel", "adjust_for"): "cannot go with model",
    ("panel", "fitted"): "cannot go with model",
    ("panel", "censored"): "a model needs a value",
    ("panel", "verified_by"): "no correction here allows for the fitting",
    ("panel", "unverified unknown"): "no correction here allows for the fitting",
    ("panel", "secondary verified_by"): "no correction here allows for the fitting",
    ("panel", "secondary unverified unknown"): "no correction here allows for the fitting",
    ("censored", "probability"): "only a bound",
    ("censored", "adjust_for"): "needs their values",
    ("margins", "chosen"): "chosen from the same rows",
    ("goals", "chosen"): "chosen from the same rows",
    ("goals", "overlapping zones"): "chosen from the same rows",
}


@cache
def reasons_against(names):
    """Each feature of these recipes that the table refuses, with the reason of the first entry to do so."""
    present, reasons = features.features_of(names), {}
    for entry in RESTRICTIONS:
        if entry.feature in present and entry.unless not in present:
            for reason, others in entry.refuses.items():
                reasons = dict.fromkeys(present.intersection(others), reason) | reasons
    return reasons


def words_against(names):
    return {words for pair, words in OTHERWISE_REFUSED.items() if {*pair} <= {*names}}


def go_together(*names):
    names = with_needs(names)
    return not (features.are_alternatives(names) or words_against(names) or reasons_against(names))


def packed(first, others):
    """A few studies, each with the recipes `first`, that hold all the others that can go with them."""
    studies = []
    for name in others:
        if study := next((study for study in studies if go_together(*study, name)), None):
            study.append(name)
        elif go_together(*first, name):
            studies.append([*first, name])
    return list(map(with_needs, studies))


def with_options(name):
    beside = BESIDE_OPTIONS if name in WORDS else ((), ())
    return [names for main, group in zip(beside, OPTIONS, strict=True) for names in packed([name], [*main, *group])]


def covering_studies():
    """Every pair that can go together is in one of these."""
    studies = [with_needs(pair) for pair in combinations(MAIN, 2) if go_together(*pair)]
    # A secondary analysis with no world of its own leaves the main one as it was, which need not be run again.
    added = [name for name, recipe in MAIN.items() if recipe.secondary and recipe.needs and not recipe.world]
    repeated = {tuple(name for name in names if name != one) for names in studies for one in added if one in names}
    studies = [names for names in studies if names not in repeated]
    studies += [names for name in MAIN for names in with_options(name)]
    studies += packed([], [*OPTIONS[0], *OPTIONS[1]]) + packed([], [*OPTIONS[1], *OPTIONS[0]])
    covered = {pair for names in studies for pair in combinations(names, 2)}
    studies += [with_needs(pair) for pair in PAIRS if pair not in covered and go_together(*pair)]
    return list(dict.fromkeys(studies))


PAIRS = list(combinations(RECIPES, 2))
IN_FULL = {names: design for design in WORDS for names in with_options(design)}


def scores_of(names, sample, frame):
    if "panel" not in names:
        return features.result(names, frame.a.to_numpy())
    fitted_to = sample[sample.is_verified & ~sample.is_lost]
    if "exclusion" in names:
        fitted_to = fitted_to[fitted_to.treated == "no"]
    if {"validation", "validation sets"} & {*names}:
        fitted_to = fitted_to[fitted_to.cohort == "first"]
    intercept, of_a, of_b = features.logistic_fit(fitted_to)
    if "case-control" in names and "prevalence" in features.settings_of(names) and "matched" not in names:
        intercept += logit(features.PREVALENCE) - logit(fitted_to.y.mean())  # King and Zeng's prior correction
    return expit(intercept + of_a * frame.a + of_b * frame.b).to_numpy()


def is_positive(rule, frame):
    if rule.groups:
        return np.any([(frame.age == group.name) & is_positive(group, frame) for group in rule.groups], axis=0)
    if rule.formula:
        return (frame.score >= 0.3 + 0.2 * frame.old).to_numpy()
    return (frame.score > rule.value if rule.operator == ">" else frame.score >= rule.value).to_numpy()


def truth_of(test, frame):
    """Of the printed rules."""
    is_case = frame.y.to_numpy() == 1
    truth = {"specificity": 1 - is_positive(test.primary_cutoffs[-1], frame)[~is_case].mean()}
    if is_case.any():
        truth["sensitivity"] = is_positive(test.primary, frame)[is_case].mean()
        truth["auc"] = features.area(frame.score.to_numpy(), is_case)
    return truth


def populations(names, sample, results):
    """Each evaluation of the marker that page 1 speaks of, with the population that it stands for."""
    frame = features.population(names)
    frame = frame.assign(score=scores_of(names, sample, frame))
    analyses = [("main", results.tests[0], frame)]
    for found in (found for found in results.secondary if found.tests):
        entry, own = RECIPES[found.name].secondary, frame
        if rule := entry.get("exclude"):
            own = frame[frame[rule["column"]] != rule["values"]]
        if "state" in entry:
            own = frame.assign(y=frame.severe)
        if "per" in entry:
            own = frame.assign(usable=frame.all_usable)
            own = own.sort_values("score").drop_duplicates("family", keep="last")
        if not (found.choose_again and "panel" in names):  # that has an equation of its own
            analyses.append((found.name, found.tests[0], own))
    for name, test, own in analyses:
        for each in test.reported:
            cohorts = [each.name] if test.validation_sets else ["second", "third"]
            yield name, each, own[own.usable & (own.cohort.isin(cohorts) | (each is test))]


def is_near(estimate, truth):
    """Within twice the distance to a 95% limit, or about four standard errors, and the error of the truth itself."""
    low, high = estimate.low, estimate.high
    if low is None:
        return abs(estimate.value - truth) < 3 / ROWS**0.5
    return 2 * low - estimate.value - 0.01 <= truth <= 2 * high - estimate.value + 0.01


def wrong_figures(names, sample, results):
    for analysis, test, frame in populations(names, sample, results):
        truth, headline = truth_of(test, frame), test.headline
        for measure, value in truth.items():
            estimate, bounds = getattr(headline, measure), getattr(test.verification_bounds, measure, None)
            if bounds:
                is_right = not estimate and bounds.low - 2 / ROWS**0.5 <= value <= bounds.high + 2 / ROWS**0.5
            elif estimate:
                is_right = is_near(estimate, value)
            else:
                is_right = measure in {**test.withheld, **headline.table.withheld, **headline.withheld}
            if not is_right:
                yield f"{analysis}, {test.name}: {measure} is {value:.3f}, not {bounds or estimate}"
        if test.adjusted_auc:
            by_age = [own for _, own in frame.groupby("age")]
            areas = [features.area(own.score.to_numpy(), own.y.to_numpy() == 1) for own in by_age]
            value = np.average(areas, weights=[own.y.sum() for own in by_age])
            if not is_near(test.adjusted_auc, value):
                yield f"{analysis}, {test.name}: the adjusted AUC is {value:.3f}, not {test.adjusted_auc}"
        for level in (level for split in test.subgroups for level in split.tested):
            for measure, value in truth_of(test, frame[frame.age == level.name]).items():
                if (estimate := getattr(level.headline, measure)) and not is_near(estimate, value):
                    yield f"{analysis}, {test.name}, {level.name}: {measure} is {value:.3f}, not {estimate}"


def broken_text(page):
    texts = map(text_of, page(("p", "li", "td", "th", "caption", "figcaption", "dd", "h2", "h3")))
    return [text for text in texts if BROKEN_TEXT.search(text)]


def verdicts(results):
    pairs = [own for pair in results.comparisons for own in (pair, pair.validation, *pair.validation_sets) if own]
    margins = [(pair.non_inferior, pair.sensitivity_non_inferior, pair.specificity_non_inferior) for pair in pairs]
    return {goal.met for goal in results.tests[0].goals}.union(*margins) - {None}


def check_figures(names, sample, results):
    tests = [test for found in (results, *results.secondary) for test in found.tests]
    marked = [bool(test.n_excluded_unverified) for test in tests]
    if "unverified excluded" not in names:
        assert not any(marked)
        assert list(wrong_figures(names, sample, results)) == []
    else:
        # Nothing in the file can undo this bias, so every figure must be marked, and none may decide anything.
        assert all(marked)
        assert "unverified by chance" in names or not verdicts(results)
    if "unverified by chance" in names:
        is_contradicted = any(caveat.values.get("contradicted") for caveat in results.caveats)
        assert is_contradicted == ("unverified excluded" in names)


def check_text(names, page):
    assert broken_text(page) == []
    for text in (text_of(page.find(id=section)) for section in ("summary", "paper")):
        is_marked = "verified alone, without the" in text
        assert is_marked == ("unverified excluded" in names and "unverified by chance" not in names)
        assert ("on-inferiority of" in text or "Non-inferiority could not" in text) == bool(
            {"margin", "margins"} & {*names}
        )
        assert "had no usable result" not in text or "missing" in names


def check_design_is_named(design, names, results, page):
    assert "not shown." not in text_of(page)
    assert all(page.find(id=link["href"][1:]) for link in page.select('a[href^="#"]'))
    said = text_of(page.find(id="summary")), text_of(page.find(id="paper")), " ".join(headlines(results))
    word = "validation" if design == "panel" and "validation" in names else WORDS[design]
    if not {*names} >= {"adjust_for", "verified_by"} and not {*names} >= {"margins", "fitted"}:
        assert all(word in text for text in said)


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


def check_whole_weights_match_counts(names, sample, results):
    names = tuple(name for name in names if name not in ("strata", "id"))
    study = features.study_of(names).replace('"weight": "w"', '"count": "w"')
    weighted, counted = to_json(results), to_json(results_of(study, features.data_of(names, sample)))
    assert dict(estimates(weighted)) == pytest.approx(dict(estimates(counted)), rel=1e-6)
    assert weighted["participants"]["total"] == len(sample) < counted["participants"]["total"]


def test_every_feature_of_the_table_has_a_recipe():
    in_table = {entry.feature for entry in RESTRICTIONS} | {entry.unless for entry in RESTRICTIONS if entry.unless}
    in_table |= {other for entry in RESTRICTIONS for others in entry.refuses.values() for other in others}
    assert in_table - set().union(*(features.features_of((name,)) for name in RECIPES)) == set()


@pytest.mark.parametrize("pair", [pair for pair in PAIRS if reasons_against(with_needs(pair))], ids=" and ".join)
def test_a_pair_that_the_table_refuses_is_refused_with_its_reason(pair):
    names = pair if reasons_against(pair) else with_needs(pair)
    with pytest.raises(InputError) as refusal:
        study_from_mapping(json.loads(features.study_of(names)))
    for feature, reason in reasons_against(names).items():
        assert any(feature in fault.message and reason in fault.message for fault in refusal.value.faults)


@pytest.mark.parametrize("pair", OTHERWISE_REFUSED, ids=" and ".join)
def test_a_pair_that_the_data_or_one_test_rules_out_is_refused(pair):
    with pytest.raises(InputError, match=OTHERWISE_REFUSED[pair]):
        results_of(*files_of(pair, ROWS))


@pytest.mark.slow
@pytest.mark.parametrize("names", covering_studies(), ids=" and ".join)
def test_page_one_is_near_the_truth_or_says_why_not(names):
    sample = features.sample_of(names, ROWS, seed=1)
    results = results_of(features.study_of(names), features.data_of(names, sample))
    check_figures(names, sample, results)
    if IN_FULL.get(names) == "weight":
        check_whole_weights_match_counts(names, sample, results)
    if IS_THOROUGH or names in IN_FULL or {*names} - {"second test"} <= AT_RISK:
        page = page_of(results)
        check_text(names, page)
        if names in IN_FULL:
            check_design_is_named(IN_FULL[names], names, results, page)


@pytest.mark.parametrize("name", ["weight", "exclusion", "validation"])
def test_a_study_that_ignores_a_feature_is_found_wrong(name):
    sample = features.sample_of((name,), 4000, seed=1)
    results = results_of(features.study_of(()), features.data_of((), sample))
    frame = features.population((name,))
    truth = truth_of(results.tests[0], frame.assign(score=frame.a)[(frame.cohort != "first") | (name != "validation")])
    assert not is_near(results.tests[0].headline.sensitivity, truth["sensitivity"])


def test_several_readings_of_a_case_do_not_make_chance_look_like_selection():
    names = ("reader", "unverified by chance")
    for seed in range(1, 21):
        sample = features.sample_of(names, 200, seed)
        results = results_of(features.study_of(names), features.data_of(names, sample))
        assert not any(caveat.values.get("contradicted") for caveat in results.caveats), seed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "words"),
    [
        (("reader", "chosen", "validation sets", "secondary exclusion"), "marker (validation 1) mean AUC"),
        (("weight", "cluster", "validation sets", "secondary exclusion", "zones"), "weighted AUC"),
        (("verified_by", "by group"), "weighted AUC"),
        (("adjust_for",), "adjusted AUC"),
        (("panel", "secondary per cluster", "validation sets", "zones"), "coefficients"),
    ],
)
def test_the_archive_verifies_and_its_r_script_agrees(names, words, tmp_path):
    write_study(tmp_path, *files_of((*names, "second test", "binary test")))
    succeed(tmp_path, "archive", "study.yaml", "--output", "bag.zip", "--format", "json")
    succeed(tmp_path, "verify", "bag.zip")
    zipfile.ZipFile(tmp_path / "bag.zip").extractall(tmp_path / "bag")
    assert words in output_of(program("Rscript"), next(tmp_path.glob("bag/**/check.R")))
