#include "reference/onnx_io/value_io.h"

#include <onnx/onnx-data.pb.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <utility>

#include "reference/core/limits.h"
#include "reference/core/require.h"
#include "reference/onnx_io/external_data.h"
#include "reference/onnx_io/npy.h"
#include "reference/onnx_io/protos.h"
#include "support/files.h"

namespace conformance {
namespace {

// The data decides the element type, so that a backend's wrong type shows; an empty container
// has only the declaration to go by.
Type element_type_of(const Values& items, const Type& declared) {
  if (!items.empty()) return items[0].type();
  return declared.element ? *declared.element : Type{};
}

const Type& element_of(const Type& declared) {
  static const Type unknown;
  return declared.element ? *declared.element : unknown;
}

class Decoder {
 public:
  explicit Decoder(const fs::path& folder) : folder_(folder) {}

  Value decode(onnx::TensorProto& proto, const Type& /*declared*/) const {
    inline_external_data(proto, folder_);
    return tensor_from_proto(proto);
  }

  Value decode(onnx::SequenceProto& proto, const Type& declared) const {
    const Type& element = element_of(declared);
    Values items;
    for (auto& item : *proto.mutable_tensor_values()) items.push_back(decode(item, element));
    for (auto& item : proto.sparse_tensor_values())
      items.emplace_back(dense_tensor_from_proto(item));
    for (auto& item : *proto.mutable_sequence_values()) items.push_back(decode(item, element));
    for (auto& item : *proto.mutable_map_values()) items.push_back(decode(item, element));
    for (auto& item : *proto.mutable_optional_values()) items.push_back(decode(item, element));
    Type type = element_type_of(items, declared);
    return Value::sequence(std::move(type), std::move(items));
  }

  Value decode(onnx::OptionalProto& proto, const Type& declared) const {
    const Type& element = element_of(declared);
    const auto holding = [&](auto* item) { return Value::optional(decode(*item, element)); };
    if (proto.has_tensor_value()) return holding(proto.mutable_tensor_value());
    if (proto.has_sequence_value()) return holding(proto.mutable_sequence_value());
    if (proto.has_map_value()) return holding(proto.mutable_map_value());
    if (proto.has_optional_value()) return holding(proto.mutable_optional_value());
    if (proto.has_sparse_tensor_value()) {
      return Value::optional(dense_tensor_from_proto(proto.sparse_tensor_value()));
    }
    return Value::empty_optional(element);
  }

  Value decode(onnx::MapProto& proto, const Type& declared) const {
    const DType key_type = dtype_from_onnx(proto.key_type());
    const auto& strings = proto.string_keys();
    Tensor keys = key_type == DType::String
                      ? Tensor::of_strings({strings.size()}, {strings.begin(), strings.end()})
                      : Tensor::of_integers(key_type, {proto.keys_size()},
                                            {proto.keys().begin(), proto.keys().end()});
    const Value values = decode(*proto.mutable_values(), declared);
    return Value::map(std::move(keys), values.element_type(), values.items());
  }

  // Gives the name that the value has in its file, too.
  Value parse(std::string& bytes, const Type& declared, std::string& name) const {
    switch (declared.kind) {
      case ValueKind::Sequence:
        return parse_as<onnx::SequenceProto>(bytes, declared, "sequence", name);
      case ValueKind::Optional:
        return parse_as<onnx::OptionalProto>(bytes, declared, "optional", name);
      case ValueKind::Map:
        return parse_as<onnx::MapProto>(bytes, declared, "map", name);
      default:
        return parse_as<onnx::TensorProto>(bytes, declared, "tensor", name);
    }
  }

 private:
  template <typename Proto>
  Value parse_as(std::string& bytes, const Type& declared, std::string_view what,
                 std::string& name) const {
    Proto proto;
    parse_proto(bytes, proto, what);
    if constexpr (!std::is_same_v<Proto, onnx::TensorProto>) {
      // A tensor, or an empty file, would otherwise read as an empty container.
      require(!bytes.empty() && proto.unknown_fields().empty(), "not an ONNX {}", what);
    }
    std::string().swap(bytes);
    Value value = decode(proto, declared);
    if (proto.has_name()) name = std::move(*proto.mutable_name());
    return value;
  }

