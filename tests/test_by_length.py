import pytest

import tragap
from tragap import compute_complete_tracks_by_length

import oracle
from helpers import noisy_pair, pair, random_pair

pytestmark = pytest.mark.filterwarnings("ignore::tragap.InputWarning")  # noisy lineages contradict their masks

EXAMPLE = pair("1.. 1.. .23 .23 2<1 3<1", "1.. 1.. .23 .24 2<1 3<1")


def test_a_worked_example():
    matched = tragap.match(*EXAMPLE)
    assert compute_complete_tracks_by_length(matched, 4) == {1: (4, 5), 2: (2, 3), 3: (0, 1), 4: (0, 1)}
    assert compute_complete_tracks_by_length(matched, 4, lineages=False) == dict.fromkeys(range(1, 5), (2, 3))
    assert (tragap.CORRECT, tragap.INCORRECT) == (1, 0)
    assert tragap.EMPTY not in (0, 1)


@pytest.mark.parametrize("lineages", [True, False])
@pytest.mark.parametrize(
    "rules",
    [
        ("ctc", False, False),
        ("basic", False, False),
        ("basic", True, False),
        ("basic", False, True),
        ("basic", True, True),
    ],
    ids=str,
)
def test_equals_a_walk_of_every_window(lineages, rules):
    for seed in range(30):
        for movies in (random_pair(seed), noisy_pair(seed)):
            edges, correct = oracle.graph(movies[0], movies[2])[1], oracle.correct_edges(*movies, *rules)
            longest = 3 if seed % 3 else 11
            found = compute_complete_tracks_by_length(tragap.match(*movies), longest, lineages, *rules)
            assert found == oracle.by_length(edges, correct, longest, lineages), seed


@pytest.mark.parametrize(
    ("movies", "option"), [(("1 . 2 2<1", "1 1 1"), "relax_skips_gt"), (("1 1 1", "1 . 2 2<1"), "relax_skips_pred")]
)
def test_a_relaxation_accepts_a_path_for_a_skip(movies, option):
    matched = tragap.match(*pair(*movies))
    assert compute_complete_tracks_by_length(matched, 1) == {1: (0, 2)}
    assert compute_complete_tracks_by_length(matched, 1, **{option: True}) == {1: (2, 2)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_length": 0}, "1 or more"),
        ({"max_length": 2, "error_type": "strict"}, "choose from basic, ctc"),
        ({"max_length": 2, "error_type": "ctc", "relax_skips_gt": True}, "cannot be relaxed"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        compute_complete_tracks_by_length(tragap.match(*EXAMPLE), **options)
