"""Cut-offs and their criteria, in words."""

from dataclasses import dataclass, fields

from rocreport.report import formatting
from rocreport.report.terms import Words
from rocreport.results.cutoffs import Cutoff, GroupRule, Rule
from rocreport.results.decisions import ResultInterval
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import StateCounts

Limit = float | str | None
# A rule that varies and takes more characters than this is given in full only in Methods and the table of cut-offs.
_LONGEST_RULE = 110


@dataclass(frozen=True)
class Arm:
    """Those with one kind of usable result. `term` names it, and `rule` says which results those are."""

    term: str
    rule: str
    counts: StateCounts


def rule_text(
    test: Evaluation, rule: Rule | None = None, *, negative: bool = False, room: float = _LONGEST_RULE
) -> str:
    """A rule of this test, by default its primary one, with the unit; or else what it calls `negative`.

    It is empty for a binary test whose positive result is a mere code, which the provenance gives.
    """
    rule = rule or test.primary
    if test.kind == "binary":
        label = str(rule.value)
        is_mere = label.lower() == "positive" or (formatting.is_code(label) and " " not in label)
        return "" if is_mere else formatting.quoted(label)
    text = formatting.rule(formatting.opposite(rule) if negative else rule, test.unit)
    if not rule.varies or len(text) <= room:
        return text
    operator, *others = {each.operator for each in rule.groups or (rule,)}
    if operator is None or others:
        sign = "short of" if negative else "meeting"
    else:
        sign = formatting.OPERATORS[formatting.OPPOSITES[operator] if negative else operator]
    return f"{sign} the cut-off " + (f"for their {rule.by}" if rule.by else "from the formula")


def with_rule(words: Words, test: Evaluation, rule: Rule) -> str:
    """The test's label and the rule, as a heading within a table."""
    if rule.calls:
        return f"{test.label}, {rule.calls} {words['positive']}"
    text = rule_text(test, rule)
    return f"{test.label}, {words['rule']} {text}" if text else test.label


def arms(test: Evaluation) -> list[Arm]:
    """Negative and positive or, for a test with zones, the three of them. The points of a curve have none."""
    if (flow := test.counts.flow) is None:
        return []
    if zones := test.zones:
        rule_out, rule_in = test.primary_cutoffs
        return [
            Arm("ruled_out", rule_text(test, rule_out, negative=True), zones.rule_out.states),
            Arm("grey_zone", "", zones.grey.states),
            Arm("ruled_in", rule_text(test, rule_in), zones.rule_in.states),
        ]
    is_told = test.kind != "binary" and not test.primary.calls
    negative, positive = (rule_text(test, negative=True), rule_text(test)) if is_told else ("", "")
    return [Arm("negative", negative, flow.negative), Arm("positive", positive, flow.positive)]


def arm_text(words: Words, arm: Arm) -> str:
    return ", ".join(filter(None, (formatting.capital(words[arm.term]), arm.rule)))


def criterion_text(words: Words, cutoff: Cutoff) -> str:
    def of_part(part: Cutoff | GroupRule) -> str:
        if part.criterion == "prespecified":
            return words[{True: "prespecified", False: "settled_afterwards", None: "stated"}[cutoff.prespecified]]
        name = words["least_cost" if part.criterion == "cost" else part.criterion]
        return name if part.minimum is None else f"{name} {formatting.stated_percent(part.minimum)}"

    if not cutoff.groups or cutoff.typed:
        return of_part(cutoff)
    return f"{formatting.listed(dict.fromkeys(map(of_part, cutoff.groups)), 'or')}, {words['by']} {cutoff.by}"


def criteria_text(words: Words, tests: tuple[Evaluation, ...]) -> str:
    """The criteria that chose the cut-offs in these tests' primary rules, each once."""
    chosen = (cutoff for test in tests for cutoff in test.primary_cutoffs if not cutoff.typed)
    return "; ".join(dict.fromkeys(criterion_text(words, cutoff) for cutoff in chosen))


def range_text(test: Evaluation, low: Limit, high: Limit, words: Words, unit: bool = True) -> str:
    """A range of cut-offs. An open end is named and never given, since it is some participant's value."""
    suffix = test.unit if unit else ""
    start = words["lowest"] if low is None else formatting.exact(low)
    if high is None:
        return f"{start if low is None else formatting.with_unit(start, suffix)} to {words['highest']}"
    end = formatting.with_unit(formatting.exact(high), suffix)
    return end if low == high else f"{start} to {end}"


def interval_text(test: Evaluation, interval: ResultInterval) -> str:
    """The results in one interval, such as `≥ 2 and < 4 ng/mL`."""
    bounds = [formatting.rule(interval.start)] if interval.start else []
    bounds += [formatting.rule(formatting.opposite(interval.end))] if interval.end else []
    return formatting.with_unit(formatting.listed(bounds[::-1] if test.direction == "lower" else bounds), test.unit)


def same_rule(first: Rule, second: Rule) -> bool:
    return all(getattr(first, field.name) == getattr(second, field.name) for field in fields(Rule))


def distinct_cutoffs(test: Evaluation) -> list[Cutoff]:
    """The cut-offs in order, without any that came to the same rule as an earlier one."""
    cutoffs = test.cutoffs
    return [cutoff for i, cutoff in enumerate(cutoffs) if not any(same_rule(cutoff, other) for other in cutoffs[:i])]


def head_count(cutoff: Cutoff, measure: str, words: Words) -> str:
    """The people behind a weighted sensitivity or specificity, which is not their quotient."""
    right, wrong = (cutoff.tp, cutoff.fn) if measure == "sensitivity" else (cutoff.tn, cutoff.fp)
    return f"{formatting.count(right)} {words['of']} {formatting.count((right or 0) + (wrong or 0))}"
