"""The configs that `tragap init` writes."""

import pytest
import yaml

from tragap.cli import main

from helpers import tiny, write_ctc


@pytest.fixture
def init(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(["init", *arguments]) == status
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("given", "name", "annotation"),
    [
        ("Fluo-N2DL-HeLa", "Fluo-N2DL-HeLa", {"border": 25}),
        ("fluo-n2dh-sim+", "Fluo-N2DH-SIM+", {"border": 0}),
        ("Fluo-N3DL-DRO/", "Fluo-N3DL-DRO", {"border": 0, "sparse": True}),
    ],
)
def test_a_challenge_name_gives_its_url_and_terms(init, given, name, annotation):
    text = init(given)
    url = f"https://data.celltrackingchallenge.net/training-datasets/{name}.zip"
    paths = {"url": url, "truth": name + "/{movie}_GT/TRA", "images": name + "/{movie}"}
    assert yaml.safe_load(text)["datasets"] == {name: paths | annotation}
    assert any(line.startswith("#") and "terms of use" in line for line in text.splitlines())


def test_a_folder_of_that_name_is_used_in_place_and_keeps_its_results(init, tmp_path):
    for part, prefix in (("01_GT/TRA", "man_track"), ("01_RES", "mask")):
        write_ctc(tmp_path / "Fluo-N3DL-DRO" / part, *tiny("1 1"), prefix)
    config = yaml.safe_load(init("Fluo-N3DL-DRO", "--trackers", "laptrack,Motile", "btrack", "--trackers", "btrack"))
    dataset = {"truth": "Fluo-N3DL-DRO/{movie}_GT/TRA", "border": 0, "sparse": True}
    assert config["datasets"] == {"Fluo-N3DL-DRO": dataset}
    builtins = {name: {"builtin": name} for name in ("laptrack", "motile", "btrack")}
    assert config["trackers"] == {"res": {"results": "{dataset}/{movie}_RES"}} | builtins


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Fluo-N2DL-HaLa"], "did you mean Fluo-N2DL-HeLa?"),
        (["no/where"], "no/where: no such folder"),
        (["Fluo-N2DL-HeLa", "--trackers", "trackmate"], "unknown built-in tracker 'trackmate'"),
    ],
)
def test_an_unknown_name_is_refused(init, arguments, cause):
    assert cause in init(*arguments, status=2)
