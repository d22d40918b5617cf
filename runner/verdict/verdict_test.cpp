#include "runner/verdict/verdict.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "runner/verdict/noise_judge.h"
#include "runner/verdict/stored_outputs.h"

namespace conformance {
namespace {

using enum Verdict;
using Numbers = std::vector<double>;

Tally tally_of(std::initializer_list<Verdict> verdicts) {
  Tally tally{};
  for (const Verdict verdict : verdicts) ++tally[static_cast<int>(verdict)];
  return tally;
}

Tensor floats(const Numbers& values, DType dtype = DType::Float32) {
  return Tensor::of_numbers(dtype, {std::ssize(values)}, values);
}

TEST(Decide, TakesTheWorstOfTheEvidence) {
  const Explanation random{Doubt::RandomDraw, "drawn"};
  const Explanation ambiguous{Doubt::SpecAmbiguous, "allowed"};
  const struct {
    Evidence evidence;
    Status status;
    Doubt doubt = Doubt::None;
  } rows[] = {
      {{.tally = tally_of({Pass, WithinRounding, Undefined})}, Status::Pass},
      {{.tally = tally_of({Pass}), .excuse = ambiguous}, Status::Pass},
      {{.tally = tally_of({Undefined})}, Status::Inconclusive, Doubt::Undefined},
      {{.tally = tally_of({Pass, NearTie})}, Status::Inconclusive, Doubt::NearTie},
      {{.tally = tally_of({Pass, TooWide})}, Status::Inconclusive, Doubt::TooNoisy},
      {{.tally = tally_of({Pass, NoBound})}, Status::Inconclusive, Doubt::NoExpectedValue},
      {{.tally = tally_of({TooWide}), .undecided = random},
       Status::Inconclusive,
       Doubt::RandomDraw},
      {{.tally = tally_of({Pass}), .not_compared = random},
       Status::Inconclusive,
       Doubt::RandomDraw},
      {{.tally = tally_of({TooWide, Mismatch}), .undecided = random}, Status::Mismatch},
      {{.faults = {"its type"}, .not_compared = random}, Status::Mismatch},
      {{.tally = tally_of({Mismatch}), .excuse = ambiguous},
       Status::Inconclusive,
       Doubt::SpecAmbiguous},
      {{.tally = tally_of({Pass}), .excuse = ambiguous, .reported_fault = ""}, Status::Mismatch},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(&row - rows);
    const Decision decision = decide(row.evidence);
    EXPECT_EQ(decision.status, row.status);
    EXPECT_EQ(decision.doubt, row.doubt);
  }
}

TEST(ElementJudge, TrustsTheBoundOnlyForSmallErrors) {
  const struct {
    DType dtype;
    double expected;
    double bound;
    double actual;
    Verdict verdict;
  } rows[] = {
      {DType::Float32, 1, 1e-3, 1 + 5e-6, Pass},
      {DType::Float32, 1, 1e-3, 1 + 5e-5, TooWide},
      {DType::Float32, 1, 1e-6, 1 + 5e-6, Mismatch},
      {DType::Float32, 1, 2, 1 + 5e-6, TooWide},
      {DType::Float32, 1, kUnbounded, NAN, TooWide},
      {DType::Float32, 1, 1e30, NAN, Mismatch},
      {DType::Float32, 1e-9, 1e-6, 0, TooWide},
      {DType::Float32, 1, kUndefined, 7, Undefined},
      {DType::Float64, 1, 1e-3, 1 + 1e-12, TooWide},
      {DType::Float16, 1, 0.5, 1 + 0x1p-10, Pass},
      {DType::Float16, 1, 0.5, 1 + 0x1p-8, TooWide},
      {DType::BFloat16, 0x1p-10, 0x1p-8, 0, TooWide},
      {DType::Int64, 3, 1, 2, NearTie},
      {DType::Int64, 3, 1, 1, Mismatch},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(&row - rows);
    const Tensor reference = floats({row.expected}, row.dtype).with_error(row.bound);
    const Tensor actual = floats({row.actual}, row.dtype);
    const Standard standard{.expected = reference, .reference = reference};
    const ElementJudge judge(actual, standard);
    EXPECT_EQ(judge.verdict(0, judge.error(0)), row.verdict);
  }
}

TEST(StoredOutputs, AreMissedGrosslyOnlyIfTheReferenceConfirmsThem) {
  const auto misses = [](double actual, double stored, double reference) {
    return misses_stored_output_grossly(
        floats({actual}),
        {.expected = floats({stored}), .is_stored = true, .reference = floats({reference})});
  };
  EXPECT_TRUE(misses(0, 1, 1));
  EXPECT_TRUE(misses(NAN, 1, 1));
  EXPECT_FALSE(misses(0.9, 1, 1));
  EXPECT_FALSE(misses(0, 1, 3));
  EXPECT_FALSE(misses(-1e-8, 1e-8, 1e-8));
}

// An output with no bound, whose runs have normal errors of a known size.
class NoiseVerdict : public testing::Test {
 protected:
  Numbers with_noise(Numbers numbers, double deviation) {
    for (double& number : numbers) number += deviation * normal_(random_);
    return numbers;
  }

  Verdict judge(const Numbers& actual, double noise, const std::function<Numbers()>& tie_run = {}) {
    const Tensor reference = floats(values).with_error(kUnbounded);
    const Tensor got = floats(actual);
    const Standard standard{.expected = reference, .reference = reference};
    NoiseJudge judge(got, standard);
    for (int i = 0; i < 16; ++i) judge.add_rounded_run(floats(with_noise(values, noise)));
    if (!tie_run) return judge.by_rounding().worst;
    for (int i = 0; i < 16; ++i) judge.add_tie_run(floats(tie_run()));
    return judge.by_ties().worst;
  }

  Numbers with_element(size_t offset, double addend) const {
    Numbers changed = values;
    changed[offset] += addend;
    return changed;
  }

 private:
  std::mt19937 random_{1};
  std::normal_distribution<> normal_;

 protected:
  Numbers values = with_noise(Numbers(2000), 1);
};

TEST_F(NoiseVerdict, HoldsTheErrorToTheNoise) {
  const struct {
    double noise;
    double error;
    Verdict verdict;
  } rows[] = {
      {1e-4, 3e-4, Pass},  {1e-4, 6e-4, Mismatch}, {0.03, 0.05, Pass},  {0.03, 0.09, Mismatch},
      {0.5, 0.1, TooWide}, {0.5, 1e-4, Pass},      {0.2, 0.3, TooWide}, {0.2, 1, Mismatch},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(&row - rows);
    EXPECT_EQ(judge(with_noise(values, row.error), row.noise), row.verdict);
  }
}

TEST_F(NoiseVerdict, HoldsEachElementToItToo) {
  EXPECT_EQ(judge(with_element(7, 1e-3), 1e-4), Pass);
  EXPECT_EQ(judge(with_element(7, 4e-3), 1e-4), Mismatch);
  EXPECT_EQ(judge(with_element(7, NAN), 0.5), Mismatch);
}

TEST_F(NoiseVerdict, ATieExcusesOnlyWhatItMoves) {
  const auto tipped = [&] { return with_element(7, 1); };
  EXPECT_EQ(judge(with_element(7, 1), 1e-6, tipped), Pass);
  EXPECT_EQ(judge(with_element(8, 1), 1e-6, tipped), NearTie);
  EXPECT_EQ(judge(with_element(7, 5), 1e-6, tipped), Mismatch);
  EXPECT_EQ(judge(with_noise(values, 1e-3), 1e-6, tipped), Mismatch);
}

}  // namespace
}  // namespace conformance
