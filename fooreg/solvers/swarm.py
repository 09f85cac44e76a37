"""The particle swarm's step, which the PSO tuner and PSR share."""

from fooreg.arrays import Floats


def swarm_step(
    position: Floats,
    velocity: Floats,
    own_best: Floats,
    swarm_best: Floats,
    inertia: float,
    own_pull: float,
    swarm_pull: float,
    draws: Floats,
) -> None:
    """Move every particle (a row) in place. `draws` is uniform, of shape (2, *position.shape)."""
    velocity *= inertia
    velocity += own_pull * draws[0] * (own_best - position)
    velocity += swarm_pull * draws[1] * (swarm_best - position)
    position += velocity
