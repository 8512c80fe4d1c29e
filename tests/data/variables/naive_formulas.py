"""Random formulas, each with a function that works it out for one row in plain Python. None is missing.

It shares no code with the package, and no parser: the text and the function are built side by side.
"""

import math
import operator
from decimal import ROUND_HALF_UP, Decimal

SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# By precedence, so that only the brackets that are needed get written.
OR, AND, NOT, COMPARISON, SUM, PRODUCT, MINUS, POWER, ATOM = range(9)
BINARY = {
    "+": (SUM, operator.add),
    "-": (SUM, operator.sub),
    "*": (PRODUCT, operator.mul),
    "/": (PRODUCT, operator.truediv),
}


class UndefinedError(Exception):
    pass


def twelve_digits(number):
    return float(f"{number:.12g}") if abs(number) < 1e11 else float(round(number))


FUNCTIONS = {
    "ln": math.log,
    "log10": math.log10,
    "log2": math.log2,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "abs": abs,
    "floor": lambda x: math.floor(twelve_digits(x)),
    "round": lambda x: float(Decimal(repr(twelve_digits(x))).to_integral_value(ROUND_HALF_UP)),
}


def applied(function, *parts):
    def value(row):
        arguments = [part[2](row) for part in parts]
        if None in arguments:
            return None
        try:
            result = float(function(*arguments))
        except (ValueError, ZeroDivisionError, OverflowError):
            raise UndefinedError from None
        if not math.isfinite(result):
            raise UndefinedError
        return 0.0 if function in (operator.add, operator.sub) and abs(result) < 1e-14 * abs(arguments[0]) else result

    return value


def marked(function, **facts):
    vars(function).update(facts)
    return function


def is_guard(part):
    return getattr(part[2], "is_guard", False)


def joined(function, *parts):
    """`min` is and, and `max` is or. A term that only asks what is missing may settle it alone."""
    terms = [term for part in parts for term in (part[2].terms if vars(part[2]).get("join") is function else [part])]
    decisive = function is max

    def value(row):
        if decisive in [term[2](row) for term in terms if is_guard(term)]:
            return decisive
        return applied(function, *terms)(row)

    return marked(value, join=function, terms=terms, is_guard=all(map(is_guard, terms)))


def written(part, level):
    return part[0] if part[1] >= level else f"({part[0]})"


def number(random, depth):
    """Its text, its precedence and its function."""
    choice = random.randrange(10) if depth else random.randrange(2)
    if choice == 0:
        text = random.choice(["0", "1", "2", "0.5", "3", "1e1", ".1"])
        return text, ATOM, lambda row: float(text)
    if choice == 1:
        name = random.choice(["a", "b", "c d"])
        return f"`{name}`" if " " in name else name.upper(), ATOM, lambda row: row[name]
    first, second = number(random, depth - 1), number(random, depth - 1)
    if choice <= 4:
        sign = random.choice(list(BINARY))
        level, function = BINARY[sign]
        return f"{written(first, level)} {sign} {written(second, level + 1)}", level, applied(function, first, second)
    if choice == 5:
        text = written(first, ATOM) + random.choice(["^", " ** "]) + written(second, MINUS)
        return text, POWER, applied(math.pow, first, second)
    if choice == 6:
        name = random.choice(list(FUNCTIONS))
        return f"{name}({first[0]})", ATOM, applied(FUNCTIONS[name], first)
    if choice == 7:
        if (function := random.choice([min, max, operator.neg])) is operator.neg:
            return f"-{written(first, MINUS)}", MINUS, applied(function, first)
        return f"{function.__name__}({first[0]}, {second[0]})", ATOM, applied(function, first, second)
    test = condition(random, depth - 1)
    if choice == 8:
        return f"{written(test, ATOM)} * 2", PRODUCT, applied(lambda answer: 2 * answer, test)

    def chosen(row):
        answer = test[2](row)
        return None if answer is None else (first if answer else second)[2](row)

    return f"ifelse({test[0]}, {first[0]}, {second[0]})", ATOM, chosen


def condition(random, depth):
    choice = random.randrange(7) if depth else 0
    if choice == 0:
        label = random.choice("FM")
        return f"sex == '{label.lower()}'", COMPARISON, lambda row: None if row["sex"] is None else row["sex"] == label
    if choice <= 3:
        first, second, sign = number(random, depth - 1), number(random, depth - 1), random.choice(list(SIGNS))
        if choice == 3:
            return f"missing({first[0]})", ATOM, marked(lambda row: first[2](row) is None, is_guard=True)
        compare = applied(lambda a, b: SIGNS[sign](twelve_digits(a), twelve_digits(b)), first, second)
        return f"{first[0]} {sign} {second[0]}", COMPARISON, compare
    first, second = condition(random, depth - 1), condition(random, depth - 1)
    if choice == 4:
        return f"not {written(first, NOT)}", NOT, marked(applied(operator.not_, first), is_guard=is_guard(first))
    word, level, function = ("and", AND, min) if choice == 5 else ("OR", OR, max)
    return f"{written(first, level)} {word} {written(second, level)}", level, joined(function, first, second)
