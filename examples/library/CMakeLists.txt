add_executable(print_bounds main.cpp)
target_link_libraries(print_bounds PRIVATE conformance::reference)
set_target_properties(print_bounds PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
