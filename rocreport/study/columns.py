"""Every column that a study names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import attrgetter

from rocreport.errors import KeyPath
from rocreport.study.formulas import parse_formula, place_in, power_advice
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import State, StudySettings
from rocreport.study.spelling import name_key
from rocreport.study.stard import ColumnStatement
from rocreport.study.variables import Variable


def stard_columns(study: StudySettings) -> dict[str, ColumnStatement]:
    return {key: item for key, item in study.stard if isinstance(item, ColumnStatement) and item.column}


def named_columns(study: StudySettings) -> dict[str, KeyPath]:
    """Each name with the key that first gives it."""
    columns: dict[str, KeyPath] = {}
    for name, key in _mentions(study):
        if name:
            columns.setdefault(name, key)
    return columns


def keys_naming(study: StudySettings, name: str) -> list[KeyPath]:
    """Every key that uses this column."""
    return [key for other, key in _mentions(study) if other and name_key(other) == name_key(name)]


def file_columns(study: StudySettings) -> dict[str, KeyPath]:
    """Those of `named_columns` that are no variable. The state's, or one that it is made from, comes first."""
    defined = set(map(name_key, study.variables))
    first = with_sources(study, [study.state.column] if study.state else [])
    columns = [(name, key) for name, key in named_columns(study).items() if name_key(name) not in defined]
    return dict(sorted(columns, key=lambda column: name_key(column[0]) not in first))


def with_sources(
    study: StudySettings, names: Iterable[str], inputs_of: Callable[[Variable], Iterable[str]] = attrgetter("inputs")
) -> set[str]:
    """The `name_key` of these columns, and of every column and variable that they are made from."""
    keys = set(map(name_key, names))
    for name, variable in reversed(study.variables.items()):
        if name_key(name) in keys:
            keys.update(map(name_key, inputs_of(variable)))
    return keys


