"""Finds the header: the first row that holds every column that the study names."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rocreport.data.cells.identifiers import must_not_repeat
from rocreport.errors import Cure, Fault, KeyPath, Origin, refuse
from rocreport.study.model import Dataset
from rocreport.study.spelling import label_key, listed, name_key, quoted, respelling, suggestion, tidy

_LISTS = (("subgroups",), ("characteristics",))
_IDENTIFIER = re.compile(
    r"(.* )?(id|identifier|mrn|pid|uid|u?subjid|patid|ptid)( .*)?"
    r"|(pa[tc]ient\w?|pat|pt|subject|participant|person|record|case|study|sample|hospital)"
    r" ?(id|code|no|nr|num|number|name)|pa[tc]ient\w?|subject|participant|record|case|no|nr|name"
)
Wanted = Mapping[str, KeyPath]
"""Each column that the study names, with the key that first names it. Before there is a study, None."""


@dataclass(frozen=True)
class Header:
    """A row that may be the header. The data start after row or line `end`; `number` is where the header starts.

    In a header of two rows, `full_names` has both parts of each name.
    """

    names: Sequence[str]
    origin: Origin
    end: int = 0
    number: int | None = None
    full_names: Sequence[str] = ()

    @property
    def filled(self) -> set[int]:
        return {position for position, name in enumerate(self.names) if name.strip()}

    def absent(self, wanted: Wanted | None) -> list[str]:
        keys = set(map(name_key, self.names))
        return [name for name in wanted or () if name_key(name) not in keys]

    def likeness(self, wanted: Wanted | None) -> tuple[int, int]:
        """Orders the candidates: by how few of the study's columns they lack, and then by how many words they have."""
        absent = self.absent(wanted)
        if wanted and not absent:
            return 0, 0
        return -len(absent), sum(any(map(str.isalpha, name)) for name in self.names)

    def positions(self, wanted: Wanted | None) -> dict[str, int]:
        """The position of each wanted column or, with None, of every column that has a name of its own."""
        if wanted is None:
            names = list(map(tidy, self.names))
            occurrences = Counter(names)
            return {name: index for index, name in enumerate(names) if name and occurrences[name] == 1}
        faults = [self.absence(name, wanted[name]) for name in self.absent(wanted)]
        keys = list(map(name_key, self.names))
        matches = {name: self._matches(name, keys) for name in wanted}
        faults += [self._repetition(name, found) for name, found in matches.items() if len(found) > 1]
        refuse(faults)
        return {name: found[0] for name, found in matches.items()}

    def _matches(self, name: str, keys: list[str]) -> list[int]:
        key = name_key(name)
        alike = [index for index, other in enumerate(keys) if other == key]
        return [index for index in alike if tidy(self.names[index]) == tidy(name)] or alike

    def absence(self, name: str, key: KeyPath, advice: str = "", variables: Sequence[str] = ()) -> Fault:
        names = [other for other in self.names if other.strip()]
        hint = suggestion(name, [*names, *variables]) or f" Its columns are {listed(names, 30)}."
        if key[:1] in _LISTS and "," in name:
            hint += " Put several columns in brackets: [a, b]."
        own_key = (*self.origin.key, "id") if key == ("dataset", "id") else key  # a joined table may have its own
        cures = respelling(name, [*names, *variables], own_key)
        return Fault(f"{self.origin.name} has no column {quoted(name)}.{hint}{advice}", key=key, cures=cures)

    def _repetition(self, name: str, found: list[int]) -> Fault:
        places = " and ".join(str(index + 1) for index in found[:5])
        message = f"The name {quoted(name)} occurs more than once, in columns {places}. Give each its own name."
        full_names = [self.full_names[index] for index in found if self.full_names]
        if len(set(full_names)) > 1:
            message = f"{quoted(name)} is part of the headings {listed(full_names)}. Write the whole of one."
        return Fault(message, self.origin.at(self.number) if self.number else self.origin.name)


@dataclass(frozen=True)
class Request:
    """What a reader is to get from a file.

    `columns` start with the state's, and None asks for all. `named_labels` are as `study.columns` gives them. With
    `identifiers`, the first column and any that is named like an identifier are read too. `variables` are the study's
    own columns, and `advice` is what to add where the file lacks a column. A file that `is_part` of a join needs
    only the identifier's. `key` is the section of the study that says how to read it.
    """

    dataset: Dataset
    columns: Wanted | None = None
    named_labels: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    identifiers: bool = False
    variables: Sequence[str] = ()
    advice: Mapping[str, str] = field(default_factory=dict)
    is_part: bool = False
    key: KeyPath = ("dataset",)

    def narrowed(self, header: Header) -> "Request":
        """For a part of a join, without the columns that it lacks."""
        if not self.is_part or not self.columns:
            return self
        absent = set(header.absent(self.columns)) - {self.dataset.id}
        return replace(self, columns={name: key for name, key in self.columns.items() if name not in absent})

    def labels(self, column: str) -> set[str]:
        """The `label_key` of each value of this column whose meaning the study gives."""
        meanings = (*self.named_labels.get(name_key(column), ()), self.dataset.missing)
        return {label_key(label) for meaning in meanings for label in meaning}

    def refuse_absent(self, header: Header, advice: str = "", cures: tuple[Cure, ...] = ()) -> None:
        wanted = self.columns or {}
        advice_for = {name: self.advice.get(name, "") + advice for name in header.absent(wanted)}
        faults = (header.absence(name, wanted[name], words, self.variables) for name, words in advice_for.items())
        refuse(replace(fault, cures=(*fault.cures, *cures)) for fault in faults)

    def positions(self, header: Header) -> dict[str, int]:
        self.refuse_absent(header)
        used = header.positions(self.columns)
        others = {name: at for name, at in header.positions(None).items() if at not in used.values()}
        used = {name: at for name, at in others.items() if must_not_repeat(name, self.dataset)} | used
        if not self.identifiers:
            return used
        first = min(header.filled)
        return {name: at for name, at in others.items() if at == first or looks_like_identifier(name)} | used


def looks_like_identifier(name: str) -> bool:
    """Whether a column's name is one such as `PatientID` or `record_id`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name)
    return _IDENTIFIER.fullmatch(name_key(words)) is not None


def likeliest(candidates: Iterable[Header], wanted: Wanted | None) -> Header | None:
    """The first row that holds all the columns, or else the one that is most like a header."""
    rows = []
    for header in candidates:
        if wanted and not header.absent(wanted):
            return header
        if header.filled:
            rows.append(header)
    if not rows:
        return None
    best = max(rows, key=lambda row: row.likeness(wanted))
    if wanted:
        return best
    # A row of data can have more words than a header whose names are years, or whose first name is left out.
    as_wide = (row for row in rows if len(row.filled) > 1 and row.filled >= best.filled - {0} and row.likeness(None)[1])
    return next(as_wide, best)
