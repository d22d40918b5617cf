#include "reference/core/memory_account.h"

#include <unistd.h>

#include <utility>

#include "reference/core/limits.h"
#include "reference/core/require.h"

namespace conformance {
namespace {

thread_local std::shared_ptr<LiveBytes> current_account;

}  // namespace

int64_t half_of_physical_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2; }

MemoryAccount::MemoryAccount()
    : previous_(std::exchange(current_account, std::make_shared<LiveBytes>())) {}

MemoryAccount::~MemoryAccount() { current_account = std::move(previous_); }

Reservation::Reservation(int64_t bytes) : account_(current_account) { grow(bytes); }

Reservation::Reservation(int64_t bytes, const Reservation& other) : account_(other.account_) {
  grow(bytes);
}

Reservation::~Reservation() {
  if (account_) *account_ -= bytes_;
}

void Reservation::grow(int64_t bytes) {
  if (!account_) return;
  const bool fits = bytes <= limits().reference_bytes - account_->fetch_add(bytes);
  if (!fits) *account_ -= bytes;
  require_within("reference_bytes", fits, "the reference would hold more than {} bytes at once",
                 limits().reference_bytes);
  bytes_ += bytes;
}

}  // namespace conformance