def shared_with_state(study: StudySettings, test: IndexTest) -> list[str]:
    """The columns of the data from which both the state and this test are made."""

    def recorded(name: str, where: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
        keys = with_sources(study, [name])
        steps = (each for other, each in study.variables.items() if name_key(other) in keys)
        inputs = [(name, where), *((used, step.where) for step in steps for used in step.inputs)]
        return {picked_name(name_key(used), rows): used for used, rows in inputs if not study.variable(used)}

    of_state = recorded(study.state.column, {}) if study.state else {}
    shared = (name for each in test.inputs for key, name in recorded(each, test.where).items() if key in of_state)
    return [name for name in dict.fromkeys(shared) if name_key(name) != name_key(study.dataset.id or "")]


def picked_name(column: str, where: Mapping[str, tuple[str, ...]]) -> str:
    """The key in a table of the values that a column has in some rows of a long layout."""
    return f"{column}\0{sorted(where.items())}" if where else column


def whole_columns(study: StudySettings) -> list[str]:
    """Those of `named_columns` that are used other than for `picks`."""
    picking = {key[:2] for _, _, key in study.picks}

    def is_picked(key: KeyPath) -> bool:
        return key[:2] in picking and key[2] in ("column", "from", "where")

    return list(dict.fromkeys(name for name, key in _mentions(study) if name and not is_picked(key)))


def used_variables(study: StudySettings) -> list[str]:
    """Those on which the analysis depends."""
    used = with_sources(study, [name for name, key in _mentions(study) if name and key[0] != "variables"])
    return [name for name in study.variables if name_key(name) in used]


def indeterminate_codes(study: StudySettings, name: str) -> list[str]:
    """The values that the study calls indeterminate in this column, or in one that it is recoded from."""
    keys = with_sources(study, [name], lambda variable: filter(None, [variable.source]))
    entries = _states_and_tests(study)
    return [code for entry in entries if name_key(entry.column) in keys for code in entry.indeterminate]


def formula_advice(study: StudySettings) -> dict[str, str]:
    """For each column that a formula is the first to name, what to add if the data lack it."""
    advice: dict[str, str] = {}
    first_keys = named_columns(study)
    for name, variable in study.variables.items():
        formula = variable.formula or ""
        for node in parse_formula(formula).walk() if formula else ():
            if node.operation == "column" and first_keys[node.text][:2] == ("variables", name):
                how = "A name that is not a plain word goes in backticks, and a label in quotes."
                how += power_advice(node.text)
                advice.setdefault(node.text, f" The formula has it {place_in(formula, node.start)}. {how}")
    return advice


def printed_columns(study: StudySettings) -> dict[KeyPath, str]:
    """The columns whose values the report describes, by the key that asks for it."""
    printed: dict[KeyPath, str] = {("stard", key): item.column or "" for key, item in stard_columns(study).items()}
    for section in ("subgroups", "characteristics"):
        printed |= {(section, index): entry.column for index, entry in enumerate(getattr(study, section))}
    for index, test in enumerate(study.tests):
        printed |= {("tests", index, "model", place): name for place, name in enumerate(test.model)}
    return printed


def selecting_labels(study: StudySettings) -> defaultdict[str, list[tuple[str, ...]]]:
    """By the `name_key` of a column, the labels that pick some rows and say nothing of the others."""
    selecting: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
    for name, values in study.dataset.where.items():
        selecting[name_key(name)].append(values)
    for rule in (*study.exclude, *(rule for analysis in study.secondary for rule in analysis.exclude)):
        selecting[name_key(rule.column)].append(rule.values)
    if study.validation:
        selecting[name_key(study.validation.column)] += study.validation.values_by_set
    return selecting


def named_labels(study: StudySettings) -> dict[str, list[tuple[str, ...]]]:
    """By the `name_key` of a column, the labels that the study spells for it. Each tuple has one meaning."""
    meanings = selecting_labels(study)
    for entry in _states_and_tests(study):
        meanings[name_key(entry.column)] += [entry.positive, entry.negative, entry.indeterminate]
    for test in study.tests:
        meanings[name_key(test.column)] += [(level,) for level in test.levels]
        for request in study.cutoff_requests(test):
            in_formula = parse_formula(request.formula).labels if request.formula else ()
            for name, label in (*in_formula, *((request.by, group) for group, _ in request.groups)):
                meanings[name_key(name)].append((label,))
    for _, where, _ in study.picks:
        for name, values in where.items():
            meanings[name_key(name)].append(values)
    for variable in study.variables.values():
        for name, label in parse_formula(variable.formula).labels if variable.formula else ():
            meanings[name_key(name)].append((label,))
        for new in dict.fromkeys(variable.recode.values()):
            olds = tuple(old for old, to in variable.recode.items() if to == new)
            meanings[name_key(variable.inputs[0])].append(olds)
    return dict(meanings)


def _states_and_tests(study: StudySettings) -> list[State | IndexTest]:
    return [*filter(None, (study.state, *(entry.state for entry in study.secondary))), *study.tests]


def _mentions(study: StudySettings) -> Iterator[tuple[str | None, KeyPath]]:
    yield study.state.column if study.state else None, ("state", "column")
    for index, entry in enumerate(study.state.verified_by if study.state else ()):
        yield entry.column, ("state", "verified_by", index, "column")
    for index, test in enumerate(study.tests):
        yield test.column, ("tests", index, "column")
        yield from ((name, ("tests", index, "model", place)) for place, name in enumerate(test.model))
        yield from ((name, ("tests", index, "adjust_for")) for name in test.adjust_for)
        for rate, name in test.curve or ():
            yield name, ("tests", index, "curve", rate)
        for request in study.cutoff_requests(test):
            yield from ((name, ("tests", index, *request.key)) for name in request.inputs)
    yield from ((name, ("matched_on",)) for name in study.matched_on)
    for key in ("count", "id", "cluster", "reader", "weight", "strata"):
        yield getattr(study.dataset, key), ("dataset", key)
    for name in study.dataset.where:
        yield name, ("dataset", "where", name)
    for key in ("exclude", "subgroups", "characteristics"):
        for index, entry in enumerate(getattr(study, key)):
            yield entry.column, (key, index, "column")
    yield study.validation.column if study.validation else None, ("validation", "column")
    for key, item in stard_columns(study).items():
        yield item.column, ("stard", key, "column")
    for index, analysis in enumerate(study.secondary):
        for place, rule in enumerate(analysis.exclude):
            yield rule.column, ("secondary", index, "exclude", place, "column")
        if state := analysis.state:
            names = state.column, *(entry.column for entry in state.verified_by)
            yield from ((name, ("secondary", index, "state")) for name in names)
    for name, variable in study.variables.items():
        for used in variable.inputs:
            yield used, ("variables", name, "formula" if variable.formula else "from")
    for _, where, where_key in study.picks:
        for name in where:
            yield name, (*where_key, name)
