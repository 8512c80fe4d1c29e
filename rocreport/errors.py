"""The two ways in which a run fails without a fault of ours."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

KeyPath = tuple[str | int, ...]
Value = str | int | Sequence["Value"] | Mapping[str, "Value"] | None


@dataclass(frozen=True)
class Edit:
    """One change to a study file.

    `key` is spelt in full, as `("tests", 0, "column")`, whatever shorthand the file uses. `set` writes `value` there,
    with any sections that lead to it, and None leaves the key empty. `append` adds `value` to the list there as one
    entry. `rename` makes `value` the key's name. `remove` takes no value.
    """

    action: Literal["set", "append", "rename", "remove"]
    key: KeyPath
    value: Value = None


@dataclass(frozen=True)
class Cure:
    """One way out of a fault, labelled in the clinic's words. Only the user can know whether it is the true one."""

    label: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Fault:
    """What is wrong and what to write instead.

    `place` names a file with its line, or its sheet, row and column. Code that never saw the study file gives the
    `key` at fault, and `StudyFile.locating` turns that into a place.
    """

    message: str
    place: str = ""
    key: KeyPath = ()
    cures: tuple[Cure, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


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
