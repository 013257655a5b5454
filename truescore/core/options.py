"""Declare an option once. Its flag, key, keyword and comment all come from that declaration."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from truescore.core.errors import InputError, listing, nearest


class Options(BaseModel):
    """A group of options. The first line of its docstring heads the group in `study.toml`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


Group = TypeVar("Group", bound=Options)


@dataclass(frozen=True)
class Option:
    """Annotates a field of `Options`, which gives the option its name, type and default."""

    metavar: str  # stands for the value in --help; empty for a switch
    help: str
    example: object = None  # for a new study, where the default is no value
    resolve: Callable[[Any, Path], object] | None = None  # reads a value that names a file
    saved_as: str = ""  # the article's file that holds a value too long for a flag
    unless: str = ""  # the switch that sets aside a default which the data gives this option
    is_private: bool = False  # it shows what a study never publishes


@dataclass(frozen=True)
class Declared:
    """One option, in each of the forms that a user meets."""

    key: str
    annotation: Any
    default: object
    option: Option

    @property
    def flag(self) -> str:
        return "--" + self.key.replace("_", "-")

    @property
    def value_type(self) -> Any:
        """The first type that the option allows."""
        union = get_origin(self.annotation) in (Union, UnionType)
        allowed = get_args(self.annotation) if union else [self.annotation]
        return next(each for each in allowed if each is not NoneType)

    @property
    def repeatable(self) -> bool:
        return bool(self.value_type == tuple[str, ...])

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.value_type) if get_origin(self.value_type) is Literal else ()

    @property
    def has_default(self) -> bool:
        return self.default is not None and self.default != ()

    @property
    def help(self) -> str:
        """The declared help, with what the type and the default add to it."""
        parts = [self.option.help]
        if self.choices:
            parts.append(f"One of {', '.join(self.choices)}.")
        if self.has_default and self.value_type is not bool:
            parts.append(f"Default: {self.default}.")
        return " ".join(parts)

    def flags_for(self, value: object) -> list[str]:
        """What to type in a shell to set the option to `value`."""
        if value is True:
            return [self.flag]
        if isinstance(value, dict):
            return [f"{self.flag} {self.option.saved_as}"]
        words = [shlex.quote(str(v)) for v in (value if isinstance(value, tuple) else [value])]
        if self.repeatable:
            return [f"{self.flag} {word}" for word in words]
        return [" ".join([self.flag, *words])]


def declarations(*groups: type[Options]) -> Iterator[Declared]:
    """The fields of `groups` that are annotated with an `Option`."""
    for group in groups:
        for key, field in group.model_fields.items():
            for option in field.metadata:
                if isinstance(option, Option):
                    yield Declared(key, field.annotation, field.default, option)


def non_defaults(
    *groups: Options, defaults: Mapping[str, object] | None = None
) -> Iterator[tuple[Declared, object]]:
    """The options that differ from their defaults, or from the data's own `defaults`."""
    for group in groups:
        for declared in declarations(type(group)):
            value = getattr(group, declared.key)
            # A switch is spelt out even so: it decides how the result reads.
            own = {} if declared.value_type is bool else defaults or {}
            if value != own.get(declared.key, declared.default):
                yield declared, value


@dataclass(frozen=True)
class Chosen:
    """The options of one analysis, found by their group: `chosen[Settings].alpha`."""

    groups: tuple[Options, ...]

    def __getitem__(self, group: type[Group]) -> Group:
        return next(each for each in self.groups if isinstance(each, group))

    def with_defaults(self, defaults: Mapping[str, object]) -> "Chosen":
        """With the values that the data sets, for the options that the user did not give."""
        opposed = {
            declared.key
            for each in self.groups
            for declared in declarations(type(each))
            if declared.option.unless and getattr(each, declared.option.unless)
        }
        defaults = {key: value for key, value in defaults.items() if key not in opposed}
        return Chosen(
            tuple(
                pick(
                    type(each), {**defaults, **{k: getattr(each, k) for k in each.model_fields_set}}
                )
                if defaults.keys() & type(each).model_fields.keys()
                else each
                for each in self.groups
            )
        )


def choose(groups: Sequence[type[Options]], values: Mapping[str, object]) -> Chosen:
    """Share keyword arguments out among `groups`. One that none of them takes is refused."""
    refuse_unknown(values, *groups)
    return Chosen(tuple(pick(group, values) for group in groups))


def refuse_unknown(values: Mapping[str, object], *models: type[Options], where: str = "") -> None:
    known = [name for model in models for name in model.model_fields]
    for key in values:
        if key not in known:
            raise InputError(f"{where}unknown key {key!r}. {nearest(key, known)}")


def pick(
    model: type[Group], values: Mapping[str, object], where: str = "", folder: Path = Path()
) -> Group:
    """Build `model` from the keys that belong to it, with errors that name the key.

    A value that names a file is looked for under `folder`.
    """
    own = {key: value for key, value in values.items() if key in model.model_fields}
    for declared in declarations(model):
        if declared.option.resolve and declared.key in own:
            try:
                own[declared.key] = declared.option.resolve(own[declared.key], folder)
            except InputError as error:
                raise InputError(f"{where}{error}") from None
    for key, value in own.items():
        if isinstance(value, str) and model.model_fields[key].annotation == tuple[str, ...]:
            own[key] = (value,)
    try:
        return model.model_validate(own)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "value_error":
            reason = problem["msg"].removeprefix("Value error, ")
        elif problem["type"] == "missing":
            reason = f"{key} is missing."
        elif problem["type"] == "literal_error":
            allowed = problem["ctx"]["expected"].split("'")[1::2]
            reason = (
                f"{key} cannot be {problem['input']!r}; choose from {listing(allowed)}. "
                f"{nearest(str(problem['input']), allowed)}"
            )
        else:
            reason = f"{key} cannot be {problem['input']!r}. {problem['msg']}."
        raise InputError(where + reason) from None
