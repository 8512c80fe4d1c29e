"""The ways out that several kinds of fault in the data share."""

from collections.abc import Callable, Iterable, Iterator

from rocreport.data.table import DataColumn
from rocreport.errors import Cure, Edit, KeyPath
from rocreport.study.spelling import nearest, quoted

CuresOfValue = Callable[[str], Iterable[Cure]]


def as_missing(column: DataColumn, cell: str) -> Iterator[Cure]:
    if not column.is_calculated:
        yield Cure.listing("It stands for no value, in any column", ("dataset", "missing"), cell)


def as_no_result(column: DataColumn, cell: str, key: KeyPath) -> Iterator[Cure]:
    """For the state or the test at `key`."""
    method = "reference standard" if key == ("state",) else "test"
    yield Cure.listing(f"The {method} gave no usable result", (*key, "indeterminate"), cell)
    yield from as_missing(column, cell)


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
