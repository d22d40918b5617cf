#include "reference/onnx_io/npy.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "reference/core/require.h"

namespace conformance {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

constexpr std::pair<std::string_view, DType> kNumpyTypes[] = {
    {"b1", DType::Bool},      {"i1", DType::Int8},        {"i2", DType::Int16},
    {"i4", DType::Int32},     {"i8", DType::Int64},       {"u1", DType::UInt8},
    {"u2", DType::UInt16},    {"u4", DType::UInt32},      {"u8", DType::UInt64},
    {"f2", DType::Float16},   {"f4", DType::Float32},     {"f8", DType::Float64},
    {"c8", DType::Complex64}, {"c16", DType::Complex128},
};

struct Header {
  bool is_big_endian = false;
  std::string_view type;  // "f4"
  bool is_fortran_order = false;
  Shape shape;
};

std::string_view numpy_type_of(DType dtype) {
  for (const auto& [code, candidate] : kNumpyTypes) {
    if (candidate == dtype) return code;
  }
  return {};
}

std::string_view take(std::string_view& bytes, size_t count) {
  require(bytes.size() >= count, "the .npy file is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

int64_t take_count(std::string_view& text) {
  int64_t count = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  require(error == std::errc() && count >= 0, "the .npy header holds a broken number");
  text.remove_prefix(end - text.data());
  return count;
}

// The header is a Python dict. Returns it from the value of `key` on.
std::string_view value_of(std::string_view dict, std::string_view key) {
  const size_t found = dict.find(key);
  require(found != std::string_view::npos, "the .npy header has no '{}'", key);
  dict.remove_prefix(found + key.size());
  skip(dict, "'\": ");
  return dict;
}

Header take_header(std::string_view& bytes) {
  require(bytes.starts_with(kMagic), "not a .npy file");
  const int version = static_cast<uint8_t>(take(bytes, kMagic.size() + 2)[kMagic.size()]);
  require(1 <= version && version <= 3, ".npy version {} is not known", version);
  const std::string_view length_bytes = take(bytes, version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  const std::string_view dict = take(bytes, length);

  Header header;
  std::string_view type = value_of(dict, "descr");
  header.is_big_endian = type.starts_with('>');
  skip(type, "<>|=");
  header.type = type.substr(0, type.find_first_of("'\""));
  header.is_fortran_order = value_of(dict, "fortran_order").starts_with("True");
  std::string_view shape = value_of(dict, "shape");
  for (skip(shape, "( "); !shape.starts_with(')'); skip(shape, ",L ")) {
    header.shape.push_back(take_count(shape));
  }
  return header;
}

DType element_type(std::string_view type, DType declared) {
  for (const auto& [code, dtype] : kNumpyTypes) {
    if (code == type) return dtype;
  }
  const bool is_opaque = type == fmt::format("V{}", element_size(declared)) ||
                         (type == "f1" && declared == DType::Float8E5M2);
  require(is_opaque && element_size(declared) > 0 && numpy_type_of(declared).empty(),
          "the .npy type '{}' is not a numeric or string type that fits here", type);
  return declared;
}

std::string little_endian(std::string_view data, size_t width, bool is_big_endian) {
  std::string bytes(data);
  for (size_t at = 0; is_big_endian && at + width <= bytes.size(); at += width) {
    std::reverse(bytes.begin() + at, bytes.begin() + at + width);
  }
  return bytes;
}

std::string utf8_from_code_points(std::string_view item) {
  std::string text;
  for (size_t at = 0; at < item.size(); at += 4) {
    utf8proc_int32_t code_point = 0;
    std::memcpy(&code_point, item.data() + at, 4);
    require(utf8proc_codepoint_valid(code_point), "a string in the .npy file is not Unicode");
    utf8proc_uint8_t encoded[4];
    text.append(reinterpret_cast<char*>(encoded), utf8proc_encode_char(code_point, encoded));
  }
  return text;
}

std::u32string code_points_of(std::string_view text) {
  std::u32string code_points;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const auto used = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code_point);
    require<Unsupported>(used > 0, "a string that is not UTF-8 cannot be saved as .npy");
    code_points += static_cast<char32_t>(code_point);
    text.remove_prefix(used);
  }
  return code_points;
}

// 'U5' holds five code points an item and 'S5' five bytes, both padded with zeros.
Tensor parse_strings(const Header& header, std::string_view data) {
  const bool is_unicode = header.type[0] == 'U';
  const size_t unit = is_unicode ? 4 : 1;
  std::string_view digits = header.type.substr(1);
  const size_t width = std::min<size_t>(take_count(digits), data.size() + 1) * unit;
  const size_t count = element_count(header.shape);
  require(width > 0 && data.size() % width == 0 && data.size() / width == count,
          "the .npy file does not hold {}", counted(count, "string"));
  std::vector<std::string> strings;
  while (!data.empty()) {
    std::string item = little_endian(take(data, width), unit, header.is_big_endian);
    if (is_unicode) item = utf8_from_code_points(item);
    item.erase(item.find_last_not_of('\0') + 1);
    strings.push_back(std::move(item));
  }
  return Tensor::of_strings(header.shape, std::move(strings));
}

Tensor parse_numbers(const Header& header, std::string_view data, DType declared) {
  const DType dtype = element_type(header.type, declared);
  const std::string swapped =
      header.is_big_endian
          ? little_endian(data, element_size(dtype) / (is_complex(dtype) ? 2 : 1), true)
          : "";
  if (header.is_big_endian) data = swapped;
  return Tensor::of_bytes(dtype, header.shape, std::as_bytes(std::span(data)));
}

Tensor from_fortran_order(const Tensor& stored) {
  const Shape reversed(stored.shape().rbegin(), stored.shape().rend());
  TensorBuilder tensor(stored.dtype(), stored.shape());
  Index index(stored.rank());
  for (int64_t i = 0; i < stored.size(); ++i, next_index(index, stored.shape())) {
    tensor.copy(i, stored, offset_of({index.rbegin(), index.rend()}, reversed));
  }
  return std::move(tensor).finish();
}

std::string header_text(std::string_view type, const Shape& shape) {
  std::string dict = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': (", type);
  dict += fmt::format("{}{}), }}", fmt::join(shape, ","), shape.empty() ? "" : ",");
  constexpr size_t kPrefix = kMagic.size() + 4;
  dict.append(63 - (kPrefix + dict.size()) % 64, ' ') += '\n';
  require<Unsupported>(dict.size() <= 0xFFFF, "rank {} is too high for .npy", shape.size());
  const char version_and_length[] = {1, 0, static_cast<char>(dict.size()),
                                     static_cast<char>(dict.size() >> 8)};
  return fmt::format("{}{}{}", kMagic, std::string_view(version_and_length, 4), dict);
}

std::string serialize_strings(const Tensor& tensor) {
  std::vector<std::u32string> items;
  size_t width = 1;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    width = std::max(width, items.emplace_back(code_points_of(tensor.string(i))).size());
  }
  std::string bytes = header_text(fmt::format("U{}", width), tensor.shape());
  for (std::u32string& item : items) {
    item.resize(width);
    bytes.append(reinterpret_cast<const char*>(item.data()), 4 * width);
  }
  return bytes;
}

}  // namespace

Tensor parse_npy(std::string_view bytes, DType declared) {
  const Header header = take_header(bytes);
  const bool holds_strings = header.type.starts_with('U') || header.type.starts_with('S');
  const Tensor stored =
      holds_strings ? parse_strings(header, bytes) : parse_numbers(header, bytes, declared);
  return header.is_fortran_order ? from_fortran_order(stored) : stored;
}

std::string serialize_npy(const Tensor& tensor) {
  if (tensor.dtype() == DType::String) return serialize_strings(tensor);
  std::string type(numpy_type_of(tensor.dtype()));
  if (type.empty()) type = fmt::format("V{}", element_size(tensor.dtype()));
  return header_text(type, tensor.shape())
      .append(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
}

}  // namespace conformance
