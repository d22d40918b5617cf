"""The three tree operators of ai.onnx.ml."""

from itertools import product

import numpy as np
from onnx import numpy_helper

from tests.operators.ml_cases import LONE_SCORE, NUMERIC, TRANSFORMS, logistic, ml_case, weights
from tests.support.cases import f32, i64, noise

MODES = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]
AGGREGATES = ["AVERAGE", "SUM", "MIN", "MAX"]
X = (noise(12, 2, dtype=np.int64) % 4).astype(np.float32)


def forest(prefix, ids, mode="BRANCH_LEQ", **options):
    """Two trees of five nodes. Their six leaves vote for `ids`, in turn."""
    return {
        "nodes_treeids": [0] * 5 + [1] * 5,
        "nodes_nodeids": list(range(5)) * 2,
        "nodes_modes": [mode, "LEAF", "BRANCH_GT", "LEAF", "LEAF"] * 2,
        "nodes_featureids": [0, 0, 1, 0, 0, 1, 0, 0, 0, 0],
        "nodes_values": [1.0, 0.0, 1.5, 0.0, 0.0, 2.0, 0.0, 0.5, 0.0, 0.0],
        "nodes_truenodeids": [1, 0, 3, 0, 0] * 2,
        "nodes_falsenodeids": [2, 0, 4, 0, 0] * 2,
        f"{prefix}_treeids": [tree for tree in (0, 1) for _ in range(3 * len(ids))],
        f"{prefix}_nodeids": [leaf for leaf in (1, 3, 4) * 2 for _ in ids],
        f"{prefix}_ids": ids * 6,
        f"{prefix}_weights": weights(6 * len(ids)),
    } | options


def in_tensors(model):
    """The same with its floats as tensors of doubles."""
    floats = [name for name, value in model.items() if np.asarray(value).dtype.kind == "f"]
    tensors = {f"{n}_as_tensor": numpy_helper.from_array(np.array(model[n])) for n in floats}
    return {name: value for name, value in model.items() if name not in floats} | tensors


def regressor(x=X, expected=None, version=3, ids=(0, 1), **options):
    model = forest("target", list(ids), **({"n_targets": len(ids)} | options))
    return ml_case("TreeEnsembleRegressor", [x], expected, version, **model)


def classifier(x=X, expected=None, version=3, ids=(0, 1, 2), **options):
    model = forest("class", list(ids), **({"classlabels_int64s": [7, 3, 5]} | options))
    return ml_case("TreeEnsembleClassifier", [x], expected, version, outputs=2, **model)


def trees_with_ids():
    gaps = np.where(X == 3, np.nan, X)
    for version, mode in product([1, 3], MODES):
        yield regressor(version=version, mode=mode, nodes_hitrates=[1.0] * 10)
        yield classifier(version=version, mode=mode, nodes_hitrates=[1.0] * 10)
    for mode in MODES[:-1]:
        yield regressor(gaps, mode=mode, nodes_missing_value_tracks_true=[1] * 3 + [0] * 7)
        yield classifier(gaps, mode=mode, nodes_missing_value_tracks_true=[0] * 5 + [1] * 5)
    for aggregate, ids in product(AGGREGATES, [(0,), (0, 1)]):
        yield regressor(aggregate_function=aggregate, ids=ids, base_values=weights(len(ids)))
        yield regressor(aggregate_function=aggregate, ids=ids, n_targets=3)
    for dtype, transform in zip(NUMERIC, TRANSFORMS):
        yield regressor(post_transform=transform, n_targets=3)
        yield classifier(X.astype(dtype), post_transform=transform, base_values=weights(3))
    yield classifier(classlabels_int64s=None, classlabels_strings=["a", "b", "c"])
    extras = {"base_values": weights(3), "nodes_hitrates": [1.0] * 10}
    doubles = [X.astype(np.float64)]
    model = in_tensors(forest("target", [0, 1, 2], n_targets=3, **extras))
    yield ml_case("TreeEnsembleRegressor", doubles, None, 3, **model)
    model = in_tensors(forest("class", [0, 1, 2], classlabels_int64s=[7, 3, 5], **extras))
    yield ml_case("TreeEnsembleClassifier", doubles, None, 3, outputs=2, **model)

    two = {"ids": (0,), "classlabels_int64s": [7, 3]}
    yield classifier(class_weights=[0.1, 0.45, 0.2, 0.15, 0.35, 0.0], **two)
    for transform, base in product(["NONE", "LOGISTIC"], [None, [0.3]]):
        yield classifier(post_transform=transform, base_values=base, **two)

    # This row reaches the first leaf of each tree.
    row, votes = f32([[0, 0]]), [2.0, 1.0] * 6
    deprecated = "it refuses deprecated versions"
    for dtype in NUMERIC:
        x = row.astype(dtype)
        yield regressor(x, [f32([[4, 2]])], 5, target_weights=votes, onnxruntime_differs=deprecated)
    for version, why in (3, "of two classes with scores, the top one wins"), (5, deprecated):
        yield classifier(
            row,
            [i64(7), f32([[4, 2]])],
            version,
            (0, 1),
            class_weights=votes,
            classlabels_int64s=[7, 3],
            onnxruntime_differs=why,
        )
    yield regressor(
        row,
        [logistic(f32([[4]]))],
        ids=(0,),
        target_weights=[2.0] * 6,
        post_transform="LOGISTIC",
        onnxruntime_differs=LONE_SCORE,
    )
    yield regressor(
        row * np.nan,
        [f32([[36]])],
        ids=(0,),
        target_weights=[1.0, 2.0, 4.0, 8.0, 16.0, 32.0],
        mode="BRANCH_NEQ",
        onnxruntime_differs="NaN takes the false branch of BRANCH_NEQ too",
    )
    for options, rule in (
        ({"nodes_truenodeids": [1, 0, 0, 0, 0] * 2}, "cycle"),
        ({"nodes_truenodeids": [1, 0, 9, 0, 0] * 2}, "no node 9"),
        ({"nodes_nodeids": [0] * 10}, "twice"),
        ({"nodes_featureids": [2] * 10}, "feature 2"),
        ({"nodes_featureids": [0]}, "10 entries"),
        ({"mode": "BRANCH"}, "nodes_modes"),
        ({"n_targets": 1}, "votes for target 1"),
        ({"base_values": [1.0] * 3}, "base_values"),
    ):
        yield regressor(invalid=rule, **options)
    yield classifier(ids=(0, 3), invalid="votes for target 3")


