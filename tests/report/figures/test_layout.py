"""Text stays inside the figure and clear of other text, as FreeType measures its ink."""

import math
import pickle
import re
import subprocess
import sys
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from rocreport.report.figures import catalogue, style
from rocreport.report.figures.chart import AxisSpec
from rocreport.report.figures.layers import Series
from rocreport.report.figures.render import drawn, to_svg
from rocreport.report.figures.subplots import PanelChart, Subplot
from rocreport.report.fonts import builtin_fonts
from rocreport.report.sandbox import builtin_templates
from tests.report.figures.drawing import drawing_of, figure_of, flaws, printed, sentence
from tests.report.figures.gallery import AWKWARD, COSTS, LONG, STUDIES, charts, charts_of, markers, simulate, study

pytestmark = pytest.mark.slow

EXAMPLES = ("showcase", "comparison", "clustered", "fda_agreement", "hanley_mcneil", "risk_factor_curve")
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def test_the_check_finds_text_that_strays_collides_or_is_small():
    figure = Figure((1, 1))
    for x, y, text, size in ((0.05, 0.8, "first", 8), (0.15, 0.78, "second", 8), (0.9, 0.3, "third", 6)):
        figure.text(x, y, text, fontsize=size)
    assert flaws(figure) == ["off the figure: third", "too small: third", "overlap: first | second"]


@pytest.mark.parametrize("name", [*STUDIES, *EXAMPLES])
def test_nothing_leaves_a_figure_or_overlaps(name):
    for kind, chart in charts(study(name)).items():
        if name == "thirty" and not kind.endswith(("-0", "overlay", "comparisons")):
            continue
        width, height, _, found = drawing_of(chart)
        assert width == pytest.approx(chart.width_mm) and width <= 170.001 and height <= 215, kind
        assert height == pytest.approx(getattr(chart, "height_mm", height)), kind
        assert found == [], kind
        assert drawing_of(chart.within(85)).flaws == [], f"{kind} in one column"


@pytest.mark.parametrize("count", [1, 4])
def test_labels_of_500_characters_stay_on_the_page(count):
    results = markers([f"{(LONG * 7)[:498]} {number}" for number in range(count)], unit=(LONG * 2)[:100], **COSTS)
    make, found = charts_of(results), charts(results)
    found.pop("comparisons", None)
    found |= dict(enumerate(map(make.comparison_forest, make.comparison_groups(results.comparisons, 15))))
    for kind, chart in found.items():
        drawing = drawing_of(chart)
        assert drawing.height_mm <= 215 and drawing.flaws == [], kind


def test_a_narrow_figure_keeps_the_size_of_its_type():
    for kind, chart in charts(study("three")).items():
        assert drawing_of(chart.within(85)).width_mm <= 85.001, kind


def test_labels_appear_as_typed():
    texts = {}
    for name, chart in charts(study("awkward")).items():
        kind = name.partition("-")[0]
        texts[kind] = texts.get(kind, "") + sentence(chart)
    del texts["flow"]
    for kind, text in texts.items():
        assert all(label in text for label in AWKWARD), kind


def test_long_labels_lose_nothing():
    for kind, chart in charts(study("long")).items():
        if not kind.startswith(("subgroups", "flow-1")):
            assert LONG in sentence(chart), kind


@pytest.mark.parametrize("name", ["one", "two", "mixed", "unverified", "comparison", "at the limits"])
def test_a_users_terms_replace_every_word(name):
    """Every term becomes Cyrillic, so a Latin word that remains is either the study's own or beyond the terms."""
    results, terms = study(name), tomllib.loads(builtin_templates()["terms.toml"])["terms"]
    translated = "\n".join(["[terms]", *(f'{key} = "слово"' for key in terms)])
    texts = [text for test in results.study.tests for text in (test.label, test.unit, *test.levels)]
    texts += [part.label for part in results.tests[0].subgroups]
    texts += [level.name for part in results.tests[0].subgroups for level in part.levels]
    texts += [gone.reason for gone in (*results.participants.screened_out, *results.participants.exclusions)]
    allowed = {*re.findall("[A-Za-z]+", " ".join(texts)), "pos", "to"}  # a binary result, and "0.63 to 0.83"
    for kind, chart in charts(results, translated).items():
        assert set(re.findall("[A-Za-z]+", text := sentence(chart))) <= allowed, kind
        assert "слово" in text.lower(), kind


@SEEDED
@given(st.text("aWi_-/ β\n", max_size=120), st.floats(4, 80))
def test_wrapping_keeps_every_character_within_its_room(text, room):
    wrapped = style.TEXT.wrap(text, room)
    assert "".join(wrapped.split()) == "".join(text.split())
    assert style.TEXT.width(wrapped) <= room + 1e-6


def empty_plot(axis, width=170):
    return figure_of(PanelChart(width, [Subplot("", axis, axis, [])]))


