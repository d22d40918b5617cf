"""The operators of ai.onnx.ml, apart from the trees."""

from itertools import product
from statistics import NormalDist

import numpy as np
from onnx import TensorProto, numpy_helper

from tests.support.cases import dtypes_of, f32, i64, node_case, noise

NUMERIC = [np.float32, np.float64, np.int32, np.int64]
TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]
LONE_SCORE = "post_transform applies to a single score too"
BITWISE = "version 2 compares keys bit by bit"
NAN = np.nan


def ml_case(op, inputs, expected=None, version=1, **options):
    case = node_case(op, version, inputs, expected, domain="ai.onnx.ml", **options)
    if op in ("FeatureVectorizer", "Normalizer", "Scaler", "SVMClassifier"):  # ONNX infers no type
        case.model.graph.output[-1].type.tensor_type.elem_type = TensorProto.FLOAT
    return case


def strings(*values):
    return np.array(values, object)


def weights(count, seed=1):
    return noise(count, seed=seed).tolist()


def logistic(x):
    return (1 / (1 + np.exp(-np.float64(x)))).astype(np.float32)


def features():
    for dtype in NUMERIC:
        x = noise(3, 4, dtype=dtype)
        yield ml_case("ArrayFeatureExtractor", [x, i64(3, 0, 3)])
        yield ml_case("Binarizer", [x], [(x > 0.5).astype(dtype)], threshold=0.5)
        yield ml_case("FeatureVectorizer", [x, x[:, :2]], inputdimensions=[4, 2])
        yield ml_case("Scaler", [x], offset=weights(4), scale=weights(4, 2))
        yield ml_case("Scaler", [x], offset=[0.1], scale=[3.0])
        for norm in "MAX", "L1", "L2":
            yield ml_case("Normalizer", [x], norm=norm)
        x = np.array([[2, 1], [1, 0]], dtype)
        if x.dtype.kind == "f":
            values = {"imputed_value_floats": [7.0, 8.0], "replaced_value_float": 1.0}
        else:
            values = {"imputed_value_int64s": [7, 8], "replaced_value_int64": 1}
        yield ml_case("Imputer", [x], [np.array([[2, 8], [7, 0]], dtype)], **values)

    x = noise(3, 4)
    yield ml_case("ArrayFeatureExtractor", [strings("a", "b"), i64(1)], [strings("b")[None]])
    yield ml_case("ArrayFeatureExtractor", [noise(2, 3, 4), i64([[1, 2], [0, 0]])])
    yield ml_case("ArrayFeatureExtractor", [x, i64(4)], invalid="out of range")
    yield ml_case("ArrayFeatureExtractor", [x, i64(-1)], invalid="out of range")
    yield ml_case("Binarizer", [f32(0, -0.0, 1e-30, np.inf, -np.inf)])
    yield ml_case("Binarizer", [i64(2**60, 2**60 + 1)], [i64(0, 1)], threshold=2.0**60)
    yield ml_case("FeatureVectorizer", [x, x], inputdimensions=[2, 6])
    yield ml_case("FeatureVectorizer", [x[0], x[1]], inputdimensions=[4, 4])
    yield ml_case("FeatureVectorizer", [x, x[:1]], inputdimensions=[4, 4], invalid="rows")
    yield ml_case("FeatureVectorizer", [x], inputdimensions=[-1], invalid="out of range")
    yield ml_case(
        "Imputer", [f32([[NAN, 1, NAN]])], imputed_value_floats=[5.0], replaced_value_float=NAN
    )
    yield ml_case("Imputer", [x], imputed_value_floats=[1.0, 2.0], invalid="each feature")
    yield ml_case("Imputer", [x], imputed_value_int64s=[1], invalid="both be floats")
    yield ml_case("Imputer", [x.astype(np.int32)], imputed_value_int64s=[2**40], invalid="fit")
    for norm in "MAX", "L1", "L2":
        yield ml_case("Normalizer", [f32([[0, 0], [-1, -4], [-3, 0]])], norm=norm)
        yield ml_case("Normalizer", [x[0]], norm=norm)
    yield ml_case("Normalizer", [x], norm="L3", invalid="norm must be")
    yield ml_case("Scaler", [x], offset=[1.0], scale=weights(4), invalid="same length")


