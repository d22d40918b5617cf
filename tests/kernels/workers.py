"""What the tests of the two kernel backends share."""

import pytest

from tests.support.product import BUILD, ROOT

EXAMPLES = ROOT / "examples" / "kernels"
# By name, so that a GPU in the machine does not change what is tested.
POCL_NAME = "Portable Computing Language"
POCL = {"name": "opencl", "type": "opencl", "device": POCL_NAME}
CUDA = {"name": "cuda", "type": "cuda"}

needs_cuda_toolkit = pytest.mark.skipif(
    not (BUILD / "libexec" / "conformance" / "conformance-worker-cuda").exists(),
    reason="the CUDA toolkit was not found, so the build left out the cuda worker",
)


def write_cases(folder, cases):
    """Returns the suite's path."""
    for i, case in enumerate(cases):
        case.write(folder / "cases" / f"{i:03}_{case.model.graph.name}")
    return folder / "cases"


def other_than(status, results):
    return {
        case: f"{result['status']}: {result.get('message', '')}"
        for case, result in results.items()
        if result["status"] != status
    }
