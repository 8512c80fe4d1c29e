"""The language of formulas: from text to a checked tree. Nothing in a formula is ever run as Python."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator

from rocreport.study import limits
from rocreport.study.fields import Name, no_longer_than, typed_number
from rocreport.study.spelling import label_key, plain_signs, quoted, suggestion

ValueKind = Literal["number", "yes or no", "label", "any"]
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?![\w.]))|(?P<word>[^\W\d]\w*)"""
    r"""|(?P<column>`[^`]*`)|(?P<label>"[^"]*"|'[^']*'|[“„][^“”]*[”“]|‘[^’]*’)"""
    r"|(?P<sign>\*\*|[<>=!]=|<(?!>)|[-+*/^(),>])|(?P<other><>|[0-9][\w.]*|\S)"
)
_PYTHON_SIGNS = {"^": "**", "×": "*", "·": "*", "÷": "/", "≠": "!="}
_SIGNS = (*COMPARISONS, "+", "-", "*", "/", "**", "(", ")", ",", "and", "or", "not")
_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.USub: "minus", ast.UAdd: "plus"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.And: "and", ast.Or: "or", ast.Not: "not"},
}
# The fewest and the most arguments, and how to write them.
_FUNCTIONS = {
    **dict.fromkeys(("ln", "log10", "log2", "exp", "sqrt", "abs", "floor", "missing"), (1, 1, "x")),
    **dict.fromkeys(("min", "max"), (2, limits.FORMULA_LENGTH, "a, b")),
    **dict.fromkeys(("days", "years"), (2, 2, "from, to")),
    "round": (1, 2, "x, digits"),
    "ifelse": (3, 3, "test, a, b"),
}
_BACKTICKS = "Put a column whose name is not a plain word in backticks, as in `CA 19-9`."
_INSTEAD = {
    **dict.fromkeys("`\"'“„‘", "It is never closed."),
    "=": "Write == to compare, and no = at the start.",
    "<>": "Write != in its place.",
    "&": "Write and.",
    "|": "Write or.",
    "!": "Write not, or !=.",
    ";": "Put commas between arguments.",
    "%": "Write a number as the data hold it, with no % sign. A column's name that has one goes in backticks.",
    "log": "It is base 10 in Excel and natural in R. Write ln or log10.",
    "if": "Write ifelse(test, a, b).",
}
_DEEP = f"is nested deeper than the limit of {limits.FORMULA_DEPTH}. Split it into several variables."
_MOST_DIGITS = 12


@dataclass(frozen=True)
class Node:
    """An operator or a function with its `operands`; or a "number", a "label" or a "column" with its `text`.

    `start` and `end` are its place in the formula.
    """

    operation: str
    kind: ValueKind
    start: int
    end: int
    operands: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        """Each node once, though the two links of `a < b < c` share b."""
        seen, waiting = set(), [self]
        while waiting:
            if id(node := waiting.pop()) not in seen:
                seen.add(id(node))
                yield node
                waiting += reversed(node.operands)

    @property
    def terms(self) -> list["Node"]:
        """What an `and` or an `or` joins, however it is bracketed."""
        return [term for each in self.operands for term in (each.terms if each.operation == self.operation else [each])]

    @property
    def asks_only_what_is_missing(self) -> bool:
        if self.operation in ("and", "or", "not"):
            return all(operand.asks_only_what_is_missing for operand in self.operands)
        return self.operation == "missing"

    @property
    def outcomes(self) -> list["Node"]:
        """What may give its value: the branches of an `ifelse`, or else itself."""
        if self.operation != "ifelse":
            return [self]
        return [outcome for branch in self.operands[1:] for outcome in branch.outcomes]

    @cached_property
    def equalities(self) -> list[tuple["Node", "Node"]]:
        """Each side of every == and != within it, with the other side."""
        pairs = [node.operands for node in self.walk() if node.operation in ("==", "!=")]
        return [pair for left, right in pairs for pair in ((left, right), (right, left))]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.text for node in self.walk() if node.operation == "column"))

    @property
    def labels(self) -> list[tuple[str, str]]:
        """Each column that is compared with a label, with that label."""
        return [(a.text, b.text) for a, b in self.equalities if (a.operation, b.operation) == ("column", "label")]


@dataclass(frozen=True)
class _Token:
    """A "sign" has its spelling in Python as its `text`."""

    kind: str
    text: str
    start: int
    end: int


def place_in(formula: str, start: int) -> str:
    return f"at character {start + 1}, {quoted(formula[start : start + 20] + ('…' if formula[start + 20 :] else ''))}"


def power_advice(text: str) -> str:
    """A sentence to append where a name or a number ends in a raised digit."""
    raised = re.fullmatch(r"(.*)([²³])", text)
    return f" For a power, write {raised[1]}^{'2' if raised[2] == '²' else '3'}." if raised else ""


