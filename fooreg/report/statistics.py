"""Tests of whether methods differ. Each takes losses: a column for each method, lower is better.

A p-value is NaN where there are too few rows to test.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from fooreg.arrays import Floats

ALPHA = 0.05
SAME = 1e-9  # losses this near, relatively, differ by rounding alone


def differences(first: pd.Series, second: pd.Series) -> Floats:
    """`first - second` on the rows that both have."""
    gaps = (first - second).mask(np.isclose(first, second, rtol=SAME, atol=0), 0.0)
    return np.asarray(gaps.dropna(), dtype=float)


def holm(p: pd.Series) -> pd.Series:
    """Holm's step-down correction, for as many tests as could be made."""
    rising = p.dropna().sort_values()
    return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def corrected_t_test(gaps: Floats, test_to_train: float) -> float:
    """Nadeau and Bengio's two-sided p-value. Splits share rows, so the variance is widened."""
    if len(gaps) < 2:
        return np.nan
    error = np.sqrt((1 / len(gaps) + test_to_train) * gaps.var(ddof=1))
    if error == 0:
        return float(gaps[0] == 0)
    return float(2 * stats.t.sf(abs(gaps.mean()) / error, len(gaps) - 1))


def against_best(losses: pd.DataFrame, test_to_train: float) -> pd.Series:
    """Each other method against the one with the lowest mean. A row is a split."""
    if losses.isna().all(axis=None):
        return pd.Series(dtype=float)
    best = losses.mean().idxmin()
    gaps = {name: differences(losses[name], losses[best]) for name in losses.columns.drop(best)}
    p = {name: corrected_t_test(each, test_to_train) for name, each in gaps.items()}
    return holm(pd.Series(p, dtype=float))


def ranks(losses: pd.DataFrame) -> pd.DataFrame:
    """Ranks within each row, from 1. Ties share their mean rank."""
    ours, others = losses.to_numpy()[:, :, None], losses.to_numpy()[:, None, :]
    behind = np.where(np.isclose(ours, others, rtol=SAME, atol=0), 0.5, ours > others)
    return pd.DataFrame(behind.sum(axis=2) + 0.5, losses.index, losses.columns)


def friedman(losses: pd.DataFrame) -> float:
    """Do any of three or more methods differ? A row is a data set."""
    if len(losses) < 2 or len(losses.columns) < 3:
        return np.nan
    ranked = ranks(losses).to_numpy()
    return float(stats.friedmanchisquare(*ranked.T).pvalue) if np.ptp(ranked) else 1.0


def wilcoxon_pairs(losses: pd.DataFrame) -> pd.Series:
    """Wilcoxon's signed-rank test of each pair, with Holm's correction. A row is a data set."""
    pairs = combinations(losses.columns, 2)
    p = {(a, b): _signed_rank(differences(losses[a], losses[b])) for a, b in pairs}
    return holm(pd.Series(p, dtype=float))


def _signed_rank(gaps: Floats) -> float:
    if len(gaps) < 2:
        return np.nan
    return float(stats.wilcoxon(gaps[gaps != 0]).pvalue) if gaps.any() else 1.0


def critical_difference(methods: int, datasets: int) -> float:
    """How far apart two mean ranks must be for Nemenyi's test to tell them apart."""
    quantile = stats.studentized_range.ppf(1 - ALPHA, methods, np.inf) / np.sqrt(2)
    return float(quantile * np.sqrt(methods * (methods + 1) / (6 * datasets)))
