conformance_library(protocol FOLDERS protocol
  PUBLIC conformance::onnx_io
  PRIVATE conformance::text nlohmann_json::nlohmann_json)
conformance_hot_sources(protocol/*.cpp)

# Each folder with a CMakeLists.txt is a backend, or code that several share.
file(GLOB lists CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
