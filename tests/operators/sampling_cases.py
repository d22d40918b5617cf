"""AffineGrid, GridSample and the operators on regions and boxes."""

import itertools

import numpy as np

from tests.support.cases import dtypes_of, f32, graph_case, i64, node_case, noise
from tests.support.tensors import counting, differing, one_version_for_each_type

AMBIGUOUS = ("spec_ambiguous",)
PADDINGS = ("zeros", "border", "reflection")


def affine_grids():
    for dtype in dtypes_of("AffineGrid", 20, "T1"):
        theta = np.array([[[2, 0, 1], [0, -1, 0]]], dtype)
        expected = [np.array([[[[0, 0.5], [2, 0.5]], [[0, -0.5], [2, -0.5]]]], dtype)]
        yield differing(
            node_case("AffineGrid", 20, [theta, i64(1, 3, 2, 2)], expected),
            "the function body fails on a batch of one",
            dtype == np.float16,
        )
    for image, align in itertools.product([(3, 7), (2, 300), (2, 3, 5)], (0, 1)):
        theta = noise(2, len(image), len(image) + 1)
        yield node_case("AffineGrid", 20, [theta, i64(2, 1, *image)], align_corners=align)
    yield graph_case(
        """g (float[1, 2, 3] theta, float[1, 2, 5, 6] x) => (float[1, 2, 5, 6] y) {
            size = Shape(x)
            grid = AffineGrid(theta, size)
            y = GridSample(x, grid)
        }""",
        20,
        [noise(1, 2, 3), noise(1, 2, 5, 6)],
    )


def grid_sweep():
    rng = np.random.default_rng(0)
    modes = ("nearest", "linear", "cubic")
    for mode, padding, align, seed in itertools.product(modes, PADDINGS, (0, 1), range(8)):
        rank = 3 if seed > 5 and mode != "cubic" else 2
        version = 16 if seed == 0 else 20
        x = noise(2, 2, *rng.integers(2, 9, rank), seed=seed) + np.float32(100 * (seed % 2))
        grid = noise(2, *[3] * rank, rank, seed=seed) * np.float32(rng.choice([0.5, 1, 20]))
        if seed == 5:
            x, grid = x.astype(np.float64), grid.astype(np.float64)
        name = f"bi{mode}" if version == 16 and mode != "nearest" else mode
        attributes = {"mode": name, "padding_mode": padding, "align_corners": align}
        yield node_case("GridSample", version, [x, grid], **attributes)


def grid_edges():
    def along(x, points, expected, **options):
        """Samples a row, whose pixels lie at -1, 0 and 1 if there are three."""
        grid = np.stack([points, np.zeros_like(points)], axis=1)
        inputs = [x[None, None, None], grid[None, None]]
        options.setdefault("align_corners", 1)
        return node_case("GridSample", 22, inputs, [expected[None, None, None]], **options)

    for dtype in dtypes_of("GridSample", 22, "T1"):
        x = counting(3, dtype=dtype)
        yield along(x, f32(1, -0.5, 0.5, 0.1), x[[2, 0, 2, 1]], mode="nearest")
    for dtype in dtypes_of("GridSample", 22, "T2"):
        yield along(f32(2, 4, 8), np.array([0.5, 1.5], dtype), f32(6, 4))
    x = f32(2, 4, 8)
    yield along(np.int32([2, 5, -8]), f32(-0.5, 0.5), np.int32([3, -1]))
    yield along(np.complex64([0, 2j, 4]), f32(0.5), np.complex64([2 + 1j]))
    # It gives that memory a weight of 0, so it is right unless a NaN or an infinity lies there.
    strays = "reflecting an axis of length 1, it reads outside its input, as Valgrind shows"
    reflecting = {"padding_mode": "reflection", "onnxruntime_unsteady": strays}
    yield along(x, f32(-3.5), f32(6), **reflecting)
    far, overflows = f32(-1e30, np.inf), "a far point overflows its integer index"
    yield differing(along(x, far, f32(2, 8), padding_mode="border"), overflows)
    yield differing(along(x, far, f32(0, 0), mode="cubic"), overflows)
    yield along(f32(5), f32(3), f32(5), mode="cubic", **reflecting)
    # The cubic's weights at a half are -3, 19, 19 and -3 thirty-seconds.
    cubic = {"mode": "cubic", "padding_mode": "border", "flags": AMBIGUOUS}
    yield along(x, f32(-1.5), f32(2 - 2 * 3 / 32), **cubic)
    tie = {"mode": "nearest", "padding_mode": "reflection", "flags": AMBIGUOUS}
    yield differing(along(f32(1, 2), f32(-2), f32(1), align_corners=0, **tie), "it rounds first")
    yield node_case("GridSample", 20, [x[None, None], f32([[[0.5]]])], [f32([[[7]]])])
    yield node_case("GridSample", 20, [noise(1, 1, 2, 2), f32([[[[np.nan, 0], [0, 0]]]])])


