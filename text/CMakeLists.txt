conformance_library(text FOLDERS .
  PUBLIC conformance::onnx_io
  PRIVATE nlohmann_json::nlohmann_json utf8proc::utf8proc)
conformance_hot_sources(*.cpp)
