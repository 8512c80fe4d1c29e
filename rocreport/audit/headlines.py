"""The figures that a paper would quote, read from results.json and worded and rounded as the report does."""

from collections.abc import Iterator

from rocreport.audit.compare.records import Record
from rocreport.report import formatting
from rocreport.report.terms import builtin_terms
from rocreport.results.serialise import agreement_name
from rocreport.stats.estimate import Estimate, Method


class UnreadableResultsError(Exception):
    """A results.json lacks a headline figure, or holds it in another form than this release writes."""


def moved_headlines(old: Record, new: Record) -> list[tuple[str, str, str]]:
    """The name, and the old and new text, of each figure that would be printed differently."""
    before, after = dict(headlines(old)), dict(headlines(new))
    rows = [(name, before.get(name, formatting.ABSENT), after.get(name, formatting.ABSENT)) for name in after | before]
    return [(name, old_text, new_text) for name, old_text, new_text in rows if old_text != new_text]


def headlines(results: Record) -> list[tuple[str, str]]:
    """The name and the text of each figure."""
    try:
        return list(_of_study(results))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise UnreadableResultsError(repr(error)) from error


def _of_study(results: Record) -> Iterator[tuple[str, str]]:
    terms = builtin_terms()
    is_agreement = any("positive_agreement" in cutoff for test in results["tests"] for cutoff in test["cutoffs"])
    words = terms["terms"] | (terms["comparator"] if is_agreement else {})
    if people := results["participants"]:
        yield "Eligible participants", formatting.count(people["eligible"])
        yield f"Participants {words['cases']}", formatting.count(people["positive"])
        yield f"Participants {words['controls']}", formatting.count(people["negative"])
    for test in results["tests"]:
        for rows in (test, *test.get("validation_sets", ())):
            label = test["label"] if rows is test else f"{test['label']}, {rows['name']}"
            yield from ((f"{label}: {name}", text) for name, text in _of_test(rows, words))
    for analysis in results.get("secondary", ()):
        for test in analysis["tests"]:
            yield from ((f"{analysis['name']}, {test['label']}: {name}", text) for name, text in _of_test(test, words))
    yield from _of_comparisons(results, words)


def _of_comparisons(results: Record, words: dict[str, str]) -> Iterator[tuple[str, str]]:
    labels = {test["name"]: test["label"] for test in results["tests"]}
    for pair in results["comparisons"]:
        set_names = [f", {rows['name']}" for rows in results["tests"][0].get("validation_sets", ())]
        in_sets = zip(pair.get("validation_sets", ()), set_names, strict=False)
        for rows, among in ((pair, ""), (pair["validation"], f", {words['validation']}"), *in_sets):
            if rows and rows["auc_difference"]:
                name = f"{labels[pair['first']]} minus {labels[pair['second']]}"
                yield f"{name}: AUC{among}", _estimate(rows["auc_difference"], "share3")
                yield f"{name}: P{among}", formatting.p_value(rows["p"])


def _of_test(test: Record, words: dict[str, str]) -> Iterator[tuple[str, str]]:
    """From the validation rows where there are any, as on page 1."""
    rows, primary = test["validation"] or test, test["cutoffs"][0]
    among = f", {words['validation']}" if test["validation"] else ""
    is_partly_verified = (primary["validation"] or primary)["verification_corrected"]
    observed = f", {words['complete_case']}" if is_partly_verified else ""
    if rows["auc"]:
        yield f"AUC{among}{observed}", _estimate(rows["auc"], "share")
    if corrected := (rows.get("verification_corrected") or {}).get("auc"):
        yield f"AUC{among}, {words['verification']}", _estimate(corrected, "share")
    if adjusted := rows.get("adjusted_auc"):
        yield f"adjusted AUC{among}", _estimate(adjusted, "share")
    if model := test.get("model"):
        yield words["intercept"], formatting.exact(model["printed_intercept"])
        for term in model["coefficients"]:
            name_parts = filter(None, (words["coefficient"], term["label"], term["level"]))
            yield " ".join(name_parts), formatting.exact(term["printed"])
    for name in ("intercept", "slope"):
        if estimate := rows.get("calibration", {}).get(name):
            yield f"calibration {words[name]}{among}", _estimate(estimate, "decimal")
    on_first_page = 2 if test.get("zones") else 1
    for cutoff in test["cutoffs"][:on_first_page]:
        zone = f"{words[cutoff['zone']]}, " if "zone" in cutoff else ""
        yield zone + words["rule"], _rule(cutoff, test["unit"])
        yield from ((zone + name, text) for name, text in _rates(test, cutoff, words, among, observed))


def _rule(rule: Record, unit: str) -> str:
    if "groups" in rule:
        return ", ".join(f"{_rule(group, unit)} ({group['name']})" for group in rule["groups"])
    operator, value = formatting.OPERATORS.get(rule["operator"], ""), rule.get("formula", rule["value"])
    return str(rule["calls"] or formatting.with_unit(f"{operator} {formatting.exact(value)}".strip(), unit))


def _rates(test: Record, cutoff: Record, words: dict[str, str], among: str, observed: str) -> Iterator[tuple[str, str]]:
    table = cutoff["validation"] or cutoff
    optimism = None if test["validation"] else cutoff["corrected"]
    uncorrected = observed or (f", {words['sample']}" if optimism else "")
    for basis, rates in (
        (f"{among}, {words['verification']}", table["verification_corrected"]),
        (f", {words['optimism']}", optimism),
        (among + uncorrected, table),
    ):
        for measure in ("sensitivity", "specificity"):
            if rates and (estimate := rates.get(measure) or rates.get(agreement_name(measure))):
                yield words[measure] + basis, _estimate(estimate, "percent")


def _estimate(record: Record, style: str) -> str:
    value, low, high = (None if record[key] is None else float(record[key]) for key in ("value", "low", "high"))
    return formatting.with_limits(None if value is None else Estimate(value, low, high, Method.POINT), style)
