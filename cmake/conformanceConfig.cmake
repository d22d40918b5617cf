# find_package(conformance): the reference executor as conformance::reference.

if(TARGET conformance::reference)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

function(_conformance_import_reference)
  get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  set(folder "${prefix}/lib/conformance/reference")
  # All that it needs but glibc, with a libstdc++ that may be newer than the compiler's.
  file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/libraries.txt" libraries)
  list(TRANSFORM libraries PREPEND "${folder}/")

  add_library(conformance::reference STATIC IMPORTED)
  set_target_properties(conformance::reference PROPERTIES
    IMPORTED_LOCATION "${folder}/libconformance_reference.a"
    IMPORTED_LINK_INTERFACE_LANGUAGES CXX
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include/conformance"
    INTERFACE_LINK_LIBRARIES "${libraries};Threads::Threads")
endfunction()
_conformance_import_reference()
