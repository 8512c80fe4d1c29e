"""The two ways in which a run fails without a fault of ours, and the edits that would cure the user's."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

KeyPath = tuple[str | int, ...]
Value = str | int | Sequence["Value"] | Mapping[str, "Value"] | None
_LONGEST_VALUE = 120


def dotted(key: KeyPath) -> str:
    """A key as the manual writes it. A fault's place says which entry of a list is meant."""
    return ".".join(part for part in key if isinstance(part, str))


@dataclass(frozen=True)
class Edit:
    """One change to a study file.

    `key` is spelt in full, as `("tests", 0, "column")`, whatever shorthand the file uses. `set` writes `value` there,
    with any sections that lead to it, and None leaves the key empty. `append` adds `value` to the list there as one
    entry. `rename` makes `value` the key's name. `remove` takes no value. With `old`, the edit is made to the entry
    within `key` that says this, such as one label of a list.
    """

    action: Literal["set", "append", "rename", "remove"]
    key: KeyPath
    value: Value = None
    old: str | None = None

    def __str__(self) -> str:
        key, value = dotted(self.key), json.dumps(self.value, ensure_ascii=False)
        value = value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…"
        return {
            "set": f"set {key} to {value}",
            "append": f"list {value} under {key}",
            "rename": f"rename {key} to {value}",
            "remove": f"remove {key}",
        }[self.action]


@dataclass(frozen=True)
class Cure:
    """One way out of a fault, labelled in the clinic's words. Only the user can know whether it is the true one.

    It is printed under the fault, unless its advice `is_in_message` already.
    """

    label: str
    edits: tuple[Edit, ...]
    is_in_message: bool = False

    @classmethod
    def setting(cls, label: str, key: KeyPath, value: Value, *, is_in_message: bool = False) -> Self:
        return cls(label, (Edit("set", key, value),), is_in_message)

    @classmethod
    def listing(cls, label: str, key: KeyPath, value: Value, *, is_in_message: bool = False) -> Self:
        return cls(label, (Edit("append", key, value),), is_in_message)

    def __str__(self) -> str:
        return f"{self.label}: {', and '.join(map(str, self.edits))}"


@dataclass(frozen=True)
class Origin:
    """Where cells lie: a file, whether it has lines or rows, its separator and its sheet.

    `key` is the section of the study that says how to read it.
    """

    file: str
    unit: str = "row"
    separator: str | None = None
    sheet: str | None = None
    key: KeyPath = ("dataset",)

    @property
    def name(self) -> str:
        return self.file if self.sheet is None else f'{self.file}, sheet "{self.sheet}"'

    def at(self, row: int) -> "Cells":
        return Cells(self, int(row), rows=(int(row),))

    def skipping(self, row: int, *, is_in_message: bool = False) -> Cure:
        key = (*self.key, "skip_rows")
        return Cure.listing("The row is no participant", key, int(row), is_in_message=is_in_message)


@dataclass(frozen=True)
class Cells:
    """The cells at fault: all their `rows`, of which a message gives the first, `row`. With no `column`, whole rows.

    Rows are numbered as the file's own program shows them. After a join, further files may have others, `elsewhere`.
    """

    origin: Origin
    row: int | None
    column: str | None = None
    rows: Collection[int] = field(default=(), compare=False)
    elsewhere: tuple["Cells", ...] = ()

    def __str__(self) -> str:
        row = f", {self.origin.unit} {self.row}" if self.row else ""
        column = "" if self.column is None else f', column "{self.column}"'
        return self.origin.name + row + column


@dataclass(frozen=True)
class Fault:
    """What is wrong and what to write instead.

    `place` is the cells of a data file, or names a file and perhaps its line. Code that never saw the study file gives
    the `key` at fault, and `StudyFile.locating` adds the place.
    """

    message: str
    place: Cells | str = ""
    key: KeyPath = ()
    cures: tuple[Cure, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        ways_out = "".join(f"\n  - {cure}" for cure in self.cures if not cure.is_in_message)
        return (f"{self.place}: {self.message}" if self.place else self.message) + ways_out


class InputError(ValueError):
    """The study, the data or the arguments are wrong. It carries every fault that was found."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class OutputError(Exception):
    """An output could not be made or written. The message says why and what to do."""


def refuse(faults: Iterable[Fault]) -> None:
    """Raises one InputError with all of these faults, if there are any."""
    if found := tuple(faults):
        raise InputError(*found)
