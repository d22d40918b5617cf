find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(OpenJPEG REQUIRED CONFIG)
find_package(re2 REQUIRED CONFIG)
find_library(WEBP_LIBRARY webp REQUIRED)

add_compile_options(${CONFORMANCE_SANITIZER_OPTIONS})

# So that it can go into a shared library, with calls within a file still inlined.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

set(onnx_protos ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)

conformance_library(core FOLDERS core)
conformance_library(numeric FOLDERS numeric PUBLIC conformance::core)
conformance_library(geometry FOLDERS geometry PUBLIC conformance::core)
conformance_library(onnx_io FOLDERS onnx_io
  PUBLIC conformance::core
  PRIVATE ${onnx_protos} utf8proc::utf8proc)
conformance_library(exec FOLDERS exec
  PUBLIC conformance::core
  PRIVATE conformance::onnx_io Threads::Threads)
conformance_library(ops FOLDERS ops ops/*
  PUBLIC conformance::exec conformance::geometry conformance::numeric
  PRIVATE re2::re2 utf8proc::utf8proc JPEG::JPEG PNG::PNG TIFF::TIFF openjp2 ${WEBP_LIBRARY}
  TEST conformance::reference)
conformance_library(reference FOLDERS . PUBLIC conformance::ops conformance::onnx_io)

if(NOT CMAKE_BUILD_TYPE AND NOT CONFORMANCE_SANITIZE)
  foreach(hot core numeric geometry ops exec onnx_io)
    target_compile_options(conformance_${hot} PRIVATE -O2)
  endforeach()
endif()
# Under the sanitizers too: unoptimised, this loop makes the light models take many minutes.
set_property(SOURCE ops/nn/product_block.cpp PROPERTY COMPILE_OPTIONS -O2)
