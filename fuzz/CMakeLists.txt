file(GLOB harness CONFIGURE_DEPENDS *.cpp)

if(NOT CONFORMANCE_FUZZ_BASE)
  # Never built: it gives clang-tidy the compile commands.
  add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL ${harness})
  target_link_libraries(fuzz_harness PRIVATE conformance::runner nlohmann_json::nlohmann_json)
  return()
endif()

# Of the runner and the reports, only what is fuzzed is compiled again. Whatever else that needs
# comes from the ordinary build in CONFORMANCE_FUZZ_BASE.
set(fuzzed runner/config/* runner/expectations/* runner/iree_config/* runner/compare/work
  runner/compare/*_windows reports/report reports/report_json)
list(TRANSFORM fuzzed REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1.cpp")
file(GLOB fuzzed CONFIGURE_DEPENDS ${fuzzed})
list(FILTER fuzzed EXCLUDE REGEX "_test\\.cpp$")

add_executable(fuzzer ${harness} ${fuzzed})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE
  "${CONFORMANCE_FUZZ_BASE}/runner/libconformance_runner.a"
  "${CONFORMANCE_FUZZ_BASE}/reports/libconformance_reports.a"
  conformance::protocol conformance::suites conformance::reference conformance::text
  nlohmann_json::nlohmann_json utf8proc::utf8proc)

# Most of the time would go into headers. Only the loops over elements are optimised.
set(common <algorithm> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set>
  <span> <string> <unordered_map> <vector>)
foreach(hot core numeric geometry exec ops reference)
  target_compile_options(conformance_${hot} PRIVATE -O1)
endforeach()
target_precompile_headers(conformance_core PRIVATE ${common}
  "${PROJECT_SOURCE_DIR}/reference/exec/call.h")
foreach(hot numeric geometry exec ops reference)
  target_precompile_headers(conformance_${hot} REUSE_FROM conformance_core)
endforeach()
# A precompiled header fits one level of optimisation.
set_property(SOURCE "${PROJECT_SOURCE_DIR}/reference/ops/nn/product_block.cpp"
  TARGET_DIRECTORY conformance_ops PROPERTY COMPILE_OPTIONS "")
target_precompile_headers(conformance_onnx_io PRIVATE ${common} <onnx/onnx_pb.h>)
target_precompile_headers(conformance_suites PRIVATE ${common} <nlohmann/json.hpp>
  "${PROJECT_SOURCE_DIR}/reference/exec/call.h")
foreach(target conformance_protocol conformance_text fuzzer)
  target_precompile_headers(${target} REUSE_FROM conformance_suites)
endforeach()
