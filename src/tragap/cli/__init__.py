"""The `tragap` command. Each subcommand is a module that loads only when it is used."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from .. import __version__
from .._util.notes import printing_notes
from .._util.problems import InputError, describe
from .._util.start import spare_the_collector
from . import reading


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        spare_the_collector()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser = _parser()
    if arguments[:1] == ["run"] and not {"-h", "--help"} & set(arguments):
        options = argparse.Namespace(command="run", arguments=arguments[1:])
    else:
        options = parser.parse_args(arguments)
        # Nothing here multiplies matrices, and starting the BLAS threads is a good part of a short command's time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with printing_notes():
            status: int = import_module(f"{__name__}.{options.command}").run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"tragap: {describe(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="tragap", description="Score cell tracking, and compare it with plain overlap stitching.")
    parser.add_argument("--version", action="version", version=f"tragap {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **more: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", **more)  # type: ignore[arg-type]

    score = command("score", "score one tracking against the truth")
    add = score.add_argument
    add("truth", type=Path, metavar="TRUTH", help="a folder of frames, a stack, or a table or graph of tracks")
    add("result", type=Path, metavar="RESULT", help="the same; either may be points with no masks")
    add("--json", action="store_true", help="print the row alone, as JSON")
    add("--metrics", action="extend", nargs="+", metavar="NAME", help="further measures: all, or names such as ct,bc1")
    add("--errors", type=Path, metavar="FILE.csv", help="write each error with its frame, labels, position and cause")
    add(
        "--fail-under",
        action="append",
        metavar="SCORE=X",
        help="exit with status 1 if a score is below X or undefined, such as tra=0.95; may be repeated",
    )
    add("--seg-truth", type=Path, metavar="FOLDER", help="outlines for SEG (default: SEG beside the truth's TRA)")
    _add_matching_flags(score)

    view = command(
        "view",
        "look at a tracking's errors in napari",
        usage="tragap view TRUTH RESULT [--images PATH] [--incident N] [the flags of score that read and match]\n"
        "       tragap view OUTPUT [--dataset NAME] [--movie NAME] [--segmentation NAME] [--tracker NAME] "
        "[--incident N]",
        epilog="In the window, N steps to the next incident and Shift-N to the previous one.",
    )
    add = view.add_argument
    add("truth", type=Path, metavar="TRUTH|OUTPUT", help="as for score; or alone, the output folder of a sweep")
    add("result", type=Path, nargs="?", metavar="RESULT", help="as for score")
    add("--images", type=Path, metavar="PATH", help="the raw frames, as a folder or a stack")
    add("--incident", type=int, metavar="N", help="where to begin, counted from the costliest (default: 1)")
    for name in ("dataset", "movie", "tracker"):
        add(f"--{name}", metavar="NAME", help=f"the sweep's {name}, if it has several")
    _add_matching_flags(view)

    stitch = command("stitch", "link masks by overlap or points by distance, and write the tracks")
    add, written = stitch.add_argument, "a .csv, a .geff, or a new folder for the Cell Tracking Challenge's layout"
    add("segmentation", type=Path, metavar="SEGMENTATION", help="a folder of frames, a stack or a table of points")
    add("output", type=Path, metavar="OUTPUT", help=written)
    add("--iou-threshold", type=float, metavar="X", help="for masks, the least IoU (default: 0.1)")
    add("--reach", type=float, metavar="X", help="for points, the longest link in units of their spacing (default: 1)")
    add("--voxel-size", type=float, nargs="+", metavar="SIZE", help="(z) y x, for points (default: 1)")
    reading.add_flags(stitch, "segmentation", tracked=False)

    convert = command("convert", "write a tracking in another format")
    convert.add_argument("input", type=Path, metavar="IN", help="a tracking in any format that tragap reads")
    convert.add_argument("output", type=Path, metavar="OUT", help=written)
    reading.add_flags(convert, "input")

    workflow = command(
        "run",
        "run a sweep, or the demo if there is no config",
        usage="tragap run [CONFIG] [--cores N] [--profile slurm] [any Snakemake option]",
        epilog="Other options go to Snakemake, such as --dry-run, or --config output=FOLDER.",
    )
    workflow.add_argument("config", nargs="?", metavar="CONFIG", help="a YAML file; tragap init writes one")
    workflow.add_argument("--cores", metavar="N", help="how many cores to use (default: all)")
    workflow.add_argument("--profile", metavar="NAME", help="slurm, or any Snakemake profile")

    init = command("init", "print a config for the Cell Tracking Challenge datasets in a folder, or for one by name")
    add = init.add_argument
    add("folder", type=Path, metavar="FOLDER|NAME", help="searched for NN_GT/TRA; or a name such as Fluo-N2DL-HeLa")
    add("--trackers", action="extend", nargs="+", metavar="NAME", help="built-ins to add, such as laptrack,motile")
    return parser


def _add_cores(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if text != "all" and not (text.isdecimal() and int(text)):
            raise argparse.ArgumentTypeError(f"expected a whole number from 1, or all, not {text!r}")
        return 0 if text == "all" else int(text)

    parser.add_argument("--cores", type=count, metavar="N", help="the most to use (default: all, or OMP_NUM_THREADS)")


def _add_matching_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--convention", default="ctc", metavar="{ctc,spacr}", help="how edges are counted (default: ctc)")
    add(
        "--border",
        type=int,
        metavar="N",
        help="extra objects within N pixels of the edge are free "
        "(default: the challenge's width if the truth's path names one of its datasets, else 0)",
    )
    add("--sparse", action="store_true", help="only some cells are annotated, so all extra objects are free")
    add(
        "--matcher",
        metavar="{ctc,iou,point}",
        help="how objects are matched (default: ctc, or point given a radius or no masks)",
    )
    add("--iou-threshold", type=float, metavar="X", help="for the iou matcher (default: 0.5)")
    add("--radius", type=float, metavar="R", help="match by distance, at most R in the units of --voxel-size")
    add("--voxel-size", type=float, nargs="+", metavar="SIZE", help="(z) y x, for distances (default: 1)")
    _add_cores(parser)
    reading.add_flags(parser, "result")
    reading.add_flags(parser, "truth", "truth-")
