#include "reference/core/value.h"

#include <algorithm>
#include <utility>

#include "reference/core/require.h"

namespace conformance {
namespace {

bool shape_fits(const Shape& shape, const Shape& declared) {
  return std::ranges::equal(shape, declared, [](int64_t length, int64_t declared_length) {
    return declared_length < 0 || length == declared_length;
  });
}

}  // namespace

struct Value::Contents {
  Type element_type;
  std::vector<Value> items;
};

std::string_view name_of(ValueKind kind) {
  constexpr std::string_view kNames[] = {"none", "tensor", "sequence", "optional", "map"};
  return kNames[static_cast<int>(kind)];
}

Type Type::of_tensor(DType dtype) { return {.kind = ValueKind::Tensor, .dtype = dtype}; }

Type Type::container(ValueKind kind, Type element, DType key) {
  return {.kind = kind, .dtype = key, .element = std::make_shared<Type>(std::move(element))};
}

std::string describe(const Type& type) {
  switch (type.kind) {
    case ValueKind::Tensor:
      return fmt::format("tensor({})", name_of(type.dtype));
    case ValueKind::Sequence:
      return fmt::format("seq({})", describe(*type.element));
    case ValueKind::Optional:
      return fmt::format("optional({})", describe(*type.element));
    case ValueKind::Map:
      return fmt::format("map({},{})", name_of(type.dtype), describe(*type.element));
    case ValueKind::None:
      break;
  }
  return "unknown";
}

Value::Value(Tensor tensor) : kind_(ValueKind::Tensor), tensor_(std::move(tensor)) {}

Value::Value(ValueKind kind, Type element_type, std::vector<Value> items)
    : kind_(kind),
      contents_(std::make_shared<Contents>(Contents{std::move(element_type), std::move(items)})) {}

Value Value::sequence(Type element_type, std::vector<Value> items) {
  return {ValueKind::Sequence, std::move(element_type), std::move(items)};
}

Value Value::optional(Value item) {
  Type type = item.type();
  return {ValueKind::Optional, std::move(type), {std::move(item)}};
}

Value Value::empty_optional(Type element_type) {
  return {ValueKind::Optional, std::move(element_type), {}};
}

Value Value::map(Tensor keys, Type element_type, std::vector<Value> items) {
  require(keys.size() == std::ssize(items), "a map has {} and {}", counted(keys.size(), "key"),
          counted(std::ssize(items), "value"));
  Value result(ValueKind::Map, std::move(element_type), std::move(items));
  result.tensor_ = std::move(keys);
  return result;
}

Type Value::type() const {
  if (is_none()) return {};
  if (is_tensor()) return Type::of_tensor(tensor_.dtype());
  return Type::container(kind_, element_type(), tensor_.dtype());
}

const Tensor& Value::tensor() const {
  if (!is_tensor()) fail("expected a tensor, not {}", describe(*this));
  return tensor_;
}

const Tensor& Value::keys() const {
  if (kind_ != ValueKind::Map) fail("expected a map, not {}", describe(*this));
  return tensor_;
}

const Value::Contents& Value::contents() const {
  if (!contents_) fail("expected a sequence, optional or map, not {}", describe(*this));
  return *contents_;
}

const std::vector<Value>& Value::items() const { return contents().items; }
const Type& Value::element_type() const { return contents().element_type; }

bool Value::any_tensor(const std::function<bool(const Tensor&)>& holds) const {
  if (is_tensor()) return holds(tensor_);
  return contents_ &&
         std::ranges::any_of(items(), [&](const Value& item) { return item.any_tensor(holds); });
}

Value Value::map_tensors(const std::function<Tensor(const Tensor&)>& change) const {
  if (is_none()) return {};
  if (is_tensor()) return change(tensor_);
  Value result(kind_, element_type(),
               mapped(items(), [&](const Value& item) { return item.map_tensors(change); }));
  result.tensor_ = tensor_;
  return result;
}

std::string describe(const Value& value) {
  if (value.is_none()) return "nothing";
  if (value.is_tensor()) return describe(value.tensor());
  if (value.kind() == ValueKind::Optional) {
    return value.items().empty() ? "an empty optional" : "optional " + describe(value.items()[0]);
  }
  return fmt::format("a {} of {}", name_of(value.kind()), value.items().size());
}

std::string type_violation(const Value& value, const Type& declared) {
  if (declared.kind == ValueKind::None) return {};
  const auto differs = [&] {
    return fmt::format("it is {}, but the model declares {}{}", describe(value), describe(declared),
                       declared.shape ? " of shape " + fmt::to_string(*declared.shape) : "");
  };
  if (value.kind() != declared.kind) return differs();
  if (value.is_tensor()) {
    const Tensor& tensor = value.tensor();
    if (declared.dtype != DType::Undefined && tensor.dtype() != declared.dtype) return differs();
    return declared.shape && !shape_fits(tensor.shape(), *declared.shape) ? differs() : "";
  }
  if (value.kind() == ValueKind::Map && value.keys().dtype() != declared.dtype) return differs();
  // ONNX's own cases give the elements of containers shapes that their data does not have.
  Type element = *declared.element;
  element.shape.reset();
  for (const Value& item : value.items()) {
    if (std::string why = type_violation(item, element); !why.empty()) return why;
  }
  return {};
}

}  // namespace conformance
