"""What comes from the bootstrap: the band, partial areas, and chosen cut-offs with their accuracy."""

from functools import cache, partial
from itertools import cycle
from math import inf

import numpy as np

from rocreport.analyses.curve.summaries import partial_auc
from rocreport.analyses.decisions.predictive import believed_ratios
from rocreport.core.cutoffs import cutoffs_of
from rocreport.core.resampled import partial_range, resample
from rocreport.core.two_by_two import post_test
from rocreport.results.evaluation import Headline
from rocreport.stats.roc.area import partial_area
from tests.validation.coverage.populations import Population, designs, population, states
from tests.validation.coverage.product import study_of, subjects_of
from tests.validation.coverage.tables import measure_trial
from tests.validation.coverage.tally import Setting, error, interval, limits_of

# A fifth of the product's default, to save time.
RESAMPLES = 400
USUAL_RESAMPLES = 200
BAND_POINTS = (0.01, 0.05, 0.2, 0.5, 0.95)
RANGES = (
    {"specificity": [0.9, 1]},
    {"sensitivity": [0.8, 1]},
    {"specificity": [0.5, 1]},
    {"specificity": [0.7, 0.9]},
    {"specificity": [0.8, 1]},
)
CRITERIA = {
    "Youden": "youden",
    "closest": "closest",
    "least cost": "cost",
    "sensitivity ≥ 90%": {"min_sensitivity": 0.9},
    "specificity ≥ 95%": {"min_specificity": 0.95},
}
COSTS = {"prevalence": 0.2, "costs": {"false_negative": 2, "false_positive": 1}}
BY_LUCK = (
    ("5 levels", "least cost", (400, 400)),
    ("5 levels", "sensitivity ≥ 90%", (50, 50)),
    ("5 levels", "sensitivity ≥ 90%", (100, 10)),
    ("5 levels", "specificity ≥ 95%", (10, 10)),
    ("5 levels", "specificity ≥ 95%", (20, 40)),
    ("10 levels", "sensitivity ≥ 90%", (50, 50)),
    ("10 levels", "specificity ≥ 95%", (20, 40)),
    ("censored", "sensitivity ≥ 90%", (20, 40)),
    ("censored", "sensitivity ≥ 90%", (40, 400)),
)
IN_REACH = (
    (0.9, (100, 20), 0.5),
    (0.9, (100, 50), 0.9),
    (0.9, (100, 100), 0.9),
    (0.98, (100, 50), 0.9),
    (0.98, (100, 100), 0.9),
    (0.98, (400, 100), 0.9),
    (0.98, (100, 300), 0.9),
)


def study_with(over, clustered=False):
    return study_of(
        cutoffs=CRITERIA.values(),
        clustered=clustered,
        analysis={"resamples": RESAMPLES, "partial_auc": over},
        **COSTS,
    )


@cache
def _true_area(truth, over):
    return truth.partial_area(*over)


def _plain_bootstrap(score, is_case, rng):
    """The false positive rates and sensitivities of the curves from the usual bootstrap, which knows no clusters."""
    thresholds = np.append(np.inf, np.unique(score)[::-1])

    def rates(values):
        place = len(thresholds) - 1 - np.searchsorted(thresholds[::-1], values)
        drawn = (
            rng.choice(place, (USUAL_RESAMPLES, len(values))) + len(thresholds) * np.arange(USUAL_RESAMPLES)[:, None]
        )
        counts = np.bincount(drawn.ravel(), minlength=USUAL_RESAMPLES * len(thresholds)).reshape(USUAL_RESAMPLES, -1)
        return counts.cumsum(axis=1) / len(values)

    return rates(score[~is_case]), rates(score[is_case])


def curve_trials(truth, subject, resampled, plain):
    band, over = resampled.band, partial_range(subject.study.analysis)
    heights = np.array([np.interp(BAND_POINTS, x, y) for x, y in zip(*plain, strict=True)])
    for rate, by_usual in zip(BAND_POINTS, np.quantile(heights, [0.025, 0.975], axis=0).T.tolist(), strict=True):
        ours = band and (band.low[round(rate * 100)], band.high[round(rate * 100)])
        yield interval(f"ROC band at specificity {1 - rate:.0%}", truth.sensitivity_at(rate), ours, by_usual)
    ours, by_usual = (
        partial_auc(subject, resampled).area,
        np.quantile(partial_area(*plain, *over), [0.025, 0.975]).tolist(),
    )
    yield interval(
        "Partial AUC", _true_area(truth, over), limits_of(ours), by_usual, lambda area: area / (over[2] - over[1])
    )


def cutoff_trials(truth, subject, resampled):
    for index, (name, cutoff) in enumerate(zip(CRITERIA, cutoffs_of(subject, resampled), strict=True)):
        if cutoff.corrected:
            yield from _accuracy_trials(name, truth, subject, cutoff, resampled.choices[index])
            yield from _ratio_trials(truth, cutoff)


