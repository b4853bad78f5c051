"""Tables give the links that they mean, whatever their columns are called, or a refusal that names the cause."""

import re

import numpy as np
import pandas as pd
import pytest

import tragap
from tragap._util.problems import InputError
from tragap.cli import main
from tragap.io.layouts import open_segmentation, open_tracking
from tragap.io.tables import text
from tragap.tracks.graph import Graph
from tragap.tracks.points import Points

from formats import EDGES, ROWS, UNTRACKED, M, is_faithful, save
from helpers import random_pair, tiny, write_ctc


def point_edges(tracking):
    """Each edge by its ends' frames and positions, with whether it is of the division kind."""
    assert isinstance(tracking.masks, Points)
    objects = tracking.masks.objects()
    graph = Graph.from_labels(objects, tracking.lineage, "ctc")
    place = [(t, *centre) for t, centre in zip(objects.frame.tolist(), objects.centre.tolist(), strict=True)]
    return {(place[a], place[b]): bool(graph.is_division[b]) for b, a in enumerate(graph.previous) if a >= 0}


PLACE = {row.id: (row.t, row.y, row.x) for row in ROWS.itertuples()}
POINT_EDGES = {(PLACE[a], PLACE[b]): a == 3 for a, b in EDGES.to_numpy().tolist()}


def check(path, **options):
    """The table is M, both over its untracked masks and as points."""
    assert is_faithful(path, segmentation=save(path.with_name("seg.npy"), UNTRACKED), **options)
    assert point_edges(open_tracking(path, **options)) == POINT_EDGES


@pytest.mark.parametrize(
    "name",
    ["ParentID", "parentTrackId", "parent_track", "mother_track_id", "MOTHER", "parent.id", "id_of_parent"],
)
def test_a_parent_under_any_spelling(name, tmp_path):
    check(save(tmp_path / "a.csv", ROWS[["track_id", "t", "y", "x"]].assign(**{name: ROWS.parent_track_id})))
    parents = pd.DataFrame({"Label": [2, 3], name: 1, "Generation": 1, "Age": 4})
    assert is_faithful(save(tmp_path / "m.npy", M), lineage=save(tmp_path / "b.csv", parents))


def test_columns_can_be_named_and_a_lineage_is_never_dropped_unseen(tmp_path, capsys):
    names = {"t": "Bild", "track_id": "Spur", "parent_track_id": "ancestor cell", "y": "Höhe", "x": "Breite"}
    path = save(tmp_path / "a.csv", ROWS[list(names)].rename(columns=names), encoding="cp1252")
    check(path, columns=names)
    with pytest.raises(InputError, match=r"ancestor cell may hold the lineage.*parent=NAME"):
        open_tracking(path, columns={role: names[role] for role in names if "parent" not in role})
    assert open_tracking(path, columns=names | {"parent_track_id": None}).lineage == {}
    with pytest.raises(InputError, match="has no column 'Zeit' to take as t"):
        open_tracking(path, columns=names | {"t": "Zeit"})
    with pytest.raises(InputError, match="unknown role 'Bild'"):
        open_tracking(path, columns={"Bild": "t"})
    words = ["score", path, path, "--json"]
    for side in ("--", "--truth-"):
        words += [f"{side}segmentation", tmp_path / "seg.npy", f"{side}columns", *map("=".join, names.items())]
    assert main(list(map(str, words))) == 0
    assert '"tra": 1.0' in capsys.readouterr().out


def test_four_columns_of_other_names_must_behave_as_a_track_file(tmp_path):
    masks = save(tmp_path / "m.npy", M)
    assert is_faithful(masks, lineage=save(tmp_path / "a.csv", "Nr,von,bis,Herkunft\n1,0,1,0\n2,2,3,1\n3,2,3,1\n"))
    with pytest.raises(InputError, match="Label, Area, Size, Age; name them with columns"):
        tragap.read(masks, lineage=save(tmp_path / "a.csv", "Label,Area,Size,Age\n1,4,4,2\n2,4,4,2\n3,4,4,2\n"))


def by_row(ids=lambda ids: ids, none=-1):
    return ROWS.assign(id=ids(ROWS.id), parent_id=ids(ROWS.parent_id).where(ROWS.parent_id > 0, none))


