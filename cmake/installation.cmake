# scripts/installation stages the build folder; this gives it what only CMake knows.

include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/conformanceConfigVersion.cmake"
  COMPATIBILITY SameMajorVersion)

if(PROJECT_IS_TOP_LEVEL)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND \"${Python3_EXECUTABLE}\" \"${PROJECT_SOURCE_DIR}/scripts/install.py\"
      --build \"${PROJECT_BINARY_DIR}\" --prefix \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")")
endif()
