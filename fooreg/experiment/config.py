"""What a config may say. docs/configs.md describes each key."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from fooreg.data.schema import Strict, read_yaml
from fooreg.data.spec import DatasetSpec
from fooreg.errors import UserError, unknown

DEFAULT_TRIALS = 20
MOST_TRIALS = 100_000

Scaling = Literal["minmax", "standard", "none"]
Metric = Literal["rmse", "aae", "mse", "r2"]
Part = Literal["train", "valid", "test"]
Share = Annotated[float, Field(gt=0, lt=1)]


class Protocol(Strict):
    """How rows are split and scaled. Without `trials`: 20, or as many as test each group once."""

    trials: Annotated[int, Field(ge=1, le=MOST_TRIALS, strict=True)] | None = None
    test: Share | Literal["group"] = 0.5
    folds: Annotated[int, Field(ge=2)] | None = None
    valid: Share | None = None
    scale: Scaling = "minmax"
    scale_target: Scaling = "none"

    @field_validator("test", mode="before")
    @classmethod
    def _share_or_group(cls, test: Any) -> Any:
        if isinstance(test, str) and test != "group":
            raise UserError(f"should be a share between 0 and 1, or 'group', not {test!r}")
        return test

    @model_validator(mode="after")
    def _folds_or_valid(self) -> Self:
        if self.valid is None:
            self.folds = self.folds or 5
        elif self.folds is not None:
            raise UserError("give `folds` or `valid`, not both")
        elif self.test != "group" and self.test + self.valid >= 1:
            raise UserError("`test` and `valid` leave no rows to train on; lower one")
        return self


class Method(Strict):
    """A model, and the search for its parameters if it has one."""

    model: str
    params: dict[str, Any] = Field(default_factory=dict)
    tuner: str | dict[str, Any] | None = None
    space: Annotated[dict[str, Any], Field(min_length=1)] | None = None
    restarts: Annotated[int, Field(ge=1, le=1000)] = 1
    scale: Scaling | None = None
    scale_target: Scaling | None = None  # for fitting only: the protocol sets the tables' units

    @model_validator(mode="after")
    def _search_is_whole(self) -> Self:
        if self.tuner is not None and self.space is None:
            raise UserError("a `tuner` needs a `space` with at least one parameter to search")
        if both := sorted(self.params.keys() & (self.space or {}).keys()):
            raise UserError(f"{both[0]!r} is in both `params` and `space`; keep one")
        if self.restarts > 1 and "random_state" in self.params | (self.space or {}):
            raise UserError("`restarts` chooses `random_state`; remove one of them")
        return self


class Published(Strict):
    """Numbers to compare with: a shipped paper's, or those in a CSV file beside the config."""

    paper: str | None = None
    path: str | None = None
    tables: list[int | str] | None = None

    @model_validator(mode="after")
    def _paper_or_path(self) -> Self:
        if (self.paper is None) == (self.path is None):
            raise UserError("give either `paper` or `path`")
        return self


class Report(Strict):
    parts: list[Part] = Field(default=["test"], min_length=1)
    excess: bool = False
    formulas: bool = False
    notes: list[str] = Field(default_factory=list)
    figures: list[str] | None = None  # None: those that suit the run


class Config(Strict):
    title: str | None = None
    seed: int = 0
    protocol: Protocol = Field(default_factory=Protocol)
    metrics: list[Metric] = Field(default=["rmse", "aae"], min_length=1)
    datasets: list[DatasetSpec] = Field(min_length=1)
    methods: dict[str, Method] = Field(min_length=1)
    published: Published | None = None
    report: Report = Field(default_factory=Report)

    @field_validator("metrics", "datasets")
    @classmethod
    def _each_once(cls, entries: list[Any]) -> list[Any]:
        name, count = Counter(getattr(each, "name", each) for each in entries).most_common(1)[0]
        if count > 1:
            raise UserError(f"{name!r} is listed {count} times; each needs a name of its own")
        return entries

    def method(self, name: str) -> Method:
        if name not in self.methods:
            raise unknown("method", name, self.methods)
        return self.methods[name]


def read_config(path: Path) -> Config:
    return read_yaml(path, Config)
