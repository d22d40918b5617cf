#include "reference/ops/random/chance.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "reference/core/split_mix.h"

namespace conformance {
namespace {

// For each of the two tails.
constexpr double kFalseAlarm = 1e-10;

// An engine that draws in a narrow type can meet a probability only this closely.
double resolution(Precision precision) {
  return 4 * unit_roundoff(std::max(precision, Precision::Float32));
}

double divergence_term(double seen, double expected) {
  return seen == 0 ? 0 : seen * std::log(seen / expected);
}

}  // namespace

Generator::Generator(const Call& call) : state_(0) {
  if (call.has("seed")) {
    const Attribute& seed = call.attribute("seed");
    state_ = seed.numbers.empty() ? call.integer("seed") : std::bit_cast<int64_t>(seed.numbers[0]);
  } else if (call.output_count() > 0) {
    for (const unsigned char letter : call.node().outputs[0]) state_ = state_ * 257 + letter;
  }
}

// The distributions of <random> differ between libraries.
double Generator::uniform() { return static_cast<double>(split_mix(state_) >> 11) * 0x1p-53; }

double Generator::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

void Tally::add(bool is_hit, double probability) {
  ++trials;
  hits += is_hit ? 1 : 0;
  expected_hits += probability;
}

// Chernoff's bound, which also holds when the trials have different probabilities.
bool Tally::is_implausible(Precision precision, int64_t tallies) const {
  if (trials == 0) return false;
  const auto count = static_cast<double>(trials);
  const double seen = static_cast<double>(hits) / count;
  const double slack = resolution(precision);
  const double expected =
      std::clamp(seen, expected_hits / count - slack, expected_hits / count + slack);
  const double divergence =
      divergence_term(seen, expected) + divergence_term(1 - seen, 1 - expected);
  return count * divergence > std::log(static_cast<double>(tallies) / kFalseAlarm);
}

std::string describe(const Tally& tally) {
  return fmt::format("{} of {} times, where about {} are expected", tally.hits, tally.trials,
                     std::llround(tally.expected_hits));
}

// The Kolmogorov-Smirnov distance, held to the inequality of Dvoretzky, Kiefer and Wolfowitz.
std::string distribution_violation(const Tensor& values, double slack,
                                   const std::function<double(double)>& cdf) {
  std::vector<double> sorted = values.numbers();
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(sorted.size());
  const double allowed =
      std::sqrt(-std::log(kFalseAlarm) / (2 * count)) + resolution(info(values.dtype()).precision);
  for (size_t i = 0; i < sorted.size(); ++i) {
    const double below = static_cast<double>(i) / count;
    const double up_to = static_cast<double>(i + 1) / count;
    if (up_to - cdf(sorted[i] + slack) > allowed) {
      return fmt::format(
          "too many values are at most {}: {} or more of {}, where about {} are expected",
          number_text(sorted[i]), i + 1, sorted.size(), std::llround(count * cdf(sorted[i])));
    }
    if (cdf(sorted[i] - slack) - below > allowed) {
      return fmt::format("too few values are below {}: {} of {}, where about {} are expected",
                         number_text(sorted[i]), i, sorted.size(),
                         std::llround(count * cdf(sorted[i])));
    }
  }
  return {};
}

}  // namespace conformance
