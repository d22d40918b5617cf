#include "backends/kernels/source/dialect.h"

#include "backends/kernels/source/code.h"
#include "backends/kernels/source/types.h"

namespace conformance::kernels {
namespace {

constexpr std::string_view kCuda = R"(#define DIALECT_CUDA 1
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE)
#define FUNCTION static __device__ inline
#define GLOBAL
#define THREAD_INDEX ((i64)blockIdx.x * GROUP_SIZE + (i64)threadIdx.x)
#define FLOAT_OF_BITS(bits) __uint_as_float((u32)(bits))
#define BITS_OF_FLOAT(value) __float_as_uint(value)
#define DOUBLE_OF_BITS(bits) __longlong_as_double((i64)(bits))
#define BITS_OF_DOUBLE(value) ((u64)__double_as_longlong(value))
#define LEADING_ZEROS(bits) __clzll((i64)(bits))
typedef long long i64;
typedef unsigned long long u64;
)";

constexpr std::string_view kOpenCl = R"(#define DIALECT_OPENCL 1
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define FUNCTION static inline
#define GLOBAL __global
#define THREAD_INDEX ((i64)get_global_id(0))
#define FLOAT_OF_BITS(bits) as_float((u32)(bits))
#define BITS_OF_FLOAT(value) as_uint(value)
#define DOUBLE_OF_BITS(bits) as_double((u64)(bits))
#define BITS_OF_DOUBLE(value) as_ulong(value)
#define LEADING_ZEROS(bits) ((int)clz((u64)(bits)))
typedef long i64;
typedef unsigned long u64;
)";

constexpr std::string_view kShared = R"(#define GROUP_SIZE $0
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;

FUNCTION i64 clamped(i64 value, i64 low, i64 high) {
  return value < low ? low : value > high ? high : value;
}
// For a positive divisor.
FUNCTION i64 floor_divide(i64 value, i64 divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
FUNCTION i64 floor_remainder(i64 value, i64 divisor) {
  return value - floor_divide(value, divisor) * divisor;
}
// A negative index counts from the back. One out of range is an error in ONNX: it reads an end.
FUNCTION i64 index_within(i64 index, i64 length) {
  return clamped(index < 0 ? index + length : index, 0, length - 1);
}

// For float and double alike. The exponentials cannot overflow.
#define SIGMOID(v) (((v) < 0 ? exp(v) : 1) / (1 + exp(-fabs(v))))
#define SOFTPLUS(v) (((v) > 0 ? (v) : 0) + log1p(exp(-fabs(v))))
#define UNIT(v) ((v) < 0 ? 0 : (v) > 1 ? 1 : (v))
)";

}  // namespace

std::string prelude(Dialect dialect) {
  return code("$0$1$2", dialect == Dialect::Cuda ? kCuda : kOpenCl, code(kShared, kGroupSize),
              conversion_functions());
}

std::string source_extension(Dialect dialect) { return dialect == Dialect::Cuda ? ".cu" : ".cl"; }

}  // namespace conformance::kernels
