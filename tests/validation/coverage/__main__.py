"""Measure how often the report's intervals hold the truth: `python -m tests.validation.coverage`."""

import argparse

from tests.validation.coverage import (
    areas,
    clusters,
    covariates,
    markdown,
    models,
    nulls,
    paired,
    plans,
    readers,
    resampled,
    rules,
    tables,
    verification,
    weights,
)
from tests.validation.coverage.tally import run

PARTS = {
    "auc": areas.single_settings,
    "differences": areas.paired_settings,
    "tables": tables.settings,
    "resampled": resampled.settings,
    "rules": rules.settings,
    "clusters": clusters.settings,
    "verification": verification.settings,
    "tests": nulls.settings,
    "plans": plans.settings,
    "readers": readers.settings,
    "reader-subgroups": readers.subgroup_settings,
    "weights": weights.settings,
    "verified-curve": weights.verification_settings,
    "covariates": covariates.settings,
    "paired": paired.settings,
    "panels": models.panel_settings,
    "panel-centres": models.centre_settings,
    "panel-comparisons": models.comparison_settings,
    "risks": models.risk_settings,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="run only this part; may be repeated")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--share", type=float, default=1.0, help="multiply the number of samples by this")
    parser.add_argument("--shortfalls", action="store_true", help="list every setting that misses the goal")
    options = parser.parse_args()
    for name in options.part or PARTS:
        runs = run(PARTS[name](), options.seed, options.share)
        print(f"### {name}", *markdown.tables(runs), sep="\n\n", end="\n\n", flush=True)
        if options.shortfalls:
            print(*markdown.shortfalls(runs), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
