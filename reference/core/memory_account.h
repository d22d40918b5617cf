#pragma once

// Holds the live memory of one run of the reference to Limits::reference_bytes.

#include <atomic>
#include <cstdint>
#include <memory>

namespace conformance {

using LiveBytes = std::atomic<int64_t>;

// While one lives, what its thread reserves counts against the limit.
class MemoryAccount {
 public:
  MemoryAccount();
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;
  ~MemoryAccount();

 private:
  std::shared_ptr<LiveBytes> previous_;
};

// Bytes that count for as long as this lives. Throws LimitExceeded, so make it before allocating.
// Outside a MemoryAccount it counts nothing.
class Reservation {
 public:
  explicit Reservation(int64_t bytes);
  // On the account of `other`, from any thread.
  Reservation(int64_t bytes, const Reservation& other);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  // From any thread.
  void grow(int64_t bytes);

 private:
  std::shared_ptr<LiveBytes> account_;
  std::atomic<int64_t> bytes_ = 0;
};

}  // namespace conformance
