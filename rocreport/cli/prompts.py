"""Puts the questions of `rocreport init` in a terminal, and reads what is typed."""

import re
from collections.abc import Sequence
from dataclasses import replace

import typer

from rocreport.cli.terminal import aligned, say
from rocreport.data.survey import Survey
from rocreport.drafting.draft import Draft, Topic
from rocreport.drafting.interview import next_question
from rocreport.drafting.question import Choice, Question, answer
from rocreport.errors import Cure, Fault
from rocreport.study.spelling import label_key, tidy


def ask_sheet(surveys: Sequence[Survey]) -> Survey:
    for number, survey in enumerate(surveys, 1):
        start = ", ".join(survey.names[:3]) + (", …" if len(survey.names) > 3 else "")
        say(f"{number:>3}  {survey.sheet}: {survey.rows:,} rows of {start}")
    sheets = {survey.sheet or "": survey for survey in surveys}
    question = Question(Topic("sheet"), "Which sheet holds the study?", tuple(map(Choice, sheets)), numbered=True)
    _show(question)
    return sheets[_read(question)[0]]


def ask_the_rest(draft: Draft, survey: Survey) -> Draft:
    while question := next_question(draft, survey):
        _show(question)
        while isinstance(outcome := answer(draft, survey, question, values := _read(question)), Fault):
            say(outcome.message, "red")
            if question.choices:
                _show(question)
        for choice in question.choices:
            if choice.warning and choice.name in values:
                say(choice.warning, "red")
        draft = outcome
    return draft


def ask_cure(fault: Fault) -> Cure | None:
    """None where the question is skipped."""
    cures = {str(number): cure for number, cure in enumerate(fault.cures, 1)}
    choices = tuple(Choice(number, cure.label) for number, cure in cures.items())
    question = Question(Topic("cure"), str(replace(fault, cures=())), choices, optional=True)
    _show(question)
    return cures.get("".join(_read(question)))


def _show(question: Question) -> None:
    say(f"\n{question.preface}\n" if question.preface else "")
    say(question.words, "bold")
    for line in aligned((choice.name, choice.meaning) for choice in question.choices if choice.meaning):
        say(line, indent=2)
    names = [choice.name for choice in question.choices]
    either = " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    hints = [question.hint or ("Type a name or its number." if question.numbered else f"Type {either}.")]
    if question.several and len(names) > (1 if question.optional else 2):
        hints.append("For several, put commas between them.")
    say(" ".join([*hints, "Press Enter to skip."] if question.optional else hints), "dim")


def _read(question: Question) -> list[str]:
    """Prompts until what is typed has the form of an answer."""
    while True:
        typed = str(typer.prompt(">", "" if question.optional else None, prompt_suffix=" ", show_default=False))
        if question.optional and not tidy(typed):
            return []
        if question.choices:
            parts = [typed] if _choice(typed, question) else list(filter(tidy, typed.split(","))) or [typed]
            values = list(dict.fromkeys(_choice(part, question) or part for part in parts))
        elif not question.several:
            values = [tidy(typed)]
        elif re.search(r"\d,\d", typed):
            say("Write a decimal with a point, as 2.5, and two values with a space, as 2, 5.", "red")
            continue
        else:
            values = tidy(typed).replace(",", " ").split() or [tidy(typed)]
        if not (fault := question.mismatch(values)):
            return values
        say(fault.message, "red")


def _choice(typed: str, question: Question) -> str:
    names = [choice.name for choice in question.choices]
    if tidy(typed) in names:
        return tidy(typed)
    by_number = {str(number): name for number, name in enumerate(names, 1) if question.numbered}
    return (by_number | {label_key(name): name for name in names}).get(label_key(typed), "")
