"""The kinds of value that a study file holds. Every scalar arrives as text and is converted here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from rocreport.errors import Fault, InputError, refuse
from rocreport.study import limits
from rocreport.study.spelling import cased_key, plain_signs, quoted

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII | re.IGNORECASE)
_LONGEST_NUMBER = 40


class Settings(BaseModel):
    """A mapping in the study file. The docstring under each key is its help in the schema and the manual."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        """A key with nothing after it is a key left out."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}

    @model_validator(mode="after")
    def _refuse_faults(self) -> Self:
        refuse(self._faults())
        return self

    def _faults(self) -> Iterable[Fault]:
        """What is wrong with this section's keys taken together. Each fault's key is relative to the section."""
        return ()

    def exactly_one(self, first: str, second: str) -> Iterator[Fault]:
        if (getattr(self, first) is None) == (getattr(self, second) is None):
            yield Fault(f"Give exactly one of {first} and {second}.")

    def repeated_labels(self, *keys: str) -> Iterator[Fault]:
        """A label can mean only one thing."""
        first_key: dict[str, str] = {}
        for key in keys:
            for label in getattr(self, key):
                earlier = first_key.get(cased_key(label))
                if earlier and (earlier != key or key == "levels"):
                    places = f"twice under {key}" if earlier == key else f"under both {earlier} and {key}"
                    yield Fault(f"{quoted(label)} is listed {places}. Keep one.", key=(key,))
                first_key.setdefault(cased_key(label), key)


@dataclass(frozen=True)
class Shorthand:
    """Lets a bare value stand for a mapping that has only `key`."""

    key: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._expanded, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return {"anyOf": [handler(core_schema.str_schema()), handler(schema)]}

    def _expanded(self, value: Any) -> Any:
        return value if isinstance(value, dict | BaseModel) else {self.key: value}


class _OneOrMore:
    """Lets one entry stand for a list of one."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._listed, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        several = handler(schema)
        return {"anyOf": [several["items"], several]}

    @staticmethod
    def _listed(value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]


def typed_number(text: str) -> Decimal:
    """Raises ValueError with the rest of a sentence that starts with the key."""
    digits = plain_signs(text)
    if not _NUMBER.fullmatch(digits):
        advice = "Write a number, with a decimal point and no unit or thousands separator."
        raise ValueError(f"is {quoted(text)}. {advice}")
    number = Decimal(digits)
    if len(digits) > _LONGEST_NUMBER or abs(number.adjusted()) > limits.NUMBER_EXPONENT:
        raise ValueError(f"is {quoted(text)}, which is too long, too large or too small. Change the unit, or round it.")
    return number


def _number(value: Any) -> Any:
    return typed_number(value) if isinstance(value, str) else value


def _share(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.strip().endswith("%"):
        if not 0 <= (percent := typed_number(value.strip().removesuffix("%"))) <= 100:
            raise ValueError(f"is {quoted(value)}, and must be from 0% to 100%.")
        return percent.scaleb(-2)
    if 1 < (share := typed_number(value)) <= 100:
        raise ValueError(f"is {share:f}, which is above 1. If it is a percentage, write {share:f}% or {share / 100:f}.")
    return share


def _inside(share: Decimal) -> Decimal:
    if not Decimal("1e-9") <= share <= 1 - Decimal("1e-9"):
        hint = " If 1% is meant, write 1% or 0.01." if share == 1 else ""
        raise ValueError(f"is {share:f}, and must lie between 0 and 1, clear of both.{hint}")
    return share


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty. Fill it in.")
    return text


def no_longer_than(limit: int) -> AfterValidator:
    def checked(text: str) -> str:
        if len(text) > limit:
            raise ValueError(f"has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
        return text

    return AfterValidator(checked)


def _path(text: str) -> str:
    if not text.strip().replace("\u202f", " ").replace("\u3000", " ").isprintable():
        raise ValueError("holds a control character. In double quotes \\ starts one: write the path with / instead.")
    return text.strip().replace("\\", "/")


def _encoding(name: str) -> str:
    try:
        "text".encode(name)
    except (LookupError, ValueError):
        advice = "Write a name such as cp1251, gbk or shift_jis."
        raise InputError(Fault(f"{quoted(name)} is not an encoding. {advice}")) from None
    return name


def ascending(numbers: tuple[Decimal, ...]) -> tuple[Decimal, ...]:
    if len(set(numbers)) < len(numbers):
        raise ValueError("gives the same number twice. The numbers must differ.")
    return tuple(sorted(numbers))


def once_each(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def confidence_level(level: Decimal) -> Decimal:
    if not Decimal("0.5") <= level <= Decimal("0.9999"):
        raise ValueError(f"is {level:f}, and must be from 0.5 to 0.9999. For a 95% interval, write 0.95.")
    return level


def keyword(*spellings: str) -> BeforeValidator:
    """Keywords match in any letter case. `spellings` are those that are not in lower case."""
    special = {spelling.lower(): spelling for spelling in spellings}

    def as_spelt(value: Any) -> Any:
        return special.get(value.strip().lower(), value.strip().lower()) if isinstance(value, str) else value

    return BeforeValidator(as_spelt)


ONE_OR_MORE = _OneOrMore()
KEYWORD = keyword()
Name = Annotated[str, AfterValidator(_filled)]
FilePath = Annotated[Name, AfterValidator(_path)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Unit = Annotated[str, no_longer_than(limits.UNIT_LENGTH)]
Label = Annotated[str, no_longer_than(limits.LABEL_LENGTH)]
Title = Annotated[str, no_longer_than(limits.TITLE_LENGTH)]
FilledLabel = Annotated[Label, AfterValidator(_filled)]
Labels = Annotated[tuple[Label, ...], ONE_OR_MORE]
SomeLabels = Annotated[tuple[Label, ...], Field(min_length=1), ONE_OR_MORE]
Where = dict[Name, SomeLabels]
FiniteDecimal = Annotated[Decimal, Field(allow_inf_nan=False), BeforeValidator(_number)]
Share = Annotated[Decimal, Field(ge=0, le=1), BeforeValidator(_share)]
Range = Annotated[tuple[Share, Share], AfterValidator(ascending)]
Probability = Annotated[Decimal, BeforeValidator(_share), AfterValidator(_inside)]
