"""From the flags of `rocreport init` to the answers that they give."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from rocreport.drafting.draft import DESIGNS, DIRECTIONS, REPEATS, UNVERIFIED, Draft, DraftTest, Topic, with_answer
from rocreport.errors import Fault, InputError
from rocreport.study.spelling import name_key, quoted, suggestion

Flags = Mapping[str, Any]
"""By the names of the parameters of `init`: text, or a sequence of texts where a flag may be repeated."""
_AS_TYPED = ("encoding", "state", "positive", "negative", "condition", "reference", "matched_on", "prevalence", "title")


def draft_from(flags: Flags, path: str, names: Sequence[str]) -> Draft:
    """`names` are the columns of the file."""
    draft = Draft(path, id=flags["identifier"], reader=flags["reader"])
    design = flags["design"] and _keyword("--design", flags["design"], DESIGNS)
    given = {name: flags[name] for name in _AS_TYPED} | {"design": design, "characteristics": flags["characteristic"]}
    for name, typed in given.items():
        if typed:
            draft = with_answer(draft, Topic(name), [typed] if isinstance(typed, str) else typed)
    if draft.matched_on and draft.design != "case-control":
        raise InputError(Fault("--matched-on needs --design case-control."))
    tests = [_with_values(typed, names) for typed in flags["test"] or ()]
    draft = with_answer(draft, Topic("tests"), [column for column, _ in tests])
    for index, (_, values) in enumerate(tests):
        draft = with_answer(draft, Topic("levels" if len(values) > 1 else "positive", index), values)
    return _with_scales(_with_verification(_with_layout(draft, flags), flags, names), flags)


def _with_layout(draft: Draft, flags: Flags) -> Draft:
    implied = "long" if flags["where"] else "readers" if draft.reader else ""
    repeats = _keyword("--repeats", flags["repeats"], REPEATS) if flags["repeats"] else implied
    if repeats and not draft.id:
        raise InputError(Fault("--repeats, --reader and --where need --id, the column of identifiers."))
    if repeats == "readers" and not draft.reader:
        raise InputError(Fault("--repeats readers needs --reader, the column that says who read the case."))
    if implied and repeats not in (implied, "long"):
        raise InputError(Fault(f"--{'where' if flags['where'] else 'reader'} cannot go with --repeats {repeats}."))
    if flags["where"]:
        column, _, values = flags["where"].partition("=")
        if not (column and _split(values) and draft.tests):
            raise InputError(Fault("Write --where COLUMN=VALUE, and name the column of results with --test."))
        draft = with_answer(draft, Topic("picked", subject=column), _split(values))
    return with_answer(draft, Topic("repeats", subject=draft.id), [repeats])


def _with_verification(draft: Draft, flags: Flags, names: Sequence[str]) -> Draft:
    if flags["verified_by"] and flags["unverified"]:
        raise InputError(Fault("--verified-by and --unverified are two answers to one question. Give one."))
    if flags["unverified"]:
        return with_answer(draft, Topic("verification"), [_keyword("--unverified", flags["unverified"], UNVERIFIED)])
    picked = {name_key(name): name for name in draft.picked_tests}
    for typed in filter(None, flags["verified_by"] or ()):
        name, breaks = _with_values(typed, names)
        draft = with_answer(draft, Topic("breaks", subject=picked.get(name_key(name), name)), breaks)
    return draft


def _with_scales(draft: Draft, flags: Flags) -> Draft:
    numeric, directions = [index for index, test in enumerate(draft.tests) if not test.is_settled], flags["direction"]
    if directions and len(directions) != len(numeric):
        counts = f"There are {len(numeric)} numeric tests and {len(directions)} directions."
        raise InputError(Fault(f"Give one --direction for each numeric --test, in the same order. {counts}"))
    for index, direction in zip(numeric, directions or (), strict=False):
        draft = with_answer(draft, Topic("direction", index), [_keyword("--direction", direction, DIRECTIONS)])
    measured = {index: test for index, test in enumerate(draft.tests) if test.direction}
    ordered = {index: test for index, test in enumerate(draft.tests) if test.direction or test.levels}
    for name, tests in (("unit", measured), ("cutoff", ordered)):
        for index, value in _for_tests(f"--{name}", flags[name] or (), tests):
            draft = with_answer(draft, Topic(name, index), [value])
    return draft


def _with_values(typed: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """Reads COLUMN=A,B. A column's own name may hold the sign."""
    column, _, given = (typed, "", "") if name_key(typed) in map(name_key, names) else typed.partition("=")
    return column, _split(given)


def _split(values: str) -> list[str]:
    return [value.strip() for value in values.split(",") if value.strip()]


def _keyword(flag: str, typed: str, choices: Collection[str]) -> str:
    if name_key(typed) not in choices:
        raise InputError(Fault(f"{flag} is {quoted(typed)}. Write {' or '.join(choices)}."))
    return name_key(typed)


def _for_tests(flag: str, entries: Sequence[str], tests: Mapping[int, DraftTest]) -> Iterator[tuple[int, str]]:
    """Each entry is TEST=VALUE or, where one test can take it, the value alone. That may be a rule such as `>=5`."""
    for entry in entries:
        if not tests:
            raise InputError(Fault(f"{flag} needs a numeric --test and its --direction."))
        splits = [(name_key(entry[:at]), entry[at + 1 :].strip()) for at, sign in enumerate(entry) if sign == "="]
        named = [
            (index, value)
            for index, test in tests.items()
            for name, value in splits
            if name and name in map(name_key, (test.name, test.column, test.picked))
        ]
        if not named and (len(tests) > 1 or "=" in entry.lstrip("<>= ")):
            hint = suggestion(entry.partition("=")[0], [test.name for test in tests.values()])
            example = quoted(f"{tests[min(tests)].name}=VALUE")
            raise InputError(Fault(f"{flag} {quoted(entry)} names no test that can take one. Write {example}.{hint}"))
        yield from named or [(min(tests), entry)]
