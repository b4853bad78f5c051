"""A user's command line, with values in its `{placeholders}`.

Values reach the shell as arguments and never as part of the script, so no name or path can run as code.
"""

import glob
import json
import os
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

_NAME = r"[A-Za-z_][\w.-]*"
_TOKEN = re.compile(rf"\{{\{{(?P<literal>{_NAME})\}}\}}|(?<!\$)\{{(?P<name>{_NAME})\}}|\\[\\\"']|[\"']")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"';|&<>()\\])+|[<>]+""")
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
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
    arguments = [values[name] if isinstance(values[name], str) else json.dumps(values[name]) for name in names]
    return ["bash", "-e", "-o", "pipefail", "-c", script, "command", *arguments]


def variables(template: str) -> list[str]:
    return sorted(set(_VARIABLE.findall(template)))


def words(template: str, values: Mapping[str, Any]) -> Iterator[tuple[str, bool]]:
    """What may be a path or a program in the expanded command, and whether it is only a place to look for one."""
    for before, word in pairwise(["", *_WORD.findall(template)]):
        if before.startswith(">") or word.startswith((">", "<")):
            continue
        plain = re.sub(r"""\\(.)|["']""", r"\1", word)
        option, _, value = plain.partition("=")
        is_search_path = option.endswith("PATH") and bool(value)
        for part in value.split(":") if is_search_path else dict.fromkeys([plain, value, *plain.split()]):
            filled = _TOKEN.sub(lambda token: str(values.get(token["name"], token[0])), os.path.expandvars(part))
            is_pattern = word == plain != "*" and re.search("[*?~]", part)  # a bare * is more often a product
            for path in [filled, *(glob.glob(os.path.expanduser(filled)) if is_pattern else ())]:
                yield path, is_search_path or before in ("cd", "pushd")
