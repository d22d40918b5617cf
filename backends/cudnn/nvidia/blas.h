#pragma once

#include "backends/cuda_runtime/library.h"
#include "backends/cudnn/execution/kernel.h"

struct cublasContext;

namespace conformance::cudnn {

// cuBLAS as loaded at run time.
class Blas {
 public:
  explicit Blas(cuda::Library library) : library_(std::move(library)) {}

  std::string version() const;
  // Needs a current GPU.
  void create_handle();

  Kernel gemm_kernel(const Gemm& gemm, DType dtype, bool tf32) const;

 private:
  void check(int status, std::string_view function) const;

  cuda::Library library_;
  cublasContext* handle_ = nullptr;
};

}  // namespace conformance::cudnn
