"""The page's scripts and style, as text to put inside it."""

import base64
import hashlib
import json
from pathlib import Path

_HERE = Path(__file__).parent
_VENDORED = {"preact": "preact", "preact/hooks": "preact-hooks", "htm": "htm", "d3-dsv": "d3-dsv"}
ENTRY_SCRIPT = 'import "tragap/main";'


def data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode(errors='replace')).decode()}"


def import_map() -> str:
    """Each script as a module that the others import by name, so that they need no bundler."""
    files = {name: _HERE / "scripts" / "vendor" / f"{file}.js" for name, file in _VENDORED.items()}
    files |= {f"tragap/{file.stem}": file for file in sorted(_HERE.glob("scripts/*.js"))}
    return json.dumps(
        {"imports": {name: data_url("text/javascript", file.read_text("utf-8")) for name, file in files.items()}}
    )


def style() -> str:
    return "".join(
        (_HERE / "styles" / f"{name}.css").read_text("utf-8") for name in ("page", "tables", "incidents", "print")
    )


def policy(*scripts: str) -> str:
    """Nothing may be fetched, and no inline script runs but these."""
    hashes = " ".join(f"'sha256-{base64.b64encode(hashlib.sha256(s.encode()).digest()).decode()}'" for s in scripts)
    return f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src data: {hashes}; base-uri 'none'"
