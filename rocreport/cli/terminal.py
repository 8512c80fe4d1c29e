"""What every command prints with. Text is always shown as it is, and never read as markup."""

import errno
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import TextWrapper

from rich.console import Console, RenderableType
from rich.text import Text

from rocreport.errors import InputError, OutputError
from rocreport.progress import Progress, no_progress

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PLAIN_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "−": "-", "–": "-", "×": "x", "∞": "infinity", "\u00a0": " "})
_DELAY_SECONDS = 1.0


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """The reader has gone, as after `| head`. The work goes on, and the exit status still tells the truth."""
        self.quiet = True


def console(*, stderr: bool = False) -> Console:
    return _Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "", *, indent: int = 0, stderr: bool = False) -> None:
    """Wraps at spaces on a screen. A pipe gets whole lines."""
    out = console(stderr=stderr)
    if not out.encoding.startswith("utf"):
        text = text.translate(_PLAIN_SIGNS)
    lines = [" " * indent + line for line in _CONTROL_CHARACTERS.sub("?", text).split("\n")]
    if out.is_terminal:
        hanging = " " * (indent + 2 if indent else 0)
        wrapper = TextWrapper(out.width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False)
        lines = list(map(wrapper.fill, lines))
    try:
        out.print(Text("\n".join(lines), style=style), soft_wrap=True)
    except OSError as error:
        if error.errno != errno.EINVAL:  # how Windows reports a broken pipe
            raise


def section(heading: str, lines: Iterable[str], style: str = "bold", *, most: int | None = None) -> None:
    """A heading over its lines, or nothing where there are none. Beyond `most`, the lines are only counted."""
    if not (lines := list(lines)):
        return
    say(heading, style)
    for line in lines[:most]:
        say(line, indent=2)
    if most is not None and len(lines) > most:
        say(f"... and {len(lines) - most:,} more. Add --all to see them.", indent=2)
    say()


def aligned(rows: Iterable[Sequence[str]], gap: int = 2, widest: int = 30) -> list[str]:
    """Lines whose cells stand in columns. A cell of more than `widest` characters does not widen its column."""
    table = list(rows)
    widths = [min(max(map(len, cells)), widest) for cells in zip(*table, strict=True)]
    return [(" " * gap).join(map(str.ljust, row, widths)).rstrip() for row in table]


def command_for(command: str, study: Path) -> str:
    """The line to type."""
    name = str(study) if re.fullmatch(r"[\w.:/\\-]+", str(study)) else f'"{study}"'
    return f"rocreport {command}" if study == Path("study.yaml") else f"rocreport {command} {name}"


def show_error(error: InputError | OutputError) -> int:
    """Prints every fault, and returns the exit status."""
    for fault in error.faults if isinstance(error, InputError) else [error]:
        say(str(fault), "red", stderr=True)
    return 2 if isinstance(error, InputError) else 1


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Gives `progress(description, done, total)`, which shows only on a screen and once the work proves long."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Display

    class DelayedDisplay(Display):
        def get_renderables(self) -> Iterable[RenderableType]:
            return super().get_renderables() if time.monotonic() - started > _DELAY_SECONDS else ()

    started = time.monotonic()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with DelayedDisplay(*columns, console=console(stderr=True), transient=True, refresh_per_second=5) as bar:

        def progress(description: str, done: int, total: int) -> None:
            if [task.description for task in bar.tasks] != [description]:
                for task_id in bar.task_ids:
                    bar.remove_task(task_id)
                bar.add_task(description, total=total or None)
            bar.update(bar.task_ids[0], completed=done)

        yield progress
