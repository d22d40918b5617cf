conformance_library(runner FOLDERS *
  PUBLIC conformance::protocol conformance::reference conformance::reports conformance::suites
    conformance::text
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json OpenSSL::Crypto utf8proc::utf8proc)
set_property(SOURCE run/provenance.cpp PROPERTY
  COMPILE_DEFINITIONS CONFORMANCE_VERSION="${PROJECT_VERSION}")

file(GLOB comparison CONFIGURE_DEPENDS compare/*.cpp diagnose/*.cpp noise/*.cpp verdict/*.cpp)
set_property(SOURCE ${comparison} APPEND PROPERTY COMPILE_OPTIONS ${CONFORMANCE_SANITIZER_OPTIONS})
conformance_hot_sources(compare/*.cpp evaluate/*.cpp expectations/*.cpp noise/*.cpp run/*.cpp
  supervise/*.cpp verdict/*.cpp)

add_executable(conformance cli/main.cpp)
target_compile_options(conformance PRIVATE ${CONFORMANCE_SANITIZER_OPTIONS})
target_link_libraries(conformance PRIVATE conformance::runner)

configure_file(config/config.schema.json "${CONFORMANCE_DATA_DIR}/config.schema.json" COPYONLY)

add_subdirectory(bisect)
