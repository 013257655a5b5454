"""The options of each command, shared by the command line, `study.toml` and Python calls."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from truescore.errors import InputError, listing, nearest

Test = Literal["guarded", "bootstrap", "sign-flip"]
Correction = Literal["holm", "bh"]
Weighting = Literal["pooled", "macro", "rewardbench"]
Share = Annotated[float, Field(ge=0, le=1)]
FRAME = "A DataFrame"  # how results name a source that has no file


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Reading(Options):
    """Which columns and files to read."""

    judge: str | None = None
    example: str | None = None
    subset: str | None = None
    score: str | None = None
    cluster: str | None = None
    repeat: str | None = None
    include: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    sheet: str | None = None


class Settings(Options):
    """How a leaderboard is analysed."""

    weights: Weighting | dict[str, float] = "pooled"
    test: Test = "guarded"
    correction: Correction = "holm"
    missing: Literal["common", "zero"] = "common"
    ties: Literal["half", "zero"] = "half"
    pair: tuple[str, str] | None = None
    alpha: float = Field(default=0.05, ge=1e-4, le=0.5)
    max_tie_rate: Share = 0.5
    min_coverage: Share = 0.9
    lower_is_better: bool = False
    chance: float | None = None

    @model_validator(mode="after")
    def _zero_is_an_error(self) -> Self:
        for policy in ("missing", "ties"):
            if self.lower_is_better and getattr(self, policy) == "zero":
                raise ValueError(
                    f"--{policy} zero cannot go with --lower-is-better, because a zero would "
                    f"then be the best score. Drop --{policy} zero."
                )
        return self

    @property
    def weighting(self) -> str:
        return self.weights if isinstance(self.weights, str) else "custom"


class CandidateReading(Options):
    """Which columns of an ensemble's table to read."""

    prompt: str | None = None
    candidate: str | None = None
    judges: str = "judge_*"
    anchor: tuple[str, ...] = Field(default=(), max_length=2)
    sheet: str | None = None


class AuditSettings(Options):
    """How an ensemble is audited."""

    calibration: Literal["linear", "none"] = "linear"
    range: tuple[float, float] | None = None
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _range_ascends(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("--range takes the lowest possible score, then the highest.")
        return self


class Simulation(Options):
    """How long the validation study runs."""

    trials: int = Field(default=2000, ge=10)
    seed: int = Field(default=0, ge=0)


Model = TypeVar("Model", bound=BaseModel)
WEIGHTINGS: tuple[str, ...] = get_args(Weighting)


def refuse_unknown(values: Mapping[str, object], *models: type[BaseModel], where: str = "") -> None:
    known = [name for model in models for name in model.model_fields]
    for key in values:
        if key not in known:
            raise InputError(f"{where}unknown key {key!r}. {nearest(key, known)}")


def pick(model: type[Model], values: Mapping[str, object], where: str = "") -> Model:
    """Build `model` from the keys that belong to it, with errors that name the key."""
    own = {key: value for key, value in values.items() if key in model.model_fields}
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
