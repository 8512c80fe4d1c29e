"""CSV, TSV and other delimited text, with rows that may not fit their header."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress, groupby, islice, pairwise
from operator import itemgetter

import numpy as np

from rocreport.data.cohort import Source
from rocreport.data.formats.encoding import ENCODING_ADVICE, encoding_cures
from rocreport.data.layout.header import Header, Request, Wanted, likeliest, looks_like_identifier
from rocreport.data.layout.non_data_rows import ROWS_AT_ONCE, RowFilter
from rocreport.data.layout.two_row_headers import with_two_row_headers
from rocreport.data.table import TEXT, DataColumn, DataTable, Texts, check_row_count, is_empty, no_table
from rocreport.errors import Fault, InputError, Origin, refuse
from rocreport.stats.arrays import Ints
from rocreport.study import limits
from rocreport.study.load import decode
from rocreport.study.model import Dataset
from rocreport.study.spelling import label_key, quoted, tidy

_UNCLOSED = 'A quote (") opened in this row is not closed at the end of its value. Close it or remove it.'
_LINE_END = re.compile(r"\r\n?|\n")
_END_OF_FILE = "\x1a"  # as DOS wrote it
TextRows = list[list[str]]
_Block = tuple[TextRows, Ints]
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "vertical bar", " ": "space"}
_WHOLE, _FRACTION = re.compile(r"[<>≤≥=+−-]* ?[\d.]+"), re.compile(r"\d[\d.]*([eE][+-]?\d+| ?%)?")
_DECIMAL = re.compile(r"-?\d*[.,]\d+")
_MOST_SHOWN = 10
_MOST_STATES = 6


def read_delimited(content: bytes, request: Request) -> DataTable:
    dataset, origin = request.dataset, Origin(request.dataset.path, "line", key=request.key)
    content, encoding = _as_utf8(content, dataset, origin)
    assumed = None if dataset.encoding or encoding.startswith("UTF") else encoding
    header, separator = _find_header(content, origin, request.columns)
    origin = replace(origin, separator=SEPARATORS.get(separator, separator))
    request = request.narrowed(header)
    if assumed and not (names := " ".join(header.names)).isascii():
        request.refuse_absent(header, f" {ENCODING_ADVICE}", encoding_cures(names.encode(assumed, "replace"), origin))
    request.positions(header)
    check_row_count(content.count(b"\n") - header.end, origin)
    header = _with_row_names(content, separator, header, request)
    positions, row_filter = request.positions(header), RowFilter(header, request)
    line_blocks: list[Ints] = [np.empty(0, np.int64)]
    cell_blocks: dict[int, list[Texts]] = {position: [np.empty(0, TEXT)] for position in positions.values()}
    for rows, lines in _data_rows(content, separator, header, row_filter):
        line_blocks.append(lines)
        row_filter.inspect(rows, lines)
        for position, cells in cell_blocks.items():
            cells.append(np.array(list(map(itemgetter(position), rows)), TEXT))
    row = np.concatenate(line_blocks)
    text = {position: np.concatenate(cell_blocks.pop(position)) for position in list(cell_blocks)}
    columns = {name: DataColumn(tidy(header.names[at]), origin, row, text[at]) for name, at in positions.items()}
    source = Source("delimited text", encoding, origin.separator, header_row=header.number)
    return row_filter.finish(DataTable(columns, row, origin, source, assumed, headings=header.names))


def _as_utf8(content: bytes, dataset: Dataset, origin: Origin) -> tuple[bytes, str]:
    """UTF-8 can be read line by line from the bytes, where `io.StringIO` would take four bytes for a letter."""
    try:
        decoded = (content.decode(dataset.encoding), dataset.encoding) if dataset.encoding else decode(content)
    except UnicodeError as error:
        line = len(content[: getattr(error, "start", 0) + 1].splitlines())
        problem = f"{dataset.path} is not text in {dataset.encoding}, first in line {line}."
        message = f"{problem} Correct dataset.encoding or, if it is right, retype that line."
        raise InputError(Fault(message, key=("dataset", "encoding"), cures=encoding_cures(content, origin))) from None
    if decoded is None or "\0" in decoded[0]:
        cause = "it holds NUL bytes" if b"\0" in content else "it is not in UTF-8, UTF-16 or Windows-1252"
        message = f"The file cannot be read as text: {cause}. Save it as CSV UTF-8, or set dataset.encoding."
        raise InputError(Fault(message, dataset.path, cures=encoding_cures(content, origin)))
    text, encoding = decoded
    return content if encoding == "UTF-8" else text.encode("utf-8", "replace"), encoding


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")


def _find_header(content: bytes, origin: Origin, wanted: Wanted | None) -> tuple[Header, str]:
    start = list(islice(_lines(content), limits.HEADER_ROWS))
    declared = re.match(r'"?sep=([^"\r\n])"?[\s,;]*$', start[0], re.IGNORECASE) if start else None
    found: list[tuple[Header, str]] = []
    for separator in [declared[1]] if declared else SEPARATORS:
        header = likeliest(with_two_row_headers(_candidates(start, separator, origin), wanted), wanted)
        if header and wanted and not header.absent(wanted):
            return header, separator
        # Any title has spaces, so they count only where nothing else divides a row.
        if header and (separator != " " or all(len(other.names) == 1 for other, _ in found)):
            found.append((header, separator))
    if not found:
        raise no_table(origin.name)
    return max(found, key=lambda pair: pair[0].likeness(wanted))


def _candidates(lines: list[str], separator: str, origin: Origin) -> Iterator[Header]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    with suppress(csv.Error):
        for names in reader:
            yield Header(names, origin, reader.line_num, number)
            number = reader.line_num + 1


def _with_row_names(content: bytes, separator: str, header: Header, request: Request) -> Header:
    """The header, with a gap at its start where the rows start with a name that it lacks."""
    rows, lines = next(_blocks(content, separator, header), (TextRows(), np.empty(0, np.int64)))
    rows, lines = RowFilter(header, request).skip(rows, lines)
    if not rows:
        return header
    written = list(islice(_lines(content), int(lines[0])))
    if _has_row_names(rows, (written[(header.number or 1) - 1], written[-1]), header, separator, request):
        return replace(header, names=["", *header.names], full_names=())
    return header


def _data_rows(content: bytes, separator: str, header: Header, row_filter: RowFilter) -> Iterator[_Block]:
    """Blocks of rows that are as wide as the header and not skipped, with the line on which each starts."""
    total, last_line, short_lines = 0, 0, []
    for block, block_lines in _blocks(content, separator, header):
        last_line = int(block_lines.max(initial=last_line))
        rows, lines = row_filter.skip(block, block_lines)
        check_row_count(total := total + len(rows), header.origin)
        short_lines += _fit_to_header(rows, lines, header, separator)[:2]
        yield rows, lines
    if total > 1 and short_lines == [last_line] and not content.endswith((b"\n", b"\r")):
        problem = "The file ends in the middle of this row, so it may be truncated."
        advice = "Copy it again, or complete the row. If the row is no data, list it under dataset.skip_rows."
        raise InputError(Fault(f"{problem} {advice}", header.origin.at(last_line)))


def _blocks(content: bytes, separator: str, header: Header) -> Iterator[_Block]:
    """The rows below the header that are not empty, with the line on which each starts."""
    source = islice(_lines(content), header.end, None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first, rows = header.end + reader.line_num + 1, TextRows()
        try:
            rows.extend(islice(reader, ROWS_AT_ONCE))
        except csv.Error:
            raise InputError(Fault(_UNCLOSED, header.origin.at(first + sum(map(_height, rows))))) from None
        if not rows:
            return
        lines = np.arange(first, first + len(rows))
        if header.end + reader.line_num != lines[-1]:
            lines = first + np.cumsum([0, *map(_height, rows[:-1])])
            for row, line in zip(rows, lines, strict=True):
                if _swallows_rows(row, separator):
                    raise InputError(Fault(_UNCLOSED, header.origin.at(line)))
        yield _without_empty(rows, lines)


def _height(row: Sequence[str]) -> int:
    return 1 + sum(len(_LINE_END.findall(cell)) for cell in row)


def _swallows_rows(row: Sequence[str], separator: str) -> bool:
    """Two stray quotes, such as ditto marks, make one value of the rows between them. Its lines have their shape."""
    for position, cell in enumerate(row):
        if "\n" in cell or "\r" in cell:
            first, *between, last = (line.count(separator) for line in _LINE_END.split(cell))
            fits = (first, last) == (len(row) - 1 - position, position) and set(between) <= {len(row) - 1}
            if fits and (between or cell.endswith(separator)):
                return True
    return False


def _without_empty(rows: TextRows, lines: Ints) -> _Block:
    if all(rows) and all(map(str.strip, map(itemgetter(0), rows))) and rows[-1] != [_END_OF_FILE]:
        return rows, lines
    filled = [bool("".join(row).strip().strip(_END_OF_FILE)) for row in rows]
    return list(compress(rows, filled)), lines[filled]


def _has_row_names(rows: TextRows, lines: tuple[str, str], header: Header, separator: str, request: Request) -> bool:
    """R's `write.table` starts each row with its name, and gives that column no heading.

    `rows` are the first rows of data, and `lines` the header and the first of them as they are written. Such a file
    can be the same, byte for byte, as one whose rows end in a separator, and is refused where nothing settles it.
    """
    names = [row[0] for row in rows]
    one_longer = sum(len(row) == len(header.names) + 1 for row in rows)
    most_are_longer = len(rows) > 1 and 2 * one_longer > len(rows)
    if not most_are_longer or not header.names[-1].strip():
        return False
    if len(set(names)) < len(names) or not all(names):
        return False
    rows = [row for row in rows if len(row) == len(header.names) + 1]
    ends_empty = is_empty(row[-1] for row in rows)
    quoted_as_by_r = all(line.startswith('"') for line in lines) and one_longer == len(names)
    if quoted_as_by_r and not ends_empty:
        return True
    as_headed, shifted = (_holds_the_states(rows, header, request, shift) for shift in (0, 1))
    if as_headed and not shifted:
        return False
    if shifted and not as_headed and (separator != "," or ends_empty):
        return True
    if ends_empty and not _may_be_row_names(rows, header, lines[1] if quoted_as_by_r else ""):
        return False
    mark = SEPARATORS.get(separator, separator)
    other = f"If the rows merely end in a {mark}, end the header with one too."
    if not ends_empty:
        other = f"Otherwise name the last column, or put quotes round any value that holds a {mark}."
    message = (
        "The rows have one more value than the header has names. If each starts with one of R's row names, put a name "
        f"for them at the start of the header, or write the file with row.names = FALSE. {other}"
    )
    raise InputError(Fault(message, header.origin.at(header.end + 1)))


def _may_be_row_names(rows: TextRows, header: Header, quoted_line: str) -> bool:
    """Whether the first values could be something other than the column that the header names first."""
    first, second = ([row[position] for row in rows] for position in (0, 1))
    is_partly_quoted = 0 < quoted_line.count('"') < 2 * len(header.names)
    if first[0].isdigit() and is_partly_quoted:  # a number, quoted where others are not
        return True
    if len(rows) < 5 or any(map(_DECIMAL.fullmatch, first)):
        return False
    if not looks_like_identifier(header.names[0]):
        return True
    is_grouped = len(set(second)) == len(list(groupby(second))) > _MOST_STATES
    return is_grouped and not any(map(_DECIMAL.fullmatch, second))


def _holds_the_states(rows: TextRows, header: Header, request: Request, shift: int) -> bool:
    """Whether the state's column, or the one `shift` further on, has a few values, and one that the study names."""
    if not request.columns:
        return False
    name = next(iter(request.columns))
    position = header.positions(request.columns)[name] + shift
    values = set(map(label_key, {row[position] for row in rows}))
    named = request.labels(name) - {""}
    may_come_later = 2 * len(rows) > ROWS_AT_ONCE and values != {""}  # a long file may be sorted by state
    return bool(values & named or may_come_later) and len(values - named) <= min(_MOST_STATES, len(rows) // 2)


def _fit_to_header(rows: TextRows, lines: Ints, header: Header, separator: str) -> list[int]:
    """Pads short rows, since many programs leave out the empty cells at the end, and returns their lines."""
    width, named = len(header.names), max(header.filled) + 1
    faults = _split_values(rows, lines, header, separator) if width > named else []
    short_lines = []
    if set(map(len, rows)) - {width}:
        # Where whole rows may end empty, one more separator is a split value as likely as a trailing one.
        may_be_shifted = any(len(row) == width and not row[named - 1].strip() for row in rows)
        for row, line in zip(rows, lines, strict=True):
            if len(row) > width and not is_empty(row[named - may_be_shifted :]):
                problem = f"This row has more values ({len(row)}) than the header has names ({named})."
                skip = header.origin.skipping(line)
                faults.append(Fault(f"{problem} {_quote_it(separator)}", header.origin.at(line), cures=(skip,)))
            elif separator == " " and sum(map(bool, row)) < named:
                message = "This row lacks a value, and spaces cannot show which. Write NA in its place."
                faults.append(Fault(message, header.origin.at(line)))
            elif len(row) < named:
                short_lines.append(int(line))
            row.extend([""] * (width - len(row)))
    refuse(faults[:_MOST_SHOWN])
    return short_lines


def _split_values(rows: TextRows, lines: Ints, header: Header, separator: str) -> list[Fault]:
    """A separator that ends the header leaves room for a split value to spill into. A remark may stand there too."""
    named = max(header.filled) + 1
    spilling = [at for at, row in enumerate(rows) if named < len(row) <= len(header.names) and row[named].strip()]
    if not spilling:
        return []
    last_values = {row[named - 1] for row in rows if len(row) >= named}
    faults = []
    for at in spilling:
        row = rows[at]
        has_split_number = separator == "," and any(
            _WHOLE.fullmatch(whole) and _FRACTION.fullmatch(fraction) for whole, fraction in pairwise(row[: named + 1])
        )
        if row[named] in last_values or (has_split_number and _WHOLE.fullmatch(row[named].rstrip("% "))):
            problem = f"{quoted(row[named])} lies beyond the last named column, so a value may have been split in two."
            faults.append(Fault(f"{problem} {_quote_it(separator)}", header.origin.at(lines[at])))
    return faults


def _quote_it(separator: str) -> str:
    mark = SEPARATORS.get(separator, separator)
    return f"Put quotes round any value that holds a {mark}, or add a name to the header."
