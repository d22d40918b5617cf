// Real float32 arithmetic must stay within the bounds, and a wrong formula must not.

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "reference/core/dtype.h"
#include "reference/numeric/arithmetic.h"
#include "reference/numeric/functions.h"

namespace conformance {
namespace {

Real single(float value) { return {value, 0, Precision::Float32}; }

bool admits(Real bound, double actual) {
  if (!std::isfinite(bound.error) || actual == bound.value) return true;
  if (std::isnan(bound.value)) return std::isnan(actual);
  if (std::isinf(actual)) return std::abs(bound.value) + bound.error > FLT_MAX;
  return std::abs(actual - bound.value) <= bound.error;
}

float pairwise_sum(std::span<const float> terms) {
  if (terms.size() == 1) return terms[0];
  return pairwise_sum(terms.first(terms.size() / 2)) +
         pairwise_sum(terms.subspan(terms.size() / 2));
}

class Bounds : public testing::Test {
 protected:
  // Of either sign, with an exponent of at most `spread` in magnitude.
  float draw(int spread) {
    const float fraction = std::uniform_real_distribution<float>(-2, 2)(random_);
    return std::ldexp(fraction, std::uniform_int_distribution(-spread, spread)(random_));
  }

  std::vector<float> draw_many(int count, int spread) {
    std::vector<float> values(count);
    for (float& value : values) value = draw(spread);
    return values;
  }

  std::mt19937 random_{1};
};

TEST_F(Bounds, HoldThroughChainsOfOperations) {
  int bounded = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const int spread = trial % 2 == 0 ? 2 : 60;
    std::vector<float> actual = draw_many(3, spread);
    std::vector<Real> bounds{single(actual[0]), single(actual[1]), single(actual[2])};
    for (int step = 0; step < 6; ++step) {
      const size_t i = random_() % actual.size();
      const float a = actual.back();
      const float b = actual[i];
      const Real x = bounds.back();
      const Real y = bounds[i];
      const size_t operation = random_() % 5;
      actual.push_back(std::vector{a + b, a - b, a * b, a / b, std::max(a, b)}[operation]);
      bounds.push_back(std::vector{x + y, x - y, x * y, x / y, max(x, y)}[operation]);
      if (!std::isfinite(actual.back())) break;
      ASSERT_TRUE(admits(bounds.back(), actual.back())) << "trial " << trial << ", step " << step;
    }
    if (std::isfinite(bounds.back().error)) ++bounded;
  }
  EXPECT_GT(bounded, 17000);
}

TEST_F(Bounds, AdmitFusingAndReciprocals) {
  for (int trial = 0; trial < 20000; ++trial) {
    const float a = draw(15);
    const float b = draw(15);
    const float c = draw(30);
    ASSERT_TRUE(admits(single(a) * single(b) + single(c), std::fma(a, b, c)));
    ASSERT_TRUE(admits(single(a) / single(b), a * (1 / b)));
  }
}

TEST_F(Bounds, RejectAProductThatIsTwoUlpsOff) {
  for (int trial = 0; trial < 2000; ++trial) {
    const float a = draw(15);
    const float b = draw(15);
    const float off = std::nextafter(std::nextafter(a * b, FLT_MAX), FLT_MAX);
    ASSERT_FALSE(admits(single(a) * single(b), off));
  }
}

TEST_F(Bounds, OfADotProductHoldInAnyOrder) {
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<float> products;
    Sum sum;
    for (const float a : draw_many(2 + trial % 200, trial % 12)) {
      const float b = draw(1);
      products.push_back(a * b);
      sum.add(single(a) * single(b));
    }
    ASSERT_TRUE(std::isfinite(sum.total().error));
    for (int order = 0; order < 4; ++order) {
      order == 0 ? std::sort(products.begin(), products.end())
                 : std::shuffle(products.begin(), products.end(), random_);
      ASSERT_TRUE(admits(sum.total(), std::accumulate(products.begin(), products.end(), 0.0F)));
      ASSERT_TRUE(admits(sum.total(), pairwise_sum(products)));
    }
  }
}

