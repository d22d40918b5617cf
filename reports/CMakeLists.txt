conformance_library(reports FOLDERS .
  PUBLIC conformance::onnx_io
  PRIVATE conformance::text nlohmann_json::nlohmann_json)
