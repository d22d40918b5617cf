#include "backends/kernels/operators/fraction.h"

#include <cmath>
#include <numeric>

#include "reference/core/require.h"

namespace conformance::kernels {
namespace {

// Leaves room for one addition here, and for doubling in a kernel.
constexpr int64_t kLimit = int64_t{1} << 60;

void require_fits(bool fits) {
  require<Unsupported>(fits, "the coordinates are not exact in 64-bit integers");
}

int64_t product(int64_t a, int64_t b) {
  require_fits(b == 0 || std::abs(a) <= kLimit / std::abs(b));
  return a * b;
}

}  // namespace

Fraction::Fraction(int64_t numerator, int64_t denominator) {
  require(denominator != 0, "a scale or a length is 0");
  const int64_t common = std::gcd(numerator, denominator) * (denominator < 0 ? -1 : 1);
  numerator_ = numerator / common;
  denominator_ = denominator / common;
}

Fraction Fraction::of_number(double value) {
  require_fits(std::abs(value) < static_cast<double>(kLimit));
  int64_t denominator = 1;
  while (value != std::floor(value)) {
    denominator = product(denominator, 2);
    value *= 2;
  }
  return {static_cast<int64_t>(value), denominator};
}

double Fraction::number() const {
  return static_cast<double>(numerator_) / static_cast<double>(denominator_);
}

int64_t Fraction::floor() const {
  return numerator_ / denominator_ - (numerator_ % denominator_ < 0 ? 1 : 0);
}

Fraction operator+(Fraction a, Fraction b) {
  const int64_t common = std::gcd(a.denominator_, b.denominator_);
  return {product(a.numerator_, b.denominator_ / common) +
              product(b.numerator_, a.denominator_ / common),
          product(a.denominator_ / common, b.denominator_)};
}

Fraction operator*(Fraction a, Fraction b) {
  const Fraction left(a.numerator_, b.denominator_);
  const Fraction right(b.numerator_, a.denominator_);
  return {product(left.numerator_, right.numerator_),
          product(left.denominator_, right.denominator_)};
}

}  // namespace conformance::kernels
