conformance_library(runner FOLDERS *
  PUBLIC conformance::protocol conformance::reference conformance::reports conformance::suites
    conformance::text
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json OpenSSL::Crypto utf8proc::utf8proc)
set_property(SOURCE run/provenance.cpp PROPERTY
  COMPILE_DEFINITIONS CONFORMANCE_VERSION="${PROJECT_VERSION}")

file(GLOB comparison CONFIGURE_DEPENDS compare/*.cpp diagnose/*.cpp)
set_property(SOURCE ${comparison} APPEND PROPERTY COMPILE_OPTIONS ${CONFORMANCE_SANITIZER_OPTIONS})
if(NOT CMAKE_BUILD_TYPE AND NOT CONFORMANCE_SANITIZE)
  set_property(SOURCE compare/element.cpp compare/tensor_diff.cpp APPEND PROPERTY COMPILE_OPTIONS -O2)
endif()

add_executable(conformance cli/main.cpp)
target_compile_options(conformance PRIVATE ${CONFORMANCE_SANITIZER_OPTIONS})
target_link_libraries(conformance PRIVATE conformance::runner)

configure_file(config/config.schema.json "${CONFORMANCE_DATA_DIR}/config.schema.json" COPYONLY)

add_subdirectory(bisect)
