"""The node cases through ONNX's BackendTest on ONNX Runtime. Writes the counts to a file."""

import sys
import unittest
from pathlib import Path

import onnx.backend.test
import onnxruntime.backend


def main() -> None:
    tests = onnx.backend.test.BackendTest(onnxruntime.backend, __name__)
    node_tests = tests.test_cases["OnnxBackendNodeModelTest"]
    names = [name for name in dir(node_tests) if name.startswith("test_") and name.endswith("_cpu")]
    result = unittest.TestResult()
    unittest.TestSuite(map(node_tests, names)).run(result)
    passed = result.testsRun - len(result.errors) - len(result.failures) - len(result.skipped)
    Path(sys.argv[1]).write_text(f"{passed} of {result.testsRun} pass")


if __name__ == "__main__":
    main()
