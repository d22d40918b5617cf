"""Cases through iree-import-onnx, iree-compile and iree-run-module."""
