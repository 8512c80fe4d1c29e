"""Writes the R script that lets an auditor check the main results without trusting this program."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import count, takewhile

from rocreport.build.pipeline import Analysed
from rocreport.build.records import ledger_columns
from rocreport.results.cutoffs import Rule
from rocreport.results.evaluation import Evaluation
from rocreport.results.models import Model
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import Secondary


def r_script(analysed: Analysed) -> bytes:
    study = analysed.results.study
    if study.state is None:
        return b'cat("This study holds the points of a curve and no participants, so there is nothing to count.\\n")\n'
    # By position, since R would read a heading differently in each locale.
    positions = {name: place for place, (name, _) in enumerate(ledger_columns(analysed.loaded), start=1)}
    tests = {test.name: test for test in study.tests}
    checks = ["\n".join(_test_checks(tests[each.name], each, positions)) for each in analysed.results.tests]
    for number, (entry, found) in enumerate(zip(study.secondary, analysed.results.secondary, strict=True), 1):
        checks += ["\n".join(_test_checks(tests[each.name], each, positions, entry, number)) for each in found.tests]
    frame = files("rocreport.audit").joinpath("check.R").read_text(encoding="utf-8")
    return frame.replace("# CHECKS", "\n\n".join(checks)).encode("ascii")


def _test_checks(
    test: IndexTest, result: Evaluation, positions: Mapping[str, int], entry: Secondary | None = None, number: int = 0
) -> Iterator[str]:
    """`number` is that of the secondary analysis `entry`."""
    own = f"secondary {number} {test.name}" if entry and entry.choose_again and test.model else test.name
    column, state = positions[f"{own} value"], positions.get(f"secondary {number} state")
    is_lower = test.direction == "lower"
    requests = test.cutoff_requests(has_costs=True)
    calls = [
        _called(test, cutoff, positions.get(f"{test.name} {request.column}", 0))
        for cutoff, request in zip(result.cutoffs, requests, strict=False)
    ]
    sets = {'"development"': result, '"validation"': result.validation} if result.validation else {"NULL": result}
    sets |= {f'"validation {number}"': found for number, found in enumerate(result.validation_sets, start=1)}
    for rows, found in sets.items():
        name = (f"{entry.name}, " if entry else "") + test.name + (f" ({rows[1:-1]})" if found is not result else "")
        among = rows + (f", ledger[[{state}]]" if entry else "")
        if entry and entry.per:
            among += f", which.{'min' if is_lower else 'max'}"
        selection = f"people <- {'clusters' if entry and entry.per else 'participants'}({{}}, {among})"
        yield selection.format(column)
        if "reader" in positions:
            yield from _reader_checks(name, test, found, calls, positions["reader"])
            if found.design.readers:
                continue
        if (risks := found.risk.calibration) and risks.slope and not risks.n_certain:
            yield f"check_slope({_string(name)}, people, {risks.slope.value:.11f})"
        if found.is_cross_validated:
            if found.model and not (entry and entry.per):
                area = f"{_direction(test)}, {found.model.curve_auc:.11f}"
                yield f"check_auc({_string(f'{name} cross-validated')}, people, {area})"
            yield selection.format(positions[f"{own} equation"])
            if found.model and not entry:
                yield from _model_checks(test.name, found.model, positions)
        elif found.auc and not found.design.has_sampling_weights:
            yield f"check_auc({_string(name)}, people, {_direction(test)}, {found.auc.value:.11f})"
        # The ledger has the weights for verification of the main analysis, within each set that is reported.
        if found.design.has_sampling_weights or not (entry or (result.validation_sets and found is result.validation)):
            yield from _weighted_checks(name, test, found, calls, positions.get("weight", 0))
        if found.adjusted.adjusted_auc:
            covariates = (positions.get(f"{test.name} covariate {number}") for number in count(1))
            columns = ", ".join(map(str, takewhile(bool, covariates)))
            arguments = f"people, c({columns}), {_direction(test)}, {found.adjusted.adjusted_auc.value:.11f}"
            arguments += f", {str(test.probability).upper()}"
            yield f"check_adjusted_auc({_string(name)}, {arguments})"
        for called, table in zip(calls, (each.counted for each in found.cutoffs), strict=True):
            rule = f"by {table.by or 'formula'}" if table.varies else _rule(test, table)
            counts = f"c({table.tp}, {table.fp}, {table.fn}, {table.tn})"
            yield f"check_table({_string(f'{name} {rule}')}, people, {called}, {counts})"
        if zones := found.zones:
            grey = f"sum(({calls[0]}) & !({calls[1]}))"
            counted = zones.grey.states.positive + zones.grey.states.negative
            yield f"compare({_string(f'{name} grey zone')}, {grey}, {counted})"


def _model_checks(name: str, model: Model, positions: Mapping[str, int]) -> Iterator[str]:
    """The printed equation gives the ledger's results, and `glm` the coefficients unless they are penalised."""
    places = ", ".join(str(positions[f"{name} term {place}"]) for place, _ in enumerate(model.coefficients, 1))
    start = f"{_string(name)}, people, c({places})"
    printed = ", ".join(map(repr, (model.printed_intercept, *(each.printed for each in model.coefficients))))
    yield f"check_equation({start}, c({printed}))"
    if not model.firth:
        yield f"check_coefficients({start}, c({', '.join(repr(each.value) for each in model.coefficients)}))"


