# ruff: noqa: E501
"""Writes docs/study-file.md from the model and the table of what goes together: python -m tests.study.manual"""

from pathlib import Path
from typing import Literal, get_args, get_origin

from rocreport.study.compatibility import DESCRIBED, RESTRICTIONS
from rocreport.study.messages import keys_of, sections_in
from rocreport.study.model import StudySettings

PATH = Path(__file__).parents[2] / "docs" / "study-file.md"
COMMAND = "python -m tests.study.manual"


def named(feature):
    """The commonest sections are left out of a key's name."""
    return feature if feature in DESCRIBED else f"`{feature.removeprefix('analysis.').removeprefix('tests.')}`"


def restrictions():
    """A row for each reason. A feature is named only in the first of its rows."""
    rows, previous = ["| With | These are refused | Because |", "| --- | --- | --- |"], ""
    for entry in RESTRICTIONS:
        feature = named(entry.feature) + (f", and no {named(entry.unless)}" if entry.unless else "")
        for reason, others in entry.refuses.items():
            rows.append(f"| {feature if feature != previous else ''} | {', '.join(map(named, others))} | {reason} |")
            previous = feature
    return "\n".join(rows) + "\n"


OPENING = f"""<!-- Generated from rocreport/study by `{COMMAND}`. Edit the model or that script. -->

# The study file

A study file is a short YAML text that says where the data are and what each column means. `rocreport init DATA`
drafts one, and `rocreport check` shows what was understood from it.

```yaml
title: Troponin for myocardial infarction
dataset: patients.xlsx
state: {{column: diagnosis, positive: MI}}
tests:
  - {{column: troponin, direction: higher, unit: ng/L, cutoffs: [14, youden]}}
costs: {{false_negative: 10, false_positive: 1}}
```

The positive state and each test's direction are always yours to state. Paths start from the study file.

## Typing it

- Indent the entries of a section equally. A list is `[a, b]`, or one `- entry` a line. Only a single entry needs no brackets.
- Values stay as typed: `Yes`, `010` and `1:5` are labels. A key with nothing after it counts as left out.
- Put quotes round text that holds `: ` or ` #`, that holds a comma inside `[ ]` or `{{ }}`, or that starts with a sign:
  `"> 5"`, `"-"`.
- Numbers take a decimal point and no thousands separator, whatever the data file uses. A proportion is `0.02` or `2%`.
- Write a Windows path without double quotes, or with `/`.
- An unknown or repeated key is refused, with its line.

`init` puts `rocreport.schema.json` beside the study and names it on the first line. Editors that use
yaml-language-server, such as VS Code with the YAML extension, then offer completion and help, with no network. After
an upgrade, renew it with `rocreport schema > rocreport.schema.json`.

## What cannot go together

{restrictions()}
Other refusals depend on one test's keys, or on the data:

| With | These are refused | Because |
| --- | --- | --- |
| A binary test | Its `cutoffs`, `zones`, `intervals`, `goals.auc` | It has no ROC curve |
| A test's `model` | Its `adjust_for`, `fitted`, `indeterminate` | The model is fitted here, to rows with every predictor |
| A test's `adjust_for` | A binary or ordinal test; censored results | The regression needs numbers |
| A chosen primary cut-off, no `validation` | `goals.sensitivity`, `goals.specificity`, `margins` | The same rows would choose and judge it |
| `dataset.reader`, `dataset.weight` | Unverified participants, unless by `chance` | No correction here allows for them |
| `dataset.reader` | A missing reading | The variance needs every reader's result for every case |
| `dataset.reader` | A subgroup, validation set or exclusion that parts a case's readings, as a reader's seniority would | The same. Pick readers with `dataset.where` |

[Data files](data-files.md) covers the formats, and the limits on sizes and on the length of texts.
"""


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in choices(inner)]


def default_of(field):
    if field.is_required():
        return "required"
    default = field.default
    if field.default_factory or default in (None, "", ()):
        return ""
    text = ", ".join(default) if isinstance(default, tuple) else str(default)
    return f"`{text.lower() if isinstance(default, bool) else text}`"


def meaning_of(field):
    text = " ".join(field.description.split())
    unnamed = any(f"`{choice}`" not in text for choice in choices(field.annotation))
    named = ", ".join(f"`{choice}`" for choice in choices(field.annotation))
    return f"{text} Choose from {named}." if unnamed else text


def sections(model, path=()):
    """Each section once, with every key that holds it."""
    found = {model: [".".join(path)]}
    for name, field in model.model_fields.items():
        for inner in dict.fromkeys(sections_in(field.annotation)):
            for section, keys in sections(inner, (*path, name)).items():
                found.setdefault(section, []).extend(keys)
    return found


def heading(section, keys):
    if keys[0].startswith("tests.cutoffs"):
        return f"A cut-off given as `{{{', '.join(keys_of(section))}}}`"
    if len(keys) > 4:
        return "Each other item of `stard`\n\nGive the text alone, or these keys."
    return ", ".join(f"`{key}`" for key in keys) if keys != [""] else "Top-level keys"


def manual():
    parts = [OPENING]
    for section, keys in sections(StudySettings).items():
        rows = [f"| `{name}` | {meaning_of(f)} | {default_of(f)} |\n" for name, f in keys_of(section).items()]
        parts.append(
            f"## {heading(section, keys)}\n\n| Key | Meaning | Default |\n| --- | --- | --- |\n{''.join(rows)}"
        )
    return "\n".join(parts)


if __name__ == "__main__":
    PATH.write_text(manual(), encoding="utf-8", newline="\n")
