#include <cmath>

#include "reference/ops/nn/kernels.h"
#include "reference/ops/nn/recurrence.h"

namespace conformance {
namespace {

constexpr Ambiguity kClipCell{"lstm_clip_cell", "clip bounds the cell before h() too", false};
constexpr Ambiguity kCoupling{"lstm_input_forget",
                              "input_forget derives the input gate from the forget gate", true};

// Indices of the activation functions.
enum Function { kF, kG, kH };

State rnn_step(const Call& /*call*/, const Layer& layer, const Reals& x, const State& previous) {
  State next;
  for (int64_t unit = 0; unit < layer.hidden; ++unit) {
    next.hidden.push_back(layer.activate(kF, layer.gate(unit, x, previous.hidden)));
  }
  return next;
}

State gru_step(const Call& call, const Layer& layer, const Reals& x, const State& previous) {
  const bool linear_before_reset = call.flag_or("linear_before_reset", false);
  const int64_t units = layer.hidden;
  const Reals& h = previous.hidden;
  Reals reset(units);
  Reals reset_hidden(units);
  for (int64_t unit = 0; unit < units; ++unit) {
    reset[unit] = layer.activate(kF, layer.gate(units + unit, x, h));
    reset_hidden[unit] = reset[unit] * h[unit];
  }

  State next;
  for (int64_t unit = 0; unit < units; ++unit) {
    Sum sum(layer.precision);
    layer.add_input(sum, 2 * units + unit, x);
    if (linear_before_reset) {
      Sum recurrence(layer.precision);
      layer.add_recurrence(recurrence, 2 * units + unit, h);
      sum.add(reset[unit] * recurrence.total());
    } else {
      layer.add_recurrence(sum, 2 * units + unit, reset_hidden);
    }
    const Real update = layer.activate(kF, layer.gate(unit, x, h));
    next.hidden.push_back((1 - update) * layer.activate(kG, sum) + update * h[unit]);
  }
  return next;
}

State lstm_step(const Call& call, const Layer& layer, const Reals& x, const State& previous) {
  enum Gate { kInput, kOutput, kForget, kCell };
  const bool is_coupled = call.flag("input_forget");
  const bool forget_leads = is_coupled && call.takes_other_reading(kCoupling);

  State next;
  for (int64_t unit = 0; unit < layer.hidden; ++unit) {
    const auto gate = [&](Gate which, Real cell) {
      const int64_t row = which * layer.hidden + unit;
      Sum sum = layer.gate(row, x, previous.hidden);
      if (which != kCell && !layer.peepholes.empty()) sum.add(layer.peepholes[row] * cell);
      return layer.activate(which == kCell ? kG : kF, sum);
    };
    const Real old_cell = previous.cell[unit];
    Real input = gate(kInput, old_cell);
    Real forget = gate(kForget, old_cell);
    if (forget_leads) {
      input = 1 - forget;
    } else if (is_coupled) {
      forget = 1 - input;
    }
    const Real cell = forget * old_cell + input * gate(kCell, old_cell);
    const bool clips = std::abs(cell.value) > layer.clip && call.takes_other_reading(kClipCell);
    next.cell.push_back(cell);
    next.hidden.push_back(gate(kOutput, cell) *
                          layer.activations[kH](clips ? layer.clipped(cell) : cell));
  }
  return next;
}

}  // namespace

Outputs rnn(const Call& call) { return run_recurrence(call, {1, {"Tanh"}, rnn_step}); }

Outputs gru(const Call& call) { return run_recurrence(call, {3, {"Sigmoid", "Tanh"}, gru_step}); }

Outputs lstm(const Call& call) {
  return run_recurrence(call, {4, {"Sigmoid", "Tanh", "Tanh"}, lstm_step});
}

}  // namespace conformance
