"""The charts of reader studies and of adjusted curves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rocreport.report import formatting
from rocreport.report.figures import style
from rocreport.report.figures.catalogue import Charts, roc_point
from rocreport.report.figures.chart import COLUMN_MM
from rocreport.report.figures.flow import FlowDiagram
from rocreport.report.figures.forest import Forest, ForestEntry, ForestRow
from rocreport.report.figures.layers import Layer, Series
from rocreport.report.figures.roc import CHANCE
from rocreport.report.figures.subplots import PanelChart, Subplot
from rocreport.results.comparisons import Comparison
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import Flow, StateCounts
from rocreport.stats.estimate import Estimate

_MEAN = style.line(style.INK, 1.5)
_COLOURED = style.SERIES[:6]


@dataclass(frozen=True)
class DesignCharts(Charts):
    def reader_curves(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`readers`. The mean curve and each reader's, with a dot for each at the primary cut-off.

        Up to six readers have a colour each, and more are grey. A binary test has only the dots.
        """
        words, panels = self.words, []
        for test in tests:
            layers: list[Layer] = (
                [Series(test.curve.roc.x, test.curve.roc.y, _MEAN, words["Reader_mean"])] if test.curve.roc else []
            )
            if point := roc_point(test.primary):
                layers.append(Series(*point, style.ring(style.INK), words["Mean_at_cutoff"]))
            for index, reader in enumerate(test.design.readers):
                is_named = len(test.design.readers) <= len(_COLOURED)
                look = _COLOURED[index] | {"linewidth": 0.7} if is_named else style.line(style.GREY, 0.5)
                name = self.reader_name(reader.name) if is_named else words["Each_reader"]
                if reader.roc:
                    layers.append(Series(reader.roc.x, reader.roc.y, look, name))
                if at := roc_point(reader):
                    layers.append(Series(*at, style.marker("o", 3, str(look["color"])), "" if reader.roc else name))
            note = f"{words['Mean_auc']} {formatting.with_limits(test.auc, 'share')}" if test.auc else ""
            panels.append(Subplot(test.label, *self._roc_axes(), [*layers, CHANCE], note))
        return PanelChart(COLUMN_MM, panels, square=True)

    def reader_forests(self, test: Evaluation) -> tuple[Forest, ...]:
        """`readers`. AUC, sensitivity and specificity: the mean, then each reader, in as many charts as they need."""
        words, first = self.words, 1 if test.kind == "binary" else 0
        means = (test.auc, test.sensitivity, test.specificity)[first:]
        rows = [ForestRow(words["Reader_mean"], [ForestEntry(means, "", style.DIAMOND)], "heading")]
        rows.append(ForestRow(words["Each_reader"], kind="heading"))
        for reader in test.design.readers:
            own = (reader.auc, reader.sensitivity, reader.specificity)[first:]
            rows.append(ForestRow(self.reader_name(reader.name), [ForestEntry(own, "", style.SQUARE)], "member"))
        return tuple(replace(page, text_heading="") for page in self._accuracy_forests(words["Reader"], rows, means))

    def reader_difference_forests(self, pair: Comparison) -> tuple[Forest, ...]:
        """`readers` of a comparison. The mean difference in AUC, for any readers and for these; then each reader's."""
        words = self.words

        def entries(found: Estimate | None, look: style.Style) -> Sequence[ForestEntry]:
            return [ForestEntry([found], formatting.with_limits(found, "share3"), look)]

        assert pair.fixed_readers
        hollow = style.DIAMOND | {"markerfacecolor": style.WHITE, "markeredgewidth": 0.8}
        rows = [
            ForestRow(words["Reader_mean"], entries(pair.auc_difference, style.DIAMOND), "heading"),
            ForestRow(words["These_readers"], entries(pair.fixed_readers.auc_difference, hollow), "heading"),
            *(
                ForestRow(self.reader_name(reader.name), entries(reader.auc_difference, style.SQUARE), "member")
                for reader in pair.readers
            ),
        ]
        margin = None if pair.non_inferior is None else self.results.study.analysis.margin
        return self._difference_forest(words["Reader"], rows, margin).pages()

    def adjusted_curves(self, tests: Sequence[Evaluation]) -> PanelChart:
        """`adjustment`. The covariate-adjusted curve, beside the pooled one."""
        words, panels = self.words, []
        for test in tests:
            assert test.adjusted.adjustment and test.curve.roc
            layers: list[Layer] = [
                Series(
                    test.adjusted.adjustment.line.x, test.adjusted.adjustment.line.y, style.FIRST, words["Adjusted"]
                ),
                Series(test.curve.roc.x, test.curve.roc.y, style.THIN_SECOND, words["Pooled"]),
                CHANCE,
            ]
            note = f"{words['Adjusted_auc']} {formatting.with_limits(test.adjusted.adjusted_auc, 'share')}"
            panels.append(Subplot(test.label, *self._roc_axes(), layers, note))
        return PanelChart(COLUMN_MM, panels, square=True)

    def reader_name(self, name: str) -> str:
        """A bare number or letter would not read as a name."""
        return f"{self.words['Reader']} {name}" if name.isdigit() or len(name) == 1 else name

    def _flow(self, test: Evaluation, named: int, held_out: str = "") -> FlowDiagram:
        """In a reader study the cases do not divide by result, which differs from reader to reader."""
        people, words = self.results.participants, self.words
        if not self.results.readers or people is None:
            return super()._flow(test, named, held_out)
        nobody = StateCounts(0, 0, 0, 0)
        everyone = StateCounts(people.positive, people.negative, people.indeterminate, people.unverified)
        read = next((each for each in people.validation_sets if each.name == test.name), people.validation or everyone)
        counts = replace(test.counts, flow=Flow(nobody, read, nobody, nobody))
        diagram = super()._flow(replace(test, counts=counts), named, held_out)
        *before, tested = diagram.trunk
        detail = f"{words['Read_by']} {formatting.counted(len(self.results.readers), words['reader'])}"
        return replace(diagram, trunk=[*before, replace(tested, detail=detail)], arms=[arm[1:] for arm in diagram.arms])
