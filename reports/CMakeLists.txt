conformance_library(results HOT PUBLIC conformance::support)
conformance_library(reports HOT FOLDERS . html
  PUBLIC conformance::results conformance::onnx_io conformance::hash
  PRIVATE pugixml::pugixml)

find_program(ESBUILD esbuild REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS html/page/*)
add_custom_command(OUTPUT page.cpp DEPENDS html/embed_page.py ${page_files}
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/html/embed_page.py" "${ESBUILD}" page.cpp
  VERBATIM)
target_sources(conformance_reports PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page.cpp")
