"""Numba's compiler, with somewhere to keep what it compiles."""

import atexit
import shutil
import tempfile

import numba
from numba import njit

__all__ = ["FAST", "njit"]

FAST = {"contract", "reassoc", "nsz"}  # vector arithmetic that still respects NaN

try:
    njit(cache=True)(lambda: None)
except RuntimeError:  # neither this folder nor the user's cache is writable: compile in each run
    folder = numba.config.CACHE_DIR = tempfile.mkdtemp(prefix="fooreg-")  # type: ignore[attr-defined]
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