LAST_LABEL = ROWS.parent_id.map(dict(zip(ROWS.id, ROWS.label, strict=True))).fillna(0).astype(int)
TABLES = {
    "rows": ROWS[["id", "parent_id", "t", "y", "x"]],
    "rows from 0": by_row(lambda ids: ids - 1)[["id", "parent_id", "t", "y", "x"]],
    "rows with 0 for none": by_row(none=0)[["id", "parent_id", "t", "y", "x"]],
    "rows with blanks": by_row(none=np.nan)[["id", "parent_id", "t", "y", "x"]][::-1],
    "rows past 2**53": by_row(lambda ids: ids + 2**60)[["id", "parent_id", "t", "y", "x"]],
    "rows under parent": ROWS[["id", "track_id", "t", "y", "x"]].assign(parent=ROWS.parent_id),
    "tracks under parent_id": ROWS[["id", "track_id", "t", "y", "x"]].assign(parent_id=ROWS.parent_track_id),
    "a parent row for first rows": ROWS[["id", "track_id", "t", "y", "x"]].assign(
        parent_id=ROWS.parent_id.where(ROWS.parent_id == 3, -1)
    ),
    "everything": ROWS,
    "linajea": ROWS[["t", "y", "x", "parent_id"]].assign(cell_id=ROWS.id, track_id=ROWS.track_id // 4),
    "labels of the frame before": ROWS[["t", "label", "y", "x"]].assign(parent_label=LAST_LABEL),
    "ilastik": pd.DataFrame(
        {
            "frame": ROWS.t,
            "labelimageId": ROWS.label,
            "trackId": ROWS.track_id + 1,
            "lineageId": 2,
            "parentTrackId": (ROWS.parent_id == 3) * 2,
            "Center_of_the_object_0": ROWS.x,
            "Center_of_the_object_1": ROWS.y,
        }
    ),
    "CellProfiler": pd.DataFrame(
        {
            "ImageNumber": ROWS.t + 1,
            "ObjectNumber": ROWS.label,
            "Location_Center_X": ROWS.x,
            "Location_Center_Y": ROWS.y,
            "Location_Center_Z": 0,
            "Children_Spots_Count": 2,
            "TrackObjects_Label_50": ROWS.track_id // 4 + 1,
            "TrackObjects_ParentImageNumber_50": ROWS.t,
            "TrackObjects_ParentObjectNumber_50": LAST_LABEL,
        }
    ),
}


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("name", TABLES)
def test_a_parent_may_be_a_row_or_a_track(name, suffix, tmp_path):
    check(save(tmp_path / f"a{suffix}", TABLES[name]))


def test_an_only_child_is_a_division_edge_only_by_track_ids(tmp_path):
    kinds = {
        text: list(point_edges(open_tracking(save(tmp_path / "a.csv", f"{text}\n1,-1,0,0,0\n2,1,1,0,0\n"))).values())
        for text in ("id,parent_id,t,y,x", "track_id,parent_track_id,t,y,x")
    }
    assert list(kinds.values()) == [[False], [True]]


def test_trackmate_and_mastodon_spots_and_edges(tmp_path):
    spots = "".join(f"ID{r.id},{r.id},0,1,{r.x / 2},{r.y / 2},0,{r.t * 7.5},{r.t},1\n" for r in ROWS.itertuples())
    path = save(
        tmp_path / "a_spots.csv",
        "LABEL,ID,TRACK_ID,QUALITY,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME,VISIBILITY\n"
        "Label,Spot ID,Track ID,Quality,X,Y,Z,T,Frame,Visibility\nLabel,Spot ID,Track ID,Quality,X,Y,Z,T,Frame,Vis\n"
        f",,,(quality),(micron),(micron),(micron),(sec),,\n{spots}ID99,99,,1,1,0,0,0,0,0\n",
    )
    with pytest.raises(
        InputError, match="appears twice in frame 0; if it covers a whole lineage, give the table of edges"
    ):
        open_tracking(path)
    edges = "".join(f"ID{a} → ID{b},0,{a},{b}\n" for a, b in [*EDGES.to_numpy(), (99, 3)])
    head = "LABEL,TRACK_ID,SPOT_SOURCE_ID,SPOT_TARGET_ID\nLabel,Track ID,Source spot ID,Target spot ID\n,,,\n"
    save(tmp_path / "a_edges.csv", head + edges)
    check(path, pixel_size=0.5)
    assert open_tracking(path).masks.unit == "micron"
    with pytest.raises(InputError, match="positions are in micron, so they need pixel_size"):
        tragap.read(path, segmentation=tmp_path / "seg.npy")

    spots = "".join(f'"{r.id}","{r.id}","2","{r.t}","{r.x * 2}","{r.y * 4}","0.0"\n' for r in ROWS.itertuples())
    head = "Label,ID,Spot N links,Spot frame,Spot position,Spot position,Spot position\n,,,,X,Y,Z\n,,,,(µm),(µm),(µm)\n"
    links = "".join(f"{a} → {b},{n},{a},{b}\n" for n, (a, b) in enumerate(EDGES.to_numpy()))
    save(
        tmp_path / "b-Link.csv",
        f"Label,ID,Link target IDs,Link target IDs\n,,Source spot id,Target spot id\n,,,\n{links}",
    )
    check(save(tmp_path / "b-Spot.csv", head + spots), pixel_size=(4, 2))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,-1,0,0,0\n2,7,1,0,0", "line 3: parent_id 7 is no row's id"),
        ("1,2,0,0,0\n2,-1,1,0,0", "line 2: parent_id 2 is in a later frame"),
        ("1,-1,0,0,0\n2,1,0,0,5", "line 3: parent_id 1 is in the same frame"),
        ("0,0,0,0,0\n1,0,0,0,5\n2,0,1,0,0", "line 3: parent_id 0 is both a row and the mark for no parent"),
        ("1,-1,0,0,0\n2,-1,0,0,5\n3,1,1,0,0\n3,2,1,0,0", "line 5: track 3 appears twice in frame 1"),
        ("1,-1,0,0,0\n2,1,1,nan,0", "line 3: y 'nan' is not a number"),
        ("1,-1,0,0,0\n2,1,1,,0", "line 3: y '' is not a number"),
        ("1,-1,-1,0,0", "line 2: the frame is negative"),
        ("1,-1,0.5,0,0", "line 2: t '0.5' is not a whole number"),
        ("999,-1,0,0,0\n1.000,999,1,0,0", "line 3: id '1.000' is ambiguous"),
    ],
)
def test_a_bad_row_is_named(rows, message, tmp_path):
    with pytest.raises(InputError, match=re.escape(f"a.csv, {message}")):
        open_tracking(save(tmp_path / "a.csv", f"id,parent_id,t,y,x\n{rows}\n"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (ROWS.assign(parent_id=ROWS.parent_id.replace(5, 6)), "line 9: parent_id and track_id give different links"),
        (ROWS.assign(parent_track_id=-1), "line 6: parent_id and parent_track_id give different links"),
        (ROWS.assign(mother=0), "the two columns parent_id and mother differ"),
        (ROWS.assign(label=ROWS.label[[1, 0, *range(2, 10)]].to_numpy()), "line 2: label . is not at"),
        (ROWS[["t", "label", "y", "x"]], "holds no links, unless label names tracks"),
        (ROWS.rename(columns={"t": "Time (s)"}), r"Time \(s\) is in s, not frames"),
        ("id,track_id,parent,t,y,x\n1,2,-1,0,0,0\n2,1,-1,0,0,6\n3,3,1,1,0,0\n", "parent may name a row or a track"),
    ],
)
def test_what_a_table_says_twice_must_agree(table, message, tmp_path):
    with pytest.raises(InputError, match=message):
        is_faithful(save(tmp_path / "a.csv", table), segmentation=save(tmp_path / "seg.npy", UNTRACKED))


