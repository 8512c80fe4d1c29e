"""The questions of `init`, with no terminal."""

from copy import deepcopy

import pytest

from rocreport.data.survey import survey_file
from rocreport.drafting.draft import Draft, DraftTest, Topic
from rocreport.drafting.interview import next_question, reopen_verification
from rocreport.drafting.question import answer
from rocreport.drafting.text import draft_text
from rocreport.errors import Fault
from rocreport.study.model import Dataset
from tests.support import loaded_of

DATA = "y,x,note\nill,9,a\nill,7,b\nwell,3,c\nwell,ND,d\nwell,1,e\n"
(SURVEY,) = survey_file(DATA.encode(), Dataset(path="data.csv"))
REPLIES = {
    "state": ["y"],
    "positive": ["ill"],
    "tests": ["x"],
    "direction": ["higher"],
    "word": ["below"],
    "below": ["0.5"],
    "cutoff": ["5"],
}


def interview(until=None):
    """The draft and its next question, at the first on the topic `until`. Those not in REPLIES are skipped."""
    draft = Draft("data.csv")
    while (question := next_question(draft, SURVEY)) and question.topic.name != until:
        before = deepcopy(draft)
        answered = answer(draft, SURVEY, question, REPLIES.get(question.topic.name, []))
        assert (draft, next_question(draft, SURVEY)) == (before, question)
        draft = answered
    return draft, question


def test_answers_lead_to_a_study_and_change_no_earlier_draft():
    loaded = loaded_of(draft_text(interview()[0], []), DATA)
    study = loaded.as_read.study
    assert loaded.cohort.truth.tolist() == [1, 1, 0, 0, 0]
    assert loaded.cohort.readings[study.tests[0].name].censored.tolist() == [0, 0, 0, -1, 0]
    assert (study.design, study.cutoff_requests(study.tests[0])[0].position) == (None, 5)


def test_choices_carry_their_counts_and_their_refusals():
    assert [(choice.name, choice.rows) for choice in interview("positive")[1].choices] == [("ill", 2), ("well", 3)]
    assert [choice.name for choice in interview("tests")[1].choices if not choice.refusal] == ["x"]


@pytest.mark.parametrize(
    ("topic", "values", "words"),
    [
        ("state", [], "needs an answer"),
        ("direction", [], "needs an answer"),
        ("state", ["note"], "That column holds text"),
        ("state", ["y", "x"], "just one"),
        ("positive", ["il"], 'Did you mean "ill"'),
        ("id", ["x"], "another part"),
        ("below", ["little"], '"little"'),
        ("cutoff", ["<5"], "opposes direction"),
    ],
)
def test_a_wrong_answer_gives_a_fault(topic, values, words):
    draft, question = interview(topic)
    fault = answer(draft, SURVEY, question, values)
    assert isinstance(fault, Fault)
    assert words in fault.message


def test_what_the_draft_holds_is_not_asked():
    draft = Draft("data.csv", state="y", positive=["ill"], tests=[DraftTest("x")], is_brief=True)
    assert next_question(draft, SURVEY).topic == Topic("direction", 0)


def test_verification_is_asked_each_time_that_it_is_reopened():
    draft, _ = interview()
    for reason in ("chance", "unknown"):
        draft = reopen_verification(draft)
        draft = answer(draft, SURVEY, next_question(draft, SURVEY), [reason])
        assert (draft.unverified, next_question(draft, SURVEY)) == (reason, None)
