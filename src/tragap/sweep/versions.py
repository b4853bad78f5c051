"""tragap's own code as an input. Two installs from git can bear one version number, so the files themselves count."""

import hashlib
from functools import cache

from .._util import bundle

_AFTER_THE_ROWS = ("analysis", "report", "cli", "viewer")
_NO_PART = ("bundled", "builtin")  # a tracker's files are recorded when it runs


@cache
def of_rows() -> str:
    """What tables and rows depend on. A tracker's result does not."""
    return _digest(_NO_PART + _AFTER_THE_ROWS)


def of_report() -> str:
    return _digest(_NO_PART)


def _digest(left_out: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for path in sorted(bundle.PACKAGE.rglob("*.*")):
        if not {*left_out, "__pycache__"} & set(path.relative_to(bundle.PACKAGE).parts) and path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
