add_compile_options(${CONFORMANCE_SANITIZER_OPTIONS})

conformance_library(suites FOLDERS . edges edges/recipes workloads
  PUBLIC conformance::onnx_io
  PRIVATE conformance::reference conformance::hash libzip::zip)

# The official cases are copied out of the onnx package, and never committed.
set(exporter "${CMAKE_CURRENT_SOURCE_DIR}/export_onnx_cases.py")
set(installed "${CONFORMANCE_DATA_DIR}/suites")
add_custom_command(OUTPUT official_suites.stamp
  COMMAND "${CMAKE_COMMAND}" -E rm -rf
    "${installed}/node" "${installed}/simple" "${installed}/pytorch" "${installed}/light"
  COMMAND "${Python3_EXECUTABLE}" -I "${exporter}" --all-suites "${installed}"
  COMMAND "${CMAKE_COMMAND}" -E touch official_suites.stamp
  DEPENDS "${exporter}" "${Python3_EXECUTABLE}"
  COMMENT "Copying ONNX's test cases"
  VERBATIM)
add_custom_target(official_suites ALL DEPENDS official_suites.stamp)

configure_file("${exporter}" "${CONFORMANCE_DATA_DIR}/export_onnx_cases.py" COPYONLY)
file(MAKE_DIRECTORY "${installed}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/regressions" "${installed}/regressions" SYMBOLIC)
