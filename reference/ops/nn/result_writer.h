#pragma once

#include "reference/exec/call.h"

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
    if (floats_ != nullptr) {
      floats_[offset] = static_cast<float>(value.value);
    } else {
      result_.set(offset, value);
    }
  }

 private:
  TensorBuilder& result_;
  float* floats_ = nullptr;
};

}  // namespace conformance