  const fs::path& folder_;
};

// SequenceProto and OptionalProto number their kinds alike.
int kind_number(ValueKind kind) {
  switch (kind) {
    case ValueKind::Sequence:
      return onnx::SequenceProto::SEQUENCE;
    case ValueKind::Optional:
      return onnx::SequenceProto::OPTIONAL;
    case ValueKind::Map:
      return onnx::SequenceProto::MAP;
    default:
      return onnx::SequenceProto::TENSOR;
  }
}

void encode(const Value& value, onnx::SequenceProto& proto);
void encode(const Value& value, onnx::OptionalProto& proto);

void encode(const Value& value, onnx::TensorProto& proto) {
  tensor_to_proto(value.tensor(), proto);
}

void encode(const Value& value, onnx::MapProto& proto) {
  const Tensor& keys = value.keys();
  proto.set_key_type(static_cast<int>(keys.dtype()));
  for (int64_t i = 0; i < keys.size(); ++i) {
    if (keys.dtype() == DType::String) {
      proto.add_string_keys(keys.string(i));
    } else {
      proto.add_keys(keys.integer(i));
    }
  }
  encode(value, *proto.mutable_values());
}

void encode(const Value& value, onnx::SequenceProto& proto) {
  proto.set_elem_type(kind_number(value.element_type().kind));
  for (const Value& item : value.items()) {
    if (item.is_tensor()) encode(item, *proto.add_tensor_values());
    if (item.kind() == ValueKind::Sequence) encode(item, *proto.add_sequence_values());
    if (item.kind() == ValueKind::Optional) encode(item, *proto.add_optional_values());
    if (item.kind() == ValueKind::Map) encode(item, *proto.add_map_values());
  }
}

void encode(const Value& value, onnx::OptionalProto& proto) {
  proto.set_elem_type(kind_number(value.element_type().kind));
  for (const Value& item : value.items()) {
    if (item.is_tensor()) encode(item, *proto.mutable_tensor_value());
    if (item.kind() == ValueKind::Sequence) encode(item, *proto.mutable_sequence_value());
    if (item.kind() == ValueKind::Optional) encode(item, *proto.mutable_optional_value());
    if (item.kind() == ValueKind::Map) encode(item, *proto.mutable_map_value());
  }
}

template <typename Proto>
std::string serialize_as(const Value& value, std::string_view name) {
  Proto proto;
  if (!name.empty()) proto.set_name(name);
  encode(value, proto);
  require<LimitExceeded>(proto.ByteSizeLong() < INT_MAX, "{} is above protobuf's limit of 2 GiB",
                         describe(value));
  return proto.SerializeAsString();
}

std::string read_npy_file(const fs::path& path) {
  constexpr int64_t kRoomForHeader = 1 << 20;
  return read_file(path, [&](int64_t size) {
    require_within("tensor_bytes", size - kRoomForHeader <= limits().tensor_bytes,
                   "{}: its {} bytes are above the limit of {} bytes", path.string(), size,
                   limits().tensor_bytes);
  });
}

std::optional<size_t> number_in(const std::string& name, std::string_view prefix) {
  if (!name.starts_with(prefix) || name[prefix.size()] != '_') return std::nullopt;
  size_t number = 0;
  const auto [rest, error] =
      std::from_chars(name.data() + prefix.size() + 1, name.data() + name.size(), number);
  const std::string_view extension = rest;
  if (error != std::errc() || (extension != ".pb" && extension != ".npy")) return std::nullopt;
  return number;
}

std::vector<fs::path> numbered_files(const Listing& folder, std::string_view prefix) {
  std::map<size_t, fs::path> found;
  for (const fs::directory_entry& entry : folder) {
    const std::optional<size_t> number = number_in(entry.path().filename(), prefix);
    if (!number) continue;
    // A pipe or a device would never end.
    std::error_code unreadable;
    require(entry.is_regular_file(unreadable), "{} is not a file, or a link to one",
            entry.path().native());
    require(found.emplace(*number, entry).second, "{} holds two files for {} {}; remove one",
            entry.path().parent_path().native(), prefix, *number);
  }
  std::vector<fs::path> files;
  for (auto& [number, path] : found) {
    require(number == files.size(), "{} holds {} but no {}_{}", path.parent_path().native(),
            path.filename().native(), prefix, files.size());
    files.push_back(std::move(path));
  }
  return files;
}

const Type& type_at(const std::vector<ValueInfo>& declared, size_t position) {
  static const Type unknown;
  return position < declared.size() ? declared[position].type : unknown;
}

Value read_named_value(const fs::path& path, const Type& declared, std::string& name) {
  const bool is_npy = path.extension() == ".npy";
  std::string bytes = is_npy ? read_npy_file(path) : read_proto_file(path);
  try {
    if (!is_npy) {
      return Decoder(path.has_parent_path() ? path.parent_path() : ".")
          .parse(bytes, declared, name);
    }
    if (declared.kind != ValueKind::Optional) return parse_npy(bytes, declared.dtype);
    return Value::optional(parse_npy(bytes, declared.element->dtype));
  } catch (const InvalidModel& error) {
    fail("{}: {}", path.string(), error.what());
  } catch (const LimitExceeded& error) {
    throw error.in(path);
  }
}

// A value with a declared name goes to that place, and the others fill the gaps in their order.
// Names that repeat tell nothing.
Values in_declared_order(Values values, const Strings& names,
                         const std::vector<ValueInfo>& declared) {
  if (values.size() != declared.size() ||
      std::ranges::equal(names, declared, {}, {}, &ValueInfo::name)) {
    return values;
  }
  constexpr size_t kOpen = SIZE_MAX;
  std::vector<size_t> sources(values.size(), kOpen);
  std::vector<size_t> others;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto found = std::ranges::find(declared, names[i], &ValueInfo::name);
    if (names[i].empty() || found == declared.end()) {
      others.push_back(i);
    } else if (std::exchange(sources[found - declared.begin()], i) != kOpen) {
      return values;
    }
  }
  auto next = others.begin();
  return mapped(sources, [&](size_t i) { return std::move(values[i == kOpen ? *next++ : i]); });
}

}  // namespace

