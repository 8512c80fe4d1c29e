import json
import re
import subprocess
import sys
from functools import partial
from math import inf

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score, roc_curve

import rocreport
from rocreport.studies import DIRECTORY as STUDIES
from tests.project import finish, succeed

KEYS = {"state": {"column": "disease", "positive": 1}, "tests": [{"column": "test_values", "direction": "higher"}]}


@pytest.fixture
def frame():
    return pd.read_csv(STUDIES / "data" / "simulated_biomarker.csv")


@pytest.fixture
def analysis(frame):
    return rocreport.roc(frame.test_values, frame.disease, positive=1, direction="higher", cutoffs=["youden", 0, 3])


def command(*arguments, cwd):
    return subprocess.run([sys.executable, "-m", "rocreport", *map(str, arguments)], cwd=cwd, check=True)


def test_the_area_is_that_of_proc(frame):
    found = rocreport.auc(frame.test_values, frame.disease, positive=1, direction="higher")
    # pROC: ci.auc(roc(disease, test_values, levels = 0:1, direction = "<"), method = "delong")
    plain = found.auc_delong
    assert (plain.low, plain.value, plain.high) == pytest.approx((0.87727, 0.938333, 0.999396), abs=1e-6)
    assert (found.n_positive, found.n_negative) == (20, 30)


@pytest.mark.parametrize(
    ("convert", "positive"),
    [
        (list, 1),
        (tuple, 1.0),
        (lambda states: np.array(states, dtype=bool), True),
        (lambda states: np.array(states, dtype=bool), np.True_),
        (lambda states: np.array(states, dtype=np.float32), np.int64(1)),
        (lambda states: pd.array(states, dtype="Int64"), 1),
        (lambda states: np.where(states, "ill", "well"), "ill"),
        (lambda states: pd.Categorical(np.where(states, "ill", "well")), "ill"),
    ],
)
def test_every_kind_of_array_gives_the_area_of_scikit_learn(convert, positive):
    rng = np.random.default_rng(3)
    states = rng.integers(2, size=80).tolist()
    scores = np.round(rng.normal(size=80) - states, 1)
    found = rocreport.auc(scores, convert(states), positive=positive, direction="lower")
    assert found.auc.value == pytest.approx(roc_auc_score(states, -scores), abs=1e-15)


def test_the_quick_area_is_the_one_in_the_whole_analysis(frame, analysis):
    assert rocreport.auc(frame.test_values, frame.disease, positive=1, direction="higher").auc == analysis.test().auc


STATES = [(True, False), (1, 0), (1.0, 0.0), ("ill", "well"), ("ill", "ILL ", "well", "NA"), ("ill", "well", "il")]
STATES += [(1, 0, None), (True, False, None), ("ill", "well", None), ("ill", None), ("ill", "pending"), (2, 1, 0)]
HOLDERS = [list, tuple, np.array, pd.Series, pd.array, pd.Categorical, lambda cells: np.array(cells, object)]


def test_the_quick_area_reads_arrays_as_a_study_does(monkeypatch):
    """The same counts and area, or the same refusal, as from reading every row, whatever holds them."""

    def outcome(call):
        try:
            return call()
        except rocreport.InputError as error:
            return str(error)

    rng, kinds = np.random.default_rng(8), set()
    for _ in range(120):
        labels, size = STATES[rng.integers(len(STATES))], rng.choice([4, 30])
        states = HOLDERS[rng.integers(len(HOLDERS))]([labels[at] for at in rng.integers(len(labels), size=size)])
        scores = rng.normal(size=size).round(rng.choice([0, 1, 9])).astype(rng.choice(["f4", "f8"]))
        scores[rng.random(size) < 0.1] = rng.choice([np.nan, np.nan, -0.0, np.inf])
        scores = HOLDERS[rng.integers(5)](scores)
        call = partial(rocreport.auc, scores, states, positive=labels[0], direction="lower")
        quick = outcome(call)
        with monkeypatch.context() as patch:
            patch.setattr("rocreport.api.arrays._cohort_by_example", lambda *_: None)
            assert quick == outcome(call)
        kinds.add(type(quick).__name__)
    assert kinds == {"str", "Area"}


def test_what_is_left_out_is_counted():
    found = rocreport.auc([1, 2, None, 3, 4, 5], [0, 1, 1, 0, 1, None], positive=1, direction="higher")
    assert (found.auc.value, found.n_missing, found.n_unverified) == (0.75, 1, 1)


