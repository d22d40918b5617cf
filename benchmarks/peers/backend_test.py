"""The node cases through ONNX's BackendTest on ONNX Runtime. Writes the counts to a file."""

import sys
import unittest
from pathlib import Path

import onnx.backend.test
import onnxruntime.backend


def main() -> None:
    tests = onnx.backend.test.BackendTest(onnxruntime.backend, __name__).exclude("_cuda$")
    loaded = unittest.defaultTestLoader.loadTestsFromTestCase(
        tests.test_cases["OnnxBackendNodeModelTest"]
    )
    result = unittest.TextTestRunner().run(loaded)
    passed = result.testsRun - len(result.errors) - len(result.failures) - len(result.skipped)
    Path(sys.argv[1]).write_text(f"{passed} pass")


if __name__ == "__main__":
    main()
