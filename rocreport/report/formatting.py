"""The one place where numbers become text.

Rounding is half-up, the minus is a true one, and a share short of the whole never prints as the whole. An estimate
and its limits have the same decimals, which depend on nothing else, so it reads the same on every page.
"""

import html
import math
import re
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import TYPE_CHECKING, TypeVar

from rocreport.report.letter_case import lowered

if TYPE_CHECKING:
    from rocreport.results.cutoffs import Rule
    from rocreport.stats.estimate import Estimate
    from rocreport.study.cutoffs import Operator

Numeric = float | Decimal
_R = TypeVar("_R", bound="Rule")

ABSENT = "–"
NBSP = "\u00a0"
OPERATORS = {">=": "≥", ">": ">", "<=": "≤", "<": "<"}
OPPOSITES: dict[str, "Operator"] = {">=": "<", ">": "<=", "<=": ">", "<": ">="}

_LONGEST_CODE = 3
_LONGEST_NUMBER = len("999,999,999,999.99")
_NEARLY_ONE = Decimal("1e-6")
# Enough for the greatest float, with the decimals of the least.
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)


def _decimal(value: Numeric) -> Decimal:
    # Twelve digits drop the noise of binary arithmetic, so that a computed half still rounds up.
    return value if isinstance(value, Decimal) else Decimal(f"{value:.12g}")


def _round(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), context=_WIDE)


def _text(value: Decimal) -> str:
    """A number that is too long to read takes an exponent."""
    in_full = f"{value.copy_abs():,f}"
    digits = in_full if len(in_full) <= _LONGEST_NUMBER else f"{abs(float(value)):.3g}".replace("-", "−")
    return ("−" if value < 0 else "") + digits


def count(value: int | None) -> str:
    return ABSENT if value is None else f"{value:,}"


def fixed(value: Numeric | None, places: int = 2) -> str:
    if value is None or math.isnan(value):
        return ABSENT
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return _text(_round(_decimal(value), places))


def _is_false_end(value: Decimal, places: int, ends: tuple[int, ...]) -> bool:
    rounded = _round(value, places)
    return rounded in ends and rounded != value


def _off_ends(value: Decimal, places: int, ends: tuple[int, ...]) -> str:
    """A value that would round to one of `ends` is given as just beyond the nearest number that does not."""
    if not _is_false_end(value, places, ends):
        return _text(_round(value, places))
    end, step = _round(value, places), Decimal(1).scaleb(-places)
    return f"<{_text(end + step)}" if value > end else f">{_text(end - step)}"


def _places_off_ends(value: Decimal, places: int, ends: tuple[int, ...], most: int = 2) -> int:
    """With up to `most` more, to stay off the ends."""
    return next((used for used in range(places, places + most) if not _is_false_end(value, used, ends)), places + most)


def _short_of_ends(value: Decimal, places: int, ends: tuple[int, ...]) -> str:
    return _off_ends(value, _places_off_ends(value, places, ends), ends)


def _significant_places(value: Decimal, digits: int) -> int:
    return max(0, digits - 1 - _round(value, digits - 1 - value.adjusted()).adjusted()) if value else 0


def share(value: Numeric | None, places: int = 2) -> str:
    """A number whose best value is 1, such as an AUC."""
    if value is None or not math.isfinite(value):
        return fixed(value, places)
    return _short_of_ends(_decimal(value), places, (1,))


def percent(value: Numeric | None, places: int = 0, sign: str = "%") -> str:
    if value is None or not math.isfinite(value):
        return fixed(value)
    return _short_of_ends(_decimal(value) * 100, places, (0, 100)) + sign


def significant(value: Numeric | None, digits: int = 3) -> str:
    """Whole digits are never rounded away."""
    if value is None or not math.isfinite(value):
        return fixed(value)
    return fixed(value, _significant_places(_decimal(value), digits))


def ratio(value: Numeric | None) -> str:
    """A likelihood ratio or an odds ratio: three significant digits, and two below 1."""
    return number(value, "ratio")


def rate(value: Numeric | None) -> str:
    """A prevalence or any other share, to the precision of an estimate."""
    return number(value, "percent")


