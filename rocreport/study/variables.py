"""The `variables` section: new columns, made from those of the data."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from rocreport.errors import Fault
from rocreport.study import limits
from rocreport.study.fields import KEYWORD, Label, Name, Settings, Unit, Where
from rocreport.study.formulas import Formula, parse_formula
from rocreport.study.spelling import cased_key, name_key, quoted

_NewValue = Annotated[Label, BeforeValidator(lambda value: "" if value is None else value)]


class Variable(Settings):
    model_config = ConfigDict(serialize_by_alias=True)

    formula: Formula | None = None
    """Its value in each row, such as `LYVE1 / creatinine`. [Variables](variables.md) has the language."""
    censored: Annotated[Literal["limit", "half"], KEYWORD] | None = None
    """Lets the formula's arithmetic take a result beyond the measuring range. `limit` takes `>5000` as 5000 and `<2`
    as 2; `half` takes `<2` as 1."""
    source: Name | None = Field(None, alias="from")
    """Column to recode or to pick rows from, in place of `formula`."""
    recode: Annotated[dict[Label, _NewValue], Field(max_length=limits.RECODED_VALUES)] = Field(default_factory=dict)
    """`{old: new}`. Other values pass through. A new value is read as a cell is: `"> 40"` is beyond the measuring
    range, and `""` is missing."""
    where: Where = Field(default_factory=dict)
    """`{column: value or list}`: in a long layout, the rows in which `from` holds this variable."""
    label: Label = ""
    """Its name as printed. Default: its name."""
    unit: Unit = ""
    """Its unit, for any test or characteristic that gives none."""

    def _faults(self) -> Iterator[Fault]:
        if (self.formula is None) == (self.source is None):
            yield Fault("A variable needs either formula, or from with recode.")
        elif self.formula:
            for key in ("recode", "where"):
                if getattr(self, key):
                    yield Fault(f"{key} goes with from, and not with formula. Make it another variable.", key=(key,))
        elif self.censored:
            yield Fault("censored goes with a formula. Remove it here.", key=("censored",))
        elif not self.recode and not self.where:
            yield Fault("from needs recode, such as recode: {I: Early, II: Early}.", key=("from",))
        meanings: dict[str, str] = {}
        for old, new in self.recode.items():
            if meanings.setdefault(cased_key(old), new) != new:
                yield Fault(f"{quoted(old)} is recoded twice, in two spellings. Keep one.", key=("recode", old))

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns and variables whose values it takes."""
        return parse_formula(self.formula).columns if self.formula else (self.source or "",)


def naming_faults(variables: Mapping[str, Variable]) -> Iterator[Fault]:
    """A name means one thing throughout a study, and a variable uses only those above it."""
    keys = list(map(name_key, variables))
    for place, (name, variable) in enumerate(variables.items()):
        key = ("variables", name)
        if len(name) > limits.LABEL_LENGTH:
            yield Fault(f"A variable's name can have at most {limits.LABEL_LENGTH} characters.", key=key)
        if keys[place] in keys[:place]:
            yield Fault(f"Two variables are called {quoted(name)}, but for letter case. Rename one.", key=key)
        for used in variable.inputs:
            if name_key(used) == keys[place]:
                message = f"{quoted(name)} is made from a column of its own name, whatever the letter case."
                yield Fault(f"{message} Give the variable a new name.", key=key)
            elif name_key(used) in keys[place:]:
                yield Fault(f"{quoted(name)} uses {quoted(used)}, which is defined below it. Swap them.", key=key)
