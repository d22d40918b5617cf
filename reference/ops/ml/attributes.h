#pragma once

#include <initializer_list>

#include "reference/ops/kernel.h"

namespace conformance {

// An attribute of any kind as a tensor of rank 1: int64, float, string or the tensor's own type.
Tensor list_attribute(const Call& call, std::string_view name);

// The one of these attributes that holds values. Throws InvalidModel for none or several.
Tensor one_list_of(const Call& call, std::initializer_list<std::string_view> names);

// The floats in `name` or the tensor in `name`_as_tensor; empty if there is neither.
std::vector<double> optional_numbers(const Call& call, std::string_view name);

// The position of `text` in `choices`. Throws InvalidModel, which names the attribute.
int64_t choice_of(std::string_view name, std::string_view text,
                  std::initializer_list<std::string_view> choices);

// The same for the text of an attribute or, where it is an integer, that position itself.
int64_t choice_attribute(const Call& call, std::string_view name,
                         std::initializer_list<std::string_view> choices);

}  // namespace conformance