def encoders():
    names, numbers = strings("b", "z", "a"), i64([[1, 7], [-1, 0]])
    for x, default in (names, {"default_int64": 9}), (numbers, {"default_string": "?"}):
        for options in {}, default:
            yield ml_case(
                "CategoryMapper", [x], cats_strings=["a", "b"], cats_int64s=[7, 1], **options
            )
        yield ml_case("LabelEncoder", [x], classes_strings=["a", "b"], **default)
    yield ml_case(
        "CategoryMapper", [names], cats_strings=["a"], cats_int64s=[7, 1], invalid="1 key"
    )

    lists = {"strings": ["a", "b"], "int64s": [7, 1], "floats": [0.5, -1.0]}
    inputs = {"strings": names, "int64s": numbers, "floats": f32(0.5, NAN, 2)}
    defaults = {"default_string": "?", "default_int64": 9, "default_float": 2.5}
    for version, keys, values in product([2, 4], lists, lists):
        options = {f"keys_{keys}": lists[keys], f"values_{values}": lists[values]}
        default = f"default_{values[:-1]}"
        yield ml_case("LabelEncoder", [inputs[keys]], None, version, **options)
        options[default] = defaults[default]
        yield ml_case("LabelEncoder", [inputs[keys]], None, version, **options)
    numeric = [
        dtype for dtype in dtypes_of("LabelEncoder", 4, "T1", "ai.onnx.ml") if dtype.kind != "O"
    ]
    for key, value in product(numeric, numeric):
        tensors = {"keys": np.array([1, 2], key), "values": np.array([5, 6], value)}
        tensors["default"] = np.array([9], value)
        options = {f"{name}_tensor": numpy_helper.from_array(t) for name, t in tensors.items()}
        yield ml_case(
            "LabelEncoder", [np.array([2, 3], key)], [np.array([6, 9], value)], 4, **options
        )
    yield ml_case(
        "LabelEncoder",
        [i64(1)],
        [i64(6)],
        4,
        keys_int64s=[1, 1],
        values_int64s=[5, 6],
        onnxruntime_differs="of a repeated key, the last takes precedence",
    )
    nan = {"keys_floats": [NAN], "values_int64s": [5]}
    yield ml_case("LabelEncoder", [f32(NAN, -NAN)], [i64(5, 5)], 4, **nan)
    yield ml_case(
        "LabelEncoder", [f32(NAN, -NAN)], [i64(5, -1)], 2, **nan, onnxruntime_differs=BITWISE
    )
    zero = {"keys_floats": [0.0], "values_int64s": [5]}
    yield ml_case("LabelEncoder", [f32(-0.0)], [i64(5)], 4, **zero)
    yield ml_case("LabelEncoder", [f32(-0.0)], [i64(-1)], 2, **zero, onnxruntime_differs=BITWISE)
    yield ml_case("LabelEncoder", [i64(0)], None, 4, **zero, invalid="the keys are float")
    yield ml_case("LabelEncoder", [i64(0)], None, 4, **zero, keys_int64s=[0], invalid="exactly one")

    for dtype in NUMERIC:
        x = np.array([[1.9, -2.5, 7]]).astype(dtype)
        yield ml_case("OneHotEncoder", [x], [f32([[[0, 1], [1, 0], [0, 0]]])], cats_int64s=[-2, 1])
    yield ml_case("OneHotEncoder", [names], cats_strings=["z", "a", "b"], zeros=0)
    yield ml_case("OneHotEncoder", [names], cats_strings=["a"], zeros=0, invalid="no category")


def maps():
    floats = {4: np.float32(-2.75), 0: np.float32(1.5)}
    texts = {4: np.array("-2", object), 0: np.array("15", object)}
    for x, target in product([floats, texts], ["TO_FLOAT", "TO_INT64", "TO_STRING"]):
        yield ml_case("CastMap", [x], cast_to=target)
        yield ml_case("CastMap", [x], cast_to=target, map_form="SPARSE", max_map=6)
    yield ml_case("CastMap", [floats], map_form="SPARSE", max_map=4, invalid="max_map")
    yield ml_case("CastMap", [{0: np.array("x", object)}], invalid="not a float")

    rank = {"onnxruntime_differs": "the output has rank 1", "flags": ("spec_ambiguous",)}
    for dtype in np.int64, np.float32, np.float64:
        x, y = {"a": dtype(4), "c": dtype(8)}, np.array([4, 8, 0, 0], dtype)
        yield ml_case("DictVectorizer", [x], [y], string_vocabulary=list("acbz"), **rank)
    yield ml_case(
        "DictVectorizer", [texts], [strings("", "-2", "15")], int64_vocabulary=[1, 4, 0], **rank
    )
    yield ml_case("DictVectorizer", [floats], int64_vocabulary=[4], invalid="in the vocabulary")

    for x in noise(2, 3), noise(3):
        yield ml_case("ZipMap", [x], classlabels_int64s=[5, 1, 3])
        yield ml_case("ZipMap", [x], classlabels_strings=["b", "a", "c"])
    yield ml_case("ZipMap", [x], classlabels_int64s=[5, 1], invalid="2 keys for 3 columns")


