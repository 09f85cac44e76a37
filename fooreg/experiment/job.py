"""All that a worker needs to run any trial of a config, and what it sends back."""

import json
import random
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from fooreg.arrays import Floats, Ints
from fooreg.data.dataset import Dataset
from fooreg.experiment.baseline import has_baseline, time_only
from fooreg.experiment.config import TIME_ONLY, Config
from fooreg.experiment.plugins import Plugins
from fooreg.experiment.results import OK
from fooreg.experiment.splits import Split, Splitter, folds_of, seed_from
from fooreg.experiment.trial import Fitted, fit_method
from fooreg.experiment.warm_up import warm_up_model
from fooreg.models.functions.formula import Formula
from fooreg.models.scaled import affine
from fooreg.tuning.metrics import METRICS

LONGEST_STATUS = 300
_POWER_OF_UNIT = {"rmse": 1, "aae": 1, "mse": 2, "r2": 0}


class Task(NamedTuple):
    dataset: str
    method: str
    trial: int


@dataclass
class Record:
    """One trial's outcome, as plain data that JSON holds exactly."""

    row: dict[str, Any]  # of trials.csv
    history: list[tuple[int, int, float]] = field(default_factory=list)
    predicted: list[float] | None = None  # for the split's test rows
    formula: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def failure(cls, reason: str) -> Self:
        return cls({"status": " ".join(reason.split())[:LONGEST_STATUS]})

    @property
    def is_ok(self) -> bool:
        return bool(self.row["status"] == OK)


class Job:
    def __init__(
        self, config: Config, datasets: list[Dataset], plugins: Plugins, predictions: bool
    ) -> None:
        self.config, self.plugins, self.predictions = config, plugins, predictions
        self.datasets = {each.name: each for each in datasets}
        self.splitters = {
            each.name: Splitter(each, config.protocol, config.seed) for each in datasets
        }

    def methods(self, dataset: str) -> list[str]:
        return [*self.config.methods, *[TIME_ONLY] * has_baseline(self.datasets[dataset])]

    def tasks(self) -> list[Task]:
        return [
            Task(dataset, method, trial)
            for dataset, splitter in self.splitters.items()
            for method in self.methods(dataset)
            for trial in range(splitter.trials)
        ]

    def keeps_predictions(self, dataset: str) -> bool:
        return self.predictions or self.datasets[dataset].groups is not None

    def timeout(self, task: Task) -> float | None:
        method = self.config.methods.get(task.method)
        return (method.timeout or self.config.protocol.timeout) if method else None

    def run(self, task: Task) -> Record:
        """One trial. Whatever it raises is its status."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default")
            warnings.simplefilter("ignore", DeprecationWarning)
            try:
                record = self._run(task)
            except BaseException as error:  # a plug-in may even call sys.exit
                record = Record.failure(f"{type(error).__name__}: {error}")
        record.warnings = list({each.category: str(each.message) for each in caught}.values())
        return record

    def _run(self, task: Task) -> Record:
        dataset, protocol = self.datasets[task.dataset], self.config.protocol
        split = self.splitters[task.dataset].split(task.trial)
        scale = float(affine(dataset.y[split.train], protocol.scale_target)[1])
        units = {metric: scale ** _POWER_OF_UNIT[metric] for metric in self.config.metrics}
        if task.method == TIME_ONLY:
            record = Record({"status": OK, "params": "{}", "seconds": 0.0})
            predict: Callable[[Ints], Floats] = partial(time_only, dataset, split.train)
            parts = {}
        else:
            record, fitted, parts = self._fit(task, split, units)
            predict = lambda rows: fitted.predict(dataset.X[rows])  # noqa: E731
        for prefix, rows in {"": split.test, "train_": split.train, "valid_": split.valid}.items():
            if len(rows):
                parts[prefix] = rows, predict(rows)
        for prefix, (rows, predicted) in parts.items():
            if not np.isfinite(predicted).all():
                raise FloatingPointError("the model predicted NaN or infinity")
            for metric, unit in units.items():
                record.row[prefix + metric] = METRICS[metric](dataset.y[rows], predicted) / unit
        record.row |= {"test_rows": len(split.test), "group": split.group}
        if self.keeps_predictions(task.dataset):
            record.predicted = parts[""][1].tolist()
        return record

    def _fit(
        self, task: Task, split: Split, units: dict[str, float]
    ) -> tuple[Record, Fitted, dict[str, tuple[Ints, Floats]]]:
        """The record so far, the model, and the search's out-of-fold predictions if it has any."""
        dataset, method = self.datasets[task.dataset], self.config.methods[task.method]
        protocol, metric = self.config.protocol, self.config.metrics[0]
        names = self.config.seed, task.dataset, task.trial
        seed = seed_from(*names, "method", task.method)
        folds = [(split.train, split.valid)]
        if protocol.folds and method.is_tuned:
            folds = folds_of(dataset, split.train, protocol.folds, seed_from(*names, "folds"))
        if method.plugins:
            if not self.timeout(task):
                warm_up_model(method)
            random.seed(seed)  # a plug-in may draw on the global generators
            np.random.seed(seed)  # noqa: NPY002

        start = time.perf_counter()
        fitted = fit_method(method, protocol, dataset, split.train, seed, metric, folds)
        seconds = time.perf_counter() - start

        params = json.dumps(fitted.params, default=_plain)
        record, parts = Record({"status": OK, "params": params, "seconds": seconds}), {}
        if search := fitted.search:
            for count in ("evaluations", "distinct", "solves"):
                record.row[count] = int(getattr(search, f"{count}_"))
            record.history = [
                (int(generation), int(evaluations), float(best) / units[metric])
                for generation, evaluations, best in search.history_
            ]
            if protocol.folds:
                held = np.concatenate([held for _, held in folds])
                parts["valid_"] = held, search.held_out_predictions_
        if self.config.report.formulas and isinstance(fitted.function, Formula):
            columns = [dataset.columns[column] for column in fitted.kept]
            X = dataset.X[np.ix_(split.train, fitted.kept)]
            record.formula = _describe(fitted.function, columns, X)
            record.row |= record.formula["size"]
        return record, fitted, parts


def _describe(formula: Formula, columns: list[str], X: Floats) -> dict[str, Any]:
    return {
        "text": formula.render(columns, "text"),
        "latex": formula.render(columns, "latex"),
        "legend": formula.legend(columns),
        "importance": dict(zip(columns, formula.importance(X).tolist(), strict=True)),
        "size": formula.size(len(columns)),
    }


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else repr(value)
