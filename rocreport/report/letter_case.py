"""A user's label in the letter case that a sentence needs.

No rule tells "Pancreatic cancer" from "Lyme disease", so only a label that starts with a known common word changes.
"""

import re
from importlib.resources import files

_COMMON = frozenset(files("rocreport.report").joinpath("common_words.txt").read_text(encoding="utf-8").split())
# No name of a person, a place or a product ends like this.
_COMMON_ENDINGS = (
    "aemia", "ectomy", "emia", "graphic", "graphy", "itis", "logical", "ology", "metry", "opathy", "osis", "plasia",
    "scopic", "scopy", "sion", "tion", "uria",
)  # fmt: skip
# A test whose name ends in one of these is "the" test.
_COUNTABLE = {
    "algorithm", "assay", "biomarker", "classifier", "count", "grade", "index", "kit", "marker", "method", "model",
    "panel", "program", "questionnaire", "rate", "rating", "ratio", "rule", "scale", "score", "strip", "test", "tool",
}  # fmt: skip
# So is "number of lesions", or "rise in one hour".
_COUNTABLE_FIRST, _AFTER_A_NOUN = _COUNTABLE | {"change", "fall", "number", "rise"}, (["of"], ["in"], ["alone"])
_FIRST_WORD = re.compile(r"[A-Za-z][a-z]*(?=$|[\s,/-])")


def starts_common(label: str) -> bool:
    """Whether its first word is a common one, and no later word has a capital as the words of a name do."""
    first = _FIRST_WORD.match(label)
    if first is None or re.search(r"\b[A-Z][a-z]{2,}\b", label[first.end() :]):
        return False
    word = first[0].lower()
    if word == "a":  # an article, unless it is the letter of "A/G ratio" or of a group named A
        return label[1:2] == " " and label[2:3].islower()
    return word in _COMMON or word.removesuffix("s") in _COMMON or word.endswith(_COMMON_ENDINGS)


def lowered(label: str) -> str:
    """For the middle of a sentence: `pancreatic cancer`, but `PDAC`, `HbA1c` and `Crohn’s disease`."""
    return label[0].lower() + label[1:] if starts_common(label) else label


def raised(label: str) -> str:
    """For the start of a line: `Pancreatic cancer`, but `eGFR` and `p53`."""
    return label[0].upper() + label[1:] if starts_common(label) or label.startswith("the ") else label


def mid_sentence(label: str) -> str:
    """A test's name within a sentence: `the rapid antigen test`, `serum ferritin`."""
    text = lowered(label)
    first, *others = text.lower().split() or [""]
    has_article = first in ("a", "an", "the") or first.endswith(("'s", "’s"))
    is_countable = [first, *others][-1] in _COUNTABLE or (first in _COUNTABLE_FIRST and others[:1] in _AFTER_A_NOUN)
    return f"the {text}" if is_countable and not has_article else text
