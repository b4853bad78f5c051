"""The names that a sweep gives by itself."""

PERFECT, ALL = "perfect", "all"
IOU_STITCHER, POINT_STITCHER = "iou-stitcher", "point-stitcher"


def thinned_name(dataset: str, every: int) -> str:
    return dataset if every == 1 else f"{dataset} (every {every})"
