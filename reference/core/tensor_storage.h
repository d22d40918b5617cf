#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "reference/core/memory_account.h"

namespace conformance {

// Unlike a vector, this leaves large blocks untouched until they are written.
template <typename Element>
Element* allocate_zeroed(size_t count) {
  void* memory = std::calloc(count + 1, sizeof(Element));
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<Element*>(memory);
}

// The elements behind Tensor and TensorBuilder. Nothing else includes this.
struct TensorStorage {
  TensorStorage(size_t byte_count, size_t string_count)
      : reservation(byte_count + string_count * sizeof(std::string)),
        strings(string_count),
        bytes(allocate_zeroed<std::byte>(byte_count)),
        byte_count(byte_count) {}
  TensorStorage(const TensorStorage&) = delete;
  TensorStorage& operator=(const TensorStorage&) = delete;
  ~TensorStorage() { std::free(bytes); }

  template <typename Element>
  Element load(size_t offset) const {
    Element element;
    std::memcpy(&element, bytes + offset * sizeof element, sizeof element);
    return element;
  }

  template <typename Element>
  void store(size_t offset, Element element) {
    std::memcpy(bytes + offset * sizeof element, &element, sizeof element);
  }

  Reservation reservation;
  std::vector<std::string> strings;
  std::byte* bytes;
  size_t byte_count;
};

// The bounds of a tensor's elements, which start as 0.
struct ErrorStorage {
  ErrorStorage(int64_t count, const Reservation& of_elements)
      : reservation(count * sizeof(double), of_elements), errors(allocate_zeroed<double>(count)) {}
  ErrorStorage(const ErrorStorage&) = delete;
  ErrorStorage& operator=(const ErrorStorage&) = delete;
  ~ErrorStorage() { std::free(errors); }

  Reservation reservation;
  double* errors;
};

}  // namespace conformance
