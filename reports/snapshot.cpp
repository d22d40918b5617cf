#include "reports/snapshot.h"

#include <nlohmann/json.hpp>

#include "support/text.h"

namespace conformance {
namespace {

constexpr size_t kLongestString = 200;
constexpr uintmax_t kLargestFile = uintmax_t{32} << 20;

std::string shortened(const std::string& text) {
  if (text.size() <= kLongestString) return text;
  return fmt::format("{}... ({} bytes)", text.substr(0, kLongestString), text.size());
}

std::string float_text(double value, DType dtype) {
  const bool is_wide = dtype == DType::Float64 || dtype == DType::Complex128;
  return is_wide || dtype == DType::Undefined ? number_text(value)
                                              : number_text(static_cast<float>(value));
}

// Links are followed first, so that none leads out either.
bool lies_within(const fs::path& file, const fs::path& folder) {
  const fs::path relative = fs::canonical(file).lexically_relative(fs::canonical(folder));
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

std::string snapshot_file_name(const Result& result) {
  return result.variant.empty() ? "tensors.json"
                                : fmt::format("tensors-{}.json", safe_file_name(result.variant));
}

std::string snapshot_fingerprint(const Result& result) {
  std::string text;
  for (const OutputDiff& output : result.outputs) {
    text +=
        fmt::format("{}{}{} {} {} {}", output.dtype, output.shape, output.mismatch_count,
                    output.inconclusive_count, number_text(output.max_abs_error), output.max_ulps);
    // Neither messages nor strings: the report replaces what is not UTF-8 in them.
    const DType dtype = dtype_from_name(output.dtype);
    for (const ElementDiff& element : output.elements) {
      text += fmt::to_string(element.index);
      if (dtype == DType::String) continue;
      text += fmt::format("{}{}", element_text(element.expected, dtype),
                          element_text(element.actual, dtype));
    }
  }
  uint64_t hash = 0xCBF29CE484222325;  // FNV-1a, which is the same in every build
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001B3;
  return fmt::to_string(hash);
}

std::string element_text(const Tensor& tensor, int64_t offset) {
  const DType dtype = tensor.dtype();
  if (dtype == DType::String) return shortened(tensor.string(offset));
  if (is_float(dtype)) return float_text(tensor.number(offset), dtype);
  const int64_t whole = tensor.integer(offset);
  if (dtype == DType::Bool) return whole != 0 ? "true" : "false";
  return is_unsigned(dtype) ? fmt::to_string(static_cast<uint64_t>(whole)) : fmt::to_string(whole);
}

std::string element_text(const Scalar& value, DType dtype) {
  if (const auto* text = std::get_if<std::string>(&value)) return shortened(*text);
  if (const auto* number = std::get_if<double>(&value)) return float_text(*number, dtype);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* whole = std::get_if<int64_t>(&value)) return fmt::to_string(*whole);
  const auto* natural = std::get_if<uint64_t>(&value);
  return natural != nullptr ? fmt::to_string(*natural) : "";
}

Snapshot read_snapshot(const Result& result, const fs::path& report_folder) {
  if (result.artifacts.empty()) return {.absence = "the report has no artifacts for this result"};
  const fs::path file = report_folder / result.artifacts / snapshot_file_name(result);
  try {
    if (!fs::is_regular_file(file)) return {.absence = "its artifacts are not beside the report"};
    if (!lies_within(file, report_folder)) {
      return {.absence = "the path of its artifacts leads out of the report's folder"};
    }
    if (fs::file_size(file) > kLargestFile) return {.absence = "its tensors' file is too large"};
    std::string text = read_file(file);
    if (nlohmann::json::parse(text).at("fingerprint") != snapshot_fingerprint(result)) {
      return {.absence = "the artifacts beside the report are those of another run"};
    }
    return {.json = std::move(text)};
  } catch (const std::exception&) {
    return {.absence = "its tensors' file cannot be read"};
  }
}

}  // namespace conformance
