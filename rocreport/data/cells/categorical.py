"""The columns whose labels the study declares: the reference standard, and binary and ordinal tests."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.labels import NO_RESULT, YES, LabelColumn, read_labels, refuse_merge_into_one
from rocreport.data.cohort import Readings, Status, Truth
from rocreport.data.table import CuresOfValue, DataColumn
from rocreport.errors import Cure, Fault, InputError, KeyPath
from rocreport.stats.arrays import Floats, Mask
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import State
from rocreport.study.spelling import cased_key, label_key, listed, quoted, respelling, suggestion

_MOST_SHOWN = 8
_WORD = re.compile(r"[^\W_]+|[<>=+]+|-(?![^\W\d])")  # a sign counts as a word, and a hyphen does not
AFFIRMATIVE = YES | {"+", "++", "+++", "+ve", "pos", "positive", "present", "detected", "reactive"}
_NEGATION = re.compile(r"\b(no|non|not|never|without|neg\w*|absent|free|excluded|ruled)\b|less\b")
_NO_ANSWER = re.compile(r"\?+|equivocal|inconclusive|unclear|unsure|uncertain|borderline|pending")


def read_truth(labels: LabelColumn, state: State, missing_codes: Sequence[str]) -> NDArray[np.int8]:
    if "0" in map(label_key, missing_codes) and not state.negative and _holds_only_0_and_1(labels):
        # The code is for other columns, such as a blood pressure of 0. Here it would leave a single state.
        missing_codes = [code for code in missing_codes if label_key(code) != "0"]
    classes = _two_classes(labels, state, missing_codes, ("state",))
    truth = np.select(classes, [Truth.POSITIVE, Truth.NEGATIVE, Truth.INDETERMINATE], Truth.UNVERIFIED)
    return truth.astype(np.int8)[labels.codes]


def _holds_only_0_and_1(labels: LabelColumn) -> bool:
    """In the whole file, since an exclusion may have removed a third value."""
    whole = read_labels(labels.column.whole) if labels.column.whole else labels
    return {key for key, is_missing in zip(whole.keys, whole.missing(()), strict=True) if not is_missing} == {"0", "1"}


def read_binary(labels: LabelColumn, test: IndexTest, missing_codes: Sequence[str], key: KeyPath) -> Readings:
    positive, negative, indeterminate = _two_classes(labels, test, missing_codes, key)
    return _readings(labels, np.select([positive, negative], [1.0, 0.0], np.nan), indeterminate)


def read_ordinal(labels: LabelColumn, test: IndexTest, missing_codes: Sequence[str], key: KeyPath) -> Readings:
    levels = [labels.matching([level], (*key, "levels")) for level in test.levels]
    indeterminate = labels.matching(test.indeterminate, (*key, "indeterminate"))
    _refuse_overlap(labels, [*levels, indeterminate], key)
    unnamed = labels.groups(~np.any([*levels, indeterminate, labels.missing(missing_codes)], axis=0))
    if unnamed:
        cures = partial(_level_cures, labels.column, test, key)
        problem = "is not one of the levels. If it is another, add it to the test's levels."
        raise InputError(*_unnamed_faults(labels, unnamed, test.levels, problem, cures))
    return _readings(labels, np.select(levels, np.arange(len(levels), dtype=float).tolist(), np.nan), indeterminate)


def _level_cures(column: DataColumn, test: IndexTest, key: KeyPath, label: str) -> Iterator[Cure]:
    places = (f"below {quoted(test.levels[0])}", *(f"just above {quoted(level)}" for level in test.levels))
    for index, place in enumerate(places):
        levels = (*test.levels[:index], label, *test.levels[index:])
        yield Cure.setting(f"It is a level, {place}", (*key, "levels"), levels, is_in_message=True)
    yield from column.as_no_result(label, key)


def _class_cures(column: DataColumn, declared: State | IndexTest, key: KeyPath, label: str) -> Iterator[Cure]:
    is_state = isinstance(declared, State)
    for side, presence in (("positive", "present"), ("negative", "absent")):
        meaning = f"means that the condition is {presence}" if is_state else f"is a {side} result"
        yield Cure.listing(f"{quoted(label)} {meaning}", (*key, side), label)
    yield from column.as_no_result(label, key)
    if isinstance(declared, State) or not declared.where:  # an exclusion cannot pick rows of a long layout
        rule = {"column": declared.column, "values": label, "reason": f"{column.name} is {label}"}
        yield Cure.listing("These people are excluded", ("exclude",), rule)


def may_mean_no_result(key: str) -> bool:
    return bool(NO_RESULT.fullmatch(key) or _NO_ANSWER.fullmatch(key))


def absent_label(
    labels: LabelColumn, label: str, missing_codes: Sequence[str], key: KeyPath, advice: str = ""
) -> Fault:
    present = list(labels.groups(~labels.missing(missing_codes)))
    holds = f"It holds {listed(present)}.{suggestion(label, present)}" if present else "It is empty."
    if "," in label:
        holds += " Put several values in brackets: [a, b]."
    if threshold := re.fullmatch(r"([<>]=?)(-?[\d.]+)", label_key(label)):
        name = labels.column.name if labels.column.name.isidentifier() else f"`{labels.column.name}`"
        holds += (
            f' For a threshold, define variables: {{met: {{formula: "{name} {threshold[1]} {threshold[2]}"}}}}, '
            "and use the column met, which holds yes or no."
        )
    message = f"No row has {quoted(label)} in column {quoted(labels.column.name)}. {holds}{advice}"
    return Fault(message, key=key, cures=respelling(label, present, key))


def _readings(labels: LabelColumn, value: Floats, indeterminate: Mask) -> Readings:
    status = np.select([indeterminate, np.isnan(value)], [Status.INDETERMINATE, Status.MISSING], Status.USABLE)
    return Readings(value[labels.codes], status.astype(np.int8)[labels.codes])


def _two_classes(
    labels: LabelColumn, declared: State | IndexTest, missing_codes: Sequence[str], key: KeyPath
) -> list[Mask]:
    """Masks over the distinct cells for positive, negative and indeterminate. Any other cell is missing."""
    names = ("positive", "negative", "indeterminate")
    positive, negative, indeterminate = (labels.matching(getattr(declared, name), (*key, name)) for name in names)
    _refuse_overlap(labels, [positive, negative, indeterminate], key)
    rest = ~(positive | negative | indeterminate | labels.missing(missing_codes))
    unnamed, cures = labels.groups(rest), partial(_class_cures, labels.column, declared, key)
    is_state = isinstance(declared, State)
    # A test may truly never be positive, but only naming every value shows that this is no misspelling.
    if (is_state or unnamed) and not _is_in_file(labels, declared.positive, key):
        advice = "" if is_state else " If no result is positive, name the negative ones under negative."
        raise InputError(absent_label(labels, declared.positive[0], missing_codes, (*key, "positive"), advice))
    if not declared.negative and len(unnamed) == 1 and negative.sum() == 0:
        _refuse_misspelt(labels, declared.positive, missing_codes, (*key, "positive"), next(iter(unnamed)))
        _refuse_doubtful_negative(labels, declared.positive, next(iter(unnamed)), rest, cures)
        return [positive, rest, indeterminate]
    if not declared.negative and not unnamed and not indeterminate.any():
        _refuse_all_positive_by_case(labels, declared.positive, positive, (*key, "positive"))
    if unnamed:
        raise InputError(*_undeclared(labels, unnamed, declared, cures))
    return [positive, negative, indeterminate]


def _is_in_file(labels: LabelColumn, wanted: Sequence[str], key: KeyPath) -> bool:
    """Whether any row has one of these labels, even one that is not analysed."""
    whole = labels.column.whole
    return bool(labels.matching(wanted, key).any() or (whole and read_labels(whole).matching(wanted, key).any()))


def _refuse_misspelt(
    labels: LabelColumn, positives: Sequence[str], missing_codes: Sequence[str], key: KeyPath, other: str
) -> None:
    """The one remaining value is taken as negative, so it must not be a positive one that the study misspells."""
    for label in positives:
        if suggestion(label, [other]) and not _is_in_file(labels, [label], key):
            advice = " If not, name that value under negative."
            raise InputError(absent_label(labels, label, missing_codes, key, advice))


def _refuse_doubtful_negative(
    labels: LabelColumn, positives: Sequence[str], other: str, cells: Mask, cures: CuresOfValue
) -> None:
    """The one remaining value is taken as negative, so it must not look like the positive one, or like no result."""
    key, has_blanks = label_key(other), "" in labels.keys
    if like := next((label for label in positives if may_mean_the_same(label_key(label), key, has_blanks)), None):
        doubt = f"may be another way of writing {quoted(like)}"
    elif may_mean_no_result(key):
        doubt = "may mean that there is no result"
    else:
        return
    message = f"{quoted(other)} would count as negative, but {doubt}."
    if has_blanks:
        message += ' If a blank means negative, write negative: "".'
    raise InputError(labels.column.fault(cells[labels.codes], message, cures(other)))


def may_mean_the_same(positive: str, other: str, has_blanks: bool) -> bool:
    """With other punctuation, shortened, mistyped, as another word for yes, or with a remark added."""
    first, second = (_WORD.findall(key) for key in (positive, other))
    short, long = sorted(("".join(first), "".join(second)), key=len)
    if short == long or {short, long} <= AFFIRMATIVE:
        return True
    is_negated = "-" in (*first, *second) or _NEGATION.search(f"{positive} {other}")
    if is_negated or re.findall(r"\d+", short) != re.findall(r"\d+", long):
        return False
    if len(first) != len(second):
        # Only blanks could stand for the negatives. Without them, the added word may be "not" in another language.
        return has_blanks and set(first) < set(second)
    return all(_is_same_word(*sorted(pair, key=len)) for pair in zip(first, second, strict=True))


def _is_same_word(short: str, long: str) -> bool:
    """Cut short, or with one letter wrong. Not the first or the last, which make opposites such as "atypical"."""
    is_cut_short = long.startswith(short) and len(long) > 2 and long.removeprefix(short) not in ("east", "west")
    if short == long or is_cut_short:
        return True
    in_common = sum(block.size for block in SequenceMatcher(None, short, long).get_matching_blocks())
    has_same_ends = (short[:1], short[-1:]) == (long[:1], long[-1:])
    return len(short) > 4 and has_same_ends and in_common >= len(long) - 1


def _refuse_all_positive_by_case(labels: LabelColumn, positives: Sequence[str], cells: Mask, key: KeyPath) -> None:
    if not {cased_key(labels.spellings[at]) for at in np.flatnonzero(cells)} <= set(map(cased_key, positives)):
        refuse_merge_into_one(labels, cells, "List each spelling under positive or negative.", key)


def _undeclared(
    labels: LabelColumn, unnamed: dict[str, list[int]], declared: State | IndexTest, cures: CuresOfValue
) -> list[Fault]:
    if declared.negative:
        named = (*declared.positive, *declared.negative, *declared.indeterminate)
        return _unnamed_faults(labels, unnamed, named, "is a value that the study does not name.", cures)
    sizes = np.bincount(labels.codes)
    rarest = min(unnamed, key=lambda name: sizes[unnamed[name]].sum())
    message = f"Besides the positive value, the column holds {listed(list(unnamed))}. Say what each of them means."
    return [_fault_at(labels, unnamed[rarest], message, cures(rarest))]


def _unnamed_faults(
    labels: LabelColumn, unnamed: dict[str, list[int]], named: Sequence[str], problem: str, cures: CuresOfValue
) -> list[Fault]:
    return [
        _fault_at(labels, cells, f"{quoted(name)} {problem}{suggestion(name, named)}", cures(name))
        for name, cells in list(unnamed.items())[:_MOST_SHOWN]
    ]


def _fault_at(labels: LabelColumn, cells: list[int], message: str, cures: Iterable[Cure]) -> Fault:
    rows = np.isin(labels.codes, cells)
    return labels.column.fault(rows, message, (*cures, *labels.column.skipping(rows)))


def _refuse_overlap(labels: LabelColumn, classes: list[Mask], key: KeyPath) -> None:
    for index in np.flatnonzero(np.sum(classes, axis=0) > 1).tolist():
        both = f"{quoted(labels.cells[index])} and {quoted(labels.spellings[index])}"
        raise InputError(Fault(f"{both} are the code and the label of one value. Name it only once.", key=key))
