"""Reads a config file with the checks that Snakemake's own loader lacks."""

from pathlib import Path
from typing import Any

import yaml

from ..._util.problems import InputError, reading


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if key.value in seen and key.value != "<<":
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_config_file(path: Path) -> dict[str, Any]:
    with reading(path):
        try:
            config = yaml.load(path.read_text(encoding="utf-8-sig"), _Loader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = "indent with spaces, and quote a value that starts with { or holds a colon"
            cause = error.problem if "twice" in str(error.problem) else f"not valid YAML ({error.problem}); {hint}"
            raise InputError(f"{path}, line {line}: {cause}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path}: expected keys such as datasets at the top level")
    return config
