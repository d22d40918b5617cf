"""A damaged file must not make a codec crash, exit or print."""

import re

import numpy as np

from tests.operators.image_decoder_cases import cases
from tests.support.cases import node_case
from tests.support.product import run


def test_damaged_files_are_decoded_quietly(tmp_path):
    rng = np.random.default_rng(0)
    files = [case.inputs[0] for case in cases() if case.expected and case.expected[0].size]
    blank = [np.zeros((0, 0, 3), np.uint8)]
    count = 6 * len(files)
    for i in range(count):
        file = files[i % len(files)].copy()
        file[rng.integers(2, min(len(file), 200), 2)] = rng.integers(0, 256, 2)
        node_case("ImageDecoder", 20, [file], blank).write(tmp_path / "cases" / f"damaged_{i}")

    done = run(tmp_path, {"suites": ["./cases"], "backends": []}, validate=False)

    statuses = list(done.statuses("reference").values())
    assert len(statuses) == count
    # Many files still hold a picture, and a few claim a size or a variant that is declined.
    assert {"pass", "mismatch"} <= set(statuses) <= {"pass", "mismatch", "unsupported"}
    progress = re.compile(r"Running \d+ cases|\d+/\d+ cases, .*")
    assert [line for line in done.stderr.splitlines() if not progress.fullmatch(line)] == []
