"""`rocreport plan`."""

from typing import Annotated, Any

import typer


def _option(help_text: str) -> Any:
    return typer.Option(metavar="NUMBER", help=help_text, show_default=False)


def plan(
    context: typer.Context,
    sensitivity: Annotated[str | None, _option("Expected sensitivity, as 0.9 or 90%.")] = None,
    specificity: Annotated[str | None, _option("Expected specificity.")] = None,
    half_width: Annotated[str | None, _option("Half the wanted width of their confidence intervals.")] = None,
    min_sensitivity: Annotated[str | None, _option("The goal that sensitivity must be shown to exceed.")] = None,
    min_specificity: Annotated[str | None, _option("The goal that specificity must be shown to exceed.")] = None,
    auc: Annotated[str | None, _option("Expected AUC.")] = None,
    null_auc: Annotated[str | None, _option("The value to tell it apart from. Default: 0.5.")] = None,
    second_auc: Annotated[str | None, _option("Expected AUC of a second test in the same participants.")] = None,
    correlation: Annotated[str | None, _option("Between the two estimated AUCs. 0 is the cautious choice.")] = None,
    prevalence: Annotated[str | None, _option("Expected share of participants with the condition.")] = None,
    controls_per_case: Annotated[str | None, _option("In place of --prevalence, in a case-control study.")] = None,
    confidence: Annotated[str | None, _option("Confidence level for --half-width. Default: 0.95.")] = None,
    power: Annotated[str | None, _option("Default: 0.8.")] = None,
    alpha: Annotated[str | None, _option("Type I error rate. Default: 0.05.")] = None,
    sides: Annotated[str | None, _option("1 or 2. Default: 2.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Plan for Clopper–Pearson intervals, not Wilson’s.")] = False,
) -> None:
    """Work out a sample size, and print a sentence for the protocol.

    For example: rocreport plan --sensitivity 0.9 --half-width 0.1 --prevalence 0.2
    """
    import re

    from rocreport.analyses import planning
    from rocreport.cli.terminal import say
    from rocreport.errors import Fault, InputError
    from rocreport.report.wording import plan_sentence
    from rocreport.study.load import validated
    from rocreport.study.model import AnalysisSettings
    from rocreport.study.planning import SampleSize

    given = {key: value for key, value in context.params.items() if value is not None and key != "exact"}
    try:
        inputs = validated(SampleSize, given)
    except InputError as error:
        names, faults = "|".join(context.params), error.faults
        keys = re.compile(rf"`({names})`|^({names})\b")
        messages = (keys.sub(lambda key: "--" + key[0].strip("`").replace("_", "-"), fault.message) for fault in faults)
        raise InputError(*map(Fault, messages), Fault("See: rocreport plan --help")) from None
    say(plan_sentence(planning.plan(inputs, "exact" if exact else "wilson")))
    say()
    say("To report it under STARD item 18, add this to the study file:", "dim")
    say(f"sample_size: {{{', '.join(f'{key}: {getattr(inputs, key)}' for key in given)}}}")
    # The report delivers the plan only if its intervals are the ones planned for.
    settings = ["proportion_interval: exact"] if exact else []
    levels = {inputs.confidence} if inputs.half_width else set()
    if inputs.min_sensitivity or inputs.min_specificity or inputs.auc:
        levels.add(1 - 2 * inputs.alpha / inputs.sides)
    if len(levels) == 1 and (level := levels.pop()) != AnalysisSettings().confidence:
        settings.append(f"confidence: {level}")
    if settings:
        say(f"analysis: {{{', '.join(settings)}}}")
