#include "fuzz/tensor_mutator.h"

#include <cfloat>
#include <cmath>
#include <utility>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace conformance::fuzz {
namespace {

bool holds_numbers(DType dtype) { return dtype != DType::String && !is_complex(dtype); }

Shape mutate_shape(Random& random, Shape shape) {
  if (shape.empty() || random.one_in(6)) {
    const int64_t length = random.between(0, 3);
    shape.insert(shape.begin() + random.between(0, std::ssize(shape)), length);
    return shape;
  }
  const int64_t axis = random.between(0, std::ssize(shape) - 1);
  switch (random.between(0, 5)) {
    case 0:
      shape.erase(shape.begin() + axis);
      break;
    case 1:
      shape.clear();
      break;
    case 2:
      // Only an empty tensor can have a huge dimension.
      shape[axis] = int64_t{1} << random.between(8, 62);
      shape[random.between(0, std::ssize(shape) - 1)] = 0;
      break;
    default:
      shape[axis] = random.pick<int64_t>({0, 0, 1, 2, 3, shape[axis] - 1, shape[axis] + 1, 17});
  }
  return shape;
}

Tensor mutate_elements(Random& random, const Tensor& tensor) {
  TensorBuilder changed(tensor);
  const bool changes_all = random.one_in(5);
  const int64_t first = changes_all ? 0 : random.between(0, tensor.size() - 1);
  if (tensor.dtype() == DType::String) {
    changed.set_string(first, odd_text(tensor.string(first)));
  } else if (is_float(tensor.dtype())) {
    changed.set(first, {odd_number(random, tensor.number(first))});
  } else if (!is_complex(tensor.dtype())) {
    changed.set_integer(first, odd_integer(random, tensor.integer(first)));
  }
  Tensor result = std::move(changed).finish();
  if (!changes_all) return result;
  TensorBuilder filled(tensor.dtype(), tensor.shape());
  filled.fill(result, first);
  return std::move(filled).finish();
}

}  // namespace

int64_t odd_integer(Random& random, int64_t old) {
  const auto plus = [](int64_t value, int64_t step) {
    return static_cast<int64_t>(static_cast<uint64_t>(value) + step);
  };
  switch (random.between(0, 5)) {
    case 0:
      return plus(old, random.pick<int64_t>({-1, 1}));
    case 1:
      return random.pick<int64_t>({INT64_MAX, INT64_MIN, INT64_MAX - 1, INT64_MIN + 1});
    case 2: {
      const int64_t power = int64_t{1} << random.pick<int64_t>({8, 16, 24, 30, 31, 32, 40, 61, 62});
      const int64_t magnitude = power - random.between(0, 1);
      return random.one_in(4) ? -magnitude : magnitude;
    }
    case 3:
      return random.between(-1, 1);
    default:
      return random.between(-4, 28);
  }
}

double odd_number(Random& random, double old) {
  const double magnitude = random.pick<double>(
      {0,    0.5,    1,      2,      1e-3,    1e-30,   FLT_TRUE_MIN, DBL_TRUE_MIN, 1e4, 0x1p31,
       1e12, 0x1p62, 0x1p63, 0x1p64, FLT_MAX, DBL_MAX, INFINITY,     NAN,          old, old + 1});
  return random.one_in(3) ? -magnitude : magnitude;
}

std::string odd_text(std::string old) {
  const size_t size = old.size();
  old.resize(size + 16);
  old.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(old.data()), size, old.size()));
  return old;
}

Tensor recast(const Tensor& tensor, DType dtype, const Shape& shape) {
  TensorBuilder result(dtype, shape);
  for (int64_t i = 0; tensor.size() > 0 && i < result.size(); ++i) {
    if (dtype == tensor.dtype()) {
      result.copy(i, tensor, i % tensor.size());
    } else if (holds_numbers(dtype) && holds_numbers(tensor.dtype())) {
      result.set(i, {tensor.number(i % tensor.size())});
    }
  }
  return std::move(result).finish();
}

Tensor mutate_tensor(Random& random, const Tensor& tensor) {
  // Integers tend to be sizes, axes and indices, whose values matter most.
  if (tensor.size() > 0 && !random.one_in(is_float(tensor.dtype()) ? 2 : 4)) {
    return mutate_elements(random, tensor);
  }
  return recast(tensor, tensor.dtype(), mutate_shape(random, tensor.shape()));
}

}  // namespace conformance::fuzz
