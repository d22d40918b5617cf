conformance_library(protocol HOT PUBLIC conformance::onnx_io)

# Each folder with a CMakeLists.txt is a backend, or code that several share.
file(GLOB lists CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
