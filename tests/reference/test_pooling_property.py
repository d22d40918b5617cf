"""Pooling, its windows and its flags against a plain loop that shares no code with them."""

import itertools
import math
import random

import numpy as np
import pytest

from tests.support.backends import recorded
from tests.support.cases import node_case, noise
from tests.support.product import run


def draw_axis(rng, auto_pad, ceil_mode):
    """One axis as its attributes and, for each window, the kind of cell under each tap."""
    length, kernel = rng.randint(1, 7), rng.randint(1, 3)
    stride, dilation = rng.randint(1, 3), rng.randint(1, 2)
    extent = (kernel - 1) * dilation + 1
    before, after = (rng.randint(0, 2), rng.randint(0, 2)) if auto_pad == "NOTSET" else (0, 0)
    if auto_pad.startswith("SAME"):
        total = (math.ceil(length / stride) - 1) * stride + extent - length
        before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
        after = total - before
    if min(before, after) < 0 or before + length + after < extent:
        return draw_axis(rng, auto_pad, ceil_mode)

    cells = ["padding"] * before + list(range(length)) + ["padding"] * after
    starts = list(range(0, len(cells) - extent + 1, stride))
    has_rest = ceil_mode and auto_pad == "NOTSET" and starts[-1] + extent < len(cells)
    starts += [starts[-1] + stride] if has_rest else []
    dropped = ceil_mode and auto_pad == "NOTSET" and starts[-1] >= before + length
    cells += ["overhang"] * 20
    windows = [
        cells[start : start + extent : dilation] for start in starts[: -1 if dropped else None]
    ]
    return dict(
        length=length,
        kernel=kernel,
        stride=stride,
        dilation=dilation,
        pads=(before, after),
        windows=windows,
        dropped=dropped,
    )


def count_taps(taps):
    overhang = sum("overhang" in tap for tap in taps)
    inputs = [tap for tap in taps if "overhang" not in tap and "padding" not in tap]
    return inputs, len(taps) - len(inputs) - overhang, overhang


def pool(op, x, axes, include_pad, p):
    """The outputs, NaN where a window has no value, and each window's counts."""
    shape = [*x.shape[:2], *(len(axis["windows"]) for axis in axes)]
    y, indices, counts = np.full(shape, np.nan), np.zeros(shape, np.int64), {}
    for index in np.ndindex(*shape):
        taps = list(itertools.product(*(a["windows"][i] for a, i in zip(axes, index[2:]))))
        inputs, padding, overhang = count_taps(taps)
        counts[index] = {"inputs": len(inputs), "padding": padding, "overhang": overhang}
        values = [float(x[index[:2] + tap]) for tap in inputs]
        if op == "AveragePool":
            divisor = counts[index]["divisor"] = len(inputs) + padding * include_pad
            y[index] = sum(values) / divisor if divisor else np.nan
        elif op == "LpPool":
            y[index] = sum(abs(value) ** p for value in values) ** (1 / p)
        elif values:
            y[index] = max(values)
            winner = index[:2] + inputs[values.index(max(values))]
            indices[index] = np.ravel_multi_index(winner, x.shape)
    return [y.astype(np.float32), indices][: 2 if op == "MaxPool" else 1], counts


def flags_of(op, counts):
    conditions = {
        "ceil_mode_overhang": counts["overhang"],
        "count_include_pad_sensitive": counts["padding"] and op == "AveragePool",
        "only_padding": not counts["inputs"],
        "touches_padding": counts["padding"],
    }
    return [flag for flag, holds in conditions.items() if holds]


def draw_case(rng, op):
    auto_pad = rng.choice(["NOTSET"] * 4 + ["VALID", "SAME_UPPER", "SAME_LOWER"])
    ceil_mode, include_pad, p = rng.randint(0, 1), rng.randint(0, 1), rng.randint(1, 3)
    axes = [draw_axis(rng, auto_pad, ceil_mode) for _ in range(rng.randint(1, 3))]
    lengths = [axis["length"] for axis in axes]
    x = noise(rng.randint(1, 2), rng.randint(1, 2), *lengths, seed=rng.getrandbits(30))
    attributes = {
        "auto_pad": auto_pad,
        "ceil_mode": ceil_mode,
        "kernel_shape": [axis["kernel"] for axis in axes],
        "strides": [axis["stride"] for axis in axes],
        "dilations": [axis["dilation"] for axis in axes],
        **{"AveragePool": {"count_include_pad": include_pad}, "LpPool": {"p": p}}.get(op, {}),
    }
    if auto_pad == "NOTSET":
        attributes["pads"] = [axis["pads"][side] for side in (0, 1) for axis in axes]
    outputs, counts = pool(op, x, axes, include_pad, p)
    case = node_case(op, 22, [x], outputs, **attributes)
    return case, counts, any(axis["dropped"] for axis in axes)


@pytest.mark.parametrize("op", ["AveragePool", "MaxPool", "LpPool"])
def test_pooling_matches_a_plain_loop(tmp_path, op):
    rng = random.Random(op)
    drawn = {f"case_{i}": draw_case(rng, op) for i in range(400)}
    for name, (case, _, _) in drawn.items():
        case.write(tmp_path / "cases" / name)
    # Outputs that are wrong everywhere make the report list every window.
    wrong = {n: [np.full_like(y, -99) for y in case.expected] for n, (case, _, _) in drawn.items()}
    config = {
        "suites": ["./cases"],
        "backends": [recorded(tmp_path, wrong)],
        "tolerance": {"rtol": 1e-6, "atol": 1e-7},
    }
    done = run(tmp_path, config, "--max-elements", "all", validate=False)
    reference, board = done.results("reference"), done.results("board")

    seen = set()
    for name, (case, counts, dropped) in drawn.items():
        has_no_value = op == "MaxPool" and not any(c["inputs"] for c in counts.values())
        assert reference[name]["status"] == ("inconclusive" if has_no_value else "pass"), case.model
        flags = {flag for window in counts.values() for flag in flags_of(op, window)}
        flags |= {"ceil_mode_window_dropped"} if dropped else set()
        assert (
            set(reference[name].get("flags", [])) - {"spec_ambiguous", "undefined_elements"}
            == flags
        )
        seen |= flags
        for element in board[name]["outputs"][0].get("elements", []):
            window = counts[tuple(element["index"])]
            assert {key: element["window"][key] for key in window} == window
            assert element.get("flags", []) == flags_of(op, window)
    assert len(seen) == (5 if op == "AveragePool" else 4)
