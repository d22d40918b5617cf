conformance_library(kernels FOLDERS source operators run
  PUBLIC conformance::protocol conformance::device)
