"""The worker of the backend type `python`."""

import sys

from conformance_worker.protocol import Backend, Hello, serve


def start(hello: Hello) -> Backend:
    # Imported late, so that a missing package is a refusal and not a dead worker.
    from conformance_worker.onnx_backend import OnnxBackend

    return OnnxBackend(hello)


if __name__ == "__main__":
    sys.exit(serve(start))
