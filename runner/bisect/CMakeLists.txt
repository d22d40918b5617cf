# conformance-bisect is these modules in one executable zip file, which any Python 3.8 or later runs.
file(GLOB modules CONFIGURE_DEPENDS *.py)
set(stage "${CMAKE_CURRENT_BINARY_DIR}/stage")
set(script "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/conformance-bisect")
add_custom_command(OUTPUT "${script}"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${stage}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${stage}/conformance_bisect"
  COMMAND "${CMAKE_COMMAND}" -E copy ${modules} "${stage}/conformance_bisect"
  COMMAND Python3::Interpreter -m zipapp "${stage}" --main conformance_bisect.main:main
          --python "/usr/bin/env python3" --output "${script}"
  DEPENDS ${modules}
  VERBATIM)
add_custom_target(bisect ALL DEPENDS "${script}")