@pytest.mark.parametrize(
    ("scores", "states", "words"),
    [
        ([1, 2, 3], [0, 1], "shapes"),
        (np.ones((2, 2)), np.eye(2), "shapes"),
        (pd.Series([1, 2], index=[1, 0]), pd.Series([0, 1]), "indexes"),
        ([1, 2, 3], [0, 1, 2], "negative"),
        ([1, 2], ["well", "ill"], "ill"),
        ([1, inf], [0, 1], "inf"),
    ],
)
def test_bad_arrays_are_refused(scores, states, words):
    with pytest.raises(rocreport.InputError, match=f"(?i){words}"):
        rocreport.roc(scores, states, positive=1, direction="higher")


def test_tables_hold_the_results(frame, analysis):
    cutoffs = analysis.cutoffs()
    for row in cutoffs.itertuples():
        called = frame.disease[frame.test_values >= row.value]
        assert (row.tp, row.fp) == (called.sum(), (1 - called).sum())
    assert cutoffs.lr_positive_high.tolist()[2] == inf
    assert analysis.tests().auc_delong_se[0] == pytest.approx(0.031155, abs=1e-6)  # pROC: sqrt(var(curve))
    _, sensitivity, thresholds = roc_curve(frame.disease, frame.test_values, drop_intermediate=False)
    table = analysis.thresholds()[::-1]
    assert table.sensitivity.tolist() == pytest.approx(sensitivity)
    assert table.threshold.tolist()[1:] == thresholds[1:].tolist()


def test_comparisons_and_subgroups_are_tables():
    analysis = rocreport.Study.load(STUDIES / "comparison.yaml").analyse()
    results = analysis.results
    assert analysis.comparisons().auc_difference.tolist() == [pair.auc_difference.value for pair in results.comparisons]
    levels = [
        [name, level.n_positive]
        for test in results.tests
        for name, rows in (("development", test), ("validation", test.validation))
        for part in rows.subgroups
        for level in part.levels
    ]
    assert analysis.subgroups()[["set", "n_positive"]].to_numpy().tolist() == levels
    with pytest.raises(rocreport.InputError, match=results.tests[1].name):
        analysis.test()


def test_it_draws_on_the_axes_given(analysis):
    axes = Figure().subplots()
    assert analysis.plot_roc(axes, band=True) is axes
    x, y = max((line.get_data() for line in axes.lines), key=lambda data: len(data[0]))
    assert np.trapezoid(y, x) == pytest.approx(563 / 600)
    assert len(axes.collections) == 1


@pytest.mark.slow
def test_each_figure_of_the_report_is_handed_out(frame, tmp_path):
    (tmp_path / "terms.toml").write_text('[terms]\nsensitivity = "Sensitivität"', "utf-8")
    analysis = rocreport.Study.from_frame(frame, **KEYS, report={"templates": str(tmp_path)}).analyse()
    analysis.write(tmp_path / "out", "html")
    listed, page = analysis.figures(), (tmp_path / "out" / "report.html").read_text("utf-8")
    assert listed["name"].tolist() == re.findall('<figure class="chart" id="figure-(.*?)"', page)
    assert all(analysis.figure(number).axes for number in listed["number"])
    figure = analysis.figure("overview", width_mm=80)
    assert figure.get_figwidth() * 25.4 == pytest.approx(80) and figure is not analysis.figure("overview")
    assert figure.axes[0].get_ylabel() == analysis.plot_roc(Figure().subplots()).get_ylabel() == "Sensitivität"
    for wrong, words in (({"which": 99}, "'overview'"), ({"which": 1, "width_mm": 3}, "millimetres")):
        with pytest.raises(rocreport.InputError, match=words):
            analysis.figure(**wrong)


def test_a_figure_can_be_edited_and_saved(analysis, tmp_path, caplog):
    figure = analysis.figure("roc-1")
    figure.axes[0].set(xlim=(0, 0.05), xlabel="False alarms", title="A")
    figure.savefig(tmp_path / "roc.pdf")
    text = PdfReader(tmp_path / "roc.pdf").pages[0].extract_text()
    assert "False alarms" in text and "0.04" in text and "0.94" in text
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_notebook_shows_the_answer_and_keeps_labels_as_text(frame):
    analysis = rocreport.roc(frame.test_values, frame.disease, positive=1, direction="higher", label="<b>CRP")
    shown = analysis._repr_html_()
    assert "&lt;b&gt;CRP" in shown
    assert "<b>" not in shown
    assert "0.94" in shown
    assert "0.94" in repr(analysis)


