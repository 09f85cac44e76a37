"""A weighted sum of kernels, centred on some of the training rows."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import PlainSerializer, PlainValidator, model_validator

from fooreg.arrays import Floats
from fooreg.models.functions.factors import Frozen
from fooreg.solvers.kernels import Shape, kernel_values

BLOCK_ENTRIES = 2**18  # kernel values computed at a time


def _finite_array(values: Any) -> Floats:
    try:
        array = np.asarray(values, np.float64)
    except TypeError as error:
        raise ValueError("should be an array of numbers") from error
    if not np.isfinite(array).all():
        raise ValueError("should hold finite numbers")
    return array


Array = Annotated[Any, PlainValidator(_finite_array), PlainSerializer(np.ndarray.tolist)]


class Expansion(Frozen):
    """The sum over centres of weight * kernel((x - offset) * stretch, centre)."""

    shape: Shape = "rbf"
    offset: Array
    stretch: Array
    centres: Array
    weights: Array

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        columns = self.offset.shape
        if self.stretch.shape != columns or self.centres.shape != (self.weights.size, *columns):
            raise ValueError("the kernel's arrays differ in size")
        return self

    def values(self, X: Floats) -> Floats:
        return kernel_values((X - self.offset) * self.stretch, self.centres, self.shape)

    def __call__(self, X: Floats) -> Floats:
        step = BLOCK_ENTRIES // len(self.weights) + 1
        blocks = [self.values(X[at : at + step]) @ self.weights for at in range(0, len(X), step)]
        return np.concatenate([np.empty(0), *blocks])


class KernelModel(Frozen):
    kind: Literal["kernel"] = "kernel"
    intercept: float
    expansions: tuple[Expansion, ...]

    def __call__(self, X: Floats) -> Floats:
        return sum((each(X) for each in self.expansions), np.full(len(X), self.intercept))

    def rescaled(
        self, x_offset: Floats, x_scale: Floats, y_offset: float, y_scale: float
    ) -> "KernelModel":
        """In original units, if this one maps (x - offset) / scale to (y - offset) / scale."""
        expansions = [
            each.model_copy(
                update={
                    "offset": x_offset + each.offset * x_scale,
                    "stretch": each.stretch / x_scale,
                    "weights": each.weights * y_scale,
                }
            )
            for each in self.expansions
        ]
        intercept = float(self.intercept * y_scale + y_offset)
        return self.model_copy(update={"intercept": intercept, "expansions": tuple(expansions)})
