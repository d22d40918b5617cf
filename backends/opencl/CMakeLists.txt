find_package(OpenCL)
if(NOT OpenCL_FOUND)
  message(NOTICE "OpenCL's headers and loader were not found, so the opencl backend is left out.")
  return()
endif()

conformance_library(opencl FOLDERS . PUBLIC conformance::kernels OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_definitions(conformance_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)
conformance_worker(opencl conformance::opencl)
