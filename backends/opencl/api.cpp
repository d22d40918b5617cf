#include "backends/opencl/api.h"

#include "reference/core/require.h"

namespace conformance::opencl {
namespace {

// The failures that a kernel or a config can cause.
std::string_view meaning_of(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
      return " (the buffer is too large for the device)";
    case CL_OUT_OF_RESOURCES:
    case CL_INVALID_COMMAND_QUEUE:
      return " (the device faulted or ran out of resources)";
    case CL_INVALID_BUILD_OPTIONS:
      return " (invalid build options)";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_KERNEL_ARGS:
      return " (the kernel's parameters are not the node's inputs and outputs)";
    default:
      return "";
  }
}

}  // namespace

void check(cl_int status, std::string_view action) {
  require<std::runtime_error>(status == CL_SUCCESS, "{} failed with OpenCL error {}{}", action,
                              status, meaning_of(status));
}

}  // namespace conformance::opencl
