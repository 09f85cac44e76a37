"""Fitted models as plain data. They predict with NumPy alone, and are what a model file holds."""

from fooreg.models.functions.formula import Formula
from fooreg.models.functions.kernel import KernelModel

Function = Formula | KernelModel
