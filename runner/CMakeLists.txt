conformance_library(runner FOLDERS *
  PUBLIC conformance::protocol conformance::reference conformance::reports
  PRIVATE nlohmann_json::nlohmann_json utf8proc::utf8proc)
