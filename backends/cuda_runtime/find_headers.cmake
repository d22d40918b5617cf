# Any folder that needs the toolkit includes this, then tests CONFORMANCE_CUDA_INCLUDE_DIR.
find_path(CONFORMANCE_CUDA_INCLUDE_DIR cuda.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include
  DOC "The CUDA toolkit's headers; OFF leaves out the backends that need them")