def linear_models():
    model = {"coefficients": weights(12), "intercepts": weights(3)}
    for dtype, transform in product(NUMERIC, TRANSFORMS):
        yield ml_case(
            "LinearClassifier",
            [noise(5, 4, dtype=dtype)],
            outputs=2,
            post_transform=transform,
            classlabels_ints=[7, 3, 5],
            multi_class=int(transform == "SOFTMAX"),
            **model,
        )
    x = noise(5, 4)
    for transform in TRANSFORMS:
        yield ml_case("LinearRegressor", [x], targets=3, post_transform=transform, **model)
    yield ml_case("LinearRegressor", [x[0]], coefficients=weights(4))
    yield ml_case("LinearClassifier", [x], outputs=2, classlabels_strings=list("abc"), **model)
    lone = {"coefficients": [1.0], "intercepts": [0.0]}
    column = f32([[-2], [0], [3]])
    two = {"classlabels_strings": ["no", "yes"], **lone}
    yield ml_case("LinearClassifier", [column], outputs=2, **two)
    yield ml_case(
        "LinearClassifier",
        [column],
        [strings("no", "no", "yes"), logistic(column * [-1, 1])],
        post_transform="LOGISTIC",
        onnxruntime_differs=LONE_SCORE,
        **two,
    )
    for dtype in NUMERIC:
        yield ml_case(
            "LinearRegressor",
            [column.astype(dtype)],
            [logistic(column)],
            post_transform="LOGISTIC",
            onnxruntime_differs=LONE_SCORE if dtype == np.float32 else "",
            **lone,
        )
    chances = np.concatenate([np.linspace(0.05, 0.95, 300), 0.5 + np.logspace(-7, -2, 40)])
    probit = {"post_transform": "PROBIT", **lone}
    yield ml_case("LinearRegressor", [chances.astype(np.float32)[:, None]], **probit)
    chances = f32([[0.975], [0.5]])
    quantiles = f32([[NormalDist().inv_cdf(chance)] for (chance,) in chances.tolist()])
    yield ml_case("LinearRegressor", [chances], [quantiles], **probit)
    yield ml_case("LinearRegressor", [x], targets=2, invalid="each target", **model)
    yield ml_case("LinearRegressor", [noise(2, 5)], invalid="whole sets", **model)
    yield ml_case(
        "LinearRegressor", [x], post_transform="X", invalid="post_transform", targets=3, **model
    )
    yield ml_case(
        "LinearClassifier", [x], outputs=2, classlabels_ints=[1], invalid="each class", **model
    )


def svc(classes, **options):
    pairs = classes * (classes - 1) // 2
    counts = [2, 1, 3, 2][:classes]
    return {
        "outputs": 2,
        "classlabels_ints": [7, 3, 5, 1][:classes],
        "vectors_per_class": counts,
        "support_vectors": weights(3 * sum(counts)),
        "coefficients": weights((classes - 1) * sum(counts), 2),
        "rho": weights(pairs, 3),
        "kernel_params": [0.3, 0.5, 3.0],
    } | options


def support_vector_machines():
    x = noise(6, 3)
    regressor = {"support_vectors": weights(12), "coefficients": weights(4), "n_supports": 4}
    regressor |= {"rho": [0.2], "kernel_params": [0.3, 0.5, 3.0]}
    for kernel in "LINEAR", "POLY", "RBF", "SIGMOID":
        for one_class in 0, 1:
            yield ml_case("SVMRegressor", [x], kernel_type=kernel, one_class=one_class, **regressor)
        for classes in 2, 3, 4:
            model = svc(classes, kernel_type=kernel)
            pairs = len(model["rho"])
            yield ml_case("SVMClassifier", [x], **model)
            yield ml_case(
                "SVMClassifier", [x], prob_a=weights(pairs, 4), prob_b=weights(pairs, 5), **model
            )
    for dtype, transform in zip(NUMERIC, TRANSFORMS):
        yield ml_case(
            "SVMClassifier", [noise(6, 3, dtype=dtype)], **svc(3, post_transform=transform)
        )
    for labels in "ab", "abc":
        yield ml_case(
            "SVMClassifier",
            [x],
            outputs=2,
            classlabels_strings=list(labels),
            rho=[0.2],
            coefficients=weights(3 * len(labels)),
            kernel_params=[0.0] * 3,
        )
    linear = {"coefficients": [2.0], "rho": [1.0], "kernel_params": [0.0] * 3}
    yield ml_case("SVMRegressor", [x[:, :1]], **linear)
    for dtype in NUMERIC:
        yield ml_case(
            "SVMRegressor",
            [np.array([[1]], dtype)],
            [logistic(f32([[3]]))],
            post_transform="LOGISTIC",
            onnxruntime_differs=LONE_SCORE if dtype == np.float32 else "",
            **linear,
        )
    yield ml_case("SVMRegressor", [x[:, :2]], invalid="support_vectors", **regressor)
    yield ml_case("SVMRegressor", [x], invalid="coefficients", **(regressor | {"n_supports": -1}))
    for options, rule in (
        ({"vectors_per_class": [2, 4]}, "one entry for each"),
        ({"vectors_per_class": [-2, 5, 3]}, "out of range"),
        ({"coefficients": weights(11)}, "coefficients"),
        ({"rho": [1.0]}, "rho"),
        ({"prob_a": weights(3)}, "prob_b"),
        ({"kernel_params": [1.0]}, "kernel_params"),
    ):
        yield ml_case("SVMClassifier", [x], invalid=rule, **svc(3, **options))


def cases():
    for group in features, encoders, maps, linear_models, support_vector_machines:
        yield from group()
