"""What every public call promises: its keywords, its docstring, and no option or lineage that passes in silence."""

import doctest
import inspect
import re

import pytest

import tragap
from tragap.scorer import LinkScorer

from helpers import ROOT, pair, random_pair, tiny, write_ctc

CLASSES = (tragap.Scorer, tragap.Tracks, tragap.Matched, LinkScorer)
CALLS = [
    *(call for call in map(tragap.__getattr__, tragap.__all__) if inspect.isfunction(call)),
    *CLASSES[:3],
    *(call for kind in CLASSES for name, call in vars(kind).items() if inspect.isfunction(call) and name[0] != "_"),
]
MISSED = pair("1 1 1", "1 . 1")


@pytest.mark.parametrize("call", [*CALLS, tragap.InputWarning], ids=lambda call: call.__qualname__)
def test_each_docstring_has_an_example_that_runs(call):
    names = dict(vars(inspect.getmodule(call)))
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(call), names, call.__qualname__, None, None)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert tried and not failed


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_each_keyword_is_listed_and_described(call):
    parameters = inspect.signature(call).parameters
    assert not any(given.kind in (given.VAR_KEYWORD, given.VAR_POSITIONAL) for given in parameters.values())
    assert parameters.keys() - {"self"} <= set(re.findall(r"\w+", inspect.getdoc(call).partition(">>>")[0]))


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    gt, pred, lineage, _ = random_pair(2)
    write_ctc(tmp_path / "data/01_GT/TRA", gt, lineage, "man_track")
    write_ctc(tmp_path / "data/01_SEG", pred)
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)), {})
    assert tragap.tra_score(gt, tragap.read_tracks("linked"), lineage) == tragap.tra_score(gt, pred, lineage)


def test_weights_and_metrics_given_to_match_are_used():
    matched = tragap.match(*MISSED, weights={"fn": 2}, metrics=["hota"])
    assert matched.score() == tragap.score_tracking(*MISSED, {"fn": 2}, metrics=["hota"])
    assert matched.score()["tra"] == pytest.approx(4 / 9)
    assert matched.errors()["cost"].sum() == matched.causes()["missed"].cost == 5
    assert matched.score({}, metrics=[]) == tragap.score_tracking(*MISSED)


def test_weights_given_with_costs_are_used():
    costs = tragap.aogm_costs(*pair("1. 1. 1.", "1. .2 1."))
    assert tragap.tra_score(None, None, weights={"fn": 2}, costs=costs) == pytest.approx(3 / 9)
    assert tragap.det_score(None, None, {"fn": 2}, costs) == pytest.approx(3 / 6)


@pytest.mark.parametrize(
    "options",
    [
        {"iou_threshold": 0.3},
        {"iou_threshold": 0.3, "radius": 2},
        {"radius": 2, "matcher": "ctc"},
        {"radius": 2, "matcher": "iou"},
        {"voxel_size": (1, 2)},
        {"seg_truth": MISSED[0], "metrics": ["ct"]},
    ],
    ids=lambda options: "-".join(options),
)
def test_an_option_with_no_effect_is_refused(options):
    with pytest.raises(tragap.InputError, match=f"{next(iter(options))} has no effect"):
        tragap.score_tracking(*MISSED, **options)


@pytest.mark.parametrize("options", [{"border": 2}, {"sparse": True}, {"radius": 0}, {"matcher": "iou"}], ids=str)
def test_options_for_matching_are_refused_with_costs(options):
    with pytest.raises(tragap.InputError, match="has no effect on costs"):
        tragap.tra_score(None, None, costs=tragap.aogm_costs(*MISSED), **options)


def test_a_scorers_matcher_can_be_changed_for_one_call():
    gt, pred, *_ = pair("1.. 1..", ".1. .1.")
    scorer = tragap.Scorer(gt, matcher="point", radius=5, voxel_size=(1, 2), metrics="all")
    assert (scorer.score(pred)["tra"], scorer.score(pred, radius=3)["tra"]) == (1, 0)
    assert scorer.score(pred, matcher="ctc", metrics=None) == tragap.score_tracking(gt, pred)


def test_a_scorer_keeps_a_matchers_setting_for_the_calls_that_name_it():
    gt, pred, *_ = pair("111.", "..1.")
    scorer = tragap.Scorer(gt, iou_threshold=0.3, seg_truth=iter(gt))
    assert (scorer.score(pred, matcher="iou")["det"], scorer.score(gt, matcher="iou")["seg"]) == (1, 1)
    assert tragap.Scorer(gt, matcher="ctc", radius=2).score(pred, matcher="point")["det"] == 1
    assert tragap.Scorer(gt, matcher="iou", iou_threshold=0.9).score(pred, radius=2)["det"] == 1
    with pytest.raises(tragap.InputError, match="iou_threshold has no effect"):
        scorer.score(pred)
    with pytest.raises(tragap.InputError, match="radius must be a number"):
        tragap.Scorer(gt, radius=-1)


def test_options_of_the_wrong_kind_are_named():
    with pytest.raises(tragap.InputError, match="sparse must be True or False"):
        tragap.score_tracking(*MISSED, sparse="false")
    with pytest.raises(tragap.InputError, match="costs has no count 'ns'"):
        tragap.det_score(None, None, {"fn": 2}, {"aogm_d": 1, "aogm_d0": 2})


def test_a_lineage_that_its_masks_contradict_gets_the_notes_of_a_track_file():
    masks, lineage = tiny("1.. 12. .23 2<1 3<9 4<1")
    causes = [
        "parent 1 outlives the start of track 2, so they are not linked",
        "parent 9 of track 3 is in no frame",
        "track 4 is in no frame",
    ]
    for role, call in [
        ("truth", lambda: tragap.Scorer(masks, lineage).score(masks, sparse=True)),
        ("result", lambda: tragap.Scorer(masks).score(masks, lineage)),
        ("truth", lambda: tragap.sweep_thresholds(masks, masks, [0.1], lineage)),
        ("result", lambda: tragap.tra_score(masks, masks, None, lineage)),
        ("tracking", lambda: tragap.tracking_graph(masks, lineage)),
    ]:
        with pytest.warns(tragap.InputWarning) as caught:
            call()
        (warning,) = caught
        assert str(warning.message).splitlines() == [f"the {role}'s lineage: {cause}" for cause in causes]
        assert warning.filename == __file__


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("convention", ["ctc", "spacr"])
def test_a_sound_lineage_gets_no_note(convention):
    masks, lineage = tiny("1. .. 23 1<0 2<1 3<1")
    assert tragap.tra_score(masks, masks, lineage, lineage, convention=convention) == 1
