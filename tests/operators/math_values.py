"""Inputs that the cases of the arithmetic operators share."""

import numpy as np

from tests.support.cases import dtypes_of, noise, versions_of

INF, NAN = np.inf, np.nan
FLT_MAX = float(np.finfo(np.float32).max)
INTEGERS = [np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]


def sweep(op, constraint="T"):
    """Each version with float32 or its first type, and each type in the last version to have it."""
    seen = set()
    for version in reversed(versions_of(op)):
        dtypes = dtypes_of(op, version, constraint)
        usual = np.dtype(np.float32) if np.float32 in dtypes else dtypes[0]
        yield from ((version, dtype) for dtype in dtypes if dtype == usual or dtype not in seen)
        seen.update(dtypes)


def sample(dtype, *shape, seed=0):
    """Small values that are not zero, of both signs where the type has them."""
    kind = np.dtype(dtype).kind
    if kind == "b":
        return noise(*shape, seed=seed) > 0
    if kind in "iu":
        signs = np.sign(noise(*shape, seed=seed + 1)) if kind == "i" else 1
        return np.asarray((noise(*shape, dtype=np.int64, seed=seed) + 1) * signs).astype(dtype)
    return np.asarray(2 * noise(*shape, seed=seed)).astype(dtype)


def by_formula(formula, *inputs, dtype=None):
    """The formula in double, rounded or truncated once to the type of the first input."""
    with np.errstate(all="ignore"):
        result = formula(*(np.asarray(x).astype(np.float64) for x in inputs))
        return np.asarray(result).astype(dtype or inputs[0].dtype)


def many_magnitudes(dtype=np.float32, largest=80):
    """Dense around 1, and reaching from tiny to `largest`."""
    magnitudes = np.concatenate([np.geomspace(1e-20, largest, 1000), np.linspace(0, 12, 1500)])
    return np.concatenate([magnitudes, -magnitudes]).astype(dtype)
