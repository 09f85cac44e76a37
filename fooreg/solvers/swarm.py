"""The particle swarm's step, which the PSO tuner and PSR share."""

from typing import Any

from numpy.typing import NDArray

from fooreg.arrays import Floats
from fooreg.solvers.compiler import njit


@njit(cache=True)
def swarm_step(
    position: Floats,
    velocity: Floats,
    own_best: Floats,
    swarm_best: Floats,
    inertia: float,
    own_pull: float,
    swarm_pull: float,
    draws: NDArray[Any],
) -> None:
    """Move every particle (a row) in place. `draws` is uniform, of shape (2, *position.shape)."""
    for i in range(len(position)):
        for j in range(len(swarm_best)):
            velocity[i, j] *= inertia
            velocity[i, j] += own_pull * draws[0, i, j] * (own_best[i, j] - position[i, j])
            velocity[i, j] += swarm_pull * draws[1, i, j] * (swarm_best[j] - position[i, j])
            position[i, j] += velocity[i, j]
