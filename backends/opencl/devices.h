#pragma once

#include "backends/opencl/api.h"
#include "backends/protocol/messages.h"

namespace conformance::opencl {

struct Device {
  cl_platform_id platform;
  cl_device_id id;

  // "platform: device"
  std::string title() const;
  protocol::Identity identity() const;
  // For the queries that answer with a bit field.
  cl_bitfield bits(cl_device_info query) const;
};

// Among the devices whose title holds `name`, the first GPU, else the first. `icd` is a driver's
// .icd file or library, or a folder of .icd files; if it is empty, all installed drivers count.
Device choose_device(const std::string& name, const std::string& icd);

}  // namespace conformance::opencl
