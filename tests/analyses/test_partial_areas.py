"""Which partial areas in clusters get limits."""

import pytest

from tests.core.test_known_values import XY, first_test


@pytest.mark.parametrize(("clusters", "withheld"), [(29, "one_cluster"), (30, None)])
def test_a_partial_area_needs_thirty_clusters(clusters, withheld):
    rows = [f"{row * 37 % 101 + 30 * (row >= 300)},{int(row >= 300)},{row % clusters}\n" for row in range(600)]
    study = XY.replace("dataset: data.csv", "dataset: {path: data.csv, cluster: c}")
    study += "tests: [{column: x, direction: higher, cutoffs: [60]}]\n"
    study += "analysis: {resamples: 200, partial_auc: {specificity: [0.8, 1]}}"
    area = first_test(study, "x,y,c\n" + "".join(rows))["partial_auc"]["area"]
    assert (area.get("withheld"), area["low"] is None) == (withheld, bool(withheld))
