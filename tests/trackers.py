"""Trackers for the workflow's tests."""

import os
import signal
import time
from pathlib import Path

import tragap


def stitcher(masks, threshold=0.1):
    return tragap.stitch_by_iou(masks, threshold)[0]


def echo(masks):
    return masks


def faulty(masks, fault):
    """Stitches once a file named `mended` is in the working directory."""
    if Path("mended").exists():
        return stitcher(masks)
    print("about to go wrong")
    if fault == "crash":
        raise RuntimeError("no GPU today")
    if fault == "hang":
        time.sleep(600)
    if fault == "killed":  # the whole job, as by a cluster's memory limit
        os.kill(os.getppid(), signal.SIGKILL)
        os._exit(1)
    return masks[:, 1:]
