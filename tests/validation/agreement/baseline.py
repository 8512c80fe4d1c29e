"""The reference for the baseline table: labels counted one by one, NumPy's quantiles, and R's moments and distances."""

import numpy as np

from tests.validation.agreement.people import CASE, CONTROL, numbers


def check_baseline(node, study, cells, state, held):
    sets = (
        [~held, *(np.isin(cells[study.validation.column], each) for each in study.validation.values_by_set)]
        if study.validation
        else []
    )
    fewest, person = study.report.min_cell, cells.get(study.dataset.cluster, np.arange(len(state)))
    if any(len(set(person[rows])) < fewest for rows in sets):
        sets = []
    columns = [
        (found, asked.column) for found, asked in zip(node["characteristics"], study.characteristics, strict=True)
    ]
    columns += [(node["stard"][key], getattr(study.stard, key).column) for key in node["stard"].value]
    for found, name in columns:
        column = cells[name]
        means = ["mean" in each.summary for each in study.characteristics if each.column == name]
        groups = {"positive": state == CASE, "negative": state == CONTROL, "overall": state >= 0}
        pairs = [(found["standardised_difference"], state == CASE, state == CONTROL)]
        pairs += [(each, sets[0], rows) for each, rows in zip(found["set_differences"], sets[1:], strict=False)]
        for difference, *sides in pairs if ".characteristics" in found.path else ():
            sides = [rows & (column != "") for rows in sides]
            if min(len(set(person[rows])) for rows in sides) < max(fewest, 2):
                difference.expect(None)
            elif found["labels"].value:
                pools = _printed(column, person, fewest)
                _check_shares(difference, *([np.isin(column[rows], pool).mean() for pool in pools] for rows in sides))
            else:
                _check_means(difference, *(numbers(column[rows]) for rows in sides))
        for group, rows in (
            *((found[key], rows) for key, rows in groups.items()),
            *zip(found["by_set"], sets, strict=True),
        ):
            known = rows & (column != "")
            group.expect({"n": known.sum(), "missing": rows.sum() - known.sum()})
            if found["labels"].value:
                printed = _printed(column, person, fewest)
                group["counts"].expect([np.isin(column[known], pool).sum() for pool in printed])
                continue
            group["counts"].expect([])
            people = len(set(person[known]))
            if group["mean"]:  # which means are safe to give is tested in tests/analyses/test_baseline.py
                values = numbers(column[known])
                group["mean"].confirm(any(means) and people >= fewest, "asked for, and of enough people")
                group.expect({"mean": values.mean(), "sd": values.std(ddof=1) if len(values) > 1 else None})
                if len(values) > 1:
                    group.ask("r_moments", values=values)
            for key, share in (("lower_quartile", 0.25), ("median", 0.5), ("upper_quartile", 0.75)):
                enough = (people if key == "median" else (people + 1) // 2) >= fewest
                group[key].expect(np.quantile(numbers(column[known]), share) if enough else None)


def _printed(column, person, fewest):
    labels = sorted(set(column) - {""})
    rare = [label for label in labels if len(set(person[column == label])) < fewest]
    return [[label] for label in labels if label not in rare] + ([rare] if rare else [])


def _check_means(node, first, second):
    spread = np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    node.expect(abs(first.mean() - second.mean()) / spread if spread else None)
    if spread:
        node.ask("r_mean_difference", first=first, second=second)


def _check_shares(node, first, second):
    """Yang and Dalton's formula as printed, with one category dropped."""
    if not np.minimum(first, second).any():
        return node.expect(None)
    p, q = np.array([pair for pair in zip(first, second, strict=True) if any(pair)])[1:].reshape(-1, 2).T
    covariance = (np.diag(p) - np.outer(p, p) + np.diag(q) - np.outer(q, q)) / 2
    node.expect(np.sqrt((p - q) @ np.linalg.solve(covariance, p - q)))
    return node.ask("r_share_difference", first=p, second=q) if len(p) else None
