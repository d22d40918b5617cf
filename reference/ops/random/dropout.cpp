#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/random/chance.h"
#include "reference/ops/random/random.h"

namespace conformance {
namespace {

// Versions 7 and 10 leave the mode to the engine, and no model can ask them to train.
bool is_training(const Call& call) {
  if (call.version() < 7) return !call.flag("is_test");
  return call.has_input(2) && call.input_integer(2) != 0;
}

Real ratio_of(const Call& call) {
  if (!call.has_input(1)) return {call.number_or("ratio", 0.5), 0, Precision::Float32};
  return {call.input_number(1), 0, info(call.tracked(1).dtype()).precision};
}

DType mask_dtype(const Call& call) {
  return call.version() < 10 ? call.tracked(0).dtype() : DType::Bool;
}

Value full_mask(const Call& call) {
  if (!call.wants_output(1)) return {};
  TensorBuilder mask(mask_dtype(call), call.tracked(0).shape());
  mask.fill(Tensor::of_integers(mask.dtype(), {}, {1}), 0);
  // Only from version 12 on does the text say what the mask holds outside training.
  const bool is_defined = call.version() >= 12 || is_training(call);
  const Tensor ones = std::move(mask).finish();
  return is_defined ? ones : ones.with_error(kUndefined);
}

// What each element becomes if it is kept.
Tensor scaled(const Tensor& x, Real ratio) {
  const Precision precision = info(x.dtype()).precision;
  const Real scale = in_precision(
      rounded(1 / (1 - rounded(ratio, precision)), std::max(precision, ratio.precision)),
      precision);
  TensorBuilder kept(x.dtype(), x.shape());
  for (int64_t i = 0; i < x.size(); ++i) {
    const Real product = x.real(i) * scale;
    kept.set(i, product);
    // Such an element times a mask of 0 is NaN, where an engine that selects gives 0.
    if (!std::isfinite(round_to(x.dtype(), product.value))) kept.set_undefined(i);
  }
  return std::move(kept).finish();
}

std::string dropout_violation(const Tensor& kept, double ratio, const Values& outputs) {
  const bool has_mask = outputs.size() > 1 && !outputs[1].is_none();
  Tally dropped;
  for (int64_t i = 0; i < kept.size(); ++i) {
    bool may_be_kept = true;
    bool may_be_dropped = true;
    if (has_mask) {
      const double mask = outputs[1].tensor().number(i);
      if (mask != 0 && mask != 1)
        return fmt::format("mask element {} is {}, not 0 or 1", i, number_text(mask));
      may_be_kept = mask == 1;
      may_be_dropped = mask == 0;
    }
    if (!outputs[0].is_none() && std::isfinite(kept.error(i))) {
      const double y = outputs[0].tensor().number(i);
      const bool looks_kept = std::abs(y - kept.number(i)) <= kept.error(i);
      if (!looks_kept && y != 0) {
        return fmt::format("element {} is {}, neither 0 nor x / (1 - ratio) = {}", i,
                           number_text(y), number_text(kept.number(i)));
      }
      may_be_kept = may_be_kept && looks_kept;
      may_be_dropped = may_be_dropped && y == 0;
      if (!may_be_kept && !may_be_dropped) {
        return fmt::format("element {} is {}, which contradicts its mask", i, number_text(y));
      }
    }
    // An element that rounding may turn into 0 tells nothing without the mask.
    if (has_mask || std::abs(kept.number(i)) > kept.error(i)) dropped.add(may_be_dropped, ratio);
  }
  const bool is_seen = has_mask || !outputs[0].is_none();
  if (!is_seen || !dropped.is_implausible(info(kept.dtype()).precision)) return {};
  return "an element is dropped " + describe(dropped);
}

}  // namespace

Outputs dropout(const Call& call) {
  const Tensor& x = call.tensor(0);
  if (!is_training(call)) return {x, full_mask(call)};
  const Real ratio = ratio_of(call);
  require(0 <= ratio.value && ratio.value < 1, "ratio must lie in [0, 1), but is {}",
          number_text(ratio.value));
  if (ratio.value == 0) return {x, full_mask(call)};

  const Tensor kept = scaled(x, ratio);
  TensorBuilder y(x.dtype(), x.shape());
  TensorBuilder mask(mask_dtype(call), x.shape());
  Generator generator(call);
  for (int64_t i = 0; i < x.size(); ++i) {
    const bool is_kept = generator.uniform() >= ratio.value;
    if (is_kept) y.copy(i, kept, i);
    y.set_error(i, std::abs(kept.number(i)) + kept.error(i));
    mask.set_integer(i, is_kept ? 1 : 0);
    mask.set_error(i, 1);
  }
  call.mark_random([kept, ratio](const Values& outputs) {
    return dropout_violation(kept, ratio.value, outputs);
  });
  return {std::move(y).finish(), std::move(mask).finish()};
}

}  // namespace conformance
