#include "reports/results/extent.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/results/result_summary.h"

namespace conformance {
namespace {

// Another CPU or thread count moves a fault's size by less than this.
constexpr double kMuchWorse = 10;

int64_t excess(const NonFiniteCounts& counts) {
  return std::max<int64_t>(counts.actual - counts.expected, 0);
}

bool grew(double before, double after) { return after > 0 && after >= kMuchWorse * before; }

}  // namespace

Extent extent_of(std::span<const OutputDiff> outputs) {
  Extent extent;
  for (const OutputDiff& output : outputs) {
    if (extent.wrong_shape.empty()) extent.wrong_shape = output.message;
    if (output.mismatch_count == 0 || !output.message.empty()) continue;
    extent.non_finite += excess(output.nan_count) + excess(output.infinity_count);
    extent.wrong_elements += output.mismatch_count;
    if (std::isfinite(output.max_abs_error)) {
      extent.max_abs_error = std::max(extent.max_abs_error, output.max_abs_error);
    }
  }
  return extent;
}

Extent lasting_extent(std::span<const OutputDiff> outputs, const Result& result, bool is_builtin) {
  const auto is_unrelated = [](const OutputDiff& output) {
    return output.mismatch_count > 0 && !(output.max_rel_error < 0.99);
  };
  Extent extent = extent_of(outputs);
  if (!is_builtin || !result.diagnoses.empty() || std::ranges::none_of(outputs, is_unrelated))
    return extent;
  return {.wrong_shape = extent.wrong_shape, .wrong_elements = extent.wrong_elements};
}

std::string worsening(const Extent& before, const Extent& after) {
  if (after.wrong_shape != before.wrong_shape) return after.wrong_shape;
  if (!after.wrong_shape.empty()) return {};
  if (grew(before.wrong_elements, after.wrong_elements)) {
    return fmt::format("from {} to {} wrong elements", before.wrong_elements, after.wrong_elements);
  }
  if (before.max_abs_error == 0) return {};
  if (grew(before.non_finite, after.non_finite)) {
    return fmt::format("from {} to {} NaNs or infinities", before.non_finite, after.non_finite);
  }
  if (!grew(before.max_abs_error, after.max_abs_error)) return {};
  return fmt::format("from an error of {} to {}", brief_number(before.max_abs_error),
                     brief_number(after.max_abs_error));
}

std::string extent_json(const Extent& extent) {
  Strings members;
  if (!extent.wrong_shape.empty())
    members.push_back(R"("wrong_shape": )" + json_text<Json>(extent.wrong_shape));
  if (extent.wrong_elements > 0)
    members.push_back(fmt::format(R"("wrong_elements": {})", extent.wrong_elements));
  if (extent.non_finite > 0)
    members.push_back(fmt::format(R"("non_finite": {})", extent.non_finite));
  // No more digits than a reader needs, unless rounding would overflow.
  const int digits = extent.max_abs_error < 1e308 ? 3 : 17;
  if (extent.max_abs_error > 0)
    members.push_back(R"("max_abs_error": )" + brief_number(extent.max_abs_error, digits));
  return "{" + join(members, ", ") + "}";
}

Extent read_extent(const JsonView& json) {
  json.allow_keys({"wrong_shape", "wrong_elements", "non_finite", "max_abs_error"});
  Extent extent;
  if (const auto shape = json.find("wrong_shape")) extent.wrong_shape = shape->text();
  if (const auto count = json.find("wrong_elements")) extent.wrong_elements = count->integer(0);
  if (const auto count = json.find("non_finite")) extent.non_finite = count->integer(0);
  if (const auto error = json.find("max_abs_error")) extent.max_abs_error = error->number(0);
  return extent;
}

}  // namespace conformance
