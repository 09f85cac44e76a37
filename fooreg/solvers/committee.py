"""Short signomials that generalise like an average of many.

One stepwise search follows the noise of its rows. So a search on each cross-validation fold
nominates models of several sizes, and this committee labels made-up rows between the real ones.
A last search fits both kinds of row, and so keeps only what the folds agree on.
"""

import numpy as np

from fooreg.arrays import Floats
from fooreg.solvers.projection import Prior
from fooreg.solvers.stepwise import Model, Search, cheapest

FOLDS = 5
PRICES = (2.0, 3.0, 4.5, 7.0, 10.0)  # of a parameter, from Akaike's up: a member for each
CAUTIOUS = {"exponent": 0.3**-2, "term": 1.0}  # the members' priors
LOOSE = {"exponent": 1.0, "term": 3.0**-2}  # the last search's: the committee has shrunk already
FEWEST_MADE_UP = 600
EXACT = 1e-12  # an MSE that counts as none


class Committee:
    """Fitted to standardised logarithms, a row for each input, and to a standardised target."""

    def __init__(self, logs: Floats, y: Floats, most_exponents: int) -> None:
        self.logs, self.y, self.most_exponents = logs, y, most_exponents
        self.rng = np.random.default_rng(0)
        self.members: list[Model] = []
        self.noise = EXACT  # the validated MSE
        folds = self.rng.permutation(len(y)) % FOLDS
        for fold in np.unique(folds):
            held = folds == fold
            search = Search(logs[:, ~held], y[~held], Prior(float(sum(~held)), EXACT, **CAUTIOUS))
            models = search.models(most_exponents, max(PRICES[0], self._least_price))
            members = [cheapest(models, price) for price in PRICES]
            self.members += members
            self.noise += float(np.sum((y[held] - self._vote(members, logs[:, held])) ** 2)) / len(
                y
            )

    @property
    def price(self) -> float:
        """What a parameter of the last search must gain. A law with little noise pays most."""
        return max(self._least_price, min(PRICES[-1], 1e-4 * len(self.y) / self.noise))

    def distil(self) -> tuple[Search, list[Model]]:
        """The last search, and its models by rising size."""
        rows = len(self.y)
        count = max(FEWEST_MADE_UP, rows // 2)
        made_up = self.logs[:, np.arange(count) % rows]
        # Half of a row's inputs move, each some of the way toward another row's.
        ways = np.maximum(self.rng.uniform(-1, 1, made_up.shape), 0)
        made_up += ways * (made_up[:, self.rng.permutation(count)] - made_up)
        # The made-up rows are no new evidence, and lack the noise that the real ones have.
        prior = Prior(float(rows), self.noise * count / (rows + count), **LOOSE)
        labels = np.concatenate([self.y, self._vote(self.members, made_up)])
        search = Search(np.hstack([self.logs, made_up]), labels, prior)
        return search, search.models(self.most_exponents, self.price)

    @property
    def _least_price(self) -> float:
        """However many the rows, a parameter must take a thousandth off the MSE."""
        return max(0.4, len(self.y) / 1000)

    def _vote(self, members: list[Model], logs: Floats) -> Floats:
        margin = np.ptp(self.y) / 5
        votes = np.clip(
            [each(logs) for each in members], min(self.y) - margin, max(self.y) + margin
        )
        mean: Floats = votes.mean(axis=0)
        return mean