def _ratio_trials(truth, cutoff):
    """A predictive value at a stated prevalence holds the truth just when its likelihood ratio does."""
    se, sp, fair = truth.sensitivity(cutoff.value), truth.specificity(cutoff.value), cutoff.corrected
    ratios = believed_ratios(Headline(None, fair.sensitivity, fair.specificity, cutoff, None, True, {}))
    truths = {"PPV": (se, 1 - sp, cutoff.lr_positive), "NPV": (1 - se, sp, cutoff.lr_negative)}
    for (name, (cases, controls, apparent)), ratio in zip(truths.items(), ratios, strict=True):
        limits = (limits_of(post_test(each, 0.5)) for each in (ratio, apparent))
        yield interval(f"Corrected {name} and its likelihood ratio", cases / (cases + controls), *limits)


def _accuracy_trials(name, truth, subject, cutoff, choices):
    """The truth is what the printed rule would do in the population."""
    se, sp = truth.sensitivity(cutoff.value), truth.specificity(cutoff.value)
    points = choices[:, 0].astype(int)
    in_sample = subject.curve.sensitivity[points], 1 - subject.curve.false_positive_rate[points]
    for column, (field, true) in enumerate((("sensitivity", se), ("specificity", sp))):
        apparent, corrected = getattr(cutoff, field), getattr(cutoff.corrected, field)
        yield interval(f"Corrected {field}, {name}", true, limits_of(corrected), limits_of(apparent))
        plain = apparent.value - (choices[:, column + 1] - in_sample[column]).mean()
        group = "Youden" if name == "Youden" else "other criteria"
        for version, value in (("apparent", apparent.value), ("Harrell’s", plain), ("corrected", corrected.value)):
            yield error(f"{field.capitalize()}, {group}: {version}", true, min(max(value, 0), 1))
    if name == "Youden":
        truths = {
            "sensitivity": se,
            "specificity": sp,
            "youden": se + sp - 1,
            "lr_positive": se / (1 - sp) if sp < 1 else inf,
        }
        for field in truths:
            yield measure_trial(field, truths, cutoff, suffix=", apparent, at Youden’s cut-off", kind="apparent")


def bootstrap_trials(study, truth, is_case, score, cluster, rng):
    (subject,) = subjects_of(study, is_case, [score], cluster)
    resampled = _resampled(subject)
    yield from curve_trials(truth, subject, resampled, _plain_bootstrap(score, is_case, rng))
    yield from cutoff_trials(truth, subject, resampled)


def independent(study, truth, is_case, rng):
    return bootstrap_trials(study, truth, is_case, truth.score(rng.normal(size=len(is_case)), is_case), None, rng)


class Censored(Population):
    """Results beyond the ends of the measuring range are tied there."""

    def score(self, z, is_case):
        return np.clip(super().score(z, is_case), -0.3, self.shift + 1.2)


def _resampled(subject):
    return resample(subject, lambda done: None)


def by_luck(study, truth, is_case, rng):
    """The next sample in which the study's one criterion gives a cut-off, where most give "everyone" or "nobody"."""
    while True:
        (subject,) = subjects_of(study, is_case, [truth.score(rng.normal(size=len(is_case)), is_case)])
        if subject.primary.rule.calls is None:
            break
    (cutoff,) = cutoffs_of(subject, _resampled(subject))
    for field in ("sensitivity", "specificity"):
        true, limits = getattr(truth, field)(cutoff.value), limits_of(getattr(cutoff.corrected, field))
        name, usual = f"Corrected {field}, cut-off found by luck", limits_of(getattr(cutoff, field))
        # Only the very luckiest samples get limits, so the second row says how often a study is misled at all.
        yield interval(name, true, limits, usual)
        yield interval(f"{name}, with no limits read as 0 to 1", true, limits or (0, 1), usual)


def study_by(criterion):
    return study_of(cutoffs=[CRITERIA[criterion]], analysis={"resamples": RESAMPLES}, **COSTS)


def _settings_by_luck():
    """Weak tests that are tied at the ends. Their criterion gives a cut-off in 1% to 25% of samples."""
    truths = {shape: population(shape, 0.6) for shape in ("5 levels", "10 levels")}
    truths["censored"] = Censored("equal spread", population("equal spread", 0.6).shift)
    return [
        Setting(
            f"{shape}, {criterion}, {sizes[0]} and {sizes[1]}",
            partial(by_luck, study_by(criterion), truths[shape], states(*sizes)),
            250,
        )
        for shape, criterion, sizes in BY_LUCK
    ]


def partial_alone(study, truth, is_case, rng):
    score = truth.score(rng.normal(size=len(is_case)), is_case)
    (subject,) = subjects_of(study, is_case, [score])
    return curve_trials(truth, subject, _resampled(subject), _plain_bootstrap(score, is_case, rng))


def _settings_in_reach():
    """Partial areas over a steep curve, on the fewest controls that get limits, or that get the percentiles alone."""
    return [
        Setting(
            f"cases half as spread, AUC {auc}, {sizes[0]} and {sizes[1]}, specificity from {start}",
            partial(
                partial_alone,
                study_of(analysis={"resamples": RESAMPLES, "partial_auc": {"specificity": [start, 1]}}),
                population("cases half as spread", auc),
                states(*sizes),
            ),
            250,
        )
        for auc, sizes, start in IN_REACH
    ]


def settings():
    studies = cycle([study_with(over) for over in RANGES])
    return (
        [
            Setting(label, partial(independent, next(studies), truth, is_case), 250)
            for label, truth, is_case in designs(every=4)
        ]
        + _settings_by_luck()
        + _settings_in_reach()
    )
