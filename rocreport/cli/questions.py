"""What `rocreport init` asks in a terminal. No question has a default answer: one that is skipped stays open."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import typer

from rocreport.cli.terminal import say
from rocreport.data.cells.doubts import repeat_faults, undeclared_codes
from rocreport.data.cells.identifiers import identifiers, near_matches
from rocreport.data.cells.person_columns import identifies_people
from rocreport.data.layout.header import looks_like_identifier
from rocreport.data.survey import MOST_LABELS, ColumnSurvey, Survey
from rocreport.errors import Fault, InputError
from rocreport.study.draft import (
    DESIGNS,
    REPEATS,
    UNVERIFIED,
    Draft,
    DraftTest,
    checked_breaks,
    checked_number,
    checked_prevalence,
)
from rocreport.study.spelling import label_key, listed, quoted, suggestion, tidy

_SKIP = "Press Enter to skip."
_BEYOND = {
    "below": "a result too low to measure, such as not detected",
    "above": "a result too high to measure, such as the Ct value where nothing was amplified",
}
_NO_RESULT = {"indeterminate": "the test gave no usable result", "missing": "the test was not done"}
_CODES = {"missing": "a code for no value, in every column", "real": "a true value"}
_STATES = {
    "absent": "they did not have the condition",
    "inconclusive": "the reference standard was done, and gave no answer",
    "missing": "the reference standard was not done, or its result was lost",
    "exclude": "they do not belong in the study",
}
_DECIDED = {"recorded": "something in this file, such as the test's result, symptoms or age"} | UNVERIFIED
_DECIDED_WITH_READERS = {
    "chance": UNVERIFIED["chance"],
    "other": "anything else; a reader study cannot be corrected for that, and will not build",
}


def ask_sheet(surveys: Sequence[Survey]) -> Survey:
    names = [survey.sheet or "" for survey in surveys]
    for number, survey in enumerate(surveys, 1):
        start = ", ".join(survey.names[:3]) + (", …" if len(survey.names) > 3 else "")
        say(f"{number:>3}  {survey.sheet}: {survey.rows:,} rows of {start}")
    return surveys[names.index(_one("Which sheet holds the study?", names, numbered=True))]


def ask_the_rest(draft: Draft, survey: Survey) -> None:
    """Asks only what the flags left open, and nothing optional where they settle the state and the tests."""
    if not draft.state and not any(len(column.labels) > 1 for column in survey.columns):
        return
    in_full = not draft.is_settled
    _ask_state(draft, survey)
    _ask_state_values(draft, survey[draft.state])
    if in_full:
        draft.condition = draft.condition or _text(
            'What is the condition called? The report will say "12 participants with ...".', "For example: sepsis."
        )
        draft.reference = draft.reference or _text(
            "What is the reference standard called?", "For example: Blood culture."
        )
    _ask_test_columns(draft, survey)
    if in_full and not draft.id:
        _ask_identifier(draft, survey)
    if not draft.repeats and (identifier := draft.id or _repeating_identifier(draft, survey)):
        _ask_repeats(identifier, draft, survey)
    for test in draft.tests:
        if not test.is_settled:
            column = survey.part(test.column, draft.where, test.picked) if test.picked else survey[test.column]
            _ask_test(test, column, draft)
        if in_full:
            _ask_unit_and_cutoff(test)
    if in_full:
        _ask_study(draft, survey)
    _ask_codes(draft, survey)
    # With readers even one such case needs an answer. Otherwise only the analysis can tell whether they matter.
    if draft.repeats == "readers" and (survey[draft.state].missing or draft.not_done) and not draft.unverified:
        ask_verification(draft, survey)


def ask_verification(draft: Draft, survey: Survey) -> None:
    """For a study in which those with no reference standard matter. It cannot be built without an answer."""
    say()
    say(
        f"Some participants have a test result, but no result of the reference standard in {quoted(draft.state)}. "
        "If the sicker ones were more often sent for it, the test would look more sensitive than it is."
    )
    reasons = _DECIDED_WITH_READERS if draft.reader else _DECIDED
    answer = _explained("What decided who got the reference standard?", reasons, optional=False)
    draft.verified_by, draft.unverified = {}, answer if answer in UNVERIFIED else ""
    if answer != "recorded":
        return
    picked = draft.picked_tests
    columns = {name: survey.part(test.column, draft.where, test.picked) for name, test in picked.items()}
    unfit = {draft.state, draft.id, draft.where, *(test.column for test in picked.values())}
    columns |= {column.name: column for column in survey.columns if column.name not in unfit}
    question = "Which columns decided it? Name every one, and the test itself if its result was used."
    for name in _columns_among(question, list(columns), survey):
        draft.verified_by[name] = _ask_breaks(name) if columns[name].is_measured else []


def _ask_breaks(name: str) -> list[str]:
    question = f"At what value of {quoted(name)} did the decision change?"
    how = "Type 4 if those with 4 or more were treated differently from those under 4. For several: 4, 10."
    return _text(question, how, _breaks, optional=False).split()


def _breaks(typed: str) -> str:
    if re.search(r"\d,\d", typed):
        raise InputError(Fault("Write a decimal with a point, as 2.5, and two values with a space, as 2, 5."))
    return " ".join(checked_breaks(typed.replace(",", " ").split() or [typed]))


def _ask_matching(draft: Draft, survey: Survey) -> None:
    question = "Were the controls chosen to match the cases, as for age or sex?"
    if _several(question, ["yes", "no"], several=False, optional=True) == ["yes"]:
        unfit = {draft.state, draft.id, draft.where, *(test.column for test in draft.tests)}
        if columns := [name for name in survey.names if name not in unfit]:
            draft.matched_on = _columns_among("Which columns were they matched on?", columns, survey)
        else:
            say("The file has no column for that. Add what they were matched on, and name it under matched_on.", "red")


def _columns_among(question: str, fit: Sequence[str], survey: Survey) -> list[str]:
    """The columns keep the numbers that they were listed with."""
    while True:
        names = _several(question, list(dict.fromkeys([*survey.names, *fit])), numbered=True)
        if not (unfit := [name for name in names if name not in fit]):
            return names
        say(f"{quoted(unfit[0])} has another part in the study. Choose among {listed(fit, MOST_LABELS)}.", "red")


def _ask_state(draft: Draft, survey: Survey) -> None:
    while not draft.state:
        name = _one("Which column holds the reference standard (who has the condition)?", survey.names, numbered=True)
        if len(survey[name].labels) > 1:
            draft.state = name
        else:
            say(f"That column holds {survey[name].summary}. A reference standard has 2 to {MOST_LABELS} values.", "red")


def _ask_test_columns(draft: Draft, survey: Survey) -> None:
    while not draft.tests:
        names = _several("Which columns hold the tests to evaluate?", survey.names, numbered=True)
        if draft.state in names:
            say(f"{quoted(draft.state)} is the reference standard. Choose other columns.", "red")
        elif unfit := [name for name in names if not survey[name].is_numeric and len(survey[name].labels) < 2]:
            held = f"{quoted(unfit[0])} holds: {survey[unfit[0]].summary}."
            say(f"{held} A test needs numbers, or 2 to {MOST_LABELS} labels. Choose again.", "red")
        else:
            draft.tests = [DraftTest(name) for name in names]


def _ask_identifier(draft: Draft, survey: Survey) -> None:
    likely = [name for name in survey.names if looks_like_identifier(name)]
    hint = f" Perhaps {quoted(likely[0])}." if likely else ""
    draft.id = _further_column(f"Which column identifies the participant? It is never printed.{hint}", draft, survey)


def _repeating_identifier(draft: Draft, survey: Survey) -> str:
    """A column whose repeats would stop the build."""
    likely = (name for name in survey.names if identifies_people(name) and name not in draft.columns)
    return next((name for name in likely if any(repeat_faults(survey[name].cells, survey.dataset))), "")


def _ask_codes(draft: Draft, survey: Survey) -> None:
    measured = [
        survey.part(test.column, draft.where, test.picked) if test.picked else survey[test.column]
        for test in draft.tests
        if test.direction
    ]
    described = [survey[name] for name in (*draft.characteristics, *draft.matched_on)]
    for column in (*measured, *(each for each in described if each.is_measured)):
        with suppress(InputError):  # the review of the draft reports it
            for code, found in undeclared_codes(column.cells, survey.dataset).items():
                if code not in (*draft.missing, *draft.real_values):
                    meaning = _explained(f"{found} What is {code}?", _CODES, optional=False)
                    (draft.missing if meaning == "missing" else draft.real_values).append(code)


def _ask_repeats(column: str, draft: Draft, survey: Survey) -> None:
    if not (found := survey.repeats(column, draft.state)):
        return
    draft.repeats = _explained(f"In {quoted(column)}: {found} What are the rows that share one?", REPEATS)
    if draft.repeats:
        draft.id = column
    if draft.repeats == "lesions":
        for first, *others in near_matches(identifiers(survey[draft.id].cells))[:MOST_LABELS]:
            question = f"Do {' and '.join(map(quoted, [first, *others]))} stand for one person?"
            answer = _several(question, ["yes", "no"], several=False, optional=True)
            draft.alike_people |= answer == ["no"]
            if answer == ["yes"]:
                draft.same_people |= dict.fromkeys(others, first)
    elif draft.repeats == "readers":
        draft.reader = _further_column("Which column says who read the case?", draft, survey)
        if draft.reader and survey.repeats_a_pair(draft.id, draft.reader):  # a row for each test too
            draft.repeats = "long"
    if draft.repeats == "long":
        question = "Which column, if any, says what a row's result is of, such as the analyte, the method or the time?"
        if where := _further_column(question, draft, survey):
            values = list(survey[where].labels or survey[where].words)
            if values and (picked := _several("Which of its values are tests to evaluate?", values, optional=True)):
                draft.where = where
                draft.pick(picked)


def _ask_unit_and_cutoff(test: DraftTest) -> None:
    name = quoted(test.name)
    if test.direction:
        test.unit = test.unit or _text(f"What is the unit of {name}?", "For example: mg/L.")
    if not test.positive and not test.cutoff:
        side, sign = ("less", "<") if test.direction == "lower" else ("more", ">")
        how = f'Type 10 for "10 or {side} is positive", or {sign}10 if 10 itself is negative.'
        question = f"Was a cut-off for {name} fixed before the data were seen, as in a protocol?"
        test.cutoff = _text(
            question, "Type the first level that is positive." if test.levels else how, test.spelt_cutoff
        )


def _ask_study(draft: Draft, survey: Survey) -> None:
    draft.design = draft.design or _explained("How were the participants sampled?", DESIGNS)
    if draft.design == "case-control" and not (draft.matched_on or draft.reader):
        _ask_matching(draft, survey)
    # Matched controls give no predictive values.
    if draft.design == "case-control" and not (draft.prevalence or draft.reader or draft.matched_on):
        question = "How common is the condition where the test will be used? Predictive values need it."
        draft.prevalence = _text(question, "For example: 2%.", checked_prevalence)
    if not draft.characteristics:
        question = "Which columns describe the participants, such as age and sex, for the baseline table?"
        draft.characteristics = _further_columns(question, draft, survey)
    draft.title = draft.title or _text("What is the report's title?", "For example: Serum marker for sepsis in adults.")


def _ask_state_values(draft: Draft, column: ColumnSurvey) -> None:
    if not draft.positive and column.labels:
        question = f"Which value of {quoted(column.name)} means that the condition is present?"
        draft.positive = _several(question, list(column.labels))
    others = _unnamed(column, [*draft.positive, *draft.negative])
    if len(others) > 1 or draft.negative:
        values = dict(zip(_STATES, (draft.negative, draft.indeterminate, draft.not_done, draft.excluded), strict=True))
        for value in others:
            question = f"What does {quoted(value)} mean in {quoted(column.name)}?"
            values[_explained(question, _STATES, optional=False)].append(value)


def _ask_test(test: DraftTest, column: ColumnSurvey, draft: Draft) -> None:
    name, labels = quoted(test.name), list(column.labels)
    if len(labels) > 2 and not column.is_numeric:
        kind = _one(f"Is {name} binary (positive or negative), or a scale of ordered levels?", ["binary", "ordered"])
    else:
        kind = "binary" if len(labels) == 2 else "numeric"
    if kind == "numeric":
        test.direction = _one(f"Do higher or lower values of {name} indicate the condition?", ["higher", "lower"])
        words = list(column.words) if column.is_numeric and len(column.words) <= MOST_LABELS else []
    elif kind == "ordered":
        test.levels = _several(f"List the levels of {name}, from least to most suggestive of the condition.", labels)
        words = _unnamed(column, test.levels)
    else:
        test.positive = _several(f"Which value of {name} is a positive result?", labels)
        if len(others := _unnamed(column, test.positive)) > 1:
            test.negative = _several("Which is a negative result?", others)
        words = _unnamed(column, test.positive + test.negative) if test.negative else []
    for word in (word for word in words if word not in draft.missing):
        _ask_word(word, test, draft)


def _ask_word(word: str, test: DraftTest, draft: Draft) -> None:
    meanings = (_BEYOND if test.direction else {}) | _NO_RESULT
    meaning = _explained(f"What does {quoted(word)} mean in {quoted(test.name)}?", meanings, optional=False)
    if meaning in _NO_RESULT:
        (draft.missing if meaning == "missing" else test.indeterminate).append(word)
    elif limit := _text(
        f"{meaning.capitalize()} what number? That is the assay's limit.", "For example: 0.5.", checked_number
    ):
        test.recode[word] = f"{'<' if meaning == 'below' else '>'} {limit}"


def _unnamed(column: ColumnSurvey, named: Sequence[str]) -> list[str]:
    return [label for label in column.labels if label_key(label) not in map(label_key, named)]


def _further_column(question: str, draft: Draft, survey: Survey) -> str:
    return "".join(_further_columns(question, draft, survey, several=False))


def _further_columns(question: str, draft: Draft, survey: Survey, *, several: bool = True) -> list[str]:
    while True:
        names = _several(question, survey.names, numbered=True, several=several, optional=True)
        if not (taken := [name for name in names if name in draft.columns]):
            return names
        say(f"{quoted(taken[0])} already has another part in the study. Choose again.", "red")


def _explained(question: str, meanings: Mapping[str, str], *, optional: bool = True) -> str:
    width = max(map(len, meanings))
    notes = [f"{choice:<{width}}  {meaning}" for choice, meaning in meanings.items()]
    return "".join(_several(question, list(meanings), several=False, optional=optional, notes=notes))


def _text(question: str, how: str, checked: Callable[[str], str] = str, *, optional: bool = True) -> str:
    say()
    say(question, "bold")
    say(f"{how} {_SKIP}" if optional else how, "dim")
    while (answer := tidy(_answer(optional))) or not optional:
        try:
            return checked(answer)
        except InputError as error:
            say(str(error), "red")
    return ""


def _answer(optional: bool) -> str:
    return str(typer.prompt(">", "" if optional else None, prompt_suffix=" ", show_default=False))


def _one(question: str, choices: Sequence[str], *, numbered: bool = False) -> str:
    return _several(question, choices, numbered=numbered, several=False)[0]


def _several(
    question: str,
    choices: Sequence[str],
    *,
    numbered: bool = False,
    several: bool = True,
    optional: bool = False,
    notes: Sequence[str] = (),
) -> list[str]:
    """Values are never numbered, since the value 1 might be the second choice."""
    say()
    say(question, "bold")
    for note in notes:
        say(note, indent=2)
    how = ["Type a name or its number." if numbered else f"Type {_either(choices)}."]
    how += ["For several, put commas between them."] if several and len(choices) > (1 if optional else 2) else []
    say(" ".join([*how, _SKIP] if optional else how), "dim")
    while True:
        answer = _answer(optional)
        if optional and not tidy(answer):
            return []
        parts = [answer] if _choice(answer, choices, numbered) else list(filter(tidy, answer.split(","))) or [answer]
        chosen = [_choice(part, choices, numbered) for part in parts]
        if not all(chosen):
            unknown = parts[chosen.index("")]
            say(f"{quoted(unknown)} is not among them.{suggestion(unknown, choices)}", "red")
        elif several or len(set(chosen)) == 1:
            return list(dict.fromkeys(chosen))
        else:
            say("Give just one.", "red")


def _either(choices: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(choices[:-1]), choices[-1]]))


def _choice(answer: str, choices: Sequence[str], numbered: bool) -> str:
    if tidy(answer) in choices:
        return tidy(answer)
    by_number = {str(number): choice for number, choice in enumerate(choices, 1) if numbered}
    return (by_number | {label_key(choice): choice for choice in choices}).get(label_key(answer), "")
