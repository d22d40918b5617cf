#pragma once

#include <cstdint>

namespace conformance::kernels {

// An exact rational number in lowest terms. Throws Unsupported when it outgrows 64 bits.
class Fraction {
 public:
  Fraction(int64_t numerator = 0, int64_t denominator = 1);
  static Fraction of_number(double value);

  int64_t numerator() const { return numerator_; }
  int64_t denominator() const { return denominator_; }  // positive
  double number() const;
  int64_t floor() const;

  friend Fraction operator+(Fraction a, Fraction b);
  friend Fraction operator*(Fraction a, Fraction b);
  friend Fraction operator-(Fraction a, Fraction b) { return a + b * -1; }
  friend Fraction operator/(Fraction a, Fraction b) {
    return a * Fraction(b.denominator_, b.numerator_);
  }
  friend bool operator==(Fraction a, Fraction b) = default;
  friend bool operator<(Fraction a, Fraction b) { return (a - b).numerator_ < 0; }

 private:
  int64_t numerator_;
  int64_t denominator_;
};

}  // namespace conformance::kernels