def test_positions_tell_which_ids_the_masks_bear(tmp_path):
    path = save(tmp_path / "a.csv", ROWS.rename(columns={"label": "original_label"}))
    for masks in (M, UNTRACKED):
        assert is_faithful(path, segmentation=save(tmp_path / "seg.npy", masks))
    # In other units, or with the axes swapped, they still bear out the labels.
    assert is_faithful(save(path, ROWS.assign(y=ROWS.x * 0.3, x=ROWS.y * 0.3)), segmentation=tmp_path / "seg.npy")


def test_cell_acdc_trees_built_from_budding(tmp_path):
    np.savez(tmp_path / "a_segm_cells.npz", tiny("1.. 12. 123")[0])
    rows = "0,1,mother,-1,4,-1\n1,1,mother,2,5,4\n1,2,bud,1,6,4\n2,1,mother,3,7,5\n2,2,mother,1,6,4\n2,3,bud,1,8,5\n"
    save(
        tmp_path / "a_acdc_output_cells.csv",
        f"frame_i,Cell_ID,relationship,relative_ID,Cell_ID_tree,parent_ID_tree\n{rows}",
    )
    assert open_tracking(tmp_path / "a_segm_cells.npz").lineage == {2: 1, 3: 1}
    np.savez(tmp_path / "a_segm.npz", tiny("1.. 12. 123")[0])
    assert open_tracking(tmp_path).lineage == {}


