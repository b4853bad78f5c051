"""A user's command line, with values in its `{placeholders}`.

Values reach the shell as arguments and never as part of the script, so no name or path can run as code.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

_NAME = r"[A-Za-z_][\w.-]*"
_TOKEN = re.compile(rf"\{{\{{(?P<literal>{_NAME})\}}\}}|(?<!\$)\{{(?P<name>{_NAME})\}}|\\[\\\"']|[\"']")
# How to refer to an argument as one word, by the quote that is open.
_REFERENCE = {"": '"${%d}"', '"': "${%d}", "'": "'\"${%d}\"'"}


def placeholders(template: str) -> list[str]:
    return [token["name"] for token in _TOKEN.finditer(template) if token["name"]]


def shell_command(template: str, values: Mapping[str, Any]) -> list[str]:
    names, quote = list(dict.fromkeys(placeholders(template))), ""

    def replace(token: re.Match[str]) -> str:
        nonlocal quote
        if token["name"]:
            return _REFERENCE[quote] % (names.index(token["name"]) + 1)
        mark = token[0][-1] if quote == "'" else token[0]  # a backslash is plain text in single quotes
        if mark in ("'", '"') and quote in ("", mark):
            quote = "" if quote else mark
        return f"{{{token['literal']}}}" if token["literal"] else token[0]

    script = _TOKEN.sub(replace, template)
    words = [values[name] if isinstance(values[name], str) else json.dumps(values[name]) for name in names]
    return ["bash", "-e", "-o", "pipefail", "-c", script, "command", *words]
