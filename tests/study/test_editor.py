import random
import re
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from rocreport.errors import Edit, InputError
from rocreport.study.editor import edited
from rocreport.study.load import parse_study
from rocreport.study.syntax import read_yaml

EXAMPLES = sorted((Path(__file__).parents[2] / "studies").glob("*.yaml"))
TEXTS = [
    *("yes", "007", "a: b", "#", "a #1", "", " a ", "-", "- a", "> 5", "1 2", "1,5", "[a]", "{a}", "*a", "&a", "!a"),
    *("it's", '"a"', "“a”", "“a", "a\tb", "a\nb", "a\r", "C:\\data", "a,\xa0b", "?", "~", "null", "---", "...", "5%"),
    *("%a", "|", "@", "`a`", "阳性", "\U0001f600", "\U000e0001", "a\u2028b", "a\x85b", "\ufeff", "\x7f", "-1.5", "a:"),
]
AWKWARD = """\
# note 1
---
title: 'A # title'   # note 2
dataset:
    path:    "a.csv"
    credit: >-  # note 3
      Folded # text
      on two lines.

    # note 4
    missing: [ a,   # note 5
      b ,  # note 6
    ]
state: {column: d,  # note 7
  label: , positive: [yes]}
tests:
- column: x  # note 8
  unit:  # note 9
    # note 10
-   # note 11
  column: y
  levels:
    - a  # note 12
    - b
- {}
variables: {}
# note 13"""


def after(text, *edits):
    return edited(text.encode(), edits).decode()


def document_of(text):
    document, _, faults = read_yaml(text, "study.yaml")
    assert not faults
    return document


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_changes_only_where_it_is_edited(path):
    content = path.read_bytes()
    assert edited(content, []) == content
    longer = edited(content, [Edit("set", ("tests", 0, "fitted"), False)])
    assert longer != content
    assert parse_study(longer, "a").study == parse_study(content, "a").study
    assert edited(longer, [Edit("remove", ("tests", 0, "fitted"))]) == content


@pytest.mark.parametrize(
    ("before", "edit", "expected"),
    [
        ("dataset: a.csv  # c\n", Edit("set", ("dataset", "path"), "b.csv"), "dataset: b.csv  # c\n"),
        ("dataset: a.csv  # c\n", Edit("set", ("dataset", "id"), "n"), "dataset:  # c\n  path: a.csv\n  id: n\n"),
        ("subgroups: a\n", Edit("set", ("subgroups", 0, "unit"), "b"), "subgroups:\n  column: a\n  unit: b\n"),
        ("subgroups: [a]\n", Edit("append", ("subgroups", 0, "breaks"), 5), "subgroups: [{column: a, breaks: [5]}]\n"),
        (
            "stard: {funding: a}\n",
            Edit("set", ("stard", "funding", "page"), 2),
            "stard: {funding: {text: a, page: 2}}\n",
        ),
        ("state:\n  positive: a, b\n", Edit("append", ("state", "positive"), "c"), 'state:\n  positive: ["a, b", c]\n'),
        ("state: {positive: 'a'}\n", Edit("append", ("state", "positive"), "b"), "state: {positive: ['a', b]}\n"),
        ("tests:\n  column: a\n", Edit("set", ("tests", 0, "unit"), "g"), "tests:\n  column: a\n  unit: g\n"),
        ("tests:\n  a: 1\n  b: 2\n", Edit("append", ("tests",), {"a": 3}), "tests:\n  - a: 1\n    b: 2\n  - {a: 3}\n"),
        ("design:  # fill in\n", Edit("set", ("design",), "cohort"), "design: cohort  # fill in\n"),
        ("design: cohort  # c\n", Edit("set", ("design",), None), "design:  # c\n"),
        ("state:  # c\n", Edit("append", ("state", "positive"), "1"), "state:  # c\n  positive: [1]\n"),
        ("a: {b:, c:}\n", Edit("set", ("a", "c"), 1), "a: {b:, c: 1}\n"),
        ("# c\n", Edit("set", ("title",), "a"), "# c\ntitle: a\n"),
        ("title: 'a'\n", Edit("set", ("title",), "it's"), "title: 'it''s'\n"),
        ('title: "a"\n', Edit("set", ("title",), "b"), 'title: "b"\n'),
        ("a:\n  - b\n", Edit("set", ("a",), ["c", "d"]), "a:\n  - c\n  - d\n"),
        ("titel: a  # c\nb: 1\n", Edit("rename", ("titel",), "title"), "title: a  # c\nb: 1\n"),
        ("a: 1\nb: 2  # c\n", Edit("remove", ("b",)), "a: 1\n# c\n"),
        ("a: 1\n", Edit("remove", ("b", "c")), "a: 1\n"),
        ("a: [b, c, d]\n", Edit("remove", ("a",), old="c"), "a: [b, d]\n"),
        ("a: &x [b]\nc: *x\n", Edit("append", ("a",), "d"), "a: &x [b, d]\nc: [b]\n"),
        ("a: &x [b]\nc: *x\n", Edit("append", ("c",), "d"), "a: &x [b]\nc: [b, d]\n"),
        ("\ufeffa:\r\n\tb:\xa01\nc: 2", Edit("set", ("a", "d"), 3), "\ufeffa:\r\n\tb:\xa01\n    d: 3\r\nc: 2\r\n"),
    ],
)
def test_an_edit(before, edit, expected):
    assert after(before, edit) == expected


