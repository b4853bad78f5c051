"""Files that the tools themselves wrote give their known answers."""

import csv
import os
from pathlib import Path

import pytest

import tragap


def cases():
    if not (data := os.environ.get("TRAGAP_TEST_DATA")):
        return [None]  # the `data` fixture skips it
    with (Path(data) / "tool-files/cases.csv").open() as file:
        return [pytest.param(case, id=case["case"]) for case in csv.DictReader(file)]


@pytest.mark.parametrize("case", cases())
def test_a_tools_own_file(case, data):
    folder = data / "tool-files"
    options = {name: folder / case[name] for name in ("segmentation", "lineage") if case[name]}
    if case["pixel_size"]:
        options["pixel_size"] = [float(size) for size in case["pixel_size"].split(",")]
    truth, truth_lineage = tragap.read(folder / case["answer"])
    if case["case"] == "tiff_imagej_bare_4d":  # the one that nothing in the file settles
        assert case["may_refuse"]
        with pytest.raises(ValueError, match=r"multi-channel image, or else.*TZYX"):
            tragap.read(folder / case["path"])
        return
    masks, lineage = tragap.read(folder / case["path"], **options)
    costs = tragap.aogm_costs(truth, masks, truth_lineage, lineage)
    assert costs["aogm" if case["compare"] == "tracks" else "aogm_d"] == 0


def test_masks_find_their_table_among_a_tools_other_exports(data):
    truth, masks = (tragap.read_tracks(data / "tool-files" / name) for name in ("answers/01", "funtracks_2d/seg.tif"))
    assert tragap.score_tracking(truth, masks)["aogm"] == 0
