#include "runner/diagnose/precision.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/results/findings.h"
#include "runner/diagnose/hypothesis.h"
#include "runner/diagnose/narrowing.h"
#include "runner/diagnose/spread.h"

namespace conformance {
namespace {

using Scope = Narrowing::Scope;

// Errors within this many roundoffs of the output's own type are not looked into.
constexpr double kOrdinaryRoundoffs = 40;
// Beyond this spread a result is wrong, whatever its format.
constexpr double kWidestSpread = 0.05;
constexpr int64_t kFewestElements = 4;
constexpr int64_t kManyElements = 64;

double ordinary_error(DType dtype) {
  return kOrdinaryRoundoffs * unit_roundoff(info(dtype).precision);
}

// The type of an output that errs by more than usual, from what the comparison has found anyway.
DType suspect_type(const Comparison& comparison) {
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    for (const OutputDiff& output : comparison.outputs) {
      if (output.max_rel_error > ordinary_error(dtype) && output.dtype == name_of(dtype)) {
        return dtype;
      }
    }
  }
  return DType::Undefined;
}

Diagnosis diagnosis_of(const NarrowFormat& format, std::string_view what, std::string_view how) {
  return {.id = "reduced_precision",
          .text = fmt::format("{} are {} to {}.", what, how, format.name),
          .format = std::string(format.name)};
}

// Otherwise one odd element, such as a flushed subnormal, could make the whole match.
bool is_widespread(const Spread& spread) {
  const double squares = static_cast<double>(spread.count) * spread.rms * spread.rms;
  return spread.differing >= kFewestElements && squares > 1.1 * spread.worst * spread.worst;
}

class PrecisionSearch {
 public:
  PrecisionSearch(const Judge& judge, Tensors actual, Tensors truth, DType dtype)
      : judge_(judge),
        actual_(std::move(actual)),
        truth_(std::move(truth)),
        dtype_(dtype),
        spread_(spread_between(actual_, truth_, dtype)) {}

  std::vector<Diagnosis> run() {
    if (spread_.rms > kWidestSpread || spread_.differing < kFewestElements) return {};
    // The narrowest that holds the outputs: the wider ones then hold them too.
    const NarrowFormat* storage = nullptr;
    for (const NarrowFormat& format : kNarrowFormats) {
      if (format.stands_in_for == dtype_ && is_stored_in(format)) storage = &format;
    }
    if (storage != nullptr) {
      if (!has_the_spread_of(*storage) || has_one_step(*storage)) return {};
      return {diagnosis_of(*storage, "Sums or results", "rounded")};
    }
    const Graph& graph = judge_.test_case().model.graph;
    for (const Scope scope : {Scope::Factors, Scope::Operands}) {
      if (scope == Scope::Factors && std::ranges::none_of(graph.nodes, is_dot_product)) continue;
      for (const bool truncates : {false, true}) {
        std::vector<Diagnosis> found = formats_that_fit(scope, truncates);
        if (!found.empty() || is_hopeless_) return found;
      }
    }
    return {};
  }

  // After run(). Rounding the factors measures how much this model magnifies errors.
  bool is_as_wide_as_tf32() const {
    constexpr double kClearly = 8;
    return spread_.count >= kManyElements && tf32_rms_ > kClearly * ordinary_error(dtype_) &&
           spread_.rms > tf32_rms_ / 2;
  }

 private:
  // Whether every element is a value of the format, though several different ones need not be.
  bool is_stored_in(const NarrowFormat& format) const {
    std::set<double> shortened;
    for (size_t t = 0; t < actual_.size(); ++t) {
      for (int64_t i = 0; actual_[t].dtype() == dtype_ && i < actual_[t].size(); ++i) {
        const double value = actual_[t].number(i);
        const double right = truth_[t].number(i);
        if (!std::isfinite(value)) continue;
        if (format.round(value) != value) return false;
        if (std::ssize(shortened) < kFewestElements && format.round(right) != right) {
          shortened.insert(value);
        }
      }
    }
    return std::ssize(shortened) == kFewestElements;
  }

  // Cancellation leaves few digits too, but its small values have no finer steps than its large.
  bool has_one_step(const NarrowFormat& format) const {
    const auto for_each_magnitude = [&](const auto& visit) {
      for (const Tensor& tensor : actual_) {
        for (int64_t i = 0; tensor.dtype() == dtype_ && i < tensor.size(); ++i) {
          if (std::isnormal(tensor.number(i))) visit(std::abs(tensor.number(i)));
        }
      }
    };
    double smallest = kUnbounded;
    double largest = 0;
    for_each_magnitude([&](double one) {
      smallest = std::min(smallest, one);
      largest = std::max(largest, one);
    });
    if (4 * smallest >= largest) return false;
    const double step = std::ldexp(2 * format.roundoff(), std::ilogb(largest));
    bool fits = true;
    for_each_magnitude([&](double one) { fits = fits && std::fmod(one, step) == 0; });
    return fits;
  }

