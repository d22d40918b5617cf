# Only the header is compiled against: the library under test is loaded at run time.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h REQUIRED
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime REQUIRED)

conformance_library(onnxruntime FOLDERS . PUBLIC conformance::protocol ${CMAKE_DL_LIBS})
target_include_directories(conformance_onnxruntime SYSTEM PUBLIC "${ONNXRUNTIME_INCLUDE_DIR}")
conformance_worker(onnxruntime conformance::onnxruntime)
# Nothing of ours calls it, so it would be left in the archive.
target_link_options(worker_onnxruntime PRIVATE LINKER:--undefined=posix_memalign)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/conformance")
file(CREATE_LINK "${ONNXRUNTIME_LIBRARY}" "${PROJECT_BINARY_DIR}/lib/conformance/libonnxruntime.so"
  SYMBOLIC)
