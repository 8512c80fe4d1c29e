"""The report as semantic HTML, from which every format is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from rocreport.report import checklist, sandbox, wording
from rocreport.report.figures import catalogue
from rocreport.report.fonts import FontSet
from rocreport.report.formatting import plain
from rocreport.report.markdown import from_markdown
from rocreport.report.numbering import NumberedFigure, Numbering
from rocreport.report.provenance import Provenance
from rocreport.report.sections.accuracy import AccuracySection
from rocreport.report.sections.calculator import CalculatorSection
from rocreport.report.sections.comparisons import ComparisonsSection, SubgroupsSection
from rocreport.report.sections.context import ReportContext, Section
from rocreport.report.sections.costs import CostsSection
from rocreport.report.sections.curves import DistributionsSection, RocSection
from rocreport.report.sections.cutoffs import CutoffsSection
from rocreport.report.sections.designs import DesignsSection
from rocreport.report.sections.goals import GoalsSection
from rocreport.report.sections.methods import DefinitionsSection, MethodsSection
from rocreport.report.sections.models import ModelsSection
from rocreport.report.sections.paper import PaperSection
from rocreport.report.sections.participants import ParticipantsSection
from rocreport.report.sections.readers import ReadersSection
from rocreport.report.sections.secondary import SecondarySection
from rocreport.report.sections.summary import SummarySection
from rocreport.report.sections.zones import ZonesSection
from rocreport.report.table_layout import lay_out
from rocreport.report.terms import Terms, read_terms
from rocreport.results.study import Results

_SECTIONS: dict[str, type[Section]] = {
    "summary": SummarySection,
    "participants": ParticipantsSection,
    "methods": MethodsSection,
    "definitions": DefinitionsSection,
    "results": DistributionsSection,
    "cutoffs": CutoffsSection,
    "costs": CostsSection,
    "comparisons": ComparisonsSection,
    "secondary": SecondarySection,
    "goals": GoalsSection,
    "paper": PaperSection,
    "calculator": CalculatorSection,
}
_SECTIONS_FOR_EACH_SET: dict[str, type[Section]] = {
    "roc": RocSection,
    "zones": ZonesSection,
    "accuracy": AccuracySection,
    "subgroups": SubgroupsSection,
    "designs": DesignsSection,
    "models": ModelsSection,
    "readers": ReadersSection,
}
_STYLE_SHEETS = ("report.css", "screen.css", "browser_print.css")


@dataclass(frozen=True)
class Document:
    """`markup` is a whole page with no style sheet, and an `<img data-figure="ID">` in place of each figure.

    `css` is for print. In a browser `screen_css` goes on top of it, or `browser_print_css` on paper. None declares the
    font faces. `toolbar` and `calculator` are markup for the screen alone.
    """

    title: str
    report_id: str
    paper: str
    fonts: FontSet
    figures: tuple[NumberedFigure, ...]
    markup: str
    css: str
    screen_css: str
    browser_print_css: str = ""
    toolbar: str = ""
    calculator: str = ""


def compose(
    results: Results,
    provenance: Provenance,
    templates: Mapping[str, str],
    fonts: FontSet,
    on_figure: Callable[[NumberedFigure], None] | None = None,
) -> Document:
    """`templates` is the user's folder, as the text of each file by its name.

    `on_figure` is given each figure as it is placed, so that its drawing need not wait for the rest of the report.
    """
    study, folder = results.study, results.study.report.templates or "templates"
    terms = read_terms(study, templates)
    environment, numbering = sandbox.environment(templates), Numbering(terms, on_figure)
    context = _context(sandbox.publishable(results), terms, numbering, environment)
    context |= {"provenance": provenance, "font_family": fonts.css_family}
    with sandbox.reporting_errors(templates, folder):
        context["m"] = environment.get_template("macros.html").make_module(context)
        markup = numbering.resolve(environment.get_template("report.html").render(context))
        css, screen, printed = (environment.get_template(name).render(context) for name in _STYLE_SHEETS)
        calculator = environment.get_template("calculator.html").render(context).strip()
        toolbar = environment.get_template("toolbar.html").render(context, has_calculator=bool(calculator))
    fonts.require("\n".join([plain(markup), *(figure.chart.text for figure in numbering.figures)]))
    about = context["title"], provenance.report_id, study.report.paper
    return Document(*about, fonts, numbering.figures, markup, css, screen, printed, toolbar, calculator)


def _context(results: Results, terms: Terms, numbering: Numbering, environment: Environment) -> dict[str, Any]:
    study, context = results.study, wording.base_context(results, terms)
    report: ReportContext = context["report"]
    sections: dict[str, object] = {name: kind(report, report.row_sets[0]) for name, kind in _SECTIONS.items()}
    for name, kind in _SECTIONS_FOR_EACH_SET.items():
        sections[name] = [kind(report, row_set) for row_set in report.row_sets]

    def see(section: str) -> str:
        # The main tables of these two are kept, and their ids lead there.
        is_gone = report.omits(section) and section not in ("roc", "cutoffs")
        return "" if is_gone else Markup(" ({})").format(numbering.ref(section))

    return context | {
        "title": study.title or terms.words["Appendix"],
        "sections": sections,
        "written": partial(checklist.written, study),
        "cautions": partial(wording.cautions, environment, context, see),
        "checklist": checklist.answers(study),
        "numbering": numbering,
        "ref": numbering.ref,
        "cite": numbering.cite,
        "markdown": from_markdown,
        "lay_out": lay_out,
        "charts": report.charts,
        "panel_groups": catalogue.groups,
    }
