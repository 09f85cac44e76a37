"""How a data set is described, in a config and in the catalogue alike."""

import codecs
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from fooreg.data.schema import Strict
from fooreg.names import NonNegative, Positive

# YAML reads a column called 1200, or a batch called 7, as a number.
Name = Annotated[str, BeforeValidator(lambda it: str(it) if type(it) in (int, float) else it)]
Decimal = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]


class Layout(Strict):
    """How a table is written. What is not given is found in the file."""

    separator: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    sheet: Name | None = None
    header_line: Annotated[int, Field(ge=1)] | None = None
    columns: list[Name] | None = None  # the names, for a file without a header
    missing: list[Name] = Field(default_factory=list)  # more marks for a missing value

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}; one that exists is cp1250") from None


class Log(Layout):
    """A table whose rows may be readings in time."""

    time: Name | None = None
    time_unit: Literal["seconds", "minutes", "hours", "days"] | None = None
    tolerance: NonNegative | None = None  # hours for which a reading stands


class Source(Log):
    """One of several files that each batch has."""

    file: str


class Feature(Strict):
    """An input made from the past readings of one column."""

    lag: Name | None = None
    rate: Name | None = None
    mean: Name | None = None
    integral: Name | None = None
    hours: Positive | None = None
    below: float | None = None  # integrate `below - reading`

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.lag, self.rate, self.mean, self.integral].count(None) != 3:
            raise ValueError("give exactly one of lag, rate, mean and integral")
        if (self.hours is None) == (self.integral is None):
            raise ValueError("lag, rate and mean need `hours`; integral takes none")
        if self.below is not None and self.integral is None:
            raise ValueError("only an integral takes `below`")
        return self

    @property
    def column(self) -> str:
        return self.lag or self.rate or self.mean or self.integral or ""


class Download(Strict):
    """Files that are fetched from `url + name` into `folder` of the data folder."""

    url: str
    folder: str
    sha256: dict[str, str]

    @model_validator(mode="after")
    def _check(self) -> Self:
        for path in map(PurePath, [self.folder, *self.sha256]):
            if path.anchor or ".." in path.parts:
                raise ValueError(f"{path} leads out of the data folder")
        return self


class DatasetSpec(Log):
    """A table, or batch records, and what to predict from what."""

    name: Name
    label: Name | None = None
    about: str = ""
    like: str | None = None  # the catalogue entry to start from, if not the one called `name`
    path: str | None = None
    download: Download | None = None
    optional: bool = False
    simulated: bool = False

    target: Name | None = None
    inputs: list[Name] | None = None
    drop: list[Name] = Field(default_factory=list)
    categories: list[Name] = Field(default_factory=list)  # although they hold numbers
    exclude: dict[Name, list[Name]] = Field(default_factory=dict)
    group: Name | None = None
    sources: dict[Name, Source] = Field(default_factory=dict)
    features: dict[Name, Feature] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _give_a_name(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"name": given}
        if isinstance(given, dict) and "name" not in given:
            origin = given.get("like") or given.get("path")
            if isinstance(origin, str):
                return {"name": PurePath(origin.split("*")[0]).stem or "data", **given}
        return given
