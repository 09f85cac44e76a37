"""Grow and prune a signomial, keeping the best one found at each size.

`logs` holds a row of standardised logarithms for each input.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fooreg.arrays import Floats
from fooreg.solvers.projection import MOST_STEPS, Fit, Prior, descend

FIRST_EXPONENTS = np.array([-1.0, -0.3, 0.3, 1.0])  # tried for a new factor
TRIES = 2  # of each way to grow, at each step
PATIENCE = 6  # parameters past the best size
MOST_DECIMALS = 8


class Model(NamedTuple):
    loss: float
    noise: float
    exponents: Floats
    coefficients: Floats
    intercept: float

    @property
    def size(self) -> int:
        return _size(self.exponents)

    def __call__(self, logs: Floats) -> Floats:
        return self.intercept + self.coefficients @ _terms(self.exponents, logs)


def cheapest(models: list[Model], price: float, most_exponents: float = np.inf) -> Model:
    """The model of lowest loss, once each parameter is paid for."""
    allowed = [each for each in models if np.count_nonzero(each.exponents) <= most_exponents]
    return min(allowed, key=lambda model: model.loss + price * model.size)


class Search:
    def __init__(self, logs: Floats, y: Floats, prior: Prior) -> None:
        self.logs, self.prior = np.ascontiguousarray(logs), prior
        self.mean, self.y = y.mean(), y - y.mean()
        # What a term might be multiplied by: an input's logarithm (a derivative), or a power.
        self.factors = np.concatenate([[logs], np.exp(np.multiply.outer(FIRST_EXPONENTS, logs))])
        self.factors = self.factors.reshape(-1, len(y))
        self.squares = self.factors**2

    def models(self, most_exponents: int, price: float) -> list[Model]:
        """By rising size, until more parameters no longer earn their price."""
        fit = self._descend(np.zeros((0, len(self.logs))), 1.0, steps=0)
        best = {0: self._model(fit)}

        def is_record(fit: Fit) -> bool:
            size = _size(fit.exponents)
            if any(fit.loss > each.loss - 0.1 for at, each in best.items() if at <= size):
                return False
            best[size] = self._model(fit)
            return True

        for _ in range(3 * most_exponents):  # pruning can undo a step, but not for ever
            grown = [self._descend(start, fit.noise) for start in self._grown(fit, price)]
            for each in grown:
                is_record(each)
            loss, size = fit.loss, _size(fit.exponents)
            fit = max(
                grown, key=lambda new: (loss - new.loss) / max(_size(new.exponents) - size, 1)
            )
            while pruned := [
                new
                for start in self._pruned(fit)
                if is_record(new := self._descend(start, fit.noise))
            ]:
                fit = min(pruned, key=lambda new: new.loss + price * _size(new.exponents))
            enough = cheapest(list(best.values()), price).size + PATIENCE
            if np.count_nonzero(fit.exponents) >= most_exponents or _size(fit.exponents) >= enough:
                break
        return [best[size] for size in sorted(best)]

    def rounded(self, model: Model, scales: Floats, tolerance: float) -> Model:
        """Give each exponent, over its input's scale, the fewest decimals that cost little loss."""
        for term, column in np.argwhere(model.exponents):
            for decimals in range(1, MOST_DECIMALS + 1):
                exponents = model.exponents.copy()
                plain = round(exponents[term, column] / scales[column], decimals)
                exponents[term, column] = plain * scales[column]
                fit = self._descend(exponents, model.noise, steps=0)
                if exponents[term].any() and fit.loss < model.loss + tolerance:
                    model = self._model(fit)
                    break
        return model

    def _descend(self, exponents: Floats, noise: float, steps: int = MOST_STEPS) -> Fit:
        return descend(exponents, self.logs, self.y, self.prior, noise, steps)

    def _model(self, fit: Fit) -> Model:
        level = fit.coefficients @ _terms(fit.exponents, self.logs).mean(axis=1)
        return Model(fit.loss, fit.noise, fit.exponents, fit.coefficients, self.mean - level)

    def _grown(self, fit: Fit, price: float) -> Iterator[Floats]:
        """The most promising starts with one more exponent, or with one more term."""
        (terms, inputs), rows = fit.exponents.shape, len(self.y)
        parents = np.vstack([fit.exponents, np.zeros(inputs)])  # the last is the constant 1
        along, norms, outside = self._candidates(fit, _terms(parents, self.logs))
        weight = fit.noise * rows / self.prior.rows

        scales = fit.coefficients[:, None]
        pulls = along[:terms, 0] * scales
        steps = pulls / (outside[:terms, 0] * scales**2 + weight * self.prior.exponent)
        gains = np.where(fit.exponents == 0, pulls * steps, 0.0).ravel()
        for at in np.argsort(-gains)[:TRIES]:
            if gains[at] > 0:
                start = fit.exponents.copy()
                start.flat[at] = min(max(steps.flat[at], -0.1), 0.1)
                yield start

        old, new = parents[:, None, :], parents[:, None, :] + FIRST_EXPONENTS[:, None]
        gains = along**2 / (outside + norms * weight * self.prior.term / rows + 1e-100) / weight
        gains = gains[:, 1:] - self.prior.exponent * ((old**2).sum(2)[..., None] + new**2 - old**2)
        gains -= price * (np.count_nonzero(old, axis=2)[..., None] + (old == 0))
        fresh = gains[terms]
        picks = [(terms, fresh[:, j].argmax(), j) for j in np.argsort(-fresh.max(0))[:TRIES]]
        if terms:
            picks.append(np.unravel_index(gains[:terms].argmax(), gains.shape))
        for parent, first, column in picks:
            term = parents[parent].copy()
            term[column] += FIRST_EXPONENTS[first]
            yield np.vstack([fit.exponents, term])

    def _candidates(self, fit: Fit, parents: Floats) -> tuple[Floats, Floats, Floats]:
        """Score every product of a parent and a factor, without forming any.

        Returns its product with the residual, its centred squared norm, and how much of that
        norm the model's present parameters cannot take up.
        """
        terms, rows = len(fit.exponents), len(self.y)
        scales = np.concatenate([np.ones(terms), fit.coefficients[fit.exponents.nonzero()[0]]])
        probes = np.empty((2 + len(scales), rows))
        probes[0], probes[1] = self.y - fit.coefficients @ fit.jacobian[:terms], rows**-0.5
        probes[2:] = (_inverse_root(fit.hessian) * scales) @ fit.jacobian
        products = np.array([(probes * parent) @ self.factors.T for parent in parents])
        norms = np.maximum(parents**2 @ self.squares.T * (1 + 1e-10) - products[:, 1] ** 2, 0)
        outside = np.maximum(norms - (products[:, 2:] ** 2).sum(axis=1), 1e-8 * norms)
        shape = len(parents), -1, len(self.logs)
        return products[:, 0].reshape(shape), norms.reshape(shape), outside.reshape(shape)

    def _pruned(self, fit: Fit) -> Iterator[Floats]:
        """Starts without the exponent, and without the term, that would be missed least."""
        terms = len(fit.exponents)
        owners, columns = fit.exponents.nonzero()
        shared = np.bincount(owners)[owners] > 1
        if shared.any():
            root = _inverse_root(fit.hessian)[terms:, terms:]
            covariance, values = root.T @ root, fit.exponents[owners, columns]
            at = np.where(shared, values**2 / covariance.diagonal(), np.inf).argmin()
            amends = covariance[at] * (values[at] / covariance[at, at])
            start = fit.exponents.copy()
            start[owners, columns] -= amends.clip(-0.3, 0.3)
            start[owners[at], columns[at]] = 0.0
            yield start
        if terms > 1:
            variances = (_inverse_root(fit.hessian[:terms, :terms]) ** 2).sum(axis=0)
            yield fit.exponents[np.arange(terms) != (fit.coefficients**2 / variances).argmin()]


def _size(exponents: Floats) -> int:
    return len(exponents) + int(np.count_nonzero(exponents))


def _terms(exponents: Floats, logs: Floats) -> Floats:
    return np.exp(np.minimum(exponents @ logs, 50.0))


def _inverse_root(hessian: Floats) -> Floats:
    """The inverse of the Cholesky factor."""
    jitter = np.diag(1e-10 * hessian.diagonal() + 1e-100)
    return np.linalg.inv(np.linalg.cholesky(hessian + jitter))
