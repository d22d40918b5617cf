#pragma once

// A model as an engine would run it in a narrower floating-point format.

#include <string_view>

#include "reference/exec/registry.h"

namespace conformance {

struct NarrowFormat {
  std::string_view name;
  DType stands_in_for;
  FloatFormat layout;

  // `truncates` drops the extra bits, as tensor cores do, instead of rounding them.
  double round(double value, bool truncates = false) const;
  double roundoff() const;
};

// For each type, from the widest to the narrowest.
inline constexpr NarrowFormat kNarrowFormats[] = {
    {"tf32", DType::Float32, {8, 10, 127, FloatFormat::Specials::Ieee}},
    {"float16", DType::Float32, {5, 10, 15, FloatFormat::Specials::Ieee}},
    {"bfloat16", DType::Float32, {8, 7, 127, FloatFormat::Specials::Ieee}},
    {"float32", DType::Float64, {8, 23, 127, FloatFormat::Specials::Ieee}},
};

struct Narrowing {
  enum class Scope {
    Factors,   // the two operands of matrix products and convolutions
    Operands,  // every input of every node
  };

  const NarrowFormat* format;
  Scope scope;
  bool truncates = false;
};

bool has_products(const Graph& graph);

// A copy of `model` with nodes that round the operands in its main graph. Only
// narrowing_registry() can run it.
Model narrowed(const Model& model, const Narrowing& narrowing);

const Registry& narrowing_registry();

}  // namespace conformance
