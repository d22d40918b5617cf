#pragma once

// Errors, ownership and text queries for OpenCL's C API.

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace conformance::opencl {

// Throws, naming `action`, unless the status is a success.
void check(cl_int status, std::string_view action);

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// query_text(clGetDeviceInfo, device, CL_DEVICE_NAME)
template <typename Query, typename... Arguments>
std::string query_text(Query query, Arguments... arguments) {
  size_t size = 0;
  check(query(arguments..., 0, nullptr, &size), "a query");
  std::string text(size, '\0');
  check(query(arguments..., size, text.data(), nullptr), "a query");
  std::erase(text, '\0');
  return text;
}

}  // namespace conformance::opencl
