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
_EMBEDDED_FONT = "@font-face { font-family: rocreport-"
_LEAST_SHARED = 0.6  # of its words, for a passage to count as an edit of another
_LONGEST_QUOTE = 600


def check_templates(own: bytes, builtin: bytes, findings: Findings) -> None:
    """Takes the report as HTML, with the templates and without."""
    if own == builtin:
        findings.checked.append("The study's templates change nothing in the built-in report.")
        return
    own_page, builtin_page = own.decode(), builtin.decode()
    for old, new in _pairs(_passages(builtin_page), _passages(own_page)):
        if old and new:
            for number, printed in _replaced_numbers(old, new):
                findings.altered.append(f'A template prints {printed} in place of {number}, in "{_quote(new)}"')
            findings.template_changes.append(f'Changed: "{_quote(old)}" now reads "{_quote(new)}"')
        else:
            findings.template_changes.append(f'Added: "{_quote(new)}"' if new else f'Left out: "{_quote(old)}"')
    own_styles, builtin_styles = _style_lines(own_page), _style_lines(builtin_page)
    added = [line for line in own_styles if line not in builtin_styles]
    left_out = [line for line in builtin_styles if line not in own_styles]
    findings.template_changes += [f"Style added: {_quote(line)}" for line in added]
    findings.template_changes += [f"Style left out: {_quote(line)}" for line in left_out]
    if SVG.findall(own_page) != SVG.findall(builtin_page):
        findings.template_changes.append("The figures differ, or are not all there.")
    if _tags(own_page) != _tags(builtin_page):
        findings.template_changes.append("The markup differs, which can hide, move or add what is shown.")
    findings.cannot_check(
        "What the study's templates changed, which no calculation can confirm.",
        "Read each change above. For the report without them, remove report.templates from the study and build it.",
    )


def _passages(page: str) -> list[str]:
    """Each heading, paragraph, item and row of a table."""
    page = _NUMBERING.sub(r"\1#", SVG.sub("", page))
    page = re.sub(r"(</div>)?</t[dh]>|<br>", " ", page)
    page = re.sub(r"<t[dh]\b[^<>]*>(<div>)?", " | ", page)
    return plain_text(parse(page), "\n").split("\n")


def _style_lines(page: str) -> list[str]:
    """Without the fonts, which follow from the text."""
    lines = "\n".join(_STYLE.findall(SVG.sub("", page))).splitlines()
    return [line.strip() for line in lines if line.strip() and not line.startswith(_EMBEDDED_FONT)]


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


def _replaced_numbers(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The numbers that stand between the same words in both passages, and differ by more than their rounding."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    for start, own_start, size in SequenceMatcher(None, _words(old), _words(new), autojunk=False).get_matching_blocks():
        if size >= min(4, len(before)):
            for token, own_token in zip(before[start : start + size], after[own_start : own_start + size], strict=True):
                if token != own_token and not _same_but_for_rounding(token, own_token):
                    yield token, own_token


def _same_but_for_rounding(*printed: str) -> bool:
    coarse, fine = sorted((text.replace(",", "").replace("−", "-") for text in printed), key=len)
    value = float(fine.removesuffix("%"))
    return rounds_to(value / 100 if fine.endswith("%") else value, coarse)


def _quote(passage: str) -> str:
    return passage if len(passage) <= _LONGEST_QUOTE else f"{passage[:_LONGEST_QUOTE]}…"
