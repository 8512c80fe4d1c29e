"""The STARD checklist, and which of its items a study leaves open."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from rocreport.report.sandbox import builtin_templates
from rocreport.study.model import StudySettings


@dataclass(frozen=True)
class ChecklistItem:
    """One row of templates/checklist.toml, which explains the fields."""

    number: str
    part: str
    topic: str
    asks: str
    key: str = ""
    anchor: str = ""
    needs: str = ""


@dataclass(frozen=True)
class OpenItem:
    """`key` is the key of the study file that would fill it, such as `stard.funding`."""

    number: str
    topic: str
    key: str


@dataclass(frozen=True)
class Answer:
    """Where an item is answered: at `anchor` in the report, at `manuscript` in the paper, both or neither."""

    item: ChecklistItem
    anchor: str
    manuscript: str
    text: str = ""
    by_authors: bool = False


@cache
def items(checklist: str = "stard-2015") -> tuple[ChecklistItem, ...]:
    lists = tomllib.loads(builtin_templates()["checklist.toml"])
    earlier = {row["number"]: row for row in lists["items"]}
    return tuple(
        ChecklistItem(**earlier.get(row.pop("like", ""), {}) | row) for row in lists.get(checklist, lists["items"])
    )


def answers(study: StudySettings) -> tuple[Answer, ...]:
    return tuple(_answer(study, item) for item in items(study.report.checklist))


def written(study: StudySettings, keys: Collection[str]) -> list[Answer]:
    """Those of these items for which the authors gave text or a column."""
    return [answer for answer in answers(study) if answer.by_authors and answer.item.key in keys]


def open_items(study: StudySettings) -> tuple[OpenItem, ...]:
    """The items that will say "not reported" and that a key of the study file would fill."""
    unanswered = (answer.item for answer in answers(study) if not answer.anchor and not answer.manuscript)
    keyed = ((item, f"stard.{item.key}" if item.key else item.needs) for item in unanswered if item.key or study.state)
    return tuple(OpenItem(item.number, item.topic, key) for item, key in keyed)


def _answer(study: StudySettings, item: ChecklistItem) -> Answer:
    statement = getattr(study.stard, item.key) if item.key else None
    manuscript = statement.manuscript if statement else ""
    if statement and (statement.text.strip() or getattr(statement, "column", None)):
        return Answer(item, f"stard-{item.key}", manuscript, statement.text, by_authors=True)
    return Answer(item, item.anchor if _has(study, item.needs) else "", manuscript)


def _has(study: StudySettings, need: str) -> bool:
    if need == "planned_cutoffs":
        requests = [request for test in study.tests for request in study.cutoff_requests(test)]
        return all(request.prespecified is not None for request in requests)
    return not need or bool(getattr(study, "state" if need == "participants" else need))
