"""Six simulated glutamic acid fed-batch runs. The equations are in docs/simulation.md."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

from fooreg.arrays import Floats

OXYGEN_LEVELS = (10, 20, 20, 30, 30, 50)  # dissolved oxygen of each run, % of saturation
HOURS = np.arange(0, 34.25, 0.25)  # when the sensors are read
HOURS_BETWEEN_SAMPLES = 2
FEED_GLUCOSE = 500.0  # g/L

# For biomass, glutamate, lactate and the glucose consumed, in mmol/g.
CARBON = np.array([40.7, 34.0, 33.3, 33.3])
OXYGEN_DEMAND = np.array([42.7, 30.6, 33.3, 33.3])  # to burn it to CO2, water and ammonia
AMMONIA = np.array([8.1, 13.6, 11.1, 0.0])  # built in, or spent on neutralising the acid

# Each instrument's noise (relative, absolute) and the decimals that it shows.
INSTRUMENTS = {
    "dissolved_oxygen": (0.0, 1.0, 1),
    "temperature": (0.0, 0.1, 2),
    "pH": (0.0, 0.03, 2),
    "stirrer": (0.01, 0.0, 0),
    "oxygen_uptake": (0.03, 0.5, 1),
    "co2_evolution": (0.03, 0.5, 1),
    "ammonia_total": (0.01, 0.1, 1),
    "feed_total": (0.01, 0.0, 0),
    "glutamate": (0.02, 0.2, 2),
}


class Culture(NamedTuple):
    """What differs from run to run, with the typical values."""

    inoculum: float = 0.6  # g/L
    growth: float = 0.45  # 1/h
    most_biomass: float = 16.0  # g/L
    production: float = 0.42  # g/g/h
    switch: float = 7.0  # h, when biotin runs out and glutamate starts
    maintenance: float = 0.04  # g/g/h

    def rates(self, hour: float, state: Floats, oxygen: float) -> Floats:
        """Biomass, glutamate and lactate formed, and glucose consumed, in g/L/h."""
        biomass, glutamate, _, glucose = state[:4] / state[4]
        fed, aired = glucose / (1 + glucose), oxygen / (6 + oxygen)
        producing = np.exp(-0.03 * hour) / (1 + np.exp(self.switch - hour))
        growth = self.growth * aired * (1 - biomass / self.most_biomass)
        production = self.production * aired * producing * (1 - glutamate / 160)
        overflow = 0.2 * (1 - aired) * producing
        uptake = growth / 0.5 + production / 0.62 + overflow / 0.9 + self.maintenance
        return np.asarray(biomass * fed * np.array([growth, production, overflow, uptake]))

    def change(self, hour: float, state: Floats, oxygen: float) -> Floats:
        """The slope of the state: grams of biomass, glutamate, lactate and glucose, then litres."""
        volume = state[4]
        *formed, consumed = self.rates(hour, state, oxygen) * volume
        feed = 0.004 * max(20 - state[3] / volume, 0)
        return np.array([*formed, feed * FEED_GLUCOSE - consumed, feed])


def true_course(culture: Culture, oxygen: float) -> pd.DataFrame:
    """One run, as perfect instruments would show it."""
    start = 3.0 * np.array([culture.inoculum, 0, 0, 120, 1])
    span = (HOURS[0], HOURS[-1])
    states = solve_ivp(culture.change, span, start, t_eval=HOURS, args=(oxygen,), rtol=1e-8).y.T
    rates = np.array([culture.rates(*each, oxygen) for each in zip(HOURS, states, strict=True)])
    burnt = rates * [-1, -1, -1, 1]  # the glucose consumed, less what was made of it
    uptake = burnt @ OXYGEN_DEMAND
    return pd.DataFrame(
        {
            "dissolved_oxygen": oxygen,
            "temperature": 32.0,
            "pH": 7.1,
            "stirrer": 200 + 45 * np.sqrt(uptake / (1 - oxygen / 100)),
            "oxygen_uptake": uptake,
            "co2_evolution": burnt @ CARBON,
            "ammonia_total": (states[:, :4] - start[:4]) @ AMMONIA * 0.017,
            "feed_total": 1000 * (states[:, 4] - start[4]),
            "glutamate": states[:, 1] / states[:, 4],
        }
    )


def simulate(seed: int = 0) -> pd.DataFrame:
    """All six runs in one table: `batch`, `hours`, the sensors, and the lab's `glutamate`."""
    rng = np.random.default_rng(seed)
    runs = []
    for number, oxygen in enumerate(OXYGEN_LEVELS, start=1):
        culture = Culture(*(typical * rng.lognormal(sigma=0.08) for typical in Culture()))
        run = true_course(culture, oxygen)
        for name, (relative, absolute, decimals) in INSTRUMENTS.items():
            noise = rng.normal(scale=np.hypot(relative * run[name], absolute))
            run[name] = (run[name] + noise).clip(lower=0).round(decimals)
        run["glutamate"] = run["glutamate"].where(HOURS % HOURS_BETWEEN_SAMPLES == 0)
        run.insert(0, "hours", HOURS)
        run.insert(0, "batch", f"run{number}-DO{oxygen}")
        runs.append(run)
    return pd.concat(runs, ignore_index=True)
