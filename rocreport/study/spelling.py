"""When two spellings are the same name or label, and how a message quotes them."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from rocreport.errors import Cure, Edit, KeyPath

_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\ufeff\u200b\u200e\u200f\u00ad]")
_FULL_WIDTH = {0xFEE0 + code: chr(code) for code in range(ord("!"), ord("~") + 1)}
_SIGNS = str.maketrans({"−": "-", "–": "-", "≥": ">=", "≤": "<=", "’": "'"}) | _FULL_WIDTH
# A comma before exactly three digits may group thousands, so such a label stays text.
_NUMBER = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:(?:\.|,(?!\d{3}$))(\d+))?", re.ASCII)
_LONGEST_QUOTE = 60
_LONGEST_LIST = 12


def tidy(text: str) -> str:
    """Without surrounding or repeated white space."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def plain_signs(text: str) -> str:
    return tidy(text if text.isascii() else text.translate(_SIGNS))


def name_key(text: str) -> str:
    """Equal for names that differ only in letter case, white space or typography."""
    return _without_case(plain_signs(text))


def _without_case(text: str) -> str:
    """Turkish pairs İ with i and I with ı, so all four count as one letter."""
    folded = text.casefold()
    return folded if folded.isascii() else folded.replace("i\u0307", "i").replace("ı", "i")


def label_key(text: str) -> str:
    """As `name_key`, and equal too for `1` and `1.0`, or `<5` and `< 5`."""
    return _without_case(cased_key(text))


def cased_key(text: str) -> str:
    """As `label_key`, but `AA` and `Aa` differ."""
    key = re.sub(r"^([<>]=?) ", r"\1", plain_signs(text))
    if number := _NUMBER.fullmatch(key):
        digits = f"{number[2].lstrip('0') or 0}.{number[3] or ''}".rstrip("0").removesuffix(".")
        return f"-{digits}" if number[1] == "-" and digits != "0" else digits
    return key


def told_apart_by_case(meanings: Iterable[Iterable[str]]) -> frozenset[str]:
    """The `label_key` of each label that two of these lists spell in different letter case, as `AA` and `Aa`."""
    spellings: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for index, labels in enumerate(meanings):
        for label in labels:
            spellings[label_key(label)][index].add(cased_key(label))
    pairs = {key: combinations(lists.values(), 2) for key, lists in spellings.items()}
    return frozenset(key for key in pairs if any(first.isdisjoint(second) for first, second in pairs[key]))


def nearest(typed: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    by_key = {name_key(name): name for name in known}
    found = difflib.get_close_matches(name_key(typed), by_key, n=1, cutoff=likeness)
    return by_key[found[0]] if found else None


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no name is near."""
    name = nearest(typed, known)
    return f" Did you mean {quoted(name)}?" if name else ""


def respelling(typed: str, known: Iterable[str], key: KeyPath) -> tuple[Cure, ...]:
    """Takes up a message's `suggestion` for a column or a label. One within a formula is left to the user."""
    meant = nearest(typed, known)
    if not meant or {"formula", "cutoffs", "zones"} & set(key):
        return ()
    if key[-2:] in (("where", typed), ("recode", typed)):
        edit = Edit("rename", key, meant)
    else:  # a joined table's id may not be written yet
        edit = Edit("set", key, meant, old=None if key[-1:] == ("id",) and "where" not in key else typed)
    return (Cure(f"{quoted(meant)} is meant", (edit,), is_in_message=True),)


def quoted(text: str) -> str:
    shown = "".join(letter if letter.isprintable() else "?" for letter in tidy(text[: 4 * _LONGEST_QUOTE]))
    return f'"{shown}"' if len(shown) <= _LONGEST_QUOTE else f'"{shown[:_LONGEST_QUOTE]}…"'


def listed(texts: Sequence[str], most: int = _LONGEST_LIST) -> str:
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and more"


def recode_advice(variable: str, column: str, recode: Mapping[str, str]) -> str:
    """The entry of a study file that recodes a column. `recode` has its values as they are to be typed."""
    pairs = ", ".join(f"{old}: {new}" for old, new in recode.items())
    return f"variables: {{{variable}: {{from: {quoted(column)}, recode: {{{pairs}}}}}}}"