@pytest.mark.parametrize("text", TEXTS)
def test_text_is_read_back_as_it_was_given(text):
    edits = [Edit("set", (key,), text) for key in "abc"]
    edits += [Edit("append", ("missing",), text), Edit("set", ("d", text), {text: text})]
    expected = {"a": text, "b": text, "c": text, "missing": [text], "d": {text: {text: text}}}
    assert document_of(after("a: 1\nb: '1'\nc: \"1\"\n", *edits)) == expected


def test_another_encoding_becomes_utf_8():
    assert edited("a: é\n".encode("cp1252"), [Edit("set", ("b",), "阳")]).decode() == "a: é\nb: 阳\n"


@pytest.mark.parametrize(
    ("text", "edit", "words"),
    [
        ("a: [1\n", Edit("set", ("a",), 1), "not valid YAML"),
        ("Dear editor\n", Edit("set", ("a",), 1), "not a study file"),
        ("title: a\n", Edit("set", ("title", "b"), 1), "has no keys"),
        ("a: [b]\n", Edit("set", ("a",), "d", old="c"), "does not hold"),
        ("a: [b]\n", Edit("set", ("a", 2), "d"), "no entry 3"),
        ("a: 1\nb: 2\n", Edit("rename", ("a",), "b"), "twice"),
    ],
)
def test_an_edit_that_does_not_fit_the_file_is_refused(text, edit, words):
    with pytest.raises(InputError, match=words):
        after(text, edit)


def keys_in(value, key=()):
    entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for part, entry in entries:
        yield (*key, part)
        yield from keys_in(entry, (*key, part))


def any_value(draw, depth=0):
    kind = draw.choice(["text", "text", "list", "mapping"]) if depth < 2 else "text"
    if kind == "text":
        return draw.choice(TEXTS)
    entries = [any_value(draw, depth + 1) for _ in range(draw.randint(1, 2))]
    return entries if kind == "list" else {draw.choice(TEXTS): entry for entry in entries}


def any_edit(draw, document):
    """Makes the edit in `document` too."""
    key, value, new = draw.choice(list(keys_in(document))), any_value(draw), f"new {draw.random()}"
    parent = reduce(getitem, key[:-1], document)
    action = draw.choice(["set", "add", "add", "remove", "rename"])
    if action == "add" and isinstance(parent[key[-1]], dict):
        parent[key[-1]][new] = deepcopy(value)
        return Edit("set", (*key, new), value)
    if action == "add":
        old = parent[key[-1]]
        parent[key[-1]] = [*(old if isinstance(old, list) else [] if old is None else [old]), deepcopy(value)]
        return Edit("append", key, value)
    if action == "remove" and len(parent) > 1:
        del parent[key[-1]]
        return Edit("remove", key)
    if action == "rename" and isinstance(parent, dict):
        entries = [(new if name == key[-1] else name, entry) for name, entry in parent.items()]
        parent.clear()
        parent.update(entries)
        return Edit("rename", key, new)
    parent[key[-1]] = deepcopy(value)
    return Edit("set", key, value)


@pytest.mark.parametrize("seed", range(24))
def test_any_edits_leave_what_was_set_and_every_comment(seed):
    draw = random.Random(seed)
    text = AWKWARD if seed % 4 else draw.choice(EXAMPLES).read_text(encoding="utf-8")
    text = text.replace("\n", draw.choice(["\n", "\r\n"]))
    comments = re.findall(r"# note \d+\b" if seed % 4 else r"# [^\r\n]*", text)
    document = document_of(text)
    for _ in range(8):
        text = after(text, any_edit(draw, document))
        assert repr(document_of(text)) == repr(document)  # and so in the same order
        assert all(re.search(rf"{re.escape(comment)}\r?$", text, re.MULTILINE) for comment in comments)
        assert text.count("\r") in (0, text.count("\n"))
