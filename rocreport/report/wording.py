"""The wording that the report shares with the terminal and results.json."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape

from rocreport.report.formatting import plain
from rocreport.report.rules import arms, criteria_text, head_count, interval_text, rule_text
from rocreport.report.sandbox import environment
from rocreport.report.sections.cautions import CautionSection, without_repeats
from rocreport.report.sections.context import ReportContext, Section
from rocreport.report.sections.goals import GoalsSection
from rocreport.report.terms import Terms, terms_for
from rocreport.results.study import Caveat, CaveatCode, Plan, Results


def caveat_texts(results: Results) -> tuple[str, ...]:
    """One plain sentence or two for each of `results.caveats`."""
    context = base_context(results, terms_for(results.study))
    return tuple(plain(_caution(environment({}), context, [caveat], lambda _: "")) for caveat in results.caveats)


def merged_caveat_texts(results: Results) -> tuple[str, ...]:
    """As on page 1: a caveat that holds for several tests is said once."""
    context = base_context(results, terms_for(results.study))
    return tuple(map(plain, cautions(environment({}), context, lambda _: "")))


def headlines(results: Results) -> tuple[str, ...]:
    """One line for each test in each reported set of rows, with the figures of page 1; then the verdicts on
    comparisons and goals, and the secondary analyses.
    """
    template, context = environment({}).get_template("headline.html"), base_context(results, terms_for(results.study))
    row_sets = context["report"].reported
    lines = [
        template.render(context, test=test, row_set=row_set, analysis=None)
        for row_set in row_sets
        for test in row_set.tests
    ]
    verdict, whole = environment({}).get_template("verdict.html"), Section(context["report"], row_sets[0])
    lines += [
        verdict.render(context, s=whole, row_set=row_set, pair=pair) for row_set, pair in context["report"].verdicts
    ]
    phrases = environment({}).get_template("phrases.html").make_module(context)
    lines += [
        vars(phrases)["shared"](whole, row_set, pair) for row_set in row_sets for pair in row_set.pairs if pair.shared
    ]
    if (goals := GoalsSection(context["report"], row_sets[0])).count:
        lines.append(environment({}).get_template("goals.html").render(context, g=goals, most=None, bold=False))
    for analysis, report in zip(results.secondary, context["report"].secondary, strict=True):
        if analysis.withheld:
            lines.append(f"{escape(analysis.name)}: not given, because {context['terms'].reasons[analysis.withheld]}.")
        lines += [
            template.render(context, test=test, row_set=row_set, analysis=analysis)
            for row_set in report.reported
            for test in row_set.tests
        ]
    return tuple(map(plain, lines))


def cautions(templates: Environment, context: Mapping[str, Any], see: Callable[[str], str]) -> list[Markup]:
    """A paragraph for each code among the caveats, the most pressing first. `see` points to a section."""
    caveats = without_repeats(context["results"].caveats)
    groups = ([caveat for caveat in caveats if caveat.code is code] for code in CaveatCode)
    return [_caution(templates, context, group, see) for group in groups if group]


def base_context(results: Results, terms: Terms) -> dict[str, Any]:
    return {
        "results": results,
        "report": ReportContext(results, terms.words),
        "study": results.study,
        "tests": results.tests,
        "t": terms.words,
        "terms": terms,
        "rule": rule_text,
        "arms": arms,
        "criteria_of": partial(criteria_text, terms.words),
        "interval_text": interval_text,
        "head_count": partial(head_count, words=terms.words),
    }


def plan_sentence(plan: Plan) -> str:
    return plain(environment({}).get_template("planning.html").render(plan=plan, t=terms_for(None).words))


def _caution(
    templates: Environment, context: Mapping[str, Any], caveats: Iterable[Caveat], see: Callable[[str], str]
) -> Markup:
    caution = CautionSection(context["report"], context["report"].row_sets[0], tuple(caveats))
    return Markup(templates.get_template("caveats.html").render(context, s=caution, see=see).strip())
