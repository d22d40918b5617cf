# Compiles the files of a folder as one unit. Most of a file's time goes into headers and templates
# that its neighbours need too, so this halves the build.
# CMake's UNITY_BUILD would leave out every file that has options of its own.

# Files share a unit if they also have the same options. Call it once those are set.
function(conformance_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  set(units)
  foreach(source IN LISTS sources)
    get_source_file_property(is_generated "${source}" GENERATED)
    if(is_generated)
      continue()
    endif()
    get_property(options SOURCE "${source}" PROPERTY COMPILE_OPTIONS)
    get_property(definitions SOURCE "${source}" PROPERTY COMPILE_DEFINITIONS)
    file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${source}")
    cmake_path(GET path PARENT_PATH folder)
    string(MD5 settings "${options} ${definitions}")
    string(SUBSTRING "${settings}" 0 4 settings)
    string(MAKE_C_IDENTIFIER "${folder}_${settings}" unit)

    list(APPEND units ${unit})
    string(APPEND ${unit}_text "#include \"${path}\"  // NOLINT(bugprone-suspicious-include)\n")
    set(${unit}_file "${CMAKE_CURRENT_BINARY_DIR}/units/${target}/${unit}.cpp")
    set_source_files_properties("${${unit}_file}" PROPERTIES
      COMPILE_OPTIONS "${options}" COMPILE_DEFINITIONS "${definitions}")
    set_source_files_properties("${source}" PROPERTIES HEADER_FILE_ONLY ON)
  endforeach()

  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    file(CONFIGURE OUTPUT "${${unit}_file}" CONTENT "${${unit}_text}")
    target_sources(${target} PRIVATE "${${unit}_file}")
  endforeach()
endfunction()