def test_untracked_rows_are_tracks_of_one_frame(tmp_path):
    found = open_tracking(
        save(tmp_path / "a.csv", "frame,trackId,y,x\n0,-1,0,0\n0,-1,0,5\n1,-1,0,0\n0,2,9,9\n1,2,9,9\n")
    )
    assert point_edges(found) == {((0, 9, 9), (1, 9, 9)): False}
    assert len(found.masks.frame) == 5
    assert "3 rows are in no track" in found.remarks[0]


def test_flags_and_merges(tmp_path):
    rows = pd.concat([ROWS.assign(solution=True), ROWS[:1].assign(id=99, track_id=9, solution=False)])
    check(save(tmp_path / "a.csv", rows))
    edges = pd.concat([EDGES.assign(solution=True), pd.DataFrame({"source": [1], "target": [4], "solution": [False]})])
    check(save(tmp_path / "b.csv", ROWS[["id", "t", "y", "x"]]), lineage=save(tmp_path / "e.csv", edges))
    path = save(tmp_path / "track_df.csv", ROWS[["t", "y", "x", "track_id"]])
    save(tmp_path / "split_df.csv", "parent_track_id,child_track_id\n1,2\n1,3\n")
    check(path)
    save(tmp_path / "merge_df.csv", "parent_track_id,child_track_id\n1,2\n4,2\n")
    with pytest.raises(InputError, match=r"merge_df.csv, line 2: a track has two parents \(a merge"):
        open_tracking(path)


@pytest.mark.parametrize("last", ["empty", "absent"])
@pytest.mark.parametrize("columns", [["y", "x"], ["label"]])
def test_a_table_that_counts_from_one(last, columns, tmp_path):
    masks = np.concatenate([UNTRACKED, UNTRACKED[-1:] * (last == "absent")])
    path = save(tmp_path / "a.csv", ROWS.assign(t=ROWS.t + 1)[["t", "track_id", "parent_track_id", *columns]])
    options = {"segmentation": save(tmp_path / "seg.npy", masks)}
    if last == "absent":  # these cells stand still, so both counts fit
        with pytest.raises(InputError, match=r"whether they count from . or from .; say which with first_frame"):
            is_faithful(path, **options)
        options["first_frame"] = 1
    assert is_faithful(path, np.concatenate([M, M[:1] * 0]), **options)


