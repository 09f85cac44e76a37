import numpy as np
import pytest

from fooreg.experiment.config import Method
from fooreg.resources import shipped
from fooreg.workflows.check import rounding_redirects

BASE = np.array([4.0, 4.4, 3.7, 4.9, 4.1, 3.9, 4.6, 4.2, 4.3, 3.8])
NOISE = np.array([0.3, -0.2, 0.1, 0.25, -0.1, 0.2, -0.15, 0.3, 0.05, -0.05])
METHODS = {"OLS": {"model": "ols"}, "PSR": {"model": "psr1"}}
ERRORS = {(dataset, method): BASE for dataset in ("one", "two") for method in METHODS}


@pytest.fixture
def check(made_up, reported, command):
    def run(results, *options):
        reference = reported(made_up(ERRORS, methods=METHODS)).folder
        return command("check", reported(results).folder, "--against", reference, *options)

    return run


@pytest.fixture
def changed(made_up):
    return lambda cell, values: made_up(ERRORS | {cell: values}, methods=METHODS)


def test_rounding_and_other_times_pass(check, changed):
    results = changed(("one", "OLS"), BASE * 1.0005)
    results.trials["seconds"] *= 10
    outcome = check(results)
    assert (outcome.exit_code, outcome.stdout[:15]) == (0, "Passed; 4 means")


@pytest.mark.parametrize(
    ("method", "values", "status"),
    [
        ("OLS", BASE * 1.002, 1),
        ("OLS", BASE * 0.998, 1),
        ("OLS", BASE + NOISE, 1),
        ("PSR", BASE + NOISE, 0),
        ("PSR", BASE + NOISE + 0.3, 1),
        ("PSR", BASE * 1.01, 1),
    ],
)
def test_a_shifted_mean(check, changed, method, values, status):
    outcome = check(changed(("two", method), values))
    assert outcome.exit_code == status
    assert (f"two / {method} / rmse: the mean moved" in outcome.stdout) == bool(status)
    assert "one /" not in outcome.stdout


def test_a_failed_trial(check, changed):
    outcome = check(changed(("one", "OLS"), [*BASE[:9], None]))
    assert outcome.exit_code == 1
    assert "one / OLS: failed in 1 trial, first trial 9: ValueError: no luck" in outcome.stdout


def test_fewer_trials(check, made_up):
    outcome = check(made_up(dict.fromkeys(ERRORS, BASE[:3]), methods=METHODS))
    assert outcome.exit_code == 1
    assert outcome.stdout.count("missing 7 of 10 trials") == 4
    assert "moved" not in outcome.stdout


def test_a_missing_data_set_is_excused_only_if_it_could_not_be_had(check, made_up):
    results = made_up({("one", method): BASE for method in METHODS}, methods=METHODS)
    outcome = check(results, "--allow-missing-data")
    assert outcome.exit_code == 1
    assert "two / PSR: missing 10 of 10 trials" in outcome.stdout

    results.info.skipped = {"two": "put two.csv in the data folder"}
    assert check(results).exit_code == 1
    outcome = check(results, "--allow-missing-data")
    assert outcome.exit_code == 0
    assert outcome.stdout.splitlines()[-1].startswith("Not checked: two")
    assert outcome.stdout.endswith("put two.csv in the data folder\n")


def test_a_lost_match_fails_within_the_tolerance(tmp_path, made_up, reported, command):
    (tmp_path / "paper.csv").write_text("dataset,method,metric,value,trials\ns,m,rmse,4.0,20\n")
    before, after = (
        reported(made_up({("s", "m"): [rmse] * 3}, published={"path": "paper.csv"})).folder
        for rmse in (4.049, 4.051)
    )
    outcome = command("check", after, "--against", before)
    assert outcome.exit_code == 1
    assert "s / m / rmse: matched the paper, and is now higher\nFailed: 1 problem" in outcome.stdout


def test_a_published_time_is_not_compared(tmp_path, made_up, reported, command):
    (tmp_path / "paper.csv").write_text("dataset,method,metric,value,trials\ns,m,seconds,0.50,20\n")
    results = made_up({("s", "m"): [4.0] * 3}, published={"path": "paper.csv"})
    before = reported(results)
    assert before.summary["verdict"]["s", "m", "seconds"] == "matches"
    results.trials["seconds"] *= 10
    assert command("check", reported(results).folder, "--against", before.folder).exit_code == 0


def test_an_edited_summary(made_up, reported, command):
    run, reference = (reported(made_up({("s", "m"): [4.0, 5.0]})).folder for _ in range(2))
    (run / "summary.csv").write_text((run / "summary.csv").read_text().replace("4.5", "4.6"))
    outcome = command("check", run, "--against", reference)
    assert outcome.exit_code == 1
    assert "s / m / rmse: summary.csv does not follow" in outcome.stdout


def test_the_default_reference(tmp_path, monkeypatch, made_up, reported, command):
    monkeypatch.chdir(tmp_path)
    run, reference = (reported(made_up(ERRORS)).folder for _ in range(2))
    outcome = command("check", run)
    assert (outcome.exit_code, "--against" in outcome.stderr) == (2, True)
    (tmp_path / "results/reference").mkdir(parents=True)
    reference.rename("results/reference/made-up")
    assert command("check", run).exit_code == 0

    (tmp_path / "results").rename("installed")
    monkeypatch.setattr(
        "fooreg.workflows.check.shipped", lambda _: tmp_path / "installed/reference"
    )
    assert command("check", run).exit_code == 0


@pytest.mark.parametrize(
    ("method", "redirects"),
    [
        ({"model": "tsvr", "tuner": "pso", "space": {"C1": {"powers_of_two": [-6, 6]}}}, False),
        ({"model": "tsvr", "tuner": "pso", "space": {"C1": {"low": 0.1, "high": 1.5}}}, True),
        ({"model": "svr"}, False),
        ({"model": "psr3"}, True),
        ({"model": "never.imported:Model"}, True),
    ],
)
def test_which_methods_rounding_redirects(method, redirects):
    assert rounding_redirects(Method(**method)) == redirects


def test_a_real_run_agrees_with_itself_and_not_with_another_seed(tmp_path, command):
    config = (shipped("configs") / "fermentation.yaml").read_text("utf-8")
    config = config.replace("generations: 100", "generations: 2").split("report:")[0]
    config += "report: {figures: []}\n"
    for name, seed in (("reference", 0), ("again", 0), ("other", 1)):
        (tmp_path / "run.yaml").write_text(f"seed: {seed}\n{config}")
        options = ["--trials", 2, "--method", "FOA-TSVR", "--jobs", 1, "--out", tmp_path / name]
        outcome = command("run", tmp_path / "run.yaml", *options)
    assert "(simulated) | FOA-TSVR" in outcome.stdout
    assert command("report", tmp_path / "other").stdout.strip() == outcome.stdout.strip()
    assert command("check", tmp_path / "again", "--against", tmp_path / "reference").exit_code == 0
    outcome = command("check", tmp_path / "other", "--against", tmp_path / "reference")
    assert outcome.exit_code == 1
    assert "glutamic-acid / FOA-TSVR / rmse: the mean moved" in outcome.stdout
    assert "The runs differ in the config's seed." in outcome.stdout
