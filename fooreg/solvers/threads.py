"""NumPy and SciPy each bring a BLAS with threads of its own, which wait for work by spinning.

A fit that goes back and forth between the two is several times faster on one thread.
"""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _libraries().limit(limits=1)
    return limit


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (only a loaded library is found)

    return ThreadpoolController().select(user_api="blas")
