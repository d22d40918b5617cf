# cuda_runtime says so when the toolkit is missing.
include(../cuda_runtime/find_headers.cmake)
if(NOT CONFORMANCE_CUDA_INCLUDE_DIR)
  return()
endif()

conformance_library(cuda FOLDERS . PUBLIC conformance::kernels conformance::cuda_runtime)
conformance_worker(cuda conformance::cuda)
