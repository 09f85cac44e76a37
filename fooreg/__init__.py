"""Twin support vector and signomial regression, and the benchmarks that compare them."""

from importlib import import_module

__version__ = "0.1.0"

# Imported on first use, so that `fooreg --help` loads neither NumPy nor Numba.
_HOMES = {
    "AutoTSVR": "models.auto_tsvr",
    "MARS": "models.mars",
    "OLS": "models.ols",
    "PSR": "models.psr",
    "SVR": "models.svr",
    "SearchCV": "tuning.search",
    "Signomial": "models.signomial",
    "TSVR": "models.tsvr",
    "load_dataset": "data.catalogue",
    "load_model": "workflows.model_file",
    "run": "workflows.run",
    "save_model": "workflows.model_file",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'fooreg' has no attribute {name!r}")
    return getattr(import_module(f"fooreg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