def test_a_table_of_detections_is_a_segmentation(tmp_path):
    points = open_segmentation(save(tmp_path / "a.csv", "t,y,x\n4,1,2\n5,3,4\n4,5,6\n"))
    assert (points.frame.tolist(), points.label.tolist()) == ([4, 5, 4], [1, 1, 2])
    points = open_segmentation(save(tmp_path / "a.csv", ROWS[["t", "label", "y", "x"]]))
    ends = [ROWS.set_index("id").loc[EDGES[end], ["t", "label"]].to_numpy() for end in EDGES]
    edges = pd.DataFrame(np.hstack(ends), columns=["source_frame", "source_label", "target_frame", "target_label"])
    for table in (edges, ROWS.drop(columns=["y", "x"])):
        assert point_edges(open_tracking(save(tmp_path / "b.csv", table), segmentation=points)) == POINT_EDGES
    with pytest.raises(InputError, match="open it with read_tracks, or give the segmentation"):
        tragap.read(save(tmp_path / "b.csv", ROWS))
    assert len(open_tracking(save(tmp_path / "b.csv", ROWS[:0])).masks.frame) == 0


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_read_as_pandas_reads_them(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 300)
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"id": np.arange(1, 601), "note": "a b", "t": np.arange(600) // 5})
    table = table.assign(y=rng.normal(size=600).round(seed % 4), x=rng.integers(99, size=600))
    table["parent_id"] = (
        (table.id - 5).where((table.t > 0) & (rng.random(600) < 0.9)).astype(["Int64", float][seed % 2])
    )
    style = [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}, {"quoting": 1}, {"sep": " ", "na_rep": "nan"}][seed % 5]
    lines = table.to_csv(index=False, **style).splitlines()
    for at in rng.integers(1, 600, 4):
        lines.insert(at, rng.choice(["", "# a remark", style.get("sep", ",") * 5]))
    place = list(zip(table.t, table.y, table.x, strict=True))
    expected = {(place[row - 5], place[row]): False for row in table.parent_id.dropna().index}
    assert point_edges(open_tracking(save(tmp_path / "a.csv", "\n".join(lines)))) == expected
    lines[590] = (
        lines[590]
        .replace("a b", "a,b;c\td" if style.get("sep") != " " else '" "', 1)
        .replace('"a', "a")
        .replace('d"', "d")
    )
    with pytest.raises(InputError, match=r"line 591: (expected 6 values, found 7|t .* is not a number)"):
        open_tracking(save(tmp_path / "a.csv", "\n".join(lines)))


@pytest.mark.parametrize("seed", range(10))
def test_random_graphs_as_rows_give_the_graph_of_their_masks(seed, tmp_path):
    masks, _, lineage, _ = random_pair(seed)
    graph = tragap.tracking_graph(masks, lineage)
    ids = {vertex: 3 * n for n, vertex in enumerate(sorted(graph["vertices"], key=hash))}
    parent = {b: ids[a] for a, b in graph["edges"]}
    rows = [(n, parent.get(v, -1), *v, v[1], lineage.get(v[1], -1)) for v, n in ids.items()]
    table = pd.DataFrame(rows, columns=["id", "parent_id", "t", "label", "track_id", "parent_track_id"])
    for dropped in ([], ["parent_track_id"], ["parent_id"]):
        path = save(tmp_path / "a.csv", table.drop(columns=dropped))
        assert tragap.tracking_graph(*tragap.read(path, segmentation=write_ctc(tmp_path / "seg", masks))) == graph


def test_real_point_truth(data):
    tracking = open_tracking(data / "c2c12/truth.csv")
    graph = Graph.from_labels(tracking.masks.objects(), tracking.lineage, "ctc")
    assert (len(graph), graph.edge_count, graph.divides.sum()) == (85_576, 85_462, 247)
    table = pd.read_csv(data / "astec/Pm07.csv").set_index("id")
    place = dict(zip(table.index, zip(table.t, table.z, table.y, table.x, strict=True), strict=True))
    expected = {(place[parent], place[row]) for row, parent in table.parent_id.items() if parent >= 0}
    assert point_edges(open_tracking(data / "astec/Pm07.csv")).keys() == expected


def test_tables_as_spreadsheets_save_them(tmp_path):
    path = tmp_path / "a.csv"
    points = open_tracking(save(path, "id;t;y;x;\n-;frame;µm;µm;\n1;0;0,5;2;0\n2;1;0,5;3;1\n", "utf-16"))
    assert (points.masks.position.tolist(), points.masks.unit) == ([[0.5, 2], [0.5, 3]], "µm")
    assert "no row is linked to another" in points.remarks[0]
    with pytest.raises(InputError, match=r"line 3: x '1.280' is ambiguous"):
        open_tracking(save(path, "id;t;y;x\n1;0;5;640\n1;1;5;1.280\n"))
    assert open_tracking(save(path, "id;t;y;x\n1;0;5;640\n1;1;5;1,28\n1;2;5;1,125\n")).masks.position[2, 1] == 1.125
