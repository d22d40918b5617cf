#include "reference/ops/math/number_strings.h"

#include <charconv>
#include <cmath>
#include <optional>

namespace conformance {
namespace {

constexpr Ambiguity kDigits{
    "cast_to_string_digits",
    "Cast writes floats like printf's %.8g, not in their shortest plain form", true};

template <typename... Arguments>
std::string characters_of(Arguments... arguments) {
  char buffer[400];  // the plain form of the smallest double has 326 characters
  return {buffer, std::to_chars(buffer, buffer + sizeof buffer, arguments...).ptr};
}

// Reading a float32 through a double would round twice. The wider types catch what is out of range.
std::optional<double> parse_float(std::string_view text, DType to) {
  if (to == DType::Float32) {
    if (const auto value = parse_number<float>(text)) return *value;
  }
  if (const auto value = parse_number<double>(text)) return value;
  if (const auto value = parse_number<long double>(text)) return static_cast<double>(*value);
  return std::nullopt;
}

std::optional<Wide> parse_integer(std::string_view text) {
  if (const auto value = parse_number<int64_t>(text)) return *value;
  if (const auto value = parse_number<uint64_t>(text)) return *value;
  return std::nullopt;
}

}  // namespace

std::string format_for_cast(const Call& call, const Number& number, DType from) {
  if (number.is_whole) {
    return number.whole < 0 ? std::to_string(static_cast<int64_t>(number.whole))
                            : std::to_string(static_cast<uint64_t>(number.whole));
  }
  const double value = number.real.value;
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-INF" : "INF";
  const std::string plain =
      from == DType::Float64 ? characters_of(value, std::chars_format::fixed)
                             : characters_of(static_cast<float>(value), std::chars_format::fixed);
  const std::string general = characters_of(value, std::chars_format::general, 8);
  return plain != general && call.takes_other_reading(kDigits) ? general : plain;
}

Number parse_for_cast(std::string_view text, DType to) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const auto whole = parse_integer(text); whole && is_integer(to)) {
    return Number::of_whole(*whole, fits(*whole, to) ? 0 : kUndefined);
  }
  const std::optional<double> value = parse_float(text, to);
  return Real(value.value_or(0), value && !is_integer(to) ? 0 : kUndefined);
}

}  // namespace conformance
