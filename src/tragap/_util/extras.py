"""Heavy libraries that only some formats need."""

from importlib import import_module
from typing import Any

from .problems import InputError


def require(module: str, source: object) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise InputError(f"{source}: this format needs {package}; install it with: pip install {package}") from None
