"""Finds the studies to build, and builds them on every core."""

import gc
import glob
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from rocreport.build.formats import expand_formats
from rocreport.cli.summary import BuildSummary, open_path, open_report, show_summary, summarise
from rocreport.cli.workers import cores, figure_worker, worker_pool
from rocreport.errors import Fault, InputError, OutputError
from rocreport.progress import Progress, no_progress

Outcome = BuildSummary | InputError | OutputError


@dataclass(frozen=True)
class Job:
    """`formats` is None where the study's own apply."""

    study: Path
    folder: Path
    formats: tuple[str, ...] | None
    force: bool


def find_studies(paths: Sequence[Path]) -> list[Path]:
    if not paths:
        paths = [path for path in (Path("study.yaml"), Path("studies")) if path.exists()][:1]
    if not paths:
        advice = "Name a study file, or draft one from your data with: rocreport init DATA"
        raise InputError(Fault(f"There is no study.yaml or studies folder here. {advice}"))
    found: dict[Path, Path] = {}
    for path in (match for typed in paths for match in _matches(typed)):
        for study in _studies_in(path) if path.is_dir() else [path]:
            found.setdefault(study.resolve(), study)
    return list(found.values())


def _matches(path: Path) -> list[Path]:
    """The shells of Windows leave `*.yaml` for the program to expand. Brackets are ordinary letters there."""
    if path.exists() or not {"*", "?"} & set(str(path)):
        return [path]
    if matches := sorted(map(Path, glob.glob(str(path).replace("[", "[[]")))):  # noqa: PTH207 (it skips hidden files)
        return matches
    raise InputError(Fault(f"No file matches {path}."))


def _studies_in(folder: Path) -> list[Path]:
    studies = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
    if not studies:
        raise InputError(Fault(f"The folder {folder} holds no study file (.yaml or .yml)."))
    return studies


def run_jobs(jobs: Sequence[Job], *, show: bool = False) -> int:
    """Returns the worst exit status. `show` opens the report, or the folder of several."""
    return _run_one(jobs[0], show) if len(jobs) == 1 else _run_many(jobs, show)


def _run_one(job: Job, show: bool) -> int:
    with figure_worker(job.formats) as executor:
        from rocreport.cli.terminal import progress_bar

        with progress_bar() as progress:
            summary = _build(job, progress, executor)
    status = show_summary(summary)
    if show:
        open_report(summary)
    return status


def _run_many(jobs: Sequence[Job], show: bool) -> int:
    from rocreport.cli.terminal import progress_bar, say, show_error

    statuses = []
    with worker_pool(min(cores(), len(jobs))) as pool:
        outcomes = _outcomes(jobs, pool)
        for done, job in enumerate(jobs):
            with progress_bar() as progress:
                progress(f"Building {job.study.name}", done, len(jobs))
                outcome = next(outcomes)
            say(str(job.study), "bold underline")
            statuses.append(show_summary(outcome) if isinstance(outcome, BuildSummary) else show_error(outcome))
            if statuses[-1]:
                say()
    failed = [str(job.study) for job, status in zip(jobs, statuses, strict=True) if status]
    say(f"Built {len(jobs) - len(failed)} of {len(jobs)} studies.", "bold")
    if failed:
        say(f"Failed: {', '.join(failed)}", "red")
    if show and jobs[0].folder.parent.exists():
        open_path(jobs[0].folder.parent)
    return max(statuses)


def _outcomes(jobs: Sequence[Job], pool: Executor) -> Iterator[Outcome]:
    """In the order of the jobs, however many run at once."""
    # Letter case is ignored, as Windows and macOS ignore it in a folder's name.
    namesakes = Counter(job.folder.name.casefold() for job in jobs)
    futures = {job: pool.submit(_try_build, job) for job in jobs if namesakes[job.folder.name.casefold()] == 1}
    for job in jobs:
        if job not in futures:
            clash = f"Another study of this name would also be written to {job.folder}. Rename one of them."
            yield InputError(Fault(clash, str(job.study)))
        else:
            yield _build_alone(job) if futures[job].exception() else futures[job].result()


def _build_alone(job: Job) -> Outcome:
    """A worker that dies, as for lack of memory, takes the pool with it. Each study then gets one to itself."""
    try:
        with worker_pool(1) as pool:
            return pool.submit(_try_build, job).result()
    except OutputError as error:
        return error


def _try_build(job: Job) -> Outcome:
    try:
        return _build(job, no_progress, None)
    except (InputError, OutputError) as error:
        return error.with_traceback(None)
    except Exception:  # not even a fault of ours may stop the other studies
        return OutputError(f"rocreport failed on {job.study}:\n{traceback.format_exc()}")
    finally:
        gc.collect()


def _build(job: Job, progress: Progress, executor: Executor | None) -> BuildSummary:
    from rocreport.build.inputs import read_inputs

    inputs = read_inputs(job.study)  # before the slow imports, so that a fault in the study shows at once

    from rocreport.build.pipeline import analyse_inputs
    from rocreport.build.publish import publish
    from rocreport.build.render import render

    formats = job.formats or expand_formats(inputs.study_file.study.report.formats)
    analysed = analyse_inputs(inputs, progress)
    rendered = render(analysed, formats, progress, executor)
    progress("Saving the files", 0, 0)
    return summarise(analysed, publish(analysed, rendered, job.folder, force=job.force), rendered.failure)
