#pragma once

#include <cstdint>

#include "support/stopwatch.h"

namespace conformance {

// On stderr: a bar that redraws itself on a terminal, and a plain line now and then elsewhere.
class Progress {
 public:
  explicit Progress(int64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void finish_case(bool is_unexpected);

 private:
  void draw_bar() const;

  int64_t total_;
  int64_t done_ = 0;
  int64_t unexpected_ = 0;
  bool is_terminal_;
  Stopwatch stopwatch_;
  double last_shown_ms_ = 0;
};

}  // namespace conformance
