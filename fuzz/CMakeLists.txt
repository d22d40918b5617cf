conformance_library(fuzz_harness FOLDERS . PUBLIC conformance::compare conformance::protocol)
# The ordinary build has it only to give clang-tidy the compile commands.
set_target_properties(conformance_fuzz_harness PROPERTIES EXCLUDE_FROM_ALL ON)
if(NOT CMAKE_BUILD_TYPE STREQUAL Fuzz)
  return()
endif()

add_executable(fuzzer $<TARGET_OBJECTS:conformance_fuzz_harness>)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE conformance::fuzz_harness)

# Only the loops over elements are optimised.
foreach(hot core numeric geometry exec ops reference)
  target_compile_options(conformance_${hot} PRIVATE -O1)
endforeach()