  // A sum that is kept in a narrow format depends on its order, so no hypothesis can repeat it. Its
  // errors grow with the root of its length, and none stands far out from the rest.
  bool has_the_spread_of(const NarrowFormat& format) const {
    constexpr double kMostSpread = 0.02;
    constexpr double kOutlier = 6;
    const auto nodes = static_cast<double>(judge_.test_case().model.graph.nodes.size());
    const auto terms = static_cast<double>(judge_.reference().work.longest_sum);
    const double allowed =
        std::min(kMostSpread, format.roundoff() * (1 + 0.6 * std::sqrt(terms)) * std::sqrt(nodes));
    return spread_.rms <= allowed &&
           spread_.worst <= kOutlier * std::min(allowed, 2 * spread_.rms + format.roundoff());
  }

  // Rounded operands leave a fingerprint: the hypothesis must account for nearly all of the errors.
  std::vector<Diagnosis> formats_that_fit(Scope scope, bool truncates) {
    const double most_left = spread_.rms / (spread_.differing >= kManyElements ? 3 : 16);
    std::vector<std::pair<double, Diagnosis>> fits;
    for (const NarrowFormat& format : kNarrowFormats) {
      // Only TF32 and bfloat16 are made by cutting a float short.
      const bool is_tried = format.stands_in_for == dtype_ &&
                            (!truncates || (dtype_ == DType::Float32 && format.name != "float16"));
      if (!is_tried || (!fits.empty() && format.name == "bfloat16")) continue;
      const Model model = narrowed(judge_.test_case().model, {&format, scope, truncates});
      const std::optional<Tensors> hypothesis =
          run_hypothesis(judge_, model, narrowing_registry(), false);
      if (!hypothesis) continue;
      const Spread moved = spread_between(*hypothesis, truth_, dtype_);
      if (format.name == "tf32" && !truncates) {
        if (scope == Scope::Factors) tf32_rms_ = moved.rms;
        // Errors well below those of the finest format are float32's own: stop paying for runs.
        is_hopeless_ = spread_.rms < moved.rms / 4;
        if (is_hopeless_) return {};
      }
      const Spread left = spread_between(actual_, *hypothesis, dtype_);
      if (left.rms > most_left || left.worst > 4 * spread_.rms || !is_widespread(moved)) continue;
      fits.emplace_back(
          left.rms,
          diagnosis_of(format, scope == Scope::Factors ? "The factors of products" : "Operands",
                       truncates ? "truncated" : "rounded"));
    }
    // TF32 and float16 round alike within float16's range, and then they tie.
    std::vector<Diagnosis> found;
    for (const auto& [left, diagnosis] : fits) {
      const auto is_far_better = [&](const auto& other) { return 2 * other.first < left; };
      if (std::ranges::none_of(fits, is_far_better)) found.push_back(diagnosis);
    }
    return found;
  }

  const Judge& judge_;
  Tensors actual_;
  Tensors truth_;
  DType dtype_;
  Spread spread_;
  double tf32_rms_ = 0;
  bool is_hopeless_ = false;
};

}  // namespace

std::vector<Diagnosis> diagnose_precision(const Judge& judge, const CaseOutputs& actual,
                                          Comparison& comparison) {
  constexpr int64_t kSamples = 1024;
  const DType dtype = suspect_type(comparison);
  const ReferenceRun& reference = judge.reference();
  if (dtype == DType::Undefined || reference.failure || reference.has_random_output()) return {};
  const bool fits_the_noise = comparison.status() == Status::Pass &&
                              std::ranges::any_of(comparison.outputs, [](const OutputDiff& output) {
                                return output.noise_ratio.has_value();
                              });
  if (fits_the_noise) return {};
  Tensors got = tensors_of(actual);
  Tensors truth = tensors_of(reference.results);
  const double sampled = spread_between(got, truth, dtype, kSamples).rms;
  if (sampled <= ordinary_error(dtype) || std::isinf(sampled)) return {};

  PrecisionSearch search(judge, std::move(got), std::move(truth), dtype);
  std::vector<Diagnosis> found = search.run();
  if (found.empty() && comparison.status() != Status::Mismatch && search.is_as_wide_as_tf32()) {
    comparison.flags.emplace_back(kWideSpreadFlag);
  }
  return found;
}

}  // namespace conformance