def roi_aligns():
    rng = np.random.default_rng(0)
    x = noise(2, 2, 7, 9)
    for version, dtype in one_version_for_each_type("RoiAlign", "T1"):
        inputs = [
            counting(1, 1, 3, 3, dtype=dtype),
            np.array([[0.5, 0.5, 1.5, 1.5]], dtype),
            i64(0),
        ]
        expected = [np.full((1, 1, 1, 1), 5 if version == 10 else 3, dtype)]
        yield node_case("RoiAlign", version, inputs, expected)
    shifts = ("half_pixel", "output_half_pixel")
    for mode, shift, ratio, scale in itertools.product(("avg", "max"), shifts, (0, 1, 3), (1, 0.3)):
        corners = rng.uniform(-3, 8, (6, 2))
        rois = np.hstack([corners, corners + rng.uniform(0.1, 6, (6, 2))]) / scale
        yield node_case(
            "RoiAlign",
            16,
            [x, rois.astype(np.float32), rng.integers(0, 2, 6)],
            mode=mode,
            coordinate_transformation_mode=shift,
            sampling_ratio=ratio,
            spatial_scale=float(scale),
            output_height=2,
            output_width=3,
        )
    whole = f32([[0, 0, 9, 6], [2, 2, 2, 2], [5, 5, 1, 1], [-4, -4, 20, 20]])
    for version in (10, 16):
        yield node_case("RoiAlign", version, [x, whole, i64(0, 1, 0, 1)], output_width=3)
    yield node_case("RoiAlign", 16, [x, whole[:0], i64([])], [counting(0, 2, 1, 1)])


def roi_pools():
    rng = np.random.default_rng(0)
    for version, dtype in one_version_for_each_type("MaxRoiPool"):
        inputs = [counting(1, 1, 3, 3, dtype=dtype), np.array([[0, 0, 0, 2, 1]], dtype)]
        expected = [np.array([[[[5, 6]]]], dtype)]
        yield node_case("MaxRoiPool", version, inputs, expected, pooled_shape=[1, 2])
    for bins, scale in itertools.product([(1, 1), (2, 3), (7, 7)], (1.0, 0.5, 0.3)):
        rois = np.hstack([rng.integers(0, 2, (12, 1)), rng.integers(-5, 70, (12, 4))])
        inputs = [noise(2, 1, 40, 64), rois.astype(np.float32)]
        yield node_case("MaxRoiPool", 1, inputs, pooled_shape=bins, spatial_scale=scale)


def suppressions():
    rng = np.random.default_rng(0)
    for version, centered, overlap in itertools.product((10, 11), (0, 1), (0, 0.1, 0.5, 1)):
        boxes = rng.uniform(0.1, 2, (2, 20, 4)).astype(np.float32)
        inputs = [boxes, noise(2, 3, 20), i64(6), f32(overlap), f32(-0.5)]
        yield node_case("NonMaxSuppression", version, inputs, center_point_box=centered)
    boxes, scores = f32([[[0, 0, 2, 1], [1, 1, 0, 0], [5, 5, 5, 5]]]), f32([[[3, 2, 1]]])

    def case(parameters, kept, **options):
        expected = [i64([[0, 0, box] for box in kept]).reshape(-1, 3)]
        return node_case("NonMaxSuppression", 11, [boxes, scores, *parameters], expected, **options)

    yield case([], [])
    yield case([i64(9)], [0, 2])
    yield case([i64(9), f32(0.5)], [0, 1, 2])
    yield case([i64(9), None, f32(1)], [0, 2], onnxruntime_differs="it drops an equal score too")


def invalid():
    x, box = noise(1, 1, 2, 2), f32([[0, 0, 1, 1]])
    yield node_case("AffineGrid", 20, [noise(1, 2, 3), i64(2, 1, 2, 2)], invalid="theta must")
    yield node_case("GridSample", 20, [x, noise(1, 1, 1, 3)], invalid="does not fit")
    yield node_case("GridSample", 20, [x, noise(1, 1, 1, 2)], mode="bilinear", invalid="mode must")
    yield node_case("GridSample", 16, [x[0], noise(1, 1, 1)], invalid="4-D")
    yield node_case("RoiAlign", 16, [x, box, i64(1)], invalid="batch index 1")
    yield node_case("RoiAlign", 16, [x, box, i64(0)], output_width=0, invalid="positive")
    yield node_case("MaxRoiPool", 1, [x, box], pooled_shape=[1, 1], invalid=r"\[R, 5\]")
    nowhere = f32([[0, np.nan, 0, 1, 1]])
    yield node_case("MaxRoiPool", 1, [x, nowhere], pooled_shape=[1, 1], invalid="corner")
    yield node_case("NonMaxSuppression", 11, [box[None], noise(1, 1, 2)], invalid="do not fit")
    inputs = [box[None], noise(1, 1, 1), i64(1), f32(2)]
    yield node_case("NonMaxSuppression", 11, inputs, invalid="from 0 to 1")


def cases():
    yield from affine_grids()
    yield from grid_sweep()
    yield from grid_edges()
    yield from roi_aligns()
    yield from roi_pools()
    yield from suppressions()
    yield from invalid()
