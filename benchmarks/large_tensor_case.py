"""Writes a Tile case with a large stored output, a recording of it, and a config for the two."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

ROW = 1000


def save(path: Path, values: NDArray[np.float32]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(onnx.numpy_helper.from_array(values).SerializeToString())


def main() -> None:
    folder, elements, wrong = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    rows = elements // ROW
    x = np.random.default_rng(0).uniform(1, 2, (1, ROW)).astype(np.float32)
    y = np.tile(x, (rows, 1))
    case = folder / "cases" / "large"
    save(case / "test_data_set_0" / "input_0.pb", x)
    save(case / "test_data_set_0" / "output_0.pb", y)
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 13]>
        main (float[1, {ROW}] x) => (float[{rows}, {ROW}] y) <int64[2] repeats = {{{rows}, 1}}> {{
            y = Tile(x, repeats)
        }}"""
    )
    onnx.save(model, case / "model.onnx")
    # No element is equal to its expected value, so each takes the slower path.
    y = np.nextafter(y, np.float32(2))
    y.reshape(-1)[np.linspace(0, elements - 1, wrong, dtype=np.int64)] += 1
    save(folder / "recording" / "large" / "test_data_set_0" / "output_0.pb", y)
    config = {"suites": ["./cases"], "backends": [{"type": "recorded", "dir": "recording"}]}
    (folder / "config.json").write_text(json.dumps(config))


if __name__ == "__main__":
    main()
