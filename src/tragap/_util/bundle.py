"""Where the workflow's files lie: in the package when it is installed from a wheel, else in the checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled" / "Snakefile").is_file() else PACKAGE.parents[1]
