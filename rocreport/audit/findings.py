"""What `verify` found, and the verdict that follows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum

from rocreport.audit.safe_zip import DamagedError


class Verdict(Enum):
    """The exit status, and the words for it."""

    IDENTICAL = 0, "identical. Rebuilding from the inputs gives these very files."
    SAME_REPORT = 0, "the same report from another toolchain. Its numbers, text, styles and figures all agree."
    ALTERED = 1, "files altered."
    NUMBERS_DIFFER = 1, "numbers differ. The inputs do not give the reported results."
    PARTLY_CHECKED = 3, "partly checked. Nothing false was found, but not everything could be checked."
    NOT_RECOMPUTED = 3, "not recomputed. Nothing false was found, but the results were not checked."

    def __init__(self, status: int, text: str) -> None:
        self.status, self.text = status, text


@dataclass
class Findings:
    """Sentences for the user, by what they mean for the verdict.

    False: `broken` (a file fails its checksum), `altered` (found out in any other way) and `false_results`.
    Short of a pass: `unchecked`, with the `steps` that would settle it.
    For information: `checked`, `toolchain`, `template_changes` and `ignored` (what is no part of the report).
    Only of another release's report: what it `stored`, and what has `moved` when this release recomputes it. The
    headlines are the rows of a table.
    """

    report_id: str = ""
    checked: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    altered: list[str] = field(default_factory=list)
    false_results: list[str] = field(default_factory=list)
    template_changes: list[str] = field(default_factory=list)
    toolchain: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    stored_headlines: list[tuple[str, str]] = field(default_factory=list)
    stored_results: list[str] = field(default_factory=list)
    moved_headlines: list[tuple[str, str, str]] = field(default_factory=list)
    moved_results: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    recomputed: bool = False
    compared: bool = False

    @property
    def verdict(self) -> Verdict:
        if self.false_results and not self.broken:
            return Verdict.NUMBERS_DIFFER
        if self.broken or self.altered:
            return Verdict.ALTERED
        if not self.recomputed:
            return Verdict.NOT_RECOMPUTED
        if self.unchecked or not self.compared:
            return Verdict.PARTLY_CHECKED
        return Verdict.SAME_REPORT if self.toolchain else Verdict.IDENTICAL

    def cannot_check(self, what: str, step: str) -> None:
        self.unchecked.append(what)
        self.steps.append(step)

    def differs(self, subject: str, difference: str = "") -> None:
        self.altered.append(f"{subject} is not what the inputs give. {difference}".strip())

    @contextmanager
    def noting_damage(self) -> Iterator[None]:
        """A file that cannot be read ends one check, and the others go on."""
        try:
            yield
        except DamagedError as error:
            self.broken.append(str(error))
