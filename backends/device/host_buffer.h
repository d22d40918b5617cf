#pragma once

// A guarded buffer in the host's memory, to test the checks without a device.

#include "backends/device/guarded_buffer.h"

namespace conformance::device {

GuardedBuffer host_buffer(BufferSpec spec);

// The first element of such a buffer.
void* host_pointer(const GuardedBuffer& buffer);

}  // namespace conformance::device