Value parse_value(std::string bytes, const Type& declared, const fs::path& folder) {
  std::string name;
  return Decoder(folder).parse(bytes, declared, name);
}

std::string serialize_value(const Value& value, std::string_view name) {
  switch (value.kind()) {
    case ValueKind::Sequence:
      return serialize_as<onnx::SequenceProto>(value, name);
    case ValueKind::Optional:
      return serialize_as<onnx::OptionalProto>(value, name);
    case ValueKind::Map:
      return serialize_as<onnx::MapProto>(value, name);
    default:
      return serialize_as<onnx::TensorProto>(value, name);
  }
}

Value read_value_file(const fs::path& path, const Type& declared) {
  std::string name;
  return read_named_value(path, declared, name);
}

void write_value_file(const fs::path& path, const Value& value, std::string_view name) {
  const bool is_npy = path.extension() == ".npy";
  write_file(path, is_npy ? serialize_npy(value.tensor()) : serialize_value(value, name));
}

Values read_value_files(const std::vector<fs::path>& files,
                        const std::vector<ValueInfo>& declared) {
  Values values;
  values.reserve(files.size());
  for (const fs::path& file : files) {
    values.push_back(read_value_file(file, type_at(declared, values.size())));
  }
  return values;
}

bool is_numbered_file(const fs::path& path, std::string_view prefix) {
  return number_in(path.filename(), prefix).has_value();
}

Values read_numbered_values(const Listing& folder, std::string_view prefix,
                            const std::vector<ValueInfo>& declared) {
  const std::vector<fs::path> files = numbered_files(folder, prefix);
  Strings names(files.size());
  Values values;
  values.reserve(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    values.push_back(read_named_value(files[i], type_at(declared, i), names[i]));
  }
  return in_declared_order(std::move(values), names, declared);
}

}  // namespace conformance
