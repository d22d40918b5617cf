file(GLOB harness CONFIGURE_DEPENDS *.cpp)

if(NOT CONFORMANCE_FUZZ_BASE)
  # Never built: it gives clang-tidy the compile commands.
  add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL ${harness})
  target_link_libraries(fuzz_harness PRIVATE conformance::runner nlohmann_json::nlohmann_json)
  conformance_compile_by_folder(fuzz_harness)
  return()
endif()

# Of the runner, only the folders with fuzzed code are compiled again. Whatever else they need
# comes from the ordinary build in CONFORMANCE_FUZZ_BASE.
set(fuzzed runner/compare runner/config runner/expectations runner/iree_config reports)
list(TRANSFORM fuzzed REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1/*.cpp")
file(GLOB fuzzed CONFIGURE_DEPENDS ${fuzzed})
list(FILTER fuzzed EXCLUDE REGEX "_test\\.cpp$")

add_executable(fuzzer ${harness} ${fuzzed})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE
  "${CONFORMANCE_FUZZ_BASE}/runner/libconformance_runner.a"
  "${CONFORMANCE_FUZZ_BASE}/reports/libconformance_reports.a"
  conformance::protocol conformance::suites conformance::reference conformance::text
  nlohmann_json::nlohmann_json OpenSSL::Crypto utf8proc::utf8proc)
conformance_compile_by_folder(fuzzer)

# Only the loops over elements are optimised.
foreach(hot core numeric geometry exec ops reference)
  target_compile_options(conformance_${hot} PRIVATE -O1)
endforeach()
