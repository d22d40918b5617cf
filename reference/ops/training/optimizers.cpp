
#include "reference/geometry/broadcast.h"
#include "reference/numeric/arithmetic.h"
#include "reference/numeric/functions.h"
#include "reference/ops/training/training.h"

namespace conformance {
namespace {

using Tensors = std::vector<Tensor>;
using Reals = std::vector<Real>;

Tensor elementwise(const Tensors& operands, const std::function<Real(const Reals&)>& formula) {
  Shape shape;
  for (const Tensor& operand : operands) {
    require(operand.dtype() == operands[0].dtype(),
            "a tensor, its gradient and its state must have the same type");
    shape = broadcast_shapes(shape, operand.shape());
  }
  const auto offsets =
      mapped(operands, [&](const Tensor& x) { return Broadcast(x.shape(), shape); });

  TensorBuilder y(operands[0].dtype(), shape);
  Reals values(operands.size());
  for (int64_t i = 0; i < y.size(); ++i) {
    for (size_t k = 0; k < operands.size(); ++k) values[k] = operands[k].real(offsets[k](i));
    y.set(i, formula(values));
  }
  return std::move(y).finish();
}

// Calls update(X, regularized G, states) for each optimized tensor. It returns X and the states.
Outputs optimize(
    const Call& call, int64_t state_count,
    const std::function<Tensors(const Tensor&, const Tensor&, const Tensors&)>& update) {
  const int64_t count = (call.input_count() - 2) / (2 + state_count);
  require(count > 0 && call.input_count() == 2 + count * (2 + state_count),
          "R and T must be followed by {} inputs for each optimized tensor", 2 + state_count);
  require(call.output_count() == count * (1 + state_count),
          "there must be {} outputs for each optimized tensor", 1 + state_count);
  const double norm_coefficient = call.number("norm_coefficient");

  Outputs outputs(call.output_count());
  for (int64_t i = 0; i < count; ++i) {
    const Tensor& x = call.tensor(2 + i);
    const Tensor g = elementwise({x, call.tensor(2 + count + i)},
                                 [&](const Reals& v) { return norm_coefficient * v[0] + v[1]; });
    Tensors states(state_count);
    for (int64_t k = 0; k < state_count; ++k) states[k] = call.tensor(2 + (2 + k) * count + i);
    const Tensors updated = update(x, g, states);
    for (int64_t k = 0; k <= state_count; ++k) outputs[k * count + i] = updated[k];
  }
  return outputs;
}

Real learning_rate(const Call& call) {
  require(call.tensor(0).size() == 1, "R must be a scalar");
  return call.tensor(0).real(0);
}

// R need not have the type of the tensors, whose arithmetic it joins.
Real in_type_of(const Tensor& x, Real rate) {
  const Precision precision = info(x.dtype()).precision;
  return rate.precision < precision ? rounded(rate, precision) : in_precision(rate, precision);
}

}  // namespace

Outputs adagrad(const Call& call) {
  const Real steps = rounded(static_cast<double>(call.input_integer(1)), call.precision());
  const Real rate = learning_rate(call) / (1 + steps * call.number("decay_factor"));
  const double epsilon = call.number("epsilon");
  return optimize(call, 1, [&](const Tensor& x, const Tensor& g, const Tensors& states) -> Tensors {
    const Tensor h = elementwise({states[0], g}, [](const Reals& v) { return v[0] + v[1] * v[1]; });
    const Real r = in_type_of(x, rate);
    const auto step = [&](const Reals& v) { return v[0] - r * v[1] / (sqrt(v[2]) + epsilon); };
    return {elementwise({x, g, h}, step), h};
  });
}

Outputs adam(const Call& call) {
  const auto steps = static_cast<double>(call.input_integer(1));
  const double alpha = call.number("alpha");
  const double beta = call.number("beta");
  const double epsilon = call.number("epsilon");
  const double kept_share = 1 - call.number("norm_coefficient_post");
  const auto correction = [&](double decay) {
    return 1 - pow({decay, 0, call.precision()}, steps);
  };
  Real rate = learning_rate(call);
  if (steps > 0) rate = rate * sqrt(correction(beta)) / correction(alpha);

  return optimize(call, 2, [&](const Tensor& x, const Tensor& g, const Tensors& states) -> Tensors {
    const Tensor mean = elementwise(
        {states[0], g}, [&](const Reals& v) { return alpha * v[0] + (1 - alpha) * v[1]; });
    const Tensor square = elementwise(
        {states[1], g}, [&](const Reals& v) { return beta * v[0] + (1 - beta) * v[1] * v[1]; });
    const Real r = in_type_of(x, rate);
    const auto step = [&](const Reals& v) {
      return kept_share * (v[0] - r * v[1] / (sqrt(v[2]) + epsilon));
    };
    return {elementwise({x, mean, square}, step), mean, square};
  });
}

Outputs momentum(const Call& call) {
  const std::string& mode = call.text("mode");
  require(mode == "standard" || mode == "nesterov", "mode must be standard or nesterov, not '{}'",
          mode);
  const bool is_nesterov = mode == "nesterov";
  const double alpha = call.number("alpha");
  const double later_beta = call.number("beta");
  const double beta = call.input_integer(1) > 0 ? later_beta : 1;

  return optimize(call, 1, [&](const Tensor& x, const Tensor& g, const Tensors& states) -> Tensors {
    const Tensor velocity =
        elementwise({states[0], g}, [&](const Reals& v) { return alpha * v[0] + beta * v[1]; });
    const Real r = in_type_of(x, learning_rate(call));
    const auto step = [&](const Reals& v) {
      return v[0] - r * (is_nesterov ? v[1] + alpha * v[2] : v[2]);
    };
    return {elementwise({x, g, velocity}, step), velocity};
  });
}

}  // namespace conformance