def exact(value: Numeric | str | None) -> str:
    """Every digit of a cut-off or of a number that the user typed, with no separators. A label stays as it is."""
    if isinstance(value, str):
        return value
    if value is None or not math.isfinite(value):
        return fixed(value)
    digits = (value if isinstance(value, Decimal) else Decimal(repr(float(value)))).normalize(_WIDE)
    if 0 < 1 - digits < _NEARLY_ONE:  # nobody can count a dozen nines
        return f"1{NBSP}−{NBSP}{(1 - digits).normalize():e}".replace("-", "−")
    return (f"{digits:f}" if -9 < digits.adjusted() < 15 else f"{digits:e}").replace("-", "−") if digits else "0"


def measurement(value: Numeric | None) -> str:
    """A median or a quartile: four significant digits at most."""
    text = significant(value, 4)
    return text.rstrip("0").rstrip(".") if "." in text else text


def measurements(values: Iterable[Numeric | None]) -> list[str]:
    """Medians and quartiles of one quantity, with the same decimals: at most those of three digits of the smallest."""
    given = list(values)
    known = [_decimal(value) for value in given if value and math.isfinite(value)]
    most = max((_significant_places(value, 3) for value in known), default=0)
    enough = (places for places in range(most) if all(_round(value, places) == _round(value, most) for value in known))
    places = next(enough, most)
    return [fixed(value, places) for value in given]


def stated_percent(value: Numeric) -> str:
    """A share that the user typed, with all its digits."""
    return exact(_decimal(value) * 100) + "%"


def p_value(value: float | None, named: bool = False) -> str:
    """`0.03` for a table, or `P = 0.03` when `named`. Near 0.05 the digits always show which side it lies on."""
    if value is None or math.isnan(value):
        return ABSENT
    if value < 0.001 or value > 0.99:
        relation, digits = ("<", "0.001") if value < 0.001 else (">", "0.99")
    else:
        places = 3 if value < 0.1 else 2
        while places < 8 and value != 0.05 and _round(_decimal(value), places) == Decimal("0.05"):
            places += 1
        relation, digits = "=", fixed(value, places)
    if named:
        return f"P{NBSP}{relation}{NBSP}{digits}"
    return digits if relation == "=" else relation + digits


@dataclass(frozen=True)
class NumberStyle:
    """`places` gives the usual decimals of a value, once it is multiplied by `scale`. None but itself prints as one
    of the `ends`.
    """

    places: Callable[[Decimal], int]
    scale: int = 1
    ends: tuple[int, ...] = ()
    sign: str = ""

    def scaled(self, value: Numeric) -> Decimal:
        return _decimal(value) * self.scale


# Whole percents, but for a decimal where one would hide too much: under 10%, and from 99%.
_PERCENT = NumberStyle(
    lambda value: int(0 < value < Decimal("9.95") or Decimal("98.95") <= value < 100), 100, (0, 100), "%"
)
STYLES = {
    "percent": _PERCENT,
    "percent_each": _PERCENT,
    "decimal": NumberStyle(lambda _: 2),
    "points": NumberStyle(lambda _: 1, 100),
    "share": NumberStyle(lambda _: 2, ends=(1,)),
    "share3": NumberStyle(lambda _: 3, ends=(1,)),
    "ratio": NumberStyle(lambda value: _significant_places(value, 2 if value < Decimal("0.995") else 3), ends=(0,)),
    "significant": NumberStyle(lambda value: _significant_places(value, 3)),
}


def number(value: Numeric | None, style: str, places: int | None = None) -> str:
    """With the decimals of its style, unless `places` are given."""
    if value is None or not math.isfinite(value):
        return fixed(value)
    form = STYLES[style]
    scaled = form.scaled(value)
    if places is None:
        places = _places_off_ends(scaled, form.places(scaled), form.ends, 1 if form.sign else 2)
    # An end that is reached needs no decimals: 100%, or a ratio of 0.
    return _off_ends(scaled, 0 if scaled in form.ends and 1 not in form.ends else places, form.ends) + form.sign


def places_of(estimate: "Estimate", style: str) -> int:
    """The decimals of an estimate and its limits: more where one would round to an end, or the limits are close."""
    form = STYLES[style]
    given = (estimate.value, estimate.low, estimate.high)
    known = [form.scaled(value) for value in given if value is not None and math.isfinite(value)]
    # A ratio of 0 or ∞ takes the decimals of its other limit.
    first = next((value for value in known if value or form.sign), Decimal(0))
    usual = form.places(first)
    places = _places_off_ends(first, usual, form.ends, 1 if form.sign else 2)
    # A percentage's limit reads ">99", since a decimal for all three would claim more than a small study knows.
    if not form.sign:
        places = max([places, *(_places_off_ends(value, usual, form.ends, 1) for value in known)])
    width = max(known) - min(known) if len(known) == len(given) else 0
    is_blurred = len({_round(value, places) for value in known}) < len(set(known))
    while width and places < usual + 3 and width < (4 if is_blurred else 2) * Decimal(1).scaleb(-places):
        places, is_blurred = places + 1, False
    return places