def ensemble(x=X, expected=None, modes=(0, 3, 2), **options):
    def tensor(values):
        return numpy_helper.from_array(np.array(values, x.dtype))

    model = {
        "tree_roots": [0, 2],
        "nodes_modes": numpy_helper.from_array(np.array(modes, np.uint8)),
        "nodes_featureids": [0, 1, 1],
        "nodes_splits": tensor([1, 1.5, 2]),
        "nodes_truenodeids": [0, 1, 3],
        "nodes_trueleafs": [1, 1, 1],
        "nodes_falsenodeids": [1, 2, 4],
        "nodes_falseleafs": [0, 1, 1],
        "leaf_targetids": [0, 1, 0, 1, 0],
        "leaf_weights": tensor([0.5, -1.25, 0.3, 2, -0.75]),
        "n_targets": 2,
    } | options
    if "membership_values" in options:
        model["membership_values"] = tensor(options["membership_values"])
    return ml_case("TreeEnsemble", [x], expected, 5, **model)


def trees_by_position():
    for mode in range(6):
        yield ensemble(modes=(mode, 3, mode))
    for dtype, choice in product([np.float32, np.float64], range(4)):
        yield ensemble(X.astype(dtype), aggregate_function=choice)
    scores = f32([[-0.25, 0]])
    swapped = "post_transform 1 is SOFTMAX, and 2 is LOGISTIC"
    powers = np.exp(np.float64(scores))
    for choice, y in (1, np.float32(powers / powers.sum())), (2, logistic(scores)):
        yield ensemble(X[:1] * 0, [y], post_transform=choice, onnxruntime_differs=swapped)
    yield ensemble(post_transform=3, nodes_hitrates=numpy_helper.from_array(f32(1, 1, 1)))
    yield ensemble(np.where(X == 3, np.nan, X), nodes_missing_value_tracks_true=[1, 0, 1])
    yield ensemble(modes=(6, 0, 6), membership_values=[0, 3, np.nan, 1, np.nan])
    yield ensemble(
        np.zeros((1, 2), np.float16),
        [scores.astype(np.float16)],
        onnxruntime_differs="float16 is a valid type",
    )
    for options, rule in (
        ({"nodes_falsenodeids": [0, 2, 4]}, "cycle"),
        ({"nodes_truenodeids": [5, 1, 3]}, "leaf 5"),
        ({"tree_roots": [3]}, "node 3"),
        ({"modes": (7, 0, 0)}, "mode 7"),
        ({"modes": (6, 0, 0)}, "membership_values"),
        ({"leaf_targetids": [0, 1, 0, 1, -1]}, "votes for target -1"),
        ({"aggregate_function": 4}, "aggregate_function"),
    ):
        yield ensemble(invalid=rule, **options)


def cases():
    yield from trees_with_ids()
    yield from trees_by_position()
