"""The flags that say how to read a source, for every command that reads one."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any


def add_flags(parser: ArgumentParser, side: str, prefix: str = "", *, tracked: bool = True) -> None:
    """`side` names the source in the help, and `prefix` starts each flag. Unless `tracked` it is a segmentation."""

    def add(name: str, **more: Any) -> None:
        parser.add_argument(f"--{prefix}{name}", **more)

    if tracked:
        add("segmentation", type=Path, metavar="PATH", help=f"the masks under the {side}'s table or graph")
        add("lineage", type=Path, metavar="FILE", help=f"the {side}'s parents or edges, if they do not lie with it")
    add(
        "pixel-size",
        type=_sizes,
        nargs="+",
        metavar="SIZE",
        help=f"(z) y x, if the {side}'s positions are in physical units",
    )
    add(
        "columns",
        type=_pairs,
        nargs="+",
        action="extend",
        metavar="ROLE=NAME",
        help=f"the {side}'s columns by role, such as t=Slice parent=Origin; ROLE= leaves one unread",
    )
    add("first-frame", type=int, metavar="N", help=f"the {side}'s number for the first frame, if that is open")
    if not prefix:
        add(
            "missing-frames",
            choices=("error", "empty"),
            default="error",
            help=f"what a frame number with no file means in the {side} (default: error)",
        )


def keywords(options: Namespace, prefix: str = "", *, tracked: bool = True) -> dict[str, Any]:
    """The flags that were given, as keywords of `open_tracking` or `open_segmentation`."""
    names = ("segmentation", "lineage") * tracked + ("missing_frames", "pixel_size", "columns", "first_frame")
    given = {name: getattr(options, prefix.replace("-", "_") + name, None) for name in names}
    given["pixel_size"] = given["pixel_size"] and [size for sizes in given["pixel_size"] for size in sizes]
    given["columns"] = given["columns"] and dict(pair for pairs in given["columns"] for pair in pairs)
    return {name: value for name, value in given.items() if value is not None}


def _sizes(text: str) -> list[float]:
    try:
        sizes = [float(size) for size in text.split(",")]
    except ValueError:
        sizes = []
    if not sizes or not all(sizes):
        raise ArgumentTypeError(f"expected sizes above 0, such as 2 0.5 0.5, not {text!r}")
    return sizes


def _pairs(text: str) -> list[tuple[str, str]]:
    parts = text.split(",") if all("=" in part for part in text.split(",")) else [text]
    if "=" not in text:
        raise ArgumentTypeError(f"expected ROLE=NAME, such as parent=Origin, not {text!r}")
    return [(role.strip(), name) for role, _, name in (part.partition("=") for part in parts)]
