"""A study's results, for notebooks and pipelines."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from markupsafe import Markup

from rocreport.analyses.curve.thresholds import full_table
from rocreport.build.formats import expand_formats
from rocreport.build.pipeline import Analysed, results_record
from rocreport.build.publish import publish
from rocreport.build.render import render
from rocreport.data.cohort import Cohort
from rocreport.errors import Fault, InputError
from rocreport.report.figures.roc import RocOverlay
from rocreport.report.fonts import builtin_fonts, font_set
from rocreport.report.sections.context import ReportContext
from rocreport.report.terms import read_terms
from rocreport.report.wording import headlines, merged_caveat_texts
from rocreport.results.evaluation import Evaluation
from rocreport.results.serialise import to_json
from rocreport.results.study import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from rocreport.report.document import Document

_NARROWEST_MM = 50
_SCREEN_DPI = 192
_PICTURE = Markup('<img alt="ROC curves" width="380" src="data:image/png;base64,{}">')
_INFINITIES = {"Infinity": float("inf"), "-Infinity": float("-inf")}


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """The results of a study, with its tables, its figures and its report.

    Get one from `rocreport.roc` or `Study.analyse`. In Jupyter it shows its headline figures, ROC curves and caveats.
    Where a table has rows for the held-out participants, its column `set` tells them from the development rows.

    Attributes
    ----------
    results : Results
        The fields of results.json as frozen, typed objects.
    """

    results: Results
    _cohort: Cohort
    _for_report: Callable[[], Analysed]

    def test(self, name: str | None = None) -> Evaluation:
        """Give one test's part of `results`.

        Parameters
        ----------
        name : str, optional
            The test's name in the study. It may be left out where there is only one test.

        Returns
        -------
        Evaluation
            The test's counts, areas and cut-offs, under the names that results.json has.

        Raises
        ------
        InputError
            If the study has no such test, or has several and none is named.
        """
        tests = {test.name: test for test in self.results.tests}
        if name is None and len(tests) == 1:
            return self.results.tests[0]
        if name is None or name not in tests:
            raise InputError(Fault(f"Name one of the study's tests: {', '.join(map(repr, tests))}."))
        return tests[name]

    @property
    def caveats(self) -> tuple[str, ...]:
        """What a reader must know, in the report's words."""
        return merged_caveat_texts(self.results)

    def tests(self) -> pd.DataFrame:
        """Tabulate the tests.

        Returns
        -------
        pandas.DataFrame
            A row for each test, with its counts and areas.
            An estimate such as `auc` becomes the columns `auc`, `auc_low` and `auc_high`.
        """
        return _as_frame(
            named | rows | {"name": test["name"]}
            for test in to_json(self.results)["tests"]
            for named, rows in self._by_set(test)
        )

    def cutoffs(self) -> pd.DataFrame:
        """Tabulate the cut-offs.

        Returns
        -------
        pandas.DataFrame
            A row for each cut-off of each test, with its rule, its 2×2 table and its measures.
            An estimate such as `ppv` becomes the columns `ppv`, `ppv_low` and `ppv_high`.
        """
        rule_first = dict.fromkeys(("criterion", "operator", "value"))
        return self._within_tests(lambda test: (rule_first | cutoff for cutoff in test["cutoffs"]))

    def subgroups(self) -> pd.DataFrame:
        """Tabulate the subgroups.

        Returns
        -------
        pandas.DataFrame
            A row for each level of each subgroup, for each test.
            An estimate such as `auc` becomes the columns `auc`, `auc_low` and `auc_high`.
        """
        return self._within_tests(
            lambda test: (part | level for part in test["subgroups"] for level in part["levels"]), pooled=True
        )

    def readers(self) -> pd.DataFrame:
        """Tabulate the readers of a reader study. `tests` and `cutoffs` have their means.

        Returns
        -------
        pandas.DataFrame
            A row for each reader with each test, with the AUC and the 2×2 table at the primary cut-off.
            An estimate such as `auc` becomes the columns `auc`, `auc_low` and `auc_high`.
        """
        return self._within_tests(lambda test: test["readers"], pooled=True)

    def comparisons(self) -> pd.DataFrame:
        """Tabulate the comparisons between tests.

        Returns
        -------
        pandas.DataFrame
            A row for each pair of tests. Differences are the first minus the second.
        """
        pairs = to_json(self.results)["comparisons"]
        return _as_frame(named | rows for pair in pairs for named, rows in self._by_set(pair))

    def zones(self) -> pd.DataFrame:
        """Tabulate the zones.

        Returns
        -------
        pandas.DataFrame
            A row for each zone of each test that has them, with its counts, its share and its likelihood ratio.
        """
        return self._within_tests(
            lambda test: ({"zone": name} | zone for name, zone in (test["zones"] or {}).items()), pooled=True
        )

    def coefficients(self) -> pd.DataFrame:
        """Tabulate the fitted models. `tests` has their intercepts, their apparent AUCs and their calibration.

        Returns
        -------
        pandas.DataFrame
            A row for each coefficient of each model, with its limits, its P value and its odds ratio.
        """
        tests = (test for test in to_json(self.results)["tests"] if "model" in test)
        return _as_frame({"test": test["name"]} | each for test in tests for each in test["model"]["coefficients"])

    def net_benefit(self) -> pd.DataFrame:
        """Tabulate the net benefit of each model and predicted risk.

        Returns
        -------
        pandas.DataFrame
            A row for each threshold, with the net benefit of acting on the risk and that of treating everyone.
        """
        return self._within_tests(lambda test: test.get("net_benefit", ()), pooled=True)

    def fixed_rates(self) -> pd.DataFrame:
        """Tabulate each test's sensitivity at a fixed specificity, and the reverse.

        Returns
        -------
        pandas.DataFrame
            A row for each rate that the study fixes. `fixed` names it, and `estimate` is the other rate.
        """
        return self._within_tests(
            lambda test: ({"fixed": key[3:]} | each for key in test if key.startswith("at_") for each in test[key]),
            pooled=True,
        )

    def secondary(self) -> pd.DataFrame:
        """Tabulate the secondary analyses.

        Returns
        -------
        pandas.DataFrame
            A row for each cut-off of each test in each analysis, with the test's counts and AUC.
        """
        return _as_frame(
            {"analysis": analysis["name"], "test": test["name"]}
            | {key: test[key] for key in ("n_positive", "n_negative", "auc")}
            | cutoff
            for analysis in to_json(self.results)["secondary"]
            for test in analysis["tests"]
            for cutoff in test["cutoffs"]
        )

    def thresholds(self, name: str | None = None) -> pd.DataFrame:
        """Tabulate one test at every observed value.

        Parameters
        ----------
        name : str, optional
            The test's name in the study. It may be left out where there is only one test.

        Returns
        -------
        pandas.DataFrame
            A row for each threshold, with its 2×2 table and its measures. It gives away the data, so do not publish it.
        """
        return pd.DataFrame(full_table(self.results, self.test(name), self._cohort))

    def plot_roc(self, axes: "Axes", name: str | None = None, *, band: bool = False) -> "Axes":
        """Draw the ROC curves of page 1 on your own Axes, in its colours and fonts.

        Each curve has a ring at its primary cut-off, and its AUC in the legend. With validation rows, the curves
        are theirs. A test with no AUC on page 1, such as a binary one, is a single marker.

        Parameters
        ----------
        axes : matplotlib.axes.Axes
            Where to draw. What it already holds stays, in the legend too.
        name : str, optional
            The one test to draw. By default, all of them.
        band : bool, default False
            Whether to shade the pointwise confidence band.

        Returns
        -------
        matplotlib.axes.Axes
            The same `axes`.
        """
        self._roc_chart(self.results.tests if name is None else (self.test(name),), band).draw_on(axes)
        return axes

    def figures(self) -> pd.DataFrame:
        """List the report's figures.

        Returns
        -------
        pandas.DataFrame
            A row for each figure, with its `number`, its `name` and its `caption`.
        """
        rows = [(one.number, one.id.removeprefix("figure-"), one.caption) for one in self._document.figures]
        return pd.DataFrame(rows, columns=["number", "name", "caption"])

    def figure(self, which: int | str, *, width_mm: float | None = None) -> "Figure":
        """Draw one of the report's figures, to edit and save.

        Parameters
        ----------
        which : int or str
            The figure's number or name, as `figures` lists them.
        width_mm : float, optional
            The most width that it may take, from 50. A narrower figure is laid out afresh, with the same size of
            type, as far as its content allows. By default, it has its width in the report.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure in the report's style, with an Axes for each panel. pyplot does not manage it.

        Raises
        ------
        InputError
            If the report has no such figure, or `width_mm` is under 50.
        """
        from rocreport.report.figures.render import to_figure

        if width_mm is not None and not width_mm >= _NARROWEST_MM:
            raise InputError(Fault(f"`width_mm` is in millimetres, and must be at least {_NARROWEST_MM}."))
        figures = self._document.figures
        for one in figures:
            if which in (one.number, one.id, one.id.removeprefix("figure-")):
                return to_figure(one.chart.within(width_mm or one.chart.width_mm), self._document.fonts)
        names = ", ".join(map(repr, self.figures()["name"]))
        raise InputError(Fault(f"Give a figure's number, from 1 to {len(figures)}, or its name: {names}."))

    def to_dict(self) -> dict[str, Any]:
        """Give what results.json holds.

        Returns
        -------
        dict
            The file's content, as `json.load` would read it.
        """
        return results_record(self._analysed)

    def write(
        self, folder: str | PathLike[str], formats: str | Iterable[str] | None = None, *, force: bool = False
    ) -> list[Path]:
        """Write the report's files, as `rocreport build` would.

        Parameters
        ----------
        folder : str or path-like
            A folder of the report's own. The files go straight into it.
        formats : str or iterable of str, optional
            Any of "pdf", "html", "json", "docx", "figures" and "tables", or "all". By default, the study's
            `report.formats`. Add "audit" for the participants' rows, which "all" leaves out.
        force : bool, default False
            Whether to overwrite files that were edited since they were written.

        Returns
        -------
        list of pathlib.Path
            The files that were written.

        Raises
        ------
        OutputError
            If a file could not be made or written. Without Pango, the other formats are written first.
        """
        asked = [formats] if isinstance(formats, str) else formats
        analysed = self._analysed
        rendered = render(analysed, expand_formats(self.results.study.report.formats if asked is None else asked))
        published = publish(analysed, rendered, Path(folder).expanduser(), force=force)
        if rendered.failure:
            raise rendered.failure
        return [published.folder / name for name in published.written]

    @cached_property
    def _analysed(self) -> Analysed:
        return self._for_report()

    @cached_property
    def _document(self) -> "Document":
        from rocreport.report.document import compose

        analysed, inputs = self._analysed, self._analysed.inputs
        with inputs.study_file.locating():
            return compose(analysed.results, analysed.provenance, inputs.templates, font_set(inputs.fonts))

    def _roc_chart(self, tests: tuple[Evaluation, ...], band: bool = False) -> RocOverlay:
        study = self.results.study
        terms = read_terms(study, self._analysed.inputs.templates if study.report.templates else {})
        report = ReportContext(self.results, terms.words)
        return report.charts.roc_overlay(report.drawn(tests), band=band)

    def _within_tests(self, rows_of: Callable[[Any], Iterable[dict[str, Any]]], pooled: bool = False) -> pd.DataFrame:
        return _as_frame(
            {"test": test["name"]} | named | row
            for test in to_json(self.results)["tests"]
            for named, rows in self._by_set(test, pooled)
            for row in rows_of(rows)
        )

    def _by_set(self, record: Any, pooled: bool = False) -> list[tuple[dict[str, Any], Any]]:
        """The record, then its part for each named set. With `pooled`, unnamed validation rows get a part too."""
        validation = self.results.study.validation
        if not (validation and (validation.sets or pooled)):
            return [({}, record)]
        named = dict(zip(validation.sets, record["validation_sets"], strict=True))
        parts = ("development", record), *(named or {"validation": record["validation"]}).items()
        return [({"set": name}, rows) for name, rows in parts]

    def __repr__(self) -> str:
        return "\n".join((*headlines(self.results), *(f"- {caveat}" for caveat in self.caveats)))

    def _repr_html_(self) -> str:
        """How results look in Jupyter: the headlines, the ROC curves and the caveats."""
        from rocreport.report.figures.render import to_raster

        chart = self._roc_chart(self.results.tests)
        try:
            picture = _PICTURE.format(b64encode(to_raster(chart, builtin_fonts(), _SCREEN_DPI)).decode())
        except InputError:  # a label in a script that the built-in fonts lack
            picture = Markup("<p>To see the curves with these labels, call <code>plot_roc</code>.</p>")
        # The class keeps MathJax from reading a label such as `$5 to $10` as mathematics.
        line = Markup('<{0} class="tex2jax_ignore mathjax_ignore">{1}</{0}>').format
        paragraphs = Markup().join(line("p", text) for text in headlines(self.results))
        items = Markup().join(line("li", text) for text in self.caveats)
        return Markup("<div>{}{}<ul>{}</ul></div>").format(paragraphs, picture, items)


def _as_frame(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Parts of results.json as a flat table.

    An estimate `auc` becomes `auc`, `auc_low` and `auc_high`. Lists, and what no row has, are left out.
    """
    return pd.DataFrame([dict(_cells(row, "")) for row in rows])


def _cells(record: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping) and "value" in value and "method" in value:
            for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high"), ("_se", "se")):
                if value.get(part) is not None:
                    yield f"{prefix}{key}{suffix}", _INFINITIES.get(value[part], value[part])
        elif isinstance(value, Mapping):
            yield from _cells(value, f"{prefix}{key}_")
        elif value is not None and not isinstance(value, list):
            yield prefix + key, value
