"""The short wording of terms.toml, in the form that suits a study's design."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from rocreport.errors import Fault, InputError
from rocreport.report.formatting import capital, stated_percent
from rocreport.report.letter_case import lowered, raised
from rocreport.report.sandbox import builtin_templates
from rocreport.study.model import StudySettings

Words = Mapping[str, str]
_LONGEST_IN_A_HEADING = 30


@dataclass(frozen=True)
class Terms:
    """`words` has each term twice: as `name`, and as `Name` with a capital. `methods` gives a name, then references."""

    words: Words
    reasons: Words
    methods: Mapping[str, list[str]]
    references: Words


def read_terms(study: StudySettings, templates: Mapping[str, str]) -> Terms:
    """With those of the user's terms.toml, if `templates` has one."""
    folder = study.report.templates or "templates"
    try:
        return terms_for(study, templates.get("terms.toml", ""))
    except (ValueError, TypeError) as error:
        raise InputError(Fault(f"These terms cannot be used: {error}.", place=f"{folder}/terms.toml")) from error


def terms_for(study: StudySettings | None, own: str = "") -> Terms:
    """`own` is the text of a user's terms.toml, whose entries replace the built-in ones."""
    changes = tomllib.loads(own)
    tables = {name: entries | changes.get(name, {}) for name, entries in builtin_terms().items()}
    chosen, words = dict(tables["terms"]), {}
    if study:
        if study.state and study.state.label and not study.has_comparator:
            words["name"] = lowered(study.state.label)
            forms = tables["named"] | (tables["named_briefly"] if len(words["name"]) <= _LONGEST_IN_A_HEADING else {})
            chosen |= {name: text for name, text in forms.items() if name not in changes.get("terms", {})}
        designs = {
            "comparator": study.has_comparator,
            "matched": study.matched_on,
            "clustered": study.dataset.cluster,
            "utilities": study.utilities,
        }
        for design, applies in designs.items():
            chosen |= tables[design] if applies else {}
        words["level"] = stated_percent(study.analysis.confidence)
    for name, text in chosen.items():
        word = filled(text, words)
        words |= {name: word, capital(name): raised(word) if word == words.get("name") else capital(word)}
    reasons = {name: filled(text, words) for name, text in tables["reasons"].items()}
    methods = {key: [filled(name, words), *cited] for key, (name, *cited) in tables["methods"].items()}
    return Terms(words, reasons, methods, tables["references"])


def filled(text: str, words: Words) -> str:
    # str.format would let a user's file walk the attributes of a value.
    return re.sub(r"\{(\w+)\}", lambda name: words.get(name[1], name[0]), text)


@cache
def builtin_terms() -> dict[str, Any]:
    return tomllib.loads(builtin_templates()["terms.toml"])
