#pragma once

#include <chrono>

namespace conformance {

class Stopwatch {
 public:
  // To the microsecond.
  double milliseconds() const {
    const auto elapsed = std::chrono::steady_clock::now() - start_;
    return static_cast<double>(elapsed / std::chrono::microseconds(1)) / 1000;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace conformance
