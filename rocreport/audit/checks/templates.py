"""What a study's own templates change in the built-in report, found by comparing the two finished pages."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rocreport.audit.compare.files import SVG
from rocreport.audit.compare.texts import rounds_to
from rocreport.audit.findings import Findings
from rocreport.report.formats.reading import parse, plain_text

_NUMBER = re.compile(r"[−-]?\d+(?:,\d{3})*(?:\.\d+)?%?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|\w+|\S")
# A section or table that is added or left out renumbers the rest, and the links to them.
_NUMBERING = re.compile(
    r'(<a [^<>]*href="#[^<>]*>(?:<span>)?(?:(?:Table|Figure|section)\s)?|<h2>|<strong>(?:Table|Figure) )'
    r"\d+(?=</a>|</span>|\.</strong>|&ensp;)"
)
_STYLE = re.compile(r"<style\b.*?</style>", re.DOTALL)
_LEAST_SHARED = 0.6  # of its words, for a passage to count as an edit of another
_LONGEST_QUOTE = 600


def check_templates(own: bytes, builtin: bytes, findings: Findings) -> None:
    """Takes the report as HTML, with the templates and without."""
    if own == builtin:
        findings.checked.append("The study's templates change nothing in the built-in report.")
        return
    theirs, ours = own.decode(), builtin.decode()
    for old, new in _pairs(_passages(ours), _passages(theirs)):
        if old and new:
            findings.altered += [
                f'A template prints {b} in place of {a}, in "{_quote(new)}"' for a, b in _swaps(old, new)
            ]
            findings.departures.append(f'Changed: "{_quote(old)}" now reads "{_quote(new)}"')
        else:
            findings.departures.append(f'Added: "{_quote(new)}"' if new else f'Left out: "{_quote(old)}"')
    their_styles, our_styles = _style_lines(theirs), _style_lines(ours)
    findings.departures += [f"Style added: {_quote(line)}" for line in their_styles if line not in our_styles]
    findings.departures += [f"Style left out: {_quote(line)}" for line in our_styles if line not in their_styles]
    if SVG.findall(theirs) != SVG.findall(ours):
        findings.departures.append("The figures differ, or are not all there.")
    if _tags(theirs) != _tags(ours):
        findings.departures.append("The markup differs, which can hide, move or add what is shown.")
    findings.cannot_check(
        "What the study's templates changed, which no calculation can confirm.",
        "Read each change above. For the report without them, remove report.templates from the study and build it.",
    )


def _passages(page: str) -> list[str]:
    """Each heading, paragraph, item and row of a table."""
    page = _NUMBERING.sub(r"\1#", SVG.sub("", page))
    page = re.sub(r"<t[dh]\b[^<>]*>(<div>)?", " | ", re.sub(r"(</div>)?</t[dh]>|<br>", " ", page))
    return plain_text(parse(page), "\n").split("\n")


def _style_lines(page: str) -> list[str]:
    """Without the fonts, which follow from the text."""
    lines = "\n".join(_STYLE.findall(SVG.sub("", page))).splitlines()
    return [
        line.strip() for line in lines if line.strip() and not line.startswith("@font-face { font-family: rocreport-")
    ]


def _tags(page: str) -> list[str]:
    return re.findall(r"<[^<>]*>", SVG.sub("", page))


def _words(passage: str) -> list[str]:
    """With every number as 0."""
    return ["0" if _NUMBER.fullmatch(token) else token for token in _TOKEN.findall(passage)]


def _pairs(builtin: list[str], own: list[str]) -> Iterator[tuple[str, str]]:
    """Each built-in passage that differs with its edited form. One that has no counterpart is paired with ""."""
    for kind, start, end, own_start, own_end in SequenceMatcher(None, builtin, own, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        waiting = own[own_start:own_end]
        for old in builtin[start:end]:
            shared = [SequenceMatcher(None, _words(old), _words(new), autojunk=False).ratio() for new in waiting[:5]]
            if max(shared, default=0) < _LEAST_SHARED:
                yield old, ""
                continue
            at = shared.index(max(shared))
            yield from (("", new) for new in waiting[:at])
            yield old, waiting[at]
            waiting = waiting[at + 1 :]
        yield from (("", new) for new in waiting)


def _swaps(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The numbers that stand between the same words in both passages, and differ by more than their rounding."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    for start, own_start, size in SequenceMatcher(None, _words(old), _words(new), autojunk=False).get_matching_blocks():
        if size >= min(4, len(before)):
            for a, b in zip(before[start : start + size], after[own_start : own_start + size], strict=True):
                if a != b and not _same_but_for_rounding(a, b):
                    yield a, b


def _same_but_for_rounding(*printed: str) -> bool:
    coarse, fine = sorted((text.replace(",", "").replace("−", "-") for text in printed), key=len)
    if coarse.endswith("%") and not fine.endswith("%"):
        return rounds_to(float(fine), coarse)
    value = float(fine.removesuffix("%"))
    return rounds_to(value / 100 if fine.endswith("%") else value, coarse)


def _quote(passage: str) -> str:
    return passage if len(passage) <= _LONGEST_QUOTE else f"{passage[:_LONGEST_QUOTE]}…"
