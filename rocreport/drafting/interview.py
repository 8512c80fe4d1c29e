"""Which question comes next. No question has a default answer: one that is skipped stays open."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from rocreport.data.cells.doubts import repeat_faults, undeclared_codes
from rocreport.data.cells.identifiers import DIFFERENT_PEOPLE, identifies_people, repeat_cures
from rocreport.data.layout.header import looks_like_identifier
from rocreport.data.survey import MOST_LABELS, ColumnSurvey, Survey
from rocreport.drafting.draft import DESIGNS, DIRECTIONS, REPEATS, UNVERIFIED, Draft, DraftTest, Topic
from rocreport.drafting.question import Choice, Question
from rocreport.errors import Cure, InputError
from rocreport.study.spelling import label_key, listed, quoted

_SCALES = ("direction", "levels", "positive")
_YES, _NO = Choice("yes"), Choice("no")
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


def next_question(draft: Draft, survey: Survey) -> Question | None:
    """The first that has had no reply, and that the draft leaves open."""
    if not draft.state and not any(len(column.labels) > 1 for column in survey.columns):
        return None
    for question in _questions(draft, survey):
        topic = question.topic
        part = draft if topic.test is None else draft.tests[topic.test]
        if topic not in draft.replies and not vars(part).get(topic.name):
            return question
    return None


def reopen_verification(draft: Draft) -> Draft:
    """For a study in which those with no reference standard matter. It cannot be built without an answer."""
    reopened = ("verification", "verified_by", "breaks")
    replies = {topic: reply for topic, reply in draft.replies.items() if topic.name not in reopened}
    return replace(draft, replies=replies, unverified_matter=True)


def skipped_cures(draft: Draft, survey: Survey) -> Iterator[Cure]:
    """Cures of the faults that skipped questions leave, by which a front end can avoid asking the same again."""
    for topic in (topic for topic, reply in draft.replies.items() if not reply):
        if topic.name == "repeats":
            yield from repeat_cures(survey[topic.subject].cells)
        elif topic.name == "same_person":
            yield DIFFERENT_PEOPLE
        elif topic.name in _BEYOND and topic.test is not None:
            yield from survey[draft.tests[topic.test].column].cells.as_missing(topic.subject)


def _questions(draft: Draft, survey: Survey) -> Iterator[Question]:
    """All that apply, in order. It is read no further than the first open one, so each may rely on those before."""
    yield from _state(draft, survey)
    refusals = {column.name: _refusal_as_test(column, draft) for column in survey.columns}
    yield _columns("tests", "Which columns hold the tests to evaluate?", refusals, several=True)
    if not draft.is_brief:
        likely = [name for name in survey.names if looks_like_identifier(name)]
        hint = f" Perhaps {quoted(likely[0])}." if likely else ""
        yield _further("id", f"Which column identifies the participant? It is never printed.{hint}", draft, survey)
    yield from _repeats(draft, survey)
    for index, test in enumerate(draft.tests):
        if not test.is_settled or any(topic.test == index and topic.name in _SCALES for topic in draft.replies):
            yield from _scale(index, _results(test, draft, survey), draft)
        if not draft.is_brief:
            yield from _unit_and_cutoff(index, test)
    if not draft.is_brief:
        yield from _study(draft, survey)
    yield from _codes(draft, survey)
    # With readers even one such case needs an answer. Otherwise only the analysis can tell whether they matter.
    has_unverified = survey[draft.state].missing or draft.not_done
    if draft.unverified_matter or (draft.repeats == "readers" and has_unverified and not draft.unverified):
        yield from _verification(draft, survey)


def _state(draft: Draft, survey: Survey) -> Iterator[Question]:
    rule = f"A reference standard has 2 to {MOST_LABELS} values."
    refusals = {
        column.name: "" if len(column.labels) > 1 else f"That column holds {column.summary}. {rule}"
        for column in survey.columns
    }
    yield _columns("state", "Which column holds the reference standard (who has the condition)?", refusals)
    column, name = survey[draft.state], quoted(draft.state)
    if column.labels:
        yield _values(Topic("positive"), f"Which value of {name} means that the condition is present?", column)
    others = _unnamed(column, [*draft.positive, *draft.negative])
    if len(others) > 1 or draft.negative:
        for value in others:
            yield _explained(Topic("state_value", subject=value), f"What does {quoted(value)} mean in {name}?", _STATES)
    if not draft.is_brief:
        words = 'What is the condition called? The report will say "12 participants with ...".'
        yield _text(Topic("condition"), words, "For example: sepsis.")
        yield _text(Topic("reference"), "What is the reference standard called?", "For example: Blood culture.")


def _refusal_as_test(column: ColumnSurvey, draft: Draft) -> str:
    if column.name == draft.state:
        return f"{quoted(draft.state)} is the reference standard. Choose other columns."
    if column.is_numeric or len(column.labels) > 1:
        return ""
    held = f"{quoted(column.name)} holds: {column.summary}."
    return f"{held} A test needs numbers, or 2 to {MOST_LABELS} labels. Choose again."


def _repeats(draft: Draft, survey: Survey) -> Iterator[Question]:
    if not any(topic.name == "repeats" for topic in draft.replies):
        column = "" if draft.repeats else draft.id or _repeating_identifier(draft, survey)
        if column and (found := survey.repeats(column, draft.state)):
            words = f"In {quoted(column)}: {found} What are the rows that share one?"
            yield _explained(Topic("repeats", subject=column), words, REPEATS, optional=True)
        return
    if draft.repeats == "lesions":
        for first, *others in survey[draft.id].near_matches[:MOST_LABELS]:
            words = f"Do {' and '.join(map(quoted, [first, *others]))} stand for one person?"
            yield Question(Topic("same_person", None, first, tuple(others)), words, (_YES, _NO), optional=True)
    elif draft.repeats == "readers":
        yield _further("reader", "Which column says who read the case?", draft, survey)
    elif draft.repeats == "long":
        words = "Which column, if any, says what a row's result is of, such as the analyte, the method or the time?"
        yield _further("analyte", words, draft, survey)
        for where in draft.replies[Topic("analyte")]:
            if values := list(survey[where].labels or survey[where].words):
                words = "Which of its values are tests to evaluate?"
                yield replace(_values(Topic("picked", subject=where), words, survey[where], values), optional=True)


def _repeating_identifier(draft: Draft, survey: Survey) -> str:
    """A column whose repeats would stop the build."""
    likely = (name for name in survey.names if identifies_people(name) and name not in draft.columns)
    return next((name for name in likely if any(repeat_faults(survey[name].cells, survey.dataset))), "")


def _scale(index: int, column: ColumnSurvey, draft: Draft) -> Iterator[Question]:
    test, name = draft.tests[index], quoted(draft.tests[index].name)
    kind = "binary" if len(column.labels) == 2 else "numeric"
    if len(column.labels) > 2 and not column.is_numeric:
        words = f"Is {name} binary (positive or negative), or a scale of ordered levels?"
        yield Question(Topic("kind", index), words, (Choice("binary"), Choice("ordered")))
        (kind,) = draft.replies[Topic("kind", index)]
    if kind == "numeric":
        words = f"Do higher or lower values of {name} indicate the condition?"
        yield Question(Topic("direction", index), words, tuple(map(Choice, DIRECTIONS)))
        unexplained = list(column.words) if column.is_numeric and len(column.words) <= MOST_LABELS else []
    elif kind == "ordered":
        words = f"List the levels of {name}, from least to most suggestive of the condition."
        yield _values(Topic("levels", index), words, column)
        unexplained = _unnamed(column, test.levels)
    else:
        yield _values(Topic("positive", index), f"Which value of {name} is a positive result?", column)
        if len(others := _unnamed(column, test.positive)) > 1:
            yield _values(Topic("negative", index), "Which is a negative result?", column, others)
        unexplained = _unnamed(column, test.positive + test.negative) if test.negative else []
    meanings = (_BEYOND if test.direction else {}) | _NO_RESULT
    for word in (word for word in unexplained if word not in draft.missing):
        yield _explained(Topic("word", index, word), f"What does {quoted(word)} mean in {name}?", meanings)
        (meaning,) = draft.replies[Topic("word", index, word)]
        if meaning in _BEYOND:
            words = f"{meaning.capitalize()} what number? That is the assay's limit."
            yield _text(Topic(meaning, index, word), words, "For example: 0.5.")


def _unit_and_cutoff(index: int, test: DraftTest) -> Iterator[Question]:
    if test.direction:
        yield _text(Topic("unit", index), f"What is the unit of {quoted(test.name)}?", "For example: mg/L.")
    if not test.positive:
        side, sign = ("less", "<") if test.direction == "lower" else ("more", ">")
        hint = f'Type 10 for "10 or {side} is positive", or {sign}10 if 10 itself is negative.'
        words = f"Was a cut-off for {quoted(test.name)} fixed before the data were seen, as in a protocol?"
        yield _text(Topic("cutoff", index), words, "Type the first level that is positive." if test.levels else hint)


def _study(draft: Draft, survey: Survey) -> Iterator[Question]:
    yield _explained(Topic("design"), "How were the participants sampled?", DESIGNS, optional=True)
    if draft.design == "case-control" and not (draft.matched_on or draft.reader):
        taken = {draft.state, draft.id, draft.where, *(test.column for test in draft.tests)}
        fit = [name for name in survey.names if name not in taken]
        lack = "The file has no column for that. Add what they were matched on, and name it under matched_on."
        words = "Were the controls chosen to match the cases, as for age or sex?"
        yield Question(Topic("matched"), words, (_YES if fit else Choice("yes", warning=lack), _NO), optional=True)
        if fit and draft.replies[Topic("matched")] == ("yes",):
            yield _among("matched_on", "Which columns were they matched on?", fit, survey)
        # Matched controls give no predictive values, and never come this far.
        words = "How common is the condition where the test will be used? Predictive values need it."
        yield _text(Topic("prevalence"), words, "For example: 2%.")
    words = "Which columns describe the participants, such as age and sex, for the baseline table?"
    yield _further("characteristics", words, draft, survey, several=True)
    yield _text(Topic("title"), "What is the report's title?", "For example: Serum marker for sepsis in adults.")


def _codes(draft: Draft, survey: Survey) -> Iterator[Question]:
    measured = [_results(test, draft, survey) for test in draft.tests if test.direction]
    described = [survey[name] for name in (*draft.characteristics, *draft.matched_on)]
    for column in (*measured, *(each for each in described if each.is_measured)):
        with suppress(InputError):  # the review of the draft reports it
            for code, found in undeclared_codes(column.cells, survey.dataset).items():
                if code not in (*draft.missing, *draft.real_values):
                    yield _explained(Topic("code", subject=code), f"{found} What is {code}?", _CODES)


def _verification(draft: Draft, survey: Survey) -> Iterator[Question]:
    preface = (
        f"Some participants have a test result, but no result of the reference standard in {quoted(draft.state)}. "
        "If the sicker ones were more often sent for it, the test would look more sensitive than it is."
    )
    reasons = _DECIDED_WITH_READERS if draft.reader else _DECIDED
    question = _explained(Topic("verification"), "What decided who got the reference standard?", reasons)
    yield replace(question, preface=preface)
    if draft.replies[question.topic] != ("recorded",):
        return
    columns = {name: _results(test, draft, survey) for name, test in draft.picked_tests.items()}
    taken = {draft.state, draft.id, draft.where, *(test.column for test in draft.picked_tests.values())}
    columns |= {column.name: column for column in survey.columns if column.name not in taken}
    words = "Which columns decided it? Name every one, and the test itself if its result was used."
    yield _among("verified_by", words, list(columns), survey)
    hint = "Type 4 if those with 4 or more were treated differently from those under 4. For several: 4, 10."
    for name in (name for name in draft.verified_by if columns[name].is_measured):
        words = f"At what value of {quoted(name)} did the decision change?"
        yield Question(Topic("breaks", subject=name), words, hint=hint, several=True)


def _results(test: DraftTest, draft: Draft, survey: Survey) -> ColumnSurvey:
    return survey.part(test.column, draft.where, test.picked) if test.picked else survey[test.column]


def _unnamed(column: ColumnSurvey, named: Sequence[str]) -> list[str]:
    return [label for label in column.labels if label_key(label) not in map(label_key, named)]


def _text(topic: Topic, words: str, hint: str) -> Question:
    return Question(topic, words, hint=hint, optional=True)


def _explained(topic: Topic, words: str, meanings: Mapping[str, str], *, optional: bool = False) -> Question:
    return Question(topic, words, tuple(Choice(name, meaning) for name, meaning in meanings.items()), optional=optional)


def _values(topic: Topic, words: str, column: ColumnSurvey, values: Sequence[str] = ()) -> Question:
    choices = tuple(Choice(value, rows=column.labels.get(value)) for value in values or column.labels)
    return Question(topic, words, choices, several=True)


def _columns(field: str, words: str, refusals: Mapping[str, str], *, several: bool = False) -> Question:
    choices = tuple(Choice(name, refusal=refusal) for name, refusal in refusals.items())
    return Question(Topic(field), words, choices, several=several, numbered=True)


def _further(field: str, words: str, draft: Draft, survey: Survey, *, several: bool = False) -> Question:
    taken = {name: f"{quoted(name)} already has another part in the study. Choose again." for name in draft.columns}
    return replace(_columns(field, words, dict.fromkeys(survey.names, "") | taken, several=several), optional=True)


def _among(field: str, words: str, fit: Sequence[str], survey: Survey) -> Question:
    """The columns keep the numbers that they were listed with."""
    advice = f"has another part in the study. Choose among {listed(fit, MOST_LABELS)}."
    refusals = {name: f"{quoted(name)} {advice}" for name in survey.names} | dict.fromkeys(fit, "")
    return _columns(field, words, refusals, several=True)
