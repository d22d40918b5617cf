# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(print_bounds LANGUAGES CXX)

# After add_subdirectory of the repository, the target is there already.
if(NOT TARGET conformance::reference)
  find_package(conformance 0.1 REQUIRED)
endif()

add_executable(print_bounds main.cpp)
target_link_libraries(print_bounds PRIVATE conformance::reference)
set_target_properties(print_bounds PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
