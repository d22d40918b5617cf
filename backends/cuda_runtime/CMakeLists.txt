# Only NVIDIA's headers are needed to build: its libraries are found when a worker starts.
# Sets CONFORMANCE_CUDA_INCLUDE_DIR, which is false without the toolkit.
include(find_headers.cmake)
if(NOT CONFORMANCE_CUDA_INCLUDE_DIR)
  message(NOTICE "The CUDA toolkit was not found (set CUDA_HOME), so the cuda and cudnn "
    "backends are left out.")
  return()
endif()

conformance_library(cuda_runtime FOLDERS . PUBLIC conformance::device ${CMAKE_DL_LIBS})
target_include_directories(conformance_cuda_runtime SYSTEM PUBLIC "${CONFORMANCE_CUDA_INCLUDE_DIR}")
