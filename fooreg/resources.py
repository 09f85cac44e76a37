"""Where the shipped configs, data sets and reference runs are."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["configs", "datasets", "results/reference"]) -> Path:
    """A folder that the wheel carries inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    installed = package / "shipped" / folder
    return installed if installed.is_dir() else package.parent / folder
