"""YAML as people type it, read into text, lists and mappings, with the line of every key."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from rocreport.errors import Fault, InputError, KeyPath
from rocreport.study import limits
from rocreport.study.spelling import quoted

_CURLY_QUOTED = re.compile(r"[“„”«]([^“„”«»]*)[”“»]|[‘‚’]([^‘‚]*)[’‘]")
_CURLY_UNCLOSED = re.compile(r"[“„«][^“„”«»]*|‘[^‘’]*")
_WIDE_SPACES = re.compile(r"^[ \xa0-]+|(?<=[:,])\xa0", re.MULTILINE)
_IN_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_TWO_NUMBERS_OR_ONE = re.compile(rf"(?<=[\[ ])(-?\d+,\d+|{_IN_THOUSANDS.pattern})(?=\]|, | )")
_NUMBER_SIGN = re.compile(r" #\d")
_LISTS_OF_NUMBERS = ("cutoffs", "intervals", "breaks")
_LISTS_OF_CODES = ("missing", "indeterminate")
_CODES_RUN_TOGETHER = re.compile(r"(.*[,;] *)?-?[\d.]+ *[,;].+|.+[,;] *-?[\d.]+|-?[\d.]+( +-?[\d.]+)+")
_QUOTE_THE_RULE = 'YAML gives a leading > a meaning of its own. Put the value in quotes, such as "> 5".'
_ADVICE = (
    (r"unknown escape|escape sequence", r".", "Write a Windows path with / in place of \\, or in single quotes."),
    (r".", r"(^\s*-|[:\[,])\s*>\s*[^\s+-]", _QUOTE_THE_RULE),
    (r".", r"[“”„‘]", 'Curly quotes do not work as quotes here. Retype them as straight ones (").'),
    (r"block|mapping values", r"^ *\t", "It is indented with a tab, and its neighbours otherwise. Use spaces."),
    (r"quoted scalar", r".", "A quote is opened and never closed. Close it."),
    (r".", r"[:\[,]\s+[-?]\s*([,\]}#]|$)|[:\[,]\s*[%@`*&|]", 'Put a value that starts with a sign in quotes: "-".'),
    (r"mapping values", r": .*:( |$)", 'Put text that holds a colon in quotes, such as title: "CRP: a study".'),
    (r"flow (mapping|sequence)", r".", "Close every [ and {, put commas between the entries, and quote any text."),
    (r"could not find expected ':'|mapping values", r"^\s*\w+\s*(=|:\S)", "Write key: value, with the space."),
    (r".", r"", "Write each entry as key: value, and indent the entries of one section equally, with spaces."),
)


def read_yaml(text: str, name: str) -> tuple[Any, dict[KeyPath, int], list[Fault]]:
    """The document, the line of each key, and the faults that did not stop the reading. An empty value is None."""
    text = with_plain_spaces(text)
    reader = _YamlReader(text.expandtabs(4), name)
    try:
        return reader.document(), reader.lines, reader.faults
    except yaml.MarkedYAMLError as error:
        raise InputError(*reader.faults, _syntax_fault(error, text, name)) from None
    except yaml.reader.ReaderError as error:
        line = reader.text.count("\n", 0, error.position) + 1
        message = f"This line holds the control character U+{error.character:04X}. Retype the line."
        raise InputError(Fault(message, f"{name}, line {line}")) from None


def with_plain_spaces(text: str) -> str:
    """With Unix line endings, and without the no-break spaces that a word processor puts between YAML's signs."""
    return _WIDE_SPACES.sub(lambda spaces: spaces[0].replace("\xa0", " "), re.sub(r"\r\n?", "\n", text))


def _syntax_fault(error: yaml.MarkedYAMLError, text: str, name: str) -> Fault:
    problem = f"{error.context or ''} {error.problem or ''}"
    unfinished = re.search(r"quoted scalar|simple key|flow (mapping|sequence)", problem)
    mark = (error.context_mark if unfinished else None) or error.problem_mark
    lines = text.rstrip().split("\n")
    index = min(mark.line if mark else 0, len(lines) - 1)
    line = lines[index]
    advice = next(words for cause, shape, words in _ADVICE if re.search(cause, problem) and re.search(shape, line))
    if advice is _ADVICE[-1][-1] and re.search(r"^ *\t", text, re.MULTILINE):
        advice += " Some lines are indented with tabs."
    return Fault(f"This is not valid YAML: {quoted(line)}. {advice}", f"{name}, line {index + 1}")


