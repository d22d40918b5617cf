#include "backends/cudnn/nvidia/api.h"

#include "reference/core/require.h"

namespace conformance::cudnn {
namespace {

cuda::Library load_cudnn(const fs::path& configured) {
  cuda::Library library = cuda::Library::load({.title = "cuDNN 9",
                                               .names = {"libcudnn.so.9"},
                                               .config_key = "library",
                                               .configured = configured});
  // Each after those it needs, which LD_LIBRARY_PATH could else supply from another release.
  for (const char* part : {"graph", "ops", "cnn", "engines", "heuristic"}) {
    library.load_companions(fmt::format("libcudnn_{}", part));
  }
  return library;
}

}  // namespace

Api::Api(const fs::path& configured)
    : library_(load_cudnn(configured)),
      version_(library_.function<decltype(cudnnGetVersion)>("cudnnGetVersion")()) {
  require<std::runtime_error>(version_ / 10000 == 9,
                              "{} has version {}, and this backend needs cuDNN 9",
                              library_.path().string(), version_);
}

size_t Api::cuda_release() const {
  return library_.function<decltype(cudnnGetCudartVersion)>("cudnnGetCudartVersion")() / 1000;
}

void Api::check(cudnnStatus_t status, const char* function) const {
  if (status == CUDNN_STATUS_SUCCESS) return;
  char reason[1024] = {};
  library_.function<decltype(cudnnGetLastErrorString)>("cudnnGetLastErrorString")(reason,
                                                                                  sizeof reason);
  const char* name =
      library_.function<decltype(cudnnGetErrorString)>("cudnnGetErrorString")(status);
  const std::string message =
      fmt::format("{} gave {}{}{}", function, name, *reason != 0 ? ": " : "", reason);
  require<Unsupported>(CUDNN_STATUS_CATEGORY(status) != CUDNN_STATUS_NOT_SUPPORTED, "{}", message);
  throw CudnnError(message, status);
}

cudnnDataType_t data_type(DType dtype) {
  switch (dtype) {
    case DType::Float16:
      return CUDNN_DATA_HALF;
    case DType::BFloat16:
      return CUDNN_DATA_BFLOAT16;
    case DType::Float32:
      return CUDNN_DATA_FLOAT;
    case DType::Float64:
      return CUDNN_DATA_DOUBLE;
    default:
      fail<Unsupported>("cuDNN takes no {}", name_of(dtype));
  }
}

cudnnDataType_t compute_type(DType dtype) {
  return dtype == DType::Float64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
}

}  // namespace conformance::cudnn
