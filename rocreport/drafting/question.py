"""A question as data, for any front end to put, and what an answer to it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rocreport.data.survey import Survey
from rocreport.drafting.draft import Draft, Topic, with_answer
from rocreport.errors import Fault, InputError
from rocreport.study.spelling import quoted, suggestion


@dataclass(frozen=True)
class Choice:
    """`rows` hold this value. A `refusal` says why it cannot be chosen; a `warning` is for whoever does choose it."""

    name: str
    meaning: str = ""
    rows: int | None = None
    refusal: str = ""
    warning: str = ""


@dataclass(frozen=True)
class Question:
    """With no `choices` the answer is free text, which the `hint` describes. Only columns and sheets are `numbered`,
    since the value 1 might be the second choice.
    """

    topic: Topic
    words: str
    choices: Sequence[Choice] = ()
    hint: str = ""
    preface: str = ""
    several: bool = False
    optional: bool = False
    numbered: bool = False

    def mismatch(self, values: Sequence[str]) -> Fault | None:
        """Why these are no answer to it, whatever they would mean."""
        names = [choice.name for choice in self.choices]
        if names and (unknown := [value for value in values if value not in names]):
            return Fault(f"{quoted(unknown[0])} is not among them.{suggestion(unknown[0], names)}")
        if len(values) > 1 and not self.several:
            return Fault("Give just one.")
        return None if values or self.optional else Fault("This question needs an answer.")


def answer(draft: Draft, survey: Survey, question: Question, values: Sequence[str]) -> Draft | Fault:
    """A new draft, or why the `values` will not do. To give none is to skip the question."""
    if fault := question.mismatch(values):
        return fault
    refusals = {choice.name: choice.refusal for choice in question.choices if choice.refusal}
    if refused := [value for value in values if value in refusals]:
        return Fault(refusals[refused[0]])
    try:
        draft = with_answer(draft, question.topic, values) if values else draft
    except InputError as error:
        return Fault(str(error))
    if question.topic.name == "reader" and values and survey.repeats_a_pair(draft.id, draft.reader):
        draft = replace(draft, repeats="long")  # a row for each test too
    return replace(draft, replies=draft.replies | {question.topic: tuple(values)})