def _direction(test: IndexTest) -> str:
    return '">"' if test.direction == "lower" else '"<"'


def _weighted_checks(name: str, test: IndexTest, found: Evaluation, calls: Sequence[str], column: int) -> Iterator[str]:
    start = f"{_string(name)}, people, own(people, {column})"
    if not (found.design.has_sampling_weights or found.design.verification_corrected):
        return
    if auc := found.headline.auc:
        yield f"check_weighted_auc({start}, {_direction(test)}, {auc.value:.11f})"
    for called, cutoff in zip(calls, found.cutoffs, strict=True):
        if rates := cutoff.unbiased_rates:
            yield f"check_rates({start}, {called}, c({rates[0]:.11f}, {rates[1]:.11f}))"


def _reader_checks(name: str, test: IndexTest, found: Evaluation, calls: Sequence[str], column: int) -> Iterator[str]:
    """Leaves `people` as the first reader's cases, which serve for a test that has no readers."""
    if not (found.counts.n_positive or found.counts.n_negative):
        yield f"compare({_string(f'{name} readings')}, nrow(people), 0)"
        return
    for called, cutoff in zip(calls, found.cutoffs, strict=True):
        if found.design.readers and cutoff.sensitivity and cutoff.specificity:
            means = f"c({cutoff.sensitivity.value:.11f}, {cutoff.specificity.value:.11f})"
            yield f"check_rates({_string(f'{name} {_rule(test, cutoff)}, mean')}, people, 1, {called}, {means})"
    yield f"by_reader <- split(people, own(people, {column}))"
    for number, reader in enumerate(found.design.readers, 1):
        own = _string(f"{name}, reader {number}")
        yield f"people <- by_reader[[{number}]]"
        if reader.auc:
            yield f"check_auc({own}, people, {_direction(test)}, {reader.auc.value:.11f})"
        yield f"check_table({own}, people, {calls[0]}, c({reader.tp}, {reader.fp}, {reader.fn}, {reader.tn}))"
    if found.design.readers and found.auc:
        areas = f"sapply(by_reader, auc_of, {_direction(test)})"
        yield f"compare({_string(f'{name} mean AUC')}, mean({areas}), {found.auc.value:.11f})"
    yield "people <- by_reader[[1]]"


def _called(test: IndexTest, rule: Rule, column: int) -> str:
    """Whom the rule calls positive, in R. `column` is that of a rule that varies."""
    if rule.formula:
        return f"people$value {rule.operator} own(people, {column})"
    groups = (f"(own(people, {column}) == {code} & {_called(test, each, 0)})" for code, each in enumerate(rule.groups))
    return " | ".join(groups) or f"people$value {_rule(test, rule)}"


def _rule(test: IndexTest, rule: Rule) -> str:
    """On the scale of the ledger's values."""
    if test.kind == "binary":
        return "== 1"
    if rule.value is None:
        return ">= -Inf" if rule.calls == "everyone" else "> Inf"
    return f"{rule.operator} {test.position(str(rule.value))!r}"


def _string(text: str) -> str:
    """Escaped down to plain ASCII, so that no label can end the string or depend on R's locale."""
    escaped = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c) or 32:x}}}" for c in text)
    return f'"{"".join(escaped)}"'
