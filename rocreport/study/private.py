"""The settings of a study that no published file may show, by section."""

from typing import Any, TypeVar

from pydantic import BaseModel

from rocreport.study.index_tests import FormulaCutoff, IndexTest
from rocreport.study.model import StudySettings

_SettingsT = TypeVar("_SettingsT", bound=BaseModel)

# These name files, and so folders and users. They say where the inputs lie, and are no part of a report's identity.
PATHS = {"dataset": ("path",), "report": ("templates", "fonts")}
# These hold values from the data, which may identify a participant.
_VALUES = {
    "dataset": ("where",),
    "tests": ("where",),
    "exclude": ("values", "below", "above"),
    "validation": ("values", "sets"),
}


def without_private(study: StudySettings) -> StudySettings:
    """The study with each private setting emptied. A mapping keeps its keys: the names of columns or of sets."""
    public: dict[str, Any] = {}
    for name in PATHS | _VALUES:
        keys, section = (*PATHS.get(name, ()), *_VALUES.get(name, ())), getattr(study, name)
        if isinstance(section, tuple):
            public[name] = tuple(_emptied(entry, keys) for entry in section)
        elif section is not None:
            public[name] = _emptied(section, keys)
    public["secondary"] = tuple(
        entry.model_copy(update={"exclude": tuple(_emptied(rule, _VALUES["exclude"]) for rule in entry.exclude)})
        for entry in study.secondary
    )
    # Methods prints the definitions from the results, without any rare value.
    hidden: dict[str, Any] = {"formula": None, "recode": {}, "where": {}}
    public["variables"] = {name: variable.model_copy(update=hidden) for name, variable in study.variables.items()}
    public["tests"] = tuple(map(_without_formulas, public["tests"]))
    joined = tuple(_emptied(table, ("path",)) for table in study.dataset.join)
    public["dataset"] = public["dataset"].model_copy(update={"join": joined})
    return study.model_copy(update=public)


def _without_formulas(test: IndexTest) -> IndexTest:
    """A cut-off's formula keeps its place, and must still be one."""

    def hidden(cutoff: object) -> object:
        return cutoff.model_copy(update={"formula": "`…`"}) if isinstance(cutoff, FormulaCutoff) else cutoff

    zones = test.zones and test.zones.model_copy(update={key: hidden(cutoff) for key, cutoff in test.zones})
    return test.model_copy(update={"cutoffs": tuple(map(hidden, test.cutoffs)), "zones": zones})


def _emptied(section: _SettingsT, keys: tuple[str, ...]) -> _SettingsT:
    return section.model_copy(update={key: _empty(getattr(section, key)) for key in keys})


def _empty(value: object) -> object:
    if isinstance(value, dict):
        return dict.fromkeys(value, ())
    return type(value)() if isinstance(value, str | tuple) else None
