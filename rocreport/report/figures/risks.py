"""The charts of a predicted risk."""

from dataclasses import dataclass

from rocreport.report import formatting
from rocreport.report.figures import style
from rocreport.report.figures.catalogue import Tests
from rocreport.report.figures.chart import COLUMN_MM, AxisSpec
from rocreport.report.figures.designs import DesignCharts
from rocreport.report.figures.layers import Layer, Series, Shading
from rocreport.report.figures.subplots import PanelChart, Subplot

_ENDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True)
class RiskCharts(DesignCharts):
    def calibration(self, tests: Tests) -> PanelChart:
        """`calibration`. The observed share against the predicted risk: a smooth curve, its band, and groups."""
        words, panels = self.words, []
        for test in tests:
            found = test.risk.calibration
            assert found and found.groups
            layers: list[Layer] = [
                Series(found.groups.x, found.groups.y, style.marker("o", 3, style.INK), words["Risk_groups"])
            ]
            if found.curve and found.band:
                layers.append(Series(found.curve.x, found.curve.y, style.FIRST, words["Smooth_curve"]))
            # The risks of a rare condition would all lie in one corner.
            most = max(
                max(axis, default=0) for line in (found.groups, found.curve) if line for axis in (line.x, line.y)
            )
            end = next((end for end in _ENDS if 0 < most <= end), 1)
            layers.append(Series((0, end), (0, end), style.CUTOFF, words["Perfect_calibration"]))
            if band := found.band:
                layers.append(Shading(band.x, band.low, band.high, {"color": style.PALE_BLUE}, words["band"]))
            x, y = (AxisSpec(words[term], 0, end, "percent") for term in ("Predicted_risk", "Observed_share"))
            note = f"{words['Slope']} {formatting.with_limits(found.slope, 'share')}" if found.slope else ""
            panels.append(Subplot(test.label, x, y, layers, note))
        return PanelChart(COLUMN_MM, panels, square=True)

    def risk_decisions(self, tests: Tests) -> PanelChart:
        """`risk_decisions`. Net benefit of treating those whose risk is at least the threshold."""
        panels = [
            self._decisions(test.label, test.risk.risk_decisions, "Treat_at_risk")
            for test in tests
            if test.risk.risk_decisions
        ]
        return PanelChart(COLUMN_MM, panels)
