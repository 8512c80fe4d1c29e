"""How each cut-off was reached, and what other cut-offs would have given."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf

from rocreport.report import formatting, table
from rocreport.report.formatting import capital, group_names
from rocreport.report.rules import criterion_text, range_text, rule_text, same_rule
from rocreport.report.sections.context import Section, Tests, having
from rocreport.report.table import BLANK, EMPTY, Cell, Column, Row, Table, row
from rocreport.results.cutoffs import Cutoff, OperatingPoint
from rocreport.results.evaluation import Evaluation

_MOST_THRESHOLDS, _FEWEST_THRESHOLDS = {"standard": 18, "full": 25}, 5


def cell_counts(counted: object) -> Row:
    return row(**{name: table.count(getattr(counted, name)) if counted else EMPTY for name in ("tp", "fp", "fn", "tn")})


class CutoffsSection(Section):
    most_ties = 10

    @property
    def listed(self) -> Tests:
        """The tests whose other cut-offs are shown."""
        return having(self.row_set.in_depth, "thresholds") or self.row_set.scored[:1]

    @property
    def with_profile(self) -> Tests:
        return having(self.listed, "profile") if self.report.is_full else ()

    @property
    def has_open_range(self) -> bool:
        return any(None in (spread.low, spread.high) for cutoff in self._cutoffs if (spread := cutoff.interval))

    @property
    def has_minimum(self) -> bool:
        return any(cutoff.minimum is not None and not cutoff.calls for cutoff in self._cutoffs)

    @property
    def omits_ties(self) -> bool:
        return any(len(cutoff.ties) > self.most_ties for cutoff in self.row_set.cutoffs)

    @property
    def shares_rules(self) -> bool:
        return any(together[1:] for test in self.row_set.scored for together in self._sharing(test))

    @table.of_each_test
    def criteria(self, test: Evaluation) -> Iterator[Row]:
        for cutoff, *others in self._sharing(test) if test.auc else ():
            groups = () if cutoff.typed else cutoff.by_group
            rule = self.words["own_cutoff"] if groups else rule_text(test, cutoff, room=inf)
            names = [self._criterion(cutoff), *(criterion_text(self.words, other) for other in others)]
            yield self._choice(test, cutoff, "; ".join(names), rule)
            for name, own in zip(group_names(cutoff), groups, strict=False):
                yield self._choice(test, own, f"{self.words['Within']} {name}", rule_text(test, own))

    @table.of_each_test
    def ties(self, test: Evaluation) -> Iterator[Row]:
        for cutoff in test.cutoffs:
            for tie in _spaced(cutoff.ties, self.most_ties):
                yield row(criterion=self._criterion(cutoff)) | _point(test, tie)

    @cached_property
    def thresholds(self) -> Table:
        """The tests share the rows between them."""
        listed, sign = having(self.listed, "thresholds"), self.study.cost_sign

        def rows(test: Evaluation) -> Iterator[Row]:
            points = test.curve.thresholds
            named = [point for point in points if any(same_rule(point, cutoff) for cutoff in test.cutoffs)]
            others = [point for point in points if point not in named]
            room = max(_MOST_THRESHOLDS[self.study.report.detail] // len(listed), _FEWEST_THRESHOLDS)
            kept = named + _spaced(others, room - len(named))
            for point in points:
                if point in kept or len(listed) == 1:
                    youden, distance = table.number(point.youden, "share3"), table.number(point.distance, "share3")
                    cost = table.number(None if point.cost is None else sign * point.cost, "significant")
                    yield _point(test, point, strong=point in named) | row(youden=youden, distance=distance, cost=cost)

        if listed[1:]:
            return self.by_test(rows, listed)
        return self.tabulated(cells for test in listed for cells in rows(test))

    def _choice(self, test: Evaluation, cutoff: Cutoff, criterion: str, rule: str) -> Row:
        spread = cutoff.interval
        span = Cell(range_text(test, spread.low, spread.high, self.words, unit=False)) if spread else BLANK
        same = table.number(spread.same_table if spread else None, "percent")
        none = table.number(spread.no_cutoff if spread else None, "percent")
        found = row(criterion=criterion, rule=Cell(rule), middle_choices=span)
        if any(each.interval and each.interval.no_cutoff for each in self._cutoffs):
            found |= row("resampled", same_cutoff=same, no_cutoff=none)
        else:
            found[Column("resampled", label=self.words["Same_in_resamples"])] = same
        found |= table.rates(cutoff.corrected, group="optimism", counts=False)
        return found if cutoff.chosen else {column: EMPTY if cell.blank else cell for column, cell in found.items()}

    @cached_property
    def _cutoffs(self) -> list[Cutoff]:
        return [each for cutoff in self.row_set.cutoffs for each in (cutoff, *cutoff.by_group)]

    def _sharing(self, test: Evaluation) -> list[list[Cutoff]]:
        """The cut-offs in order. In the standard report, criteria that came to one rule go together."""
        groups: list[list[Cutoff]] = []
        for cutoff in test.cutoffs:
            may_join = not (self.report.is_full or cutoff.typed or cutoff.varies or cutoff.zone)
            group = next((each for each in groups if not each[0].typed and same_rule(each[0], cutoff)), None)
            if may_join and group:
                group.append(cutoff)
            else:
                groups.append([cutoff])
        return groups

    def _criterion(self, cutoff: Cutoff) -> str:
        zone = f"{self.words[cutoff.zone]}: " if cutoff.zone else ""
        return capital(zone + criterion_text(self.words, cutoff))


def _point(test: Evaluation, point: OperatingPoint, strong: bool = False) -> Row:
    """A cut-off that is reported elsewhere has the digits that it has there."""
    own = next((cutoff for cutoff in test.cutoffs if same_rule(point, cutoff)), None)
    rates = {}
    for name in ("sensitivity", "specificity"):
        places = formatting.places_of(estimate, "percent") if (estimate := getattr(own, name, None)) else None
        rates[name] = Cell(formatting.number(getattr(point, name), "percent", places))
    return row(rule=Cell(rule_text(test, point), number=False, strong=strong)) | cell_counts(point) | row(**rates)


def _spaced(points: Sequence[OperatingPoint], most: int) -> list[OperatingPoint]:
    if len(points) <= most:
        return list(points)
    return [points[(2 * index + 1) * len(points) // (2 * most)] for index in range(most)]