@pytest.mark.slow
def test_a_frame_writes_the_same_files_as_the_command_on_the_saved_study(frame, tmp_path):
    study = rocreport.Study.from_frame(frame, **KEYS, costs={"false_negative": 3, "false_positive": 1})
    frame.loc[0, "test_values"] = 99.0
    analysis = study.analyse()
    written = analysis.write(tmp_path / "api")
    command("build", study.save(tmp_path / "saved"), cwd=tmp_path)
    assert {"report.pdf", "report.html", "results.json"} <= {path.name for path in written}
    for name in ("report.pdf", "report.html", "results.json", "manifest.json"):
        assert (tmp_path / "api" / name).read_bytes() == (tmp_path / "output" / "study" / name).read_bytes(), name
    assert analysis.to_dict() == json.loads((tmp_path / "api" / "results.json").read_bytes())
    assert analysis.test().auc.value == 563 / 600
    with pytest.raises(rocreport.InputError, match="exists"):
        study.save(tmp_path / "saved")


@pytest.mark.parametrize("dataset", [{}, {"decimal": ","}])
def test_a_frames_report_verifies_against_its_saved_study(frame, tmp_path, dataset):
    with_a_blank_row = frame.astype("float32").reindex([-1, *frame.index])
    study = rocreport.Study.from_frame(with_a_blank_row, **KEYS, dataset=dataset, analysis={"resamples": 200})
    study.analyse().write(tmp_path / "api", "tables")
    assert "Verdict: identical" in succeed(tmp_path, "verify", "api", "--study", study.save(tmp_path / "saved"))


def test_a_frame_that_its_csv_file_would_not_give_back_is_not_reported(frame):
    blank = pd.DataFrame({name: [""] for name in frame.columns})
    analysis = rocreport.Study.from_frame(pd.concat([frame, blank]), **KEYS).analyse()
    with pytest.raises(rocreport.InputError, match="another participants"):
        analysis.to_dict()


def test_a_notebook_shows_a_label_that_the_fonts_lack(frame):
    analysis = rocreport.roc(frame.test_values, frame.disease, positive=1, direction="higher", label="腫瘍")
    assert "腫瘍" in analysis._repr_html_()


def test_mistaken_arguments_get_a_message(frame, tmp_path):
    with pytest.raises(rocreport.InputError, match="mapping"):
        rocreport.roc(frame.test_values, frame.disease, positive=1, direction="higher", state="sepsis")
    with pytest.raises(rocreport.InputError, match="no encoding"):
        rocreport.Study.from_frame(frame, **KEYS, dataset={"encoding": "latin-1"})
    (tmp_path / "file").touch()
    with pytest.raises(rocreport.OutputError, match="Could not write"):
        rocreport.Study.from_frame(frame, **KEYS).save(tmp_path / "file/study")


USE_EVERYTHING = """
import gc, locale, logging, os, random, sys, warnings
import matplotlib, numpy, pandas
from matplotlib import font_manager
from matplotlib.figure import Figure

def settings():
    return (
        dict(os.environ), {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"},
        len(font_manager.fontManager.ttflist), gc.isenabled(),
        gc.get_threshold(), locale.setlocale(locale.LC_ALL), numpy.geterr(), numpy.get_printoptions(),
        numpy.random.get_state()[1].tolist(), random.getstate(), list(logging.root.handlers), logging.root.level,
        os.getcwd(), sys.getrecursionlimit(), pandas.get_option("display.precision"),
    )

before = settings()
import rocreport
analysis = rocreport.Study.load(sys.argv[1]).analyse()
analysis.write("out", "all"), analysis.cutoffs(), analysis.plot_roc(Figure().subplots()), analysis._repr_html_()
analysis.figure(1).savefig("figure.png")
assert settings() == before
"""


@pytest.mark.slow
def test_using_it_prints_nothing_and_changes_no_setting(tmp_path):
    arguments = [sys.executable, "-c", USE_EVERYTHING, str(STUDIES / "hanley_mcneil.yaml")]
    done = finish(subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
    assert (done.status, done.said) == (0, "")


def test_zones_and_secondary_analyses_come_as_tables():
    frame = pd.DataFrame({"y": [0, 0, 0, 1, 1, 1], "x": [1, 2, 4, 3, 5, 6], "site": list("AABAAB")})
    analysis = rocreport.Study.from_frame(
        frame,
        state={"column": "y", "positive": 1},
        tests=[{"column": "x", "direction": "higher", "zones": {"rule_out": 3, "rule_in": 5}}],
        secondary=[{"name": "Site A", "exclude": [{"column": "site", "values": "B", "reason": "Site B"}]}],
    ).analyse()
    assert analysis.zones()[["zone", "n_positive", "n_negative"]].values.tolist() == [
        ["rule_out", 0, 2],
        ["grey", 1, 1],
        ["rule_in", 2, 0],
    ]
    assert analysis.secondary()[["analysis", "auc", "tp"]].values.tolist() == [["Site A", 1, 2], ["Site A", 1, 1]]