def _one_number_or_two(typed: str) -> str:
    """The advice for digits joined by commas in a list, with each reading that they could have."""
    parts = typed.split(",")
    readings = []
    if _IN_THOUSANDS.fullmatch(typed):
        readings.append(f"{''.join(parts)} with no thousands separator")
    if len(parts) == 2 and parts[1] != "000":
        readings.append(f"{'.'.join(parts)} with a decimal point")
    if not any(re.match(r"0\d", part) for part in parts[1:]) or not readings:
        readings.append(f"{', '.join(parts)} with a space")
    problem = "could be one number or two" if len(readings) > 1 else "has a comma, which ends an entry of a list"
    return f"{typed} {problem}. Write {', or '.join(readings)}."


def text_of(scalar: Any) -> str:
    """What a parser's scalar event says, without any curly quotes around it."""
    text: str = scalar.value
    if scalar.style:
        # JSON writes a rare character as two escapes, which YAML leaves apart. One alone is no text.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    curly = _CURLY_QUOTED.fullmatch(text)
    return (curly[1] or curly[2] or "") if curly else text


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _YamlReader:
    """Builds the document from the parser's events, so that the limits hold before anything large is built."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        self.events: Iterator[Any] = yaml.parse(text, Loader=yaml.BaseLoader)
        self.lines: dict[KeyPath, int] = {}
        self.faults: list[Fault] = []
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0

    def document(self) -> Any:
        document = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (value := self._value(event, ())) is not None:
                if document is not None:
                    raise self._refusal(event, "A second study starts here, after ---. Keep one study in a file.")
                document = value
        return document

    def _source(self, first: Any, last: Any) -> str:
        return self.text[first.start_mark.index : last.end_mark.index]

    def _note(self, event: Any, message: str) -> None:
        self.faults.append(Fault(message, f"{self.name}, line {_line(event)}"))

    def _refusal(self, event: Any, message: str) -> InputError:
        self._note(event, message)
        return InputError(*self.faults)

    def _value(self, event: Any, path: KeyPath) -> Any:
        self.lines.setdefault(path, _line(event))
        if len(path) > limits.STUDY_DEPTH:
            raise self._refusal(event, f"The entries are nested deeper than the limit of {limits.STUDY_DEPTH}.")
        size_before = self.size
        value, size = self._aliased(event) if isinstance(event, yaml.AliasEvent) else (self._written(event, path), 1)
        self.size += size
        if self.size > limits.STUDY_VALUES:
            raise self._refusal(event, f"The study holds more than the limit of {limits.STUDY_VALUES:,} values.")
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before
        return value

    def _aliased(self, event: Any) -> tuple[Any, int]:
        if event.anchor not in self.anchors:
            raise self._refusal(event, f"*{event.anchor} names no earlier &{event.anchor}. If it is text, quote it.")
        return self.anchors[event.anchor]

    def _written(self, event: Any, path: KeyPath) -> Any:
        if event.tag:
            self._note(event, "YAML gives a leading ! a meaning of its own. Quote the value.")
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(path)
        if isinstance(event, yaml.SequenceStartEvent):
            return self._list(event, path)
        # Taken as one code, they would match no cell, and 999 would be analysed as a result.
        is_code = not event.style and any(key in _LISTS_OF_CODES for key in path[-2:])
        if is_code and _CODES_RUN_TOGETHER.fullmatch(event.value):
            advice = "Write several as [999, 888], or put one in quotes."
            self._note(event, f"{quoted(event.value)} could be one code or several. {advice}")
        return self._scalar(event)

    def _scalar(self, event: Any) -> str | None:
        text: str = event.value
        if event.style == ">" and not text and (rule := re.match(r">\d", self._source(event, event))):
            self._note(event, _QUOTE_THE_RULE)
            return rule[0]
        if event.style or _CURLY_QUOTED.fullmatch(text):
            return text_of(event)
        if text and _NUMBER_SIGN.match(self.text, event.end_mark.index):
            self._note(event, "YAML takes all that follows # for a comment. Quote the whole value.")
        if _CURLY_UNCLOSED.fullmatch(text):
            self._note(event, f'{quoted(text)} opens a curly quote. Use straight quotes (").')
        return text or None

    def _list(self, start: Any, path: KeyPath) -> list[Any]:
        entries: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            entries.append(self._value(event, (*path, len(entries))))
        source = self._source(start, event)
        if start.flow_style and path and path[-1] in _LISTS_OF_NUMBERS and (pair := _TWO_NUMBERS_OR_ONE.search(source)):
            self._note(start, _one_number_or_two(pair[0]))
        return entries

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refusal(event, "A key must be a plain name. Check the brackets on this line.")
            key = self._scalar(event) or ""
            if key in entries:
                message = f"The key {quoted(key)} is given twice, first on line {self.lines[(*path, key)]}. Keep one."
                self._note(event, message)
            self.lines.setdefault((*path, key), _line(event))
            entries[key] = self._value(next(self.events), (*path, key))
        return entries
