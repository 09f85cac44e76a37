"""Commands that read a finished run."""

from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def report(folder: Path) -> None:
    """Rebuild a run's tables, figures and page from its result files."""
    from fooreg.report.build import write_report

    click.echo(write_report(folder), nl=False)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--against",
    metavar="DIR",
    type=FOLDER,
    help="The reference run.  [default: results/reference/<the config's name>, or the shipped one]",
)
@click.option(
    "--allow-missing-data",
    is_flag=True,
    help="Pass although data sets were skipped, and say what was not checked.",
)
def check(folder: Path, against: Path | None, allow_missing_data: bool) -> None:
    """Check that a run is complete and agrees with the reference run.

    It fails if a trial is missing or failed, if a mean has moved, or if a cell that matched the
    paper no longer does. Times are not compared.
    """
    from fooreg.workflows.check import check

    findings = check(folder, against, allow_missing_data)
    click.echo(findings)
    if findings.problems:
        raise SystemExit(1)


commands: list[click.Command] = [report, check]
