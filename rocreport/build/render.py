"""From results to the files of an output folder, in memory. Each format imports only what it needs."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from rocreport.build.formats import DOCX, HTML, NEED_SVGS, PDF, PLACES, RESULTS, Content
from rocreport.build.identity import other_versions, signature
from rocreport.build.pipeline import Analysed, json_bytes, results_record
from rocreport.build.records import audit_files
from rocreport.errors import OutputError
from rocreport.progress import Progress, no_progress
from rocreport.report.figures.chart import Chart
from rocreport.report.fonts import FontSet, font_set
from rocreport.report.formats.spreadsheets import table_files
from rocreport.report.numbering import NumberedFigure
from rocreport.study.model import FigureFiles

if TYPE_CHECKING:
    from rocreport.report.document import Document

T = TypeVar("T")
_NEED_NO_DOCUMENT = {"json", "audit"}
_WITHOUT_PANGO = (
    "Meanwhile, the formats html and docx need no Pango (--format html,docx). Open report.html in a browser and print "
    "it to PDF, or open report.docx in Word."
)


@dataclass
class Rendered:
    """`files` go by their name in the output folder. `failure` says why the PDF is not among them."""

    files: dict[str, Content] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    failure: OutputError | None = None


def render(
    analysed: Analysed, formats: Collection[str], progress: Progress = no_progress, executor: Executor | None = None
) -> Rendered:
    """`executor` makes the figures and the other formats while this process makes the PDF. The bytes are the same."""
    results_json = json_bytes(results_record(analysed))
    rendered = Rendered(versions={**analysed.provenance.versions, **other_versions()})
    if set(formats) - _NEED_NO_DOCUMENT:
        with analysed.inputs.study_file.locating():
            _add_documents(rendered, analysed, results_json, formats, progress, executor)
    # `verify` and `diff` need the results, whether or not they were asked for.
    rendered.files[RESULTS] = results_json
    if "audit" in formats:
        rendered.files |= audit_files(analysed)
    return rendered


def _add_documents(
    rendered: Rendered,
    analysed: Analysed,
    results_json: bytes,
    formats: Collection[str],
    progress: Progress,
    executor: Executor | None,
) -> None:
    from rocreport.report.document import compose
    from rocreport.report.formats import pdf

    progress("Writing the report", 0, 0)
    inputs, settings = analysed.inputs, analysed.results.study.report.figures
    fonts, drawings = font_set(inputs.fonts), {}

    def draw(figure: NumberedFigure) -> None:
        progress("Writing the report", 0, 0)
        if NEED_SVGS.intersection(formats):
            drawings[figure.id] = _start(executor, _svg, figure.chart, fonts, figure.id)

    document = compose(analysed.results, analysed.provenance, inputs.templates, fonts, draw)
    if "pdf" in formats:
        try:
            rendered.versions |= pdf.toolchain()
        except OutputError as error:
            rendered.failure = OutputError(f"{error}\n{_WITHOUT_PANGO}")
            if len(formats) == 1:
                raise rendered.failure from error
    svgs = _collect(drawings, "Drawing the figures", progress)
    names = [name for name in formats if name not in ("pdf", *_NEED_NO_DOCUMENT)]
    others = {name: _start(executor, _files, name, document, svgs, settings) for name in names}
    if "pdf" in formats and not rendered.failure:
        progress("Laying out the PDF", 0, 0)
        rendered.files[PDF] = pdf.to_pdf(document, svgs, results_json, signature(rendered.versions))
    for files in _collect(others, "Writing the other formats", progress).values():
        rendered.files |= files


def _start(executor: Executor | None, work: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    """Gives the way to get the result. With no executor, the work is done only then."""
    if executor is None:
        return partial(work, *arguments)
    try:
        return executor.submit(work, *arguments).result
    except BrokenExecutor as error:
        # Kept for later: raised while a figure is placed, it would be blamed on the user's template.
        failed: Future[T] = Future()
        failed.set_exception(error)
        return failed.result


def _collect(started: Mapping[str, Callable[[], T]], description: str, progress: Progress) -> dict[str, T]:
    finished: dict[str, T] = {}
    for name, result in started.items():
        progress(description, len(finished), len(started))
        finished[name] = result()
    return finished


def _svg(chart: Chart, fonts: FontSet, figure_id: str) -> str:
    from rocreport.report.figures.render import to_svg

    return to_svg(chart, fonts, figure_id)


def _files(format_name: str, document: "Document", svgs: Mapping[str, str], settings: FigureFiles) -> dict[str, bytes]:
    if format_name == "html":
        from rocreport.report.formats.html import standalone_html

        return {HTML: standalone_html(document, svgs)}
    if format_name == "docx":
        from rocreport.report.formats.word import to_docx

        return {DOCX: to_docx(document)}
    if format_name == "figures":
        from rocreport.report.figures.export import figure_files

        files = figure_files(document, settings)
    else:
        files = table_files(document)
    return {PLACES[format_name] + name: content for name, content in files.items()}