def point(estimate: "Estimate | None", style: str) -> str:
    return ABSENT if estimate is None else number(estimate.value, style, places_of(estimate, style))


def limits(estimate: "Estimate | None", style: str) -> str:
    """`0.63 to 0.83`, or nothing where there are no limits. Only `percent_each` repeats the percent sign."""
    if estimate is None or estimate.low is None or estimate.high is None:
        return ""
    text = " to ".join(number(limit, style, places_of(estimate, style)) for limit in (estimate.low, estimate.high))
    return text if style == "percent_each" else text.replace("%", "")


def lower_limit(estimate: "Estimate", style: str, bar: float) -> str:
    """With as many more decimals as show that it falls short of `bar`, if it does."""
    if estimate.low is None:
        return ABSENT
    form, places = STYLES[style], places_of(estimate, style)
    low, needed = form.scaled(estimate.low), form.scaled(bar)
    while places < 10 and (_round(low, places) < needed) != (low < needed):
        places += 1
    return number(estimate.low, style, places)


def span(values: Iterable[Numeric], style: str) -> str:
    """From the least to the greatest, with the same decimals; or one number, where they print alike."""
    form, ends = STYLES[style], sorted(values)
    scaled = [form.scaled(value) for value in (ends[0], ends[-1])]
    places = max(_places_off_ends(value, form.places(value), form.ends, 1) for value in scaled)
    return " to ".join(dict.fromkeys(number(value, style, places) for value in (ends[0], ends[-1])))


def with_limits(estimate: "Estimate | None", style: str, prefix: str = "") -> str:
    """`0.73 (0.62 to 0.82)`, or `0.73 (95% CI 0.62 to 0.82)` with that prefix."""
    interval = limits(estimate, style)
    return point(estimate, style) + (f" ({f'{prefix} {interval}'.lstrip()})" if interval else "")


def fraction(estimate: "Estimate | None") -> str:
    """The n/N of a proportion, or nothing where it has none."""
    if estimate is None or estimate.count is None or estimate.total is None:
        return ""
    return f"{count(estimate.count)}/{count(estimate.total)}"


def with_unit(text: str, unit: str) -> str:
    return f"{text}{'' if unit == '%' else ' '}{unit}" if unit else text


def rule(found: "Rule", unit: str = "", binary: bool = False) -> str:
    """What counts as positive: `≥ 0.22 µg/L`, a binary test's label, `everyone` or `nobody`."""
    if found.varies and found.operator:
        return with_unit(f"{OPERATORS[found.operator]}{NBSP}{' '.join(found.formula.split())}", unit and f"({unit})")
    if found.varies:
        groups = zip(found.groups, group_names(found), strict=True)
        return listed((f"{rule(group, unit)} ({lowered(name)})" for group, name in groups), "or")
    if found.calls:
        return found.calls
    if binary or found.operator is None:
        return exact(found.value)
    return with_unit(f"{OPERATORS[found.operator]}{NBSP}{exact(found.value)}", unit)


def opposite(rule: _R) -> _R:
    """What counts as negative."""
    calls = rule.calls and ("nobody" if rule.calls == "everyone" else "everyone")
    groups = tuple(map(opposite, rule.groups))
    return replace(rule, operator=rule.operator and OPPOSITES[rule.operator], calls=calls, groups=groups)


def is_code(value: str) -> bool:
    """Such as 0 or M, which means nothing without its column."""
    return len(value) <= _LONGEST_CODE or not value[0].isalpha() or value.lower() == "true"


def group_names(rule: "Rule") -> list[str]:
    names = [group.name for group in rule.groups]
    return [f"{rule.by} {name or 'missing'}" for name in names] if any(map(is_code, names)) else names


def counted(total: int, singular: str, plural: str = "") -> str:
    """`1 participant`, `2 participants`."""
    return f"{count(total)} {agree(total, singular, plural or singular + 's')}"


def agree(items: int | Sized, singular: str, plural: str) -> str:
    """The word that agrees with this number, or with this many items."""
    return singular if (items if isinstance(items, int) else len(items)) == 1 else plural


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *others, last = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(label: str) -> str:
    return f"“{label}”"


def plain(markup: str) -> str:
    """The text of some markup, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
