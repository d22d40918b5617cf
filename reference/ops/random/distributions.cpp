#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/ops/random/chance.h"
#include "reference/ops/random/random.h"

namespace conformance {
namespace {

// A normal value lies further out with a probability of 1.5e-23.
constexpr double kDeviations = 10;

struct Distribution {
  double lowest;
  double highest;
  std::function<double(Generator&)> draw;
  std::function<double(double)> cdf;
};

DType output_dtype(const Call& call) {
  return call.has("dtype") ? call.dtype("dtype") : call.tracked(0).dtype();
}

Outputs sample(const Call& call, const Distribution& distribution) {
  const DType dtype = output_dtype(call);
  require(is_float(dtype), "the output must have a floating type, not {}", name_of(dtype));
  TensorBuilder y(dtype, call.has_input(0) ? call.tracked(0).shape() : call.integers("shape"));
  const double lowest = round_to(dtype, distribution.lowest);
  const double highest = round_to(dtype, distribution.highest);
  const double slack =
      4 * rounding_error(std::max(std::abs(lowest), std::abs(highest)), info(dtype).precision);
  Generator generator(call);
  for (int64_t i = 0; i < y.size(); ++i) {
    const double value = round_to(dtype, distribution.draw(generator));
    y.set(i, value);
    y.set_error(i, std::isfinite(slack) ? std::max(value - lowest, highest - value) : kUnbounded);
  }

  call.mark_random([=, cdf = distribution.cdf](const Values& outputs) -> std::string {
    if (outputs[0].is_none()) return {};
    const Tensor& drawn = outputs[0].tensor();
    for (const double value : drawn.numbers()) {
      if (!(lowest <= value && value <= highest)) {
        return fmt::format("{} lies outside [{}, {}]", number_text(value), number_text(lowest),
                           number_text(highest));
      }
    }
    return lowest == highest ? "" : distribution_violation(drawn, slack, cdf);
  });
  return {std::move(y).finish()};
}

std::string bernoulli_violation(const Tensor& p, const Tensor& y) {
  // Apart, or an engine that swaps 0 and 1 would pass whenever p averages one half.
  Tally unlikely;
  Tally likely;
  for (int64_t i = 0; i < y.size(); ++i) {
    if (std::isnan(p.error(i))) continue;
    const double value = y.number(i);
    if (value != 0 && value != 1)
      return fmt::format("element {} is {}, not 0 or 1", i, number_text(value));
    if (p.error(i) > 1e-7) continue;
    (p.number(i) < 0.5 ? unlikely : likely).add(value == 1, p.number(i));
  }
  for (const Tally& tally : {unlikely, likely}) {
    if (tally.is_implausible(info(p.dtype()).precision, 2)) return "1 is drawn " + describe(tally);
  }
  return {};
}

// Empty if the row describes no distribution.
std::vector<double> class_probabilities(const Tensor& logits, int64_t row) {
  std::vector<double> weights(logits.dim(1));
  double largest = -kUnbounded;
  for (int64_t c = 0; c < logits.dim(1); ++c) {
    const Real logit = logits.real(row * logits.dim(1) + c);
    if (std::isnan(logit.value) || std::isnan(logit.error)) return {};
    weights[c] = logit.value;
    largest = std::max(largest, logit.value);
  }
  if (!std::isfinite(largest)) return {};
  double total = 0;
  for (double& weight : weights) total += weight = std::exp(weight - largest);
  for (double& weight : weights) weight /= total;
  return weights;
}

bool is_possible(const Tensor& logits, int64_t row, int64_t choice) {
  if (choice < 0 || choice >= logits.dim(1)) return false;
  const Real logit = logits.real(row * logits.dim(1) + choice);
  return logit.value != -kUnbounded || logit.error != 0;
}

std::string multinomial_violation(const Tensor& logits, const Tensor& y) {
  if (y.size() == 0) return {};
  const Precision precision = info(logits.dtype()).precision;
  const int64_t samples = y.dim(1);
  std::vector<Tally> totals(logits.dim(1));
  for (int64_t row = 0; row < y.dim(0); ++row) {
    const std::vector<double> probabilities = class_probabilities(logits, row);
    if (probabilities.empty()) continue;
    std::vector<int64_t> hits(probabilities.size());
    for (int64_t i = 0; i < samples; ++i) {
      const int64_t choice = y.integer(row * samples + i);
      if (!is_possible(logits, row, choice)) {
        return fmt::format("class {} is impossible in row {}", choice, row);
      }
      ++hits[choice];
    }
    for (size_t c = 0; c < hits.size() && !logits.has_errors(); ++c) {
      const Tally tally{samples, hits[c], probabilities[c] * static_cast<double>(samples)};
      if (tally.is_implausible(precision, logits.size())) {
        return fmt::format("class {} is drawn in row {} {}", c, row, describe(tally));
      }
      totals[c].trials += tally.trials;
      totals[c].hits += tally.hits;
      totals[c].expected_hits += tally.expected_hits;
    }
  }
  for (size_t c = 0; c < totals.size(); ++c) {
    if (totals[c].is_implausible(precision, std::ssize(totals))) {
      return fmt::format("class {} is drawn {}", c, describe(totals[c]));
    }
  }
  return {};
}

void draw_classes(const Tensor& logits, int64_t row, Generator& generator, TensorBuilder& y) {
  const int64_t samples = y.shape()[1];
  std::vector<double> cumulative = class_probabilities(logits, row);
  if (cumulative.empty()) {
    for (int64_t i = 0; i < samples; ++i) y.set_undefined(row * samples + i);
    return;
  }
  for (size_t c = 1; c < cumulative.size(); ++c) cumulative[c] += cumulative[c - 1];
  int64_t first = 0;
  int64_t last = logits.dim(1) - 1;
  while (!is_possible(logits, row, first)) ++first;
  while (!is_possible(logits, row, last)) --last;
  for (int64_t i = 0; i < samples; ++i) {
    const auto above = std::ranges::upper_bound(cumulative, generator.uniform());
    const int64_t choice = std::min<int64_t>(above - cumulative.begin(), last);
    y.set_integer(row * samples + i, choice,
                  static_cast<double>(std::max(choice - first, last - choice)));
  }
}

}  // namespace

Outputs random_uniform(const Call& call) {
  const double low = call.number("low");
  const double high = call.number("high");
  require(std::isfinite(high - low) && low <= high, "low and high must be finite, and in order");
  return sample(
      call,
      {low, high, [=](Generator& generator) { return low + (high - low) * generator.uniform(); },
       [=](double x) { return std::clamp((x - low) / (high - low), 0.0, 1.0); }});
}

Outputs random_normal(const Call& call) {
  const double mean = call.number("mean");
  const double scale = call.number("scale");
  require(std::isfinite(mean + scale) && scale >= 0,
          "mean and scale must be finite, and scale must not be negative");
  return sample(
      call, {mean - kDeviations * scale, mean + kDeviations * scale,
             [=](Generator& generator) { return mean + scale * generator.normal(); },
             [=](double x) { return std::erfc((mean - x) / scale / std::numbers::sqrt2) / 2; }});
}

// Not by ONNX's function body, which gives 1 with probability 1 - p, against the text.
Outputs bernoulli(const Call& call) {
  const Tensor& probabilities = call.tensor(0);
  TensorBuilder y(output_dtype(call), probabilities.shape());
  Generator generator(call);
  for (int64_t i = 0; i < y.size(); ++i) {
    const Real p = probabilities.real(i);
    require(!std::isfinite(p.error) || (p.value + p.error >= 0 && p.value - p.error <= 1),
            "probabilities must lie in [0, 1], but one is {}", number_text(p.value));
    const bool is_certain = p.error == 0 && (p.value == 0 || p.value == 1);
    y.set_integer(i, generator.uniform() < p.value ? 1 : 0);
    y.set_error(i, std::isnan(p.error) ? kUndefined : (is_certain ? 0 : 1));
  }
  call.mark_random([probabilities](const Values& outputs) {
    return outputs[0].is_none() ? "" : bernoulli_violation(probabilities, outputs[0].tensor());
  });
  return {std::move(y).finish()};
}

Outputs multinomial(const Call& call) {
  const Tensor& logits = call.tensor(0);
  require(logits.rank() == 2 && logits.dim(1) > 0,
          "the input must have shape [batch_size, class_size] with a class, not {}",
          logits.shape());
  const int64_t samples = call.integer("sample_size");
  require(samples >= 0, "sample_size must not be negative");
  TensorBuilder y(call.dtype("dtype"), {logits.dim(0), samples});
  Generator generator(call);
  for (int64_t row = 0; row < logits.dim(0); ++row) draw_classes(logits, row, generator, y);
  call.mark_random([logits](const Values& outputs) {
    return outputs[0].is_none() ? "" : multinomial_violation(logits, outputs[0].tensor());
  });
  return {std::move(y).finish()};
}

}  // namespace conformance
