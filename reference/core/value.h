#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/core/tensor.h"

namespace conformance {

// None stands for an optional input or output that was left out, or a type that was not declared.
enum class ValueKind : uint8_t { None, Tensor, Sequence, Optional, Map };

// "tensor", "sequence", "optional", "map" or "none"
std::string_view name_of(ValueKind kind);

struct Type {
  ValueKind kind = ValueKind::None;
  DType dtype = DType::Undefined;       // of a tensor, or of a map's keys
  std::optional<Shape> shape;           // -1 for a dimension that is symbolic or unknown
  std::vector<std::string> symbols;     // per dimension; empty where it has no name
  std::shared_ptr<const Type> element;  // of a sequence or optional, or of a map's values

  static Type of_tensor(DType dtype);
  static Type container(ValueKind kind, Type element, DType key = DType::Undefined);
};

// As ONNX's schemas spell it: "seq(tensor(float))".
std::string describe(const Type& type);

// Anything that flows along the edges of a graph. Immutable and cheap to copy.
class Value {
 public:
  Value() = default;
  Value(Tensor tensor);

  static Value sequence(Type element_type, std::vector<Value> items);
  static Value optional(Value item);
  static Value empty_optional(Type element_type);
  // `keys` has rank 1 and one element per item.
  static Value map(Tensor keys, Type element_type, std::vector<Value> items);

  ValueKind kind() const { return kind_; }
  bool is_none() const { return kind_ == ValueKind::None; }
  bool is_tensor() const { return kind_ == ValueKind::Tensor; }
  // The type without shapes.
  Type type() const;

  // These throw InvalidModel when the value is of another kind.
  const Tensor& tensor() const;
  const Tensor& keys() const;
  // The elements of a sequence, the values of a map, or none or one for an optional.
  const std::vector<Value>& items() const;
  const Type& element_type() const;

  // These visit every tensor inside, the keys of maps apart.
  bool any_tensor(const std::function<bool(const Tensor&)>& holds) const;
  Value map_tensors(const std::function<Tensor(const Tensor&)>& change) const;

 private:
  struct Contents;
  Value(ValueKind kind, Type element_type, std::vector<Value> items);
  const Contents& contents() const;

  ValueKind kind_ = ValueKind::None;
  Tensor tensor_;
  std::shared_ptr<const Contents> contents_;
};

using Values = std::vector<Value>;

// "float[2, 3]", "a sequence of 2"
std::string describe(const Value& value);

// How `value` departs from a declared type, in words; empty if it fits.
std::string type_violation(const Value& value, const Type& declared);

}  // namespace conformance
