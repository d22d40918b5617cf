cmake_minimum_required(VERSION 3.25)
project(example_plugin LANGUAGES CXX)

find_package(Protobuf REQUIRED CONFIG)
find_package(ONNX REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)

add_executable(plugin plugin.cpp)
target_compile_features(plugin PRIVATE cxx_std_20)
target_link_libraries(plugin PRIVATE ONNX::onnx_proto protobuf::libprotobuf
  nlohmann_json::nlohmann_json)
