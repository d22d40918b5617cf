#include <algorithm>
#include <cmath>
#include <numeric>

#include "runner/diagnose/folding.h"
#include "runner/diagnose/hypothesis.h"
#include "runner/diagnose/narrowing.h"
#include "runner/diagnose/precision.h"
#include "runner/verdict/policy.h"

namespace conformance {
namespace {

using Numbers = std::vector<double>;

constexpr size_t kFewestErrors = 8;
// How much larger or smaller than a format's own an error may be.
constexpr double kSizeFactor = 2.5;
// In RMS errors. A Softmax puts most of its error into its few large values.
constexpr double kOutlier = 30;
// The noise of sums is that of a plain loop. One that adds in blocks errs less.
constexpr double kLeastSumRatio = 0.2;

double inner_product(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double length_of(const Numbers& a) { return std::sqrt(inner_product(a, a)); }

double cosine_between(const Numbers& a, const Numbers& b) {
  return inner_product(a, b) / (length_of(a) * length_of(b));
}

// The errors of all outputs of one type, each over the RMS of its output.
struct Errors {
  Errors(const Tensors& got, const Tensors& truth, DType dtype) {
    for (size_t t = 0; t < truth.size(); ++t) {
      if (truth[t].dtype() != dtype) continue;
      Numbers values = truth[t].numbers();
      for (double& value : values) value = std::isfinite(value) ? value : 0;
      const double rms = length_of(values) / std::sqrt(values.size());
      if (!(rms > 0)) continue;
      Numbers errors(values.size());
      for (size_t i = 0; i < errors.size(); ++i) {
        const double right = truth[t].number(i);
        if (std::isfinite(right)) errors[i] = (got[t].number(i) - right) / rms;
      }
      const double gain = inner_product(errors, values) / inner_product(values, values);
      const bool has_rows = truth[t].rank() > 1 && truth[t].dim(-1) < truth[t].size();
      const size_t row = has_rows ? truth[t].dim(-1) : 1;
      for (size_t i = 0; i < errors.size(); ++i) {
        all.push_back(errors[i]);
        without_gain.push_back(errors[i] - gain * values[i]);
        a_row_on.push_back(errors[(i + row) % errors.size()]);
      }
    }
  }

  double rms() const { return length_of(all) / std::sqrt(all.size()); }

  // As many normal errors would vary as much. A Softmax has few, however long it is.
  double effective_count() const {
    double fourth_powers = 0;
    for (const double error : all) fourth_powers += std::pow(error, 4);
    return 3 * std::pow(length_of(all), 4) / fourth_powers;
  }

  // A cosine that unrelated errors seldom reach.
  double chance() const { return std::clamp(4 / std::sqrt(effective_count()), 0.12, 0.85); }

  // A wrong scale follows the values, and most other faults repeat from row to row.
  bool is_white() const {
    return length_of(without_gain) > 0.8 * length_of(all) &&
           cosine_between(all, a_row_on) < chance();
  }

  Numbers all;
  Numbers without_gain;
  Numbers a_row_on;
};

Diagnosis narrow_sums_diagnosis(std::string_view format) {
  return {.id = "reduced_precision",
          .text = fmt::format("The error is as large as sums that are kept in {} would make it.",
                              format),
          .format = std::string(format)};
}

class FormatSearch {
 public:
  FormatSearch(Judge& judge, const CaseOutputs& actual, DType dtype)
      : judge_(judge),
        actual_(actual),
        truth_(tensors_of(judge.reference().results)),
        dtype_(dtype),
        errors_(tensors_of(actual), truth_, dtype) {}

  std::vector<Diagnosis> run() {
    if (errors_.all.size() < kFewestErrors || !(errors_.rms() <= kPolicy.gross_error)) return {};
    // Rounding touches every element, so none holds a large share of its error.
    const auto stands_out = [most = kOutlier * errors_.rms()](double error) {
      return std::abs(error) > most;
    };
    if (std::ranges::any_of(errors_.all, stands_out)) return {};
    add_fits_of(judge_.test_case().model);
    if (const auto folded = with_batch_norms_folded(judge_.test_case().model)) add_fits_of(*folded);
    const std::vector<Diagnosis> found = best_fits();
    return found.empty() && dtype_ == DType::Float32 ? by_narrow_sums() : found;
  }

 private:
  // The roundings of activations soon differ from engine to engine. Those of the weights and the
  // inputs do not, so their share of the error stays the same to the end of any network.
  void add_fits_of(const Model& model) {
    using Scope = Narrowing::Scope;
    for (const NarrowFormat& format : kNarrowFormats) {
      if (format.stands_in_for != dtype_) continue;
      const bool is_tf32 = format.name == "tf32";
      for (const Narrowing narrowing :
           {Narrowing{&format, Scope::Factors}, is_tf32 ? Narrowing{&format, Scope::Factors, true}
                                                        : Narrowing{&format, Scope::Operands}}) {
        const double cosine = likeness_to(narrowed(model, narrowing));
        if (cosine < errors_.chance()) continue;
        const std::string text = fmt::format(
            "The error has the size and the pattern that {}{} to {} gives.",
            narrowing.truncates ? "truncating" : "rounding",
            narrowing.scope == Scope::Factors ? " the factors of products" : " operands",
            format.name);
        fits_.push_back(
            {cosine,
             {.id = "reduced_precision", .text = text, .format = std::string(format.name)}});
      }
    }
  }

  // TF32 and float16 round alike within float16's range, and then they tie.
  std::vector<Diagnosis> best_fits() const {
    double best = 0;
    for (const auto& [cosine, diagnosis] : fits_) best = std::max(best, cosine);
    std::vector<Diagnosis> found;
    for (const auto& [cosine, diagnosis] : fits_) {
      const bool is_new = std::ranges::count(found, diagnosis.format, &Diagnosis::format) == 0;
      if (is_new && cosine > 0.8 * best) found.push_back(diagnosis);
    }
    return found;
  }

  // 0 if the sizes differ.
  double likeness_to(const Model& narrow) const {
    const std::optional<Tensors> outputs =
        run_hypothesis(judge_, narrow, narrowing_registry(), false);
    if (!outputs || !std::ranges::equal(*outputs, truth_, have_same_shape_and_type)) return 0;
    const Errors theirs(*outputs, truth_, dtype_);
    const auto is_alike = [](const Numbers& a, const Numbers& b) {
      const double ratio = length_of(a) / length_of(b);
      return 1 / kSizeFactor < ratio && ratio < kSizeFactor;
    };
    if (!is_alike(errors_.all, theirs.all) || !is_alike(errors_.without_gain, theirs.without_gain))
      return 0;
    return cosine_between(errors_.without_gain, theirs.without_gain);
  }

  // No run repeats the order of an engine's sums, so only the size and the spread can tell.
  std::vector<Diagnosis> by_narrow_sums() {
    if (errors_.effective_count() < kPolicy.many_elements || !errors_.is_white()) return {};
    for (const std::string_view name : {"float16", "bfloat16"}) {
      if (errors_.rms() < narrow_format(name)->roundoff() / 2) break;
      const Comparison by_noise = judge_.judge_by_noise(actual_, {.sums = narrow_format(name)});
      double ratio = 0;
      for (const OutputDiff& output : by_noise.outputs)
        ratio = std::max(ratio, output.noise_ratio.value_or(0));
      if (by_noise.status() == Status::Pass && kLeastSumRatio <= ratio &&
          ratio <= kPolicy.narrow_sums_ratio) {
        return {narrow_sums_diagnosis(name)};
      }
    }
    return {};
  }

  Judge& judge_;
  const CaseOutputs& actual_;
  Tensors truth_;
  DType dtype_;
  Errors errors_;
  std::vector<std::pair<double, Diagnosis>> fits_;  // each with its cosine
};

}  // namespace

std::vector<Diagnosis> diagnose_network_precision(Judge& judge, const CaseOutputs& actual,
                                                  const Comparison& comparison) {
  const Decision decision = decide(comparison.evidence);
  if (decision.doubt == Doubt::NarrowSums) {
    return {narrow_sums_diagnosis(name_of(judge.reference().work.narrow_sums))};
  }
  // Once quantised, any small change gives errors of the same size and pattern.
  const Work& work = judge.reference().work;
  const bool quantises =
      work.has_steps && (work.types.contains(DType::UInt8) || work.types.contains(DType::Int8));
  if (quantises || decision.status != Status::Mismatch || !comparison.evidence.faults.empty() ||
      !std::ranges::equal(tensors_of(actual), tensors_of(judge.reference().results),
                          have_same_shape_and_type)) {
    return {};
  }
  for (const OutputDiff& output : comparison.outputs) {
    const DType dtype = dtype_from_name(output.dtype);
    if (output.noise_ratio > kPolicy.noise_ratio &&
        (dtype == DType::Float32 || dtype == DType::Float64)) {
      return FormatSearch(judge, actual, dtype).run();
    }
  }
  return {};
}

}  // namespace conformance
