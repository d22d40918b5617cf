#include "reference/exec/parallel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace conformance {
namespace {

TEST(RunInChunks, CallersThatRunAtOnceShareTheHelpers) {
  constexpr int kJobs = 4;
  std::mutex mutex;
  int busy = 0;
  int most_busy = 0;
  const auto count = [&](int change) {
    const std::scoped_lock lock(mutex);
    most_busy = std::max(most_busy, busy += change);
  };
  const auto job = [&] {
    run_in_chunks(16, 1 << 20, kJobs, [&](int64_t, int64_t) {
      count(1);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      count(-1);
    });
  };
  {
    std::vector<std::jthread> jobs(kJobs);
    for (std::jthread& thread : jobs) thread = std::jthread(job);
  }
  EXPECT_GT(most_busy, 1);
  EXPECT_LE(most_busy, 2 * kJobs - 1);
}

}  // namespace
}  // namespace conformance