@lru_cache(maxsize=1024)
def parse_formula(formula: str) -> Node:
    """Raises ValueError with the rest of a sentence that starts with the key."""
    tree = _Parser(formula).tree()
    if not tree.columns:
        raise ValueError("names no column, so it would be the same for everyone.")
    return tree


class _Parser:
    """Python's parser settles the precedence. It is given one token a line, and `x` for every name, number and label.

    So it never sees what the user typed, and each node's line is the number of its token.
    """

    def __init__(self, formula: str) -> None:
        self.formula = formula
        self.tokens = list(map(self._token, _TOKEN.finditer(formula)))

    def tree(self) -> Node:
        self._check_order()
        lines = [token.text if token.kind == "sign" else "x" for token in self.tokens]
        try:
            return self._node(ast.parse("(" + "\n".join(lines) + ")", mode="eval").body, 0)
        except SyntaxError as error:  # only a `not` after another operator gets this far
            token = self.tokens[min(error.lineno or 1, len(self.tokens)) - 1]
            raise self._mistake(token.start, "Put brackets round not and what it applies to.") from None
        except (RecursionError, MemoryError):  # how that parser says "too deep"
            raise ValueError(_DEEP) from None

    def _mistake(self, start: int, advice: str) -> ValueError:
        return ValueError(f"has a mistake {place_in(self.formula, start)}. {advice}")

    def _token(self, found: re.Match[str]) -> _Token:
        kind, text = str(found.lastgroup), found[0]
        if kind in ("column", "label"):
            text = text[1:-1]
            if kind == "column" and not text.strip():
                raise self._mistake(found.start(), "Put a column's name between the backticks.")
        elif (sign := _PYTHON_SIGNS.get(text) or plain_signs(text).lower()) in _SIGNS:
            kind, text = "sign", sign
        elif kind == "other":
            advice = _INSTEAD.get(text) or f"That is no part of a formula.{power_advice(text)} {_BACKTICKS}"
            raise self._mistake(found.start(), advice)
        elif kind == "number":
            try:
                typed_number(text)
            except ValueError:
                raise self._mistake(found.start(), "That number is too long, too large or too small.") from None
        return _Token(kind, text, *found.span())

    def _check_order(self) -> None:
        """Values and operators take turns, brackets pair up, and commas stand only between a function's arguments."""
        brackets: list[tuple[_Token, bool]] = []
        wants_value = True
        for previous, token in zip([None, *self.tokens], self.tokens, strict=False):
            sign = token.text if token.kind == "sign" else None
            is_call = sign == "(" and previous is not None and previous.kind == "word"
            starts_value = sign in (None, "(", "not") or (wants_value and sign in ("+", "-"))
            if wants_value and not starts_value:
                raise self._mistake(token.start, self._advice_for_no_value(previous, token))
            if starts_value and not wants_value and not is_call:
                advice = f"An operator such as * belongs before it.{power_advice(token.text)} {_BACKTICKS}"
                raise self._mistake(token.start, advice)
            if sign == "(":
                brackets.append((token, is_call))
                if len(brackets) > limits.FORMULA_DEPTH:
                    raise ValueError(_DEEP)
            elif sign == ")":
                if not brackets:
                    raise self._mistake(token.start, "This bracket was never opened.")
                brackets.pop()
            elif sign == "," and not (brackets and brackets[-1][1]):
                raise self._mistake(token.start, "Write a number with a decimal point and no thousands separator.")
            wants_value = sign not in (None, ")")
        if brackets:
            advice = "This bracket is never closed. Inside { }, put quotes round a formula that holds a comma."
            raise self._mistake(brackets[-1][0].start, advice)
        if wants_value:
            raise self._mistake(self.tokens[-1].start if self.tokens else 0, f"A value belongs after it. {_BACKTICKS}")

    def _advice_for_no_value(self, previous: _Token | None, token: _Token) -> str:
        if token.text in ("and", "or") and self.formula[token.end :].lstrip().startswith("("):
            return f"It is no function here. Write it between the conditions, as in a > 1 {token.text} b > 2."
        may_end_a_name = previous is not None and previous.text in ("+", "-")  # as in CD4+
        return "A number, a column or a bracket belongs before it." + (f" {_BACKTICKS}" if may_end_a_name else "")

    def _node(self, node: ast.expr, depth: int) -> Node:
        if depth > limits.FORMULA_DEPTH:
            raise ValueError(_DEEP)
        first = self.tokens[node.lineno - 1]
        place = first.start, self.tokens[(node.end_lineno or node.lineno) - 1].end

        def nodes(*children: ast.expr) -> tuple[Node, ...]:
            return tuple(self._node(child, depth + 1) for child in children)

        match node:
            case ast.Name() if first.kind == "number":
                return Node("number", "number", *place, text=first.text)
            case ast.Name() if first.kind == "label":
                return Node("label", "label", *place, text=first.text)
            case ast.Name():
                return Node("column", "any", *place, text=first.text)
            case ast.UnaryOp():
                return self._operation(_OPERATORS[type(node.op)], place, nodes(node.operand))
            case ast.BinOp():
                return self._operation(_OPERATORS[type(node.op)], place, nodes(node.left, node.right))
            case ast.BoolOp():
                return self._operation(_OPERATORS[type(node.op)], place, nodes(*node.values))
            case ast.Compare():
                sides = nodes(node.left, *node.comparators)
                if len(sides) > 2 and any(side.kind == "yes or no" or side.operation == "ifelse" for side in sides):
                    raise self._mistake(first.start, "Join these comparisons with and.")
                if len(sides) > 2 and any(_OPERATORS[type(sign)] in ("==", "!=") for sign in node.ops):
                    raise self._mistake(first.start, "Join these comparisons with and, or put brackets round one.")
                if len(sides) == 2:
                    return self._operation(_OPERATORS[type(node.ops[0])], place, sides)
                links = tuple(
                    self._operation(_OPERATORS[type(sign)], (left.start, right.end), (left, right))
                    for sign, left, right in zip(node.ops, sides, sides[1:], strict=False)
                )
                return Node("and", "yes or no", *place, links)
            case ast.Call():
                return self._call(first.text.lower(), place, nodes(*node.args))
        raise self._mistake(first.start, "That is no part of a formula.")

    def _call(self, name: str, place: tuple[int, int], operands: tuple[Node, ...]) -> Node:
        if name not in _FUNCTIONS:
            hint = suggestion(name, _FUNCTIONS) or f" The functions are {', '.join(sorted(_FUNCTIONS))}."
            as_column = f"If it is a column, write `{self.formula[place[0] : place[1]]}` in backticks."
            raise self._mistake(place[0], _INSTEAD.get(name) or f"There is no such function.{hint} {as_column}")
        fewest, most, arguments = _FUNCTIONS[name]
        if not fewest <= len(operands) <= most:
            raise self._mistake(place[0], f"Write it as {name}({arguments}), and numbers with a decimal point.")
        if name in ("min", "max") and len(operands) > 2:
            for operand in operands[1:]:
                if re.fullmatch(r"\d,\d", self.formula[operand.start - 2 : operand.start + 1]):
                    raise self._mistake(operand.start - 2, "Write a decimal point, or a space after the comma.")
        if name == "round" and operands[1:]:
            digits = operands[1].operands[0] if operands[1].operation == "minus" else operands[1]
            if digits.operation != "number" or not digits.text.isdigit() or int(digits.text) > _MOST_DIGITS:
                raise self._mistake(digits.start, f"The digits are a whole number, up to {_MOST_DIGITS}.")
        return self._operation(name, place, operands)

    def _operation(self, name: str, place: tuple[int, int], operands: tuple[Node, ...]) -> Node:
        kind: ValueKind = "yes or no" if name in (*COMPARISONS, "and", "or", "not", "missing") else "number"
        if name in ("days", "years"):
            for operand in operands:
                if operand.operation not in ("column", "label"):
                    raise self._mistake(operand.start, 'A date is a column, or in quotes: "2020-12-31".')
        elif name in ("and", "or", "not"):
            self._require_conditions(operands)
        elif name == "ifelse":
            self._require_conditions(operands[:1])
            kind = operands[1].kind if operands[1].kind == operands[2].kind else "any"
        elif name in ("==", "!="):
            for side, other in (operands, operands[::-1]):
                labels = {label_key(outcome.text) for outcome in other.outcomes if outcome.operation == "label"}
                if side.kind == "number" and (labels - {""} or other.kind == "label"):
                    raise self._mistake(place[0], "This compares a number with a label. Take the quotes away.")
                if side.kind == "yes or no" and labels - {"", "yes", "no"}:
                    raise self._mistake(other.start, 'A comparison gives only "yes" or "no".')
        elif name != "missing":
            for outcome in (outcome for operand in operands for outcome in operand.outcomes):
                if outcome.operation == "label" and outcome.text:
                    advice = 'A label takes only == and !=. Put a column in backticks, and a date in days("…", column).'
                    raise self._mistake(outcome.start, advice)
        return Node(name, kind, *place, operands)

    def _require_conditions(self, operands: tuple[Node, ...]) -> None:
        for outcome in (outcome for operand in operands for outcome in operand.outcomes):
            if outcome.kind in ("number", "label") and (outcome.operation != "label" or outcome.text):
                advice = 'A whole comparison belongs here, as in stage == "I" or stage == "II".'
                raise self._mistake(outcome.start, advice)


def _checked(formula: str) -> str:
    formula = re.sub(r"\s*\n\s*", " ", formula.strip())
    parse_formula(formula)
    return formula


FormulaText = Annotated[Name, no_longer_than(limits.FORMULA_LENGTH)]
Formula = Annotated[FormulaText, AfterValidator(_checked)]
