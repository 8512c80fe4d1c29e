"""A secondary analysis as a study of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rocreport.errors import Edit, Fault, InputError, KeyPath
from rocreport.study.model import Secondary, State, StudySettings
from rocreport.study.spelling import name_key, quoted
from rocreport.study.stard import Stard


def secondary_study(study: StudySettings, entry: Secondary) -> StudySettings:
    """Goals and margins are claims about the main analysis, and subgroups and characteristics describe it alone."""
    named = set(map(name_key, entry.tests))
    tests = (test for test in study.tests if not named or name_key(test.name) in named)
    changes: dict[str, Any] = {
        "exclude": (*study.exclude, *entry.exclude),
        "state": state_of(study, entry),
        "tests": tuple(test.model_copy(update={"goals": None, "adjust_for": ()}) for test in tests),
        "analysis": study.analysis.model_copy(update={"margin": None, "margins": None}),
        "stard": Stard(screened_out=study.stard.screened_out),
        **dict.fromkeys(("subgroups", "characteristics", "secondary"), ()),
    }
    if entry.state or entry.per:
        # They were stated for another condition, or another unit.
        changes |= dict.fromkeys(("prevalence", "costs", "utilities"))
    return study.model_copy(update=changes)


def state_of(study: StudySettings, entry: Secondary) -> State | None:
    """What decided verification is the main analysis's, unless the entry's own state says otherwise."""
    if entry.state is None or study.state is None or entry.state.explains_unverified:
        return entry.state or study.state
    return entry.state.model_copy(update={"verified_by": study.state.verified_by, "unverified": study.state.unverified})


@contextmanager
def blaming_secondary(study: StudySettings, index: int) -> Iterator[None]:
    """Turns the faults of a `secondary_study` into those of its entry under `secondary`."""
    entry = study.secondary[index]

    def own_key(key: KeyPath) -> KeyPath:
        """Where the entry itself has what its own study has at `key`, or nothing if it is the main analysis's."""
        match key:
            case ("exclude",):
                return key
            case ("exclude", int(place), *rest) if place >= len(study.exclude):
                return ("exclude", place - len(study.exclude), *rest)
            case ("state", *_) if entry.state and (key[1:2] != ("verified_by",) or entry.state.verified_by):
                return key
        return ()

    def moved_edit(edit: Edit) -> Edit:
        return replace(edit, key=("secondary", index, *key)) if (key := own_key(edit.key)) else edit

    def moved(fault: Fault) -> Fault:
        message = f"In the secondary analysis {quoted(entry.name)}: {fault.message}"
        # An entry that names its tests numbers them afresh.
        cures = (cure for cure in fault.cures if not entry.tests or all(edit.key[0] != "tests" for edit in cure.edits))
        moved_cures = tuple(replace(cure, edits=tuple(map(moved_edit, cure.edits))) for cure in cures)
        return replace(fault, message=message, key=("secondary", index, *own_key(fault.key)), cures=moved_cures)

    try:
        yield
    except InputError as error:
        raise InputError(*map(moved, error.faults)) from None
