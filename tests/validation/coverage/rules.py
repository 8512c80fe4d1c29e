"""Cut-offs chosen in each group, zones chosen by minimums, and subgroups that share their controls."""

from dataclasses import replace
from functools import partial
from statistics import NormalDist

import numpy as np

from rocreport.core.cutoffs import cutoffs_of, zones_of
from rocreport.core.resampled import resample
from rocreport.stats.auc.subgroup_areas import equal_areas_p, shared_components
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.area import auc
from rocreport.stats.roc.curve import Sample, roc_curve
from rocreport.study.load import study_from_mapping
from tests.validation.coverage.product import cohort_of, prepared_in
from tests.validation.coverage.tally import Setting, error, interval, limits_of, null_test

PHI = NormalDist().cdf


def _study(**rule):
    test = {"column": "x0", "direction": "higher", **rule}
    settings = {"dataset": "data.csv", "state": {"column": "state", "positive": 1}, "analysis": {"resamples": 200}}
    return study_from_mapping(settings | {"tests": [test]})


def _prepared(study, is_case, score, group=None):
    cohort = cohort_of(is_case, [score])
    if group is not None:
        readings = replace(cohort.readings["x0"], cutoff_columns={"cutoffs.0": group})
        cohort = replace(cohort, readings={"x0": readings})
    return prepared_in(study, cohort)[0]


def _above(rule, mean):
    return float(rule.calls == "everyone") if rule.calls else 1 - PHI(rule.value - mean)


def _corrected_trials(name, field, true, cutoff):
    apparent, corrected = getattr(cutoff, field), getattr(cutoff.corrected, field)
    yield interval(f"Corrected {field}, {name}", true, limits_of(corrected), limits_of(apparent))
    yield error(f"{field.capitalize()}, {name}: apparent", true, apparent.value)
    yield error(f"{field.capitalize()}, {name}: corrected", true, corrected.value)


def by_group(study, sizes, gap, rng):
    """Each group's results lie one unit above the last's. `sizes` has the cases and the controls of each."""
    counts = np.array(sizes)
    group = np.repeat(np.arange(len(sizes)), counts.sum(axis=1))
    is_case = np.concatenate([np.arange(sum(size)) < size[0] for size in sizes])
    prepared = _prepared(study, is_case, rng.normal(group + gap * is_case), group)
    (cutoff,) = cutoffs_of(prepared, resample(prepared))
    positive = [[_above(rule, code + shift) for code, rule in enumerate(cutoff.groups)] for shift in (gap, 0)]
    in_cases, in_controls = (np.average(rates, weights=n) for rates, n in zip(positive, counts.T, strict=True))
    yield from _corrected_trials("by group", "sensitivity", in_cases, cutoff)
    yield from _corrected_trials("by group", "specificity", 1 - in_controls, cutoff)


def by_group_setting(sizes, gap, criterion="youden", samples=200):
    study = _study(cutoffs=[{"by": "group", "values": dict.fromkeys(map(str, range(len(sizes))), criterion)}])
    label = f"{len(sizes)} groups, {sizes[0][0]}/{sizes[0][1]} in the first, gap {gap}, {criterion}"
    return Setting(label, partial(by_group, study, sizes, gap), samples)


def zones(study, cases, controls, gap, rng):
    is_case = rng.random(cases + controls) < cases / (cases + controls)
    prepared = _prepared(study, is_case, rng.normal(gap * is_case))
    rule_out, rule_in = cutoffs_of(prepared, resample(prepared))
    if prepared.primary_thresholds[0].score > prepared.primary_thresholds[1].score:
        return  # refused
    if rule_out.typed:
        in_cases, in_controls = (_above(rule_out, mean) - _above(rule_in, mean) for mean in (gap, 0))
        grey, share = zones_of(prepared).grey, (cases * in_cases + controls * in_controls) / (cases + controls)
        yield interval("Share in the grey zone", share, limits_of(grey.share))
        yield interval("Likelihood ratio of the grey zone", in_cases / in_controls, limits_of(grey.lr), scale=_squeezed)
        return
    if rule_out.corrected:
        yield from _corrected_trials("ruling out", "sensitivity", _above(rule_out, gap), rule_out)
    if rule_in.corrected:
        yield from _corrected_trials("ruling in", "specificity", 1 - _above(rule_in, 0), rule_in)


def _squeezed(ratio):
    return 1 - 1 / (1 + ratio)


def shared_controls(cases, spreads, controls, gap, rng):
    """The levels have one AUC, however their results are spread."""
    others, samples = rng.normal(size=controls), []
    for size, spread in zip(cases, spreads, strict=True):
        score = np.append(rng.normal(gap * ((1 + spread**2) / 2) ** 0.5, spread, size), others)
        sample = Sample(score, np.arange(len(score)) < size, np.ones(len(score), np.int64))
        samples.append((sample, roc_curve(sample)))
    areas = [(auc(curve), curve.n_cases, curve.n_controls) for _, curve in samples]
    found = equal_areas_p(areas, shared_components(samples, shares_controls=True))
    yield null_test("AUCs against shared controls", None if isinstance(found, Reason) else found[0])


def settings():
    chosen = _study(zones={"rule_out": {"min_sensitivity": 0.95}, "rule_in": {"min_specificity": 0.95}})
    stated = _study(zones={"rule_out": 0, "rule_in": 1.5})
    layouts = ([(20, 40)] * 2, [(60, 150), (90, 20)], [(10, 15)] * 5)
    levels = (((5, 5), (1, 1)), ((8, 100), (1, 1)), ((8, 100), (2, 1)), ((50, 50), (2, 1)), ((6, 10, 20, 40), (1,) * 4))
    return [
        *(by_group_setting(sizes, gap) for sizes in layouts for gap in (0.7, 2)),
        by_group_setting(layouts[0], 1.5, {"min_sensitivity": 0.9}),
        *(
            Setting(f"{name} zones, {cases}/{controls}", partial(zones, study, cases, controls, 1.5), 200)
            for name, study in (("chosen", chosen), ("stated", stated))
            for cases, controls in ((30, 60), (100, 400))
        ),
        *(
            Setting(
                f"{cases} cases, spreads {spreads}, {n} controls, gap {gap}",
                partial(shared_controls, cases, spreads, n, gap),
                1000,
            )
            for cases, spreads in levels
            for n, gap in ((20, 1), (200, 1), (200, 2.3))
        ),
    ]
