#include "backends/cudnn/nvidia/blas.h"

#include <cublas_v2.h>

#include "backends/cudnn/nvidia/api.h"
#include "reference/core/require.h"

namespace conformance::cudnn {
namespace {

// The header overloads the name, so the type is spelt out, and held against the header below.
using BatchedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                   int, const void*, const void*, cudaDataType, int, long long,
                                   const void*, cudaDataType, int, long long, const void*, void*,
                                   cudaDataType, int, long long, int, cublasComputeType_t,
                                   cublasGemmAlgo_t);
static_assert(requires { static_cast<BatchedGemm*>(cublasGemmStridedBatchedEx); });

cudaDataType element_type(DType dtype) {
  if (dtype == DType::Float16) return CUDA_R_16F;
  if (dtype == DType::BFloat16) return CUDA_R_16BF;
  return dtype == DType::Float64 ? CUDA_R_64F : CUDA_R_32F;
}

cublasOperation_t operation_of(const Gemm::Operand& operand) {
  return operand.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

std::string Blas::version() const {
  std::vector<std::string> numbers;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    check(library_.function<decltype(cublasGetProperty)>("cublasGetProperty")(part, &number),
          "cublasGetProperty");
    numbers.push_back(fmt::to_string(number));
  }
  return join(numbers, ".");
}

void Blas::create_handle() {
  check(library_.function<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle_), "cublasCreate");
  const auto set_mode = library_.function<decltype(cublasSetMathMode)>("cublasSetMathMode");
  check(set_mode(handle_, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "cublasSetMathMode");
}

Kernel Blas::gemm_kernel(const Gemm& gemm, DType dtype, bool tf32) const {
  Kernel kernel{.checked = Kernel::Checked::Nothing};
  cublasComputeType_t compute = dtype == DType::Float64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  if (tf32 && dtype == DType::Float32) {
    compute = CUBLAS_COMPUTE_32F_FAST_TF32;
    kernel.notes.emplace_back("tf32");
  }
  const auto multiply = library_.function<BatchedGemm>("cublasGemmStridedBatchedEx");
  kernel.launch = [this, multiply, gemm, dtype, compute](const Arguments& data) {
    const Factor alpha(gemm.alpha, dtype);
    const Factor beta(0, dtype);
    const cudaDataType type = element_type(dtype);
    check(multiply(handle_, operation_of(gemm.a), operation_of(gemm.b), gemm.m, gemm.n, gemm.k,
                   alpha.address(), data.inputs[0], type, gemm.a.leading_dimension,
                   gemm.a.batch_stride, data.inputs[1], type, gemm.b.leading_dimension,
                   gemm.b.batch_stride, beta.address(), data.output, type, gemm.m, gemm.m * gemm.n,
                   gemm.batches, compute, CUBLAS_GEMM_DEFAULT),
          "cublasGemmStridedBatchedEx");
  };
  return kernel;
}

void Blas::check(int status, std::string_view function) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const auto name_of_status =
      library_.function<decltype(cublasGetStatusName)>("cublasGetStatusName");
  const std::string message =
      fmt::format("{} gave {}", function, name_of_status(static_cast<cublasStatus_t>(status)));
  require<Unsupported>(status != CUBLAS_STATUS_NOT_SUPPORTED, "{}", message);
  throw std::runtime_error(message);
}

}  // namespace conformance::cudnn