@SEEDED
@given(st.floats(-9, 9), st.floats(-6, 8), st.sampled_from([-1, 1]), st.booleans(), st.floats(55, 110))
def test_ticks_of_any_range_are_true_distinct_and_apart(size, spread, sign, log, width):
    low = sign * 10**size
    figure = empty_plot(AxisSpec.spanning("", [low, high := low + abs(low) * 10**spread], log=log and low > 0), width)
    assert flaws(figure) == []
    for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis):
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        shown = [(value, label.get_text()) for value, label in ticks if low <= value <= high]
        assert shown and len({label for _, label in shown}) == len(shown)
        assert [number(label) for _, label in shown] == pytest.approx([v for v, _ in shown], 1e-9, 1e-9 * abs(low))


def number(label):
    power = re.fullmatch(r"(?:(.*)×)?10([⁻⁰¹²³⁴-⁹]+)", label := label.replace("−", "-").replace(",", ""))
    exponent = power and power[2].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    return float(f"{power[1] or 1}e{exponent}" if power else label)


@pytest.mark.parametrize(
    ("values", "log", "labels"),
    [
        ((-0.11, 0.1), False, ["−0.10", "−0.05", "0.00", "0.05", "0.10"]),
        ((0.08, 12), True, ["0.1", "0.2", "0.5", "1", "2", "5", "10"]),
        ((5e3, 2e8), True, ["10⁴", "10⁵", "10⁶", "10⁷", "10⁸"]),
        ((0, 6e-7), False, ["0", "10⁻⁷", "2×10⁻⁷", "3×10⁻⁷", "4×10⁻⁷", "5×10⁻⁷", "6×10⁻⁷"]),
    ],
)
def test_tick_labels(values, log, labels):
    texts = [text for text, _, _ in printed(empty_plot(AxisSpec.spanning("", values, log=log)))]
    assert texts[-len(labels) :] == labels


def test_only_a_curve_that_leaves_its_axes_is_clipped():
    curves = [Series([0, 0.5, 1], y, style.FIRST) for y in ([1, math.nan, 0], [1, 0.5, -0.5])]
    with drawn(PanelChart(170, [Subplot("", AxisSpec(""), AxisSpec(""), curves)]), builtin_fonts()) as figure:
        assert {line.get_ydata()[-1]: line.get_clip_on() for line in figure.axes[0].lines} == {0: False, -0.5: True}


@pytest.mark.parametrize(("count", "sizes"), [(0, []), (1, [1]), (4, [4]), (5, [3, 2]), (14, [4, 3, 4, 3])])
def test_groups_are_even_and_keep_the_order(count, sizes):
    groups = catalogue.groups(range(count))
    assert [len(group) for group in groups] == sizes
    assert [test for group in groups for test in group] == list(range(count))


def test_many_subgroup_levels_run_on_to_another_chart():
    results = study("one")
    (grouping,) = results.tests[0].subgroups
    levels = tuple(replace(grouping.levels[0], name=f"Site {number}") for number in range(50))
    pages = charts_of(results).subgroup_forests(
        replace(results.tests[0], subgroups=(replace(grouping, levels=levels),))
    )
    assert len(pages) == 2
    assert re.findall(r"Site \d+", " ".join(map(sentence, pages))) == [one.name for one in levels]
    for page in pages:
        drawing = drawing_of(page)
        assert drawing.height_mm < 200 and not drawing.flaws and "site" in sentence(page)


def test_a_chart_does_not_grow_with_the_data():
    for kind, chart in charts(markers(["Ferritin"], rows=40_000)).items():
        assert len(to_svg(chart, builtin_fonts(), "one")) < 50_000, kind
        assert len(pickle.dumps(chart)) < 200_000, kind


def test_a_chart_is_made_without_matplotlib(pytestconfig):
    code = (
        "from tests.report.figures import gallery as g; import sys; g.charts(g.study('ten rows')); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=pytestconfig.rootpath, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "rocreport.report.figures.catalogue" in loaded and "matplotlib" not in loaded


ODD_RESULTS = {
    "constant": lambda state, noise: 0 * noise + 5,
    "all zero": lambda state, noise: 0 * noise,
    "reversed": lambda state, noise: (noise - 3 * state).round(2),
    "separated": lambda state, noise: (noise + 50 * state).round(2),
    "tiny": lambda state, noise: (noise + state).round(2) * 1e-12,
    "close together": lambda state, noise: 1e9 + (noise + state).round(3),
    "many decades": lambda state, noise: 10 ** (20 * (noise + state)).round(),
    "mostly zero": lambda state, noise: (noise + state - 1).clip(0).round(2),
}


@pytest.mark.parametrize("cutoffs", [["cost", "youden"], [1e6]], ids=["chosen", "far away"])
@pytest.mark.parametrize("kind", ODD_RESULTS)
def test_odd_results_still_draw(kind, cutoffs):
    def columns(state, generator):
        return dict.fromkeys("xyz", ODD_RESULTS[kind](state, generator.normal(size=len(state))))

    tests = [{"column": name, "direction": "lower" if name == "z" else "higher", "cutoffs": cutoffs} for name in "xyz"]
    for name, chart in charts(simulate(columns, tests, rows=45, prevalence=0.001, **COSTS)).items():
        assert drawing_of(chart).flaws == [], name
