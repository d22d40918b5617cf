cmake_minimum_required(VERSION 3.25)
project(conformance VERSION 0.1.0 LANGUAGES CXX)

option(CONFORMANCE_WERROR "Treat warnings as errors" OFF)
option(CONFORMANCE_SANITIZE "Check the reference, the loader and the comparison with ASan and UBSan" OFF)

include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED CONFIG)
find_package(ONNX 1.22 REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(CLI11 REQUIRED CONFIG)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(utf8proc REQUIRED CONFIG)
find_package(GTest REQUIRED CONFIG)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

enable_testing()
add_custom_target(unit_tests)

add_subdirectory(reference)
add_subdirectory(text)
add_subdirectory(backends)
add_subdirectory(reports)
add_subdirectory(suites)
add_subdirectory(runner)
add_subdirectory(examples/library)
include(cmake/installation.cmake)
add_subdirectory(fuzz)

file(MAKE_DIRECTORY "${CONFORMANCE_DATA_DIR}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/configs" "${CONFORMANCE_DATA_DIR}/configs" SYMBOLIC)
