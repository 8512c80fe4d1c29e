"""Each pair of features, in a simulated population: the study is refused, or page 1 is near the truth or says why not.

By default the sample is small, and only the reports of the pairs that are most at risk are composed.
FEATURE_PAIRS_ROWS=4000 takes a sample of that size, and composes every report.
"""

import os
import re
from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit, logit

from rocreport.errors import InputError
from tests.designs import features
from tests.designs.features import FEATURES
from tests.report.designs import page_of, text_of
from tests.support import results_of

IS_THOROUGH = "FEATURE_PAIRS_ROWS" in os.environ
ROWS = int(os.environ.get("FEATURE_PAIRS_ROWS", "800"))
PAIRS = list(combinations(FEATURES, 2))
DESIGNS = {
    "weight",
    "reader",
    "verified_by",
    "unverified by chance",
    "unverified unknown",
    "unverified excluded",
    "matched",
}
AT_RISK = {*DESIGNS, "exclusion", "margins", "validation sets", "secondary exclusion", "secondary with no cases"}
BROKEN_TEXT = re.compile(
    r"\(\s*\)|\b(?:nan|inf)\b|\bNone\b(?! [a-z])|∞ \(∞|\d{15}|(?:\d{3},){5}|\w [.,;](?:\s|$)|[,;] ?[,.;]|\.\.(?!\.)"
)
# What each feature is refused with. Any other pair must give a report.
REFUSED = {
    "reader": "adjust_for, by group, case-control, cluster, costs, count, indeterminate, missing, overlapping "
    "zones, panel, probability, secondary choosing again, secondary exclusion, secondary per cluster, "
    "secondary state, secondary with no cases, strata, subgroups, unverified unknown, validation, "
    "validation sets, verified_by, weight, zones",
    "comparator": "case-control, costs, matched, overlapping zones, panel, probability, secondary state, zones",
    "strata": "adjust_for, cluster, matched, panel, probability, secondary per cluster, unverified unknown, "
    "verified_by",
    "weight": "adjust_for, matched, panel, probability, secondary per cluster, unverified unknown, verified_by",
    "panel": "adjust_for, censored, indeterminate, unverified unknown, verified_by",
    "secondary choosing again": "by group, goals, margins, zones",
    "margins": "chosen, overlapping zones, zones",
    "verified_by": "secondary per cluster, unverified by chance, unverified unknown",
    "censored": "adjust_for, probability",
    "goals": "chosen, overlapping zones",
    "matched": "costs",
}


def scores_of(names, sample, frame):
    if "panel" not in names:
        return features.result(names, frame.a.to_numpy())
    fitted_to = sample[sample.is_verified & ~sample.is_lost]
    if "exclusion" in names:
        fitted_to = fitted_to[fitted_to.treated == "no"]
    if {"validation", "validation sets"} & {*names}:
        fitted_to = fitted_to[fitted_to.cohort == "first"]
    intercept, of_a, of_b = features.logistic_fit(fitted_to)
    if "case-control" in names and "matched" not in names:
        intercept += logit(features.PREVALENCE) - logit(fitted_to.y.mean())  # King and Zeng's prior correction
    return expit(intercept + of_a * frame.a + of_b * frame.b).to_numpy()


def is_positive(rule, frame):
    if rule.groups:
        return np.any([(frame.age == group.name) & is_positive(group, frame) for group in rule.groups], axis=0)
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
        entry, own = FEATURES[found.name].secondary, frame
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


def is_refused(pair):
    return any(other in REFUSED.get(one, "").split(", ") for one, other in (pair, pair[::-1]))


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
        assert ("on-inferiority of" in text or "Non-inferiority could not" in text) == ("margins" in names)
        assert "had no usable result" not in text or "missing" in names


def analysed(pair):
    names = features.with_needs(pair)
    sample = features.sample_of(names, ROWS, seed=1)
    return names, sample, results_of(features.study_of(names), features.data_of(names, sample))


@pytest.mark.parametrize("pair", list(filter(is_refused, PAIRS)), ids=" and ".join)
def test_a_pair_with_no_sound_method_is_refused(pair):
    with pytest.raises(InputError) as refusal:
        analysed(pair)
    assert "is not a key" not in str(refusal.value)


@pytest.mark.parametrize("pair", [pair for pair in PAIRS if not is_refused(pair)], ids=" and ".join)
def test_page_one_is_near_the_truth_or_says_why_not(pair):
    names, sample, results = analysed(pair)
    check_figures(names, sample, results)
    if IS_THOROUGH or {*pair} <= AT_RISK:
        check_text(names, page_of(results))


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
