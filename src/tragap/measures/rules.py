"""How objects are matched, and which unmatched result objects are free."""

from collections.abc import Sized
from dataclasses import dataclass

from .._util.problems import InputError, check_choice, check_number
from ..tracks.nearby import VoxelSize

MATCHERS = ("ctc", "iou", "point")
IOU_THRESHOLD = 0.5


@dataclass(frozen=True)
class Rules:
    matcher: str | None = None  # None: "point" if there is a radius or neither side has masks, else "ctc"
    iou_threshold: float | None = None
    radius: float | None = None
    voxel_size: VoxelSize = None
    border: int = 0
    sparse: bool = False

    def __post_init__(self) -> None:
        check_number("border", self.border)
        if isinstance(self.sparse, str):  # "false" would be true, and flatter
            raise InputError(f"sparse must be True or False, not {self.sparse!r}")
        if self.matcher is not None:
            check_choice("matcher", self.matcher, MATCHERS)
        if self.iou_threshold is not None:
            check_number("iou_threshold", self.iou_threshold, 0, 1)
            if self.matcher != "iou":
                raise InputError('iou_threshold has no effect without the matcher "iou"')
        if self.radius is not None:
            check_number("radius", self.radius)
            if self.matcher not in (None, "point"):
                raise InputError(f'radius has no effect with the matcher "{self.matcher}"; it is for "point"')
        if self.voxel_size is not None:
            if not isinstance(self.voxel_size, Sized) or len(self.voxel_size) not in (2, 3):
                raise InputError(f"voxel_size must give a size for each axis, (z,) y, x, not {self.voxel_size!r}")
            for size in self.voxel_size:
                check_number("each voxel_size", size, 1e-12, 1e12)

    @property
    def needs_geometry(self) -> bool:
        return self.border > 0 or self.radius is not None

    def matcher_for(self, truth_has_masks: bool, result_has_masks: bool) -> str:
        """The matcher between two such sides. Rules that cannot apply to them are refused."""
        some_masks = truth_has_masks or result_has_masks
        matcher = self.matcher or ("ctc" if some_masks and self.radius is None else "point")
        if matcher == "iou" and not (truth_has_masks and result_has_masks):
            side = "result" if truth_has_masks else "truth"
            raise InputError(f'the matcher "iou" needs masks on both sides, but the {side} is points')
        if matcher == "ctc" and not some_masks:
            raise InputError('the matcher "ctc" needs masks, but both sides are points; give a radius instead')
        if matcher == "point" and some_masks and self.radius is None:
            raise InputError('the matcher "point" needs a radius')
        if self.border and not some_masks:
            raise InputError("border needs the frame's edges, but both sides are points, which have none")
        return matcher