TEST_F(Bounds, OfASumRejectALostTermAndANarrowAccumulator) {
  int narrow_sums_caught = 0;
  for (int trial = 0; trial < 500; ++trial) {
    Sum sum;
    float without_first = 0;
    double narrow = 1;
    sum.add(single(1));
    for (const float term : draw_many(16, 1)) {
      sum.add(single(term));
      without_first += term;
      narrow = round_to(DType::Float16, narrow + term);
    }
    ASSERT_FALSE(admits(sum.total(), without_first));
    if (!admits(sum.total(), narrow)) ++narrow_sums_caught;
  }
  EXPECT_GT(narrow_sums_caught, 475);
}

TEST_F(Bounds, OfAFloat16SumHoldForAFloat16Accumulator) {
  for (int trial = 0; trial < 300; ++trial) {
    Sum sum;
    double actual = 0;
    for (const float drawn : draw_many(2 + trial, 3)) {
      const double term = round_to(DType::Float16, std::abs(drawn));
      sum.add({term, 0, Precision::Float16});
      actual = round_to(DType::Float16, actual + term);
    }
    ASSERT_LE(std::abs(actual - sum.total().value), sum.total().error);
  }
}

TEST_F(Bounds, OfFunctionsHoldForTheFloatLibraryAndRejectAnApproximation) {
  struct Function {
    const char* name;
    Real (*bounded)(Real);
    float (*actual)(float);
  };
  const Function functions[] = {
      {"sqrt", sqrt, std::sqrt},
      {"exp", exp, std::exp},
      {"expm1", expm1, [](float x) { return std::exp(x) - 1; }},
      {"log", log, std::log},
      {"log1p", log1p, [](float x) { return std::log(1 + x); }},
      {"sin", sin, std::sin},
      {"cos", cos, std::cos},
      {"tanh", tanh, std::tanh},
      {"erf", erf, std::erf},
      {"sigmoid", sigmoid, [](float x) { return 1 / (1 + std::exp(-x)); }},
      {"sigmoid by tanh", sigmoid, [](float x) { return 0.5F + 0.5F * std::tanh(x / 2); }},
      {"softplus", softplus, [](float x) { return std::log(std::exp(x) + 1); }},
      {"cube", [](Real x) { return pow(x, 3); }, [](float x) { return x * x * x; }},
      {"power", [](Real x) { return pow(x, 0.3); }, [](float x) { return std::pow(x, 0.3F); }},
  };
  for (const auto& [name, bounded, actual] : functions) {
    for (int trial = 0; trial < 3000; ++trial) {
      const float a = draw(3);
      const float b = draw(1);
      ASSERT_TRUE(admits(bounded(single(a)), actual(a))) << name << " of " << a;
      ASSERT_TRUE(admits(bounded(single(a) * single(b)), actual(a * b))) << name << " of " << a * b;
    }
    EXPECT_FALSE(admits(bounded(single(0.7F)), actual(0.7F) * 1.00001)) << name;
  }
}

TEST(ExactResults, HaveNoError) {
  EXPECT_EQ((single(1.5F) + single(2)).error, 0);
  EXPECT_EQ((single(3) * single(7)).error, 0);
  EXPECT_EQ((single(3) / 4).error, 0);
  Sum sum;
  for (int i = 0; i < 100; ++i) sum.add(single(static_cast<float>(i)));
  EXPECT_EQ(sum.total().error, 0);
}

TEST(Overflow, IsNotSuspectedOfAScoreAddedToTheLowestFloat) {
  const Real masked = single(-FLT_MAX) + Real(-3.25, 1e-6, Precision::Float32);
  EXPECT_EQ(masked.value, -FLT_MAX);
  EXPECT_LT((masked - single(2)).error, 100);
}

TEST(Overflow, InSomeOrderOfAdditionLeavesNoBound) {
  Sum sum;
  for (const float term : {FLT_MAX, -FLT_MAX, FLT_MAX}) sum.add(single(term));
  EXPECT_EQ(sum.total().error, kUnbounded);
}

TEST(SpecialBounds, CarryThroughArithmetic) {
  const Real undefined(1, kUndefined, Precision::Float32);
  for (const Real result : {undefined + 1, undefined * 0, 1 / undefined, max(5, undefined),
                            exp(undefined), sin(undefined), sqrt(undefined), pow(undefined, 2)}) {
    EXPECT_TRUE(std::isnan(result.error));
  }
  EXPECT_EQ((1 / Real(0.5, 1, Precision::Float32)).error, kUnbounded);
  EXPECT_EQ(log(Real(0.5, 1, Precision::Float32)).error, kUnbounded);
}

}  // namespace
}  // namespace conformance
