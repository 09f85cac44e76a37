"""What summary.csv can hold in its `metric` column, and the words for each."""

CELL = ["dataset", "method", "metric"]

METRICS = {"rmse": "RMSE", "aae": "AAE", "mse": "MSE", "r2": "R²"}
PARTS = {"train": "Training", "valid": "Validation", "test": "Test"}
COSTS = {
    "seconds": "Seconds",
    "evaluations": "Evaluations",
    "distinct": "Distinct candidates",
    "solves": "Solves",
}
SIZES = {
    "terms": "Terms",
    "nonzero_exponents": "Non-zero exponents",
    "zero_exponents": "Share of zero exponents",
}


def column(metric: str, part: str) -> str:
    """A metric's name on the training, validation or test rows."""
    return metric if part == "test" else f"{part}_{metric}"


LABELS = {
    **{column(m, part): f"{PARTS[part]} {METRICS[m]}" for m in METRICS for part in PARTS},
    **{f"excess_{metric}": f"Excess {label}" for metric, label in METRICS.items()},
    "pooled_rmse": "Pooled RMSE",
    "regret": "Regret",
    "found_optimum": "Share of trials at the optimum",
    **COSTS,
    **SIZES,
}
