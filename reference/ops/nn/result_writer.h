#pragma once

#include <cmath>
#include <limits>

#include "reference/ops/kernel.h"

namespace conformance {

// TensorBuilder::set for hot loops: where bounds are dropped anyway, floats are stored in place.
class ResultWriter {
 public:
  ResultWriter(const Call& call, TensorBuilder& result) : result_(result) {
    if (result.dtype() == DType::Float32 && !call.wants_bounds()) {
      floats_ = reinterpret_cast<float*>(result.bytes().data());
    }
  }

  void set(int64_t offset, const Real& value) const {
    // Which of two NaNs survives a sum depends on the instructions that were chosen for it.
    const double number =
        std::isnan(value.value) ? std::numeric_limits<double>::quiet_NaN() : value.value;
    if (floats_ != nullptr) {
      floats_[offset] = static_cast<float>(number);
    } else {
      result_.set(offset, {number, value.error, value.precision});
    }
  }

 private:
  TensorBuilder& result_;
  float* floats_ = nullptr;
};

}  // namespace conformance
