"""The numbers that a reader sees in the PDF and the Word file are those of results.json."""

import json
import re

import pytest

from tests.built import EXAMPLES, built_example, pdf_text, word_part, word_text

pytestmark = pytest.mark.slow

NUMBER = r"[<>]?−?(?:\d[\d,]*(?:\.\d+)?|∞)"
ESTIMATE = re.compile(rf"(?<![\w.])({NUMBER})%? \((?:95% CI )?({NUMBER})%? to ({NUMBER})%?[);]")
FRACTION = re.compile(r"(?<![\w./])(?!21/3\b)(\d[\d,]*)/(\d[\d,]*\d|\d)(?![\w/])")  # not 2 to the power 1/3
MEASURES = ("sensitivity", "specificity", "positive_agreement", "negative_agreement", "ppv", "npv")


def rounds_to(value, printed):
    """Independent of the report's own formatting: within half a unit of the last printed digit."""
    digits = printed.replace(",", "").replace("−", "-").replace("∞", "inf")
    if digits[0] in "<>":
        return value < float(digits[1:]) if digits[0] == "<" else value > float(digits[1:])
    return value == float(digits) or abs(value - float(digits)) <= 0.500001 * 10 ** -len(digits.partition(".")[2])


def shows(estimate, printed):
    values = [float(estimate[key]) for key in ("value", "low", "high")]
    return any(all(map(rounds_to, [scale * value for value in values], printed)) for scale in (1, 100))


def mappings(node):
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from mappings(child)


def has_limits(node):
    return bool(node) and all(node.get(key) is not None for key in ("value", "low", "high"))


def unfounded(text, results):
    """The printed estimates and fractions that results.json does not hold."""
    estimates = list(filter(has_limits, mappings(results)))
    estimates += [
        {"value": n["median"], "low": n["lower_quartile"], "high": n["upper_quartile"]}
        for n in mappings(results)
        if n.get("median") is not None
    ]
    fractions = {(node.get("count"), node.get("total")) for node in mappings(results)}
    return [
        *(printed for printed in ESTIMATE.findall(text) if not any(shows(estimate, printed) for estimate in estimates)),
        *(pair for pair in FRACTION.findall(text) if tuple(int(n.replace(",", "")) for n in pair) not in fractions),
    ]


def unprinted(text, results):
    """The main estimates of results.json that the text lacks."""
    printed = set(ESTIMATE.findall(text))
    for test in results["tests"]:
        # The standard report gives no 2×2 measures for the two secondary criteria that every test has by default.
        first, *others = test["cutoffs"]
        shown = [first, *(cutoff for cutoff in others if cutoff["criterion"] not in ("closest", "cost"))]
        shown = [cutoff.get("cross_validated", cutoff) for cutoff in shown]
        main = [test["auc"], *(cutoff.get(measure) for cutoff in shown for measure in MEASURES)]
        for estimate in filter(None, main):
            if has_limits(estimate):
                found = any(shows(estimate, triple) for triple in printed)
            else:
                numbers = re.findall(r"\d\.\d\d+|\d+(?:\.\d+)?(?=%)", text)
                found = any(rounds_to(scale * estimate["value"], number) for number in numbers for scale in (1, 100))
            yield from [] if found else [estimate]


def read_back(folder, name):
    text = pdf_text(folder / name) if name.endswith(".pdf") else word_text(word_part(folder / name))
    return text, json.loads((folder / "results.json").read_bytes())


@pytest.mark.parametrize("name", ["report.pdf", "report.docx"])
@pytest.mark.parametrize("stem", EXAMPLES)
def test_printed_numbers_match_the_results(stem, name, tmp_path_factory):
    text, results = read_back(built_example(stem, tmp_path_factory), name)
    assert unfounded(text, results) == []
    assert list(unprinted(text, results)) == []


def test_a_number_that_is_off_by_one_digit_is_found(tmp_path_factory):
    text, results = read_back(built_example("fda_agreement", tmp_path_factory), "report.docx")
    agreement = results["tests"][0]["cutoffs"][0]["positive_agreement"]
    agreement["low"] += 0.01
    agreement["count"] += 1
    assert {("91", "79", "96"), ("40", "44")} <= set(unfounded(text, results))
    assert list(unprinted(text, results)) == [agreement]
