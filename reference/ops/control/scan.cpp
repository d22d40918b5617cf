#include <algorithm>
#include <numeric>

#include "reference/geometry/axes.h"
#include "reference/ops/control/bodies.h"
#include "reference/ops/control/control.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {
namespace {

Tensor reversed(const Tensor& x) {
  std::vector<int64_t> positions(x.dim(0));
  std::iota(positions.rbegin(), positions.rend(), 0);
  return take_along(x, 0, positions);
}

Tensor with_axis_moved(const Tensor& x, int64_t from, int64_t to) {
  from = normalize_axis(from, x.rank());
  to = normalize_axis(to, x.rank());
  if (from == to) return x;
  std::vector<int64_t> order = consecutive(0, x.rank());
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transpose(x, order);
}

std::vector<int64_t> one_each(const Call& call, std::string_view name, int64_t count) {
  std::vector<int64_t> values = call.integers_or(name, std::vector<int64_t>(count));
  require(std::ssize(values) == count, "{} must have {} entries, not {}", name, count,
          values.size());
  require(!name.ends_with("directions") ||
              std::ranges::all_of(values, [](int64_t flag) { return flag == 0 || flag == 1; }),
          "{} must hold 0 or 1", name);
  return values;
}

// The number of state variables among a Scan's `inputs` states and scan inputs.
int64_t state_count(const Call& call, int64_t inputs) {
  const int64_t scanned = call.integer("num_scan_inputs");
  require(0 < scanned && scanned <= inputs, "num_scan_inputs must lie in [1, {}], but is {}",
          inputs, scanned);
  require_signature(call.graph("body"), "the body", inputs, call.output_count());
  require(call.output_count() >= inputs - scanned, "there must be an output for each state");
  return inputs - scanned;
}

// For an empty first axis, zeros, which serve to learn the shapes of the outputs.
Tensor item_or_zeros(const Tensor& x, int64_t item) {
  if (x.dim(0) > 0) return element_along(x, 0, item);
  return TensorBuilder(x.dtype(), Shape(x.shape().begin() + 1, x.shape().end())).finish();
}

// Scans the first axis of each input, forwards. Returns the final states, then the scan outputs.
std::vector<Tensor> scan_forwards(const Call& call, std::vector<Tensor> states,
                                  const std::vector<Tensor>& inputs) {
  const Graph& body = call.graph("body");
  const int64_t length = inputs[0].dim(0);
  const auto arguments = [&](int64_t t) {
    Values values(states.begin(), states.end());
    for (const Tensor& input : inputs) values.emplace_back(item_or_zeros(input, t));
    return values;
  };
  ScanOutputs outputs(call, body, std::ssize(states));
  for (int64_t t = 0; t < length; ++t) {
    const Values yielded = call.run(body, arguments(t));
    for (size_t i = 0; i < states.size(); ++i) {
      const Tensor& state = yielded[i].tensor();
      if (state.dtype() != states[i].dtype() || state.shape() != states[i].shape()) {
        fail("state {} changes from {} to {}", i, describe(states[i]), describe(state));
      }
      states[i] = state;
    }
    outputs.append(yielded);
  }
  const std::vector<Tensor> stacks = outputs.stacked([&] { return arguments(0); });
  states.insert(states.end(), stacks.begin(), stacks.end());
  return states;
}

// Moving elements makes a new tensor, which must not forget a draw made inside the body.
Tensor keeping_randomness(const Tensor& moved, const Tensor& source) {
  return source.is_random() ? moved.as_random() : moved;
}

Tensor padded_with_undefined(const Tensor& x, int64_t length) {
  Shape shape = x.shape();
  shape[0] = length;
  TensorBuilder padded(x.dtype(), shape);
  padded.copy(0, x, 0, x.size());
  for (int64_t i = x.size(); i < padded.size(); ++i) padded.set_undefined(i);
  return keeping_randomness(std::move(padded).finish(), x);
}

}  // namespace

Outputs scan(const Call& call) {
  const int64_t states = state_count(call, call.input_count());
  const auto input_axes = one_each(call, "scan_input_axes", call.input_count() - states);
  const auto reads_backwards = one_each(call, "scan_input_directions", std::ssize(input_axes));
  const auto output_axes = one_each(call, "scan_output_axes", call.output_count() - states);
  const auto prepends = one_each(call, "scan_output_directions", std::ssize(output_axes));

  std::vector<Tensor> initial(states);
  for (int64_t i = 0; i < states; ++i) initial[i] = call.tracked(i);
  std::vector<Tensor> inputs;
  for (int64_t i = 0; i < std::ssize(input_axes); ++i) {
    const Tensor input = with_axis_moved(call.tracked(states + i), input_axes[i], 0);
    require_iterations_within_limit(input.dim(0));
    inputs.push_back(reads_backwards[i] != 0 ? reversed(input) : input);
    require(input.dim(0) == inputs[0].dim(0),
            "the scan inputs must have the same length, not {} and {}", inputs[0].dim(0),
            input.dim(0));
  }

  std::vector<Tensor> outputs = scan_forwards(call, std::move(initial), inputs);
  for (int64_t i = 0; i < std::ssize(output_axes); ++i) {
    Tensor& whole = outputs[states + i];
    whole = keeping_randomness(
        with_axis_moved(prepends[i] != 0 ? reversed(whole) : whole, 0, output_axes[i]), whole);
  }
  return {outputs.begin(), outputs.end()};
}

Outputs scan_8(const Call& call) {
  const int64_t states = state_count(call, call.input_count() - 1);
  const auto reads_backwards = one_each(call, "directions", call.input_count() - 1 - states);
  const int64_t batch = call.tracked(1 + states).dim(0);
  const int64_t longest = call.tracked(1 + states).dim(1);
  for (int64_t i = 1; i < call.input_count(); ++i) {
    require(call.tracked(i).dim(0) == batch && (i <= states || call.tracked(i).dim(1) == longest),
            "the inputs must have the same batch size and sequence length");
  }
  require_iterations_within_limit(std::max<int64_t>(batch, 1) * std::max<int64_t>(longest, 1));
  std::vector<int64_t> lengths =
      call.has_input(0) ? call.input_integers(0) : std::vector<int64_t>(batch, longest);
  require(std::ssize(lengths) == batch, "sequence_lens must have shape [{}]", batch);
  if (batch == 0) lengths.push_back(0);

  ScanOutputs items(call, call.graph("body"), 0);
  for (int64_t item = 0; item < std::ssize(lengths); ++item) {
    require(0 <= lengths[item] && lengths[item] <= longest, "sequence_lens must lie in [0, {}]",
            longest);
    std::vector<Tensor> initial(states);
    for (int64_t i = 0; i < states; ++i) initial[i] = item_or_zeros(call.tracked(1 + i), item);
    std::vector<Tensor> inputs;
    for (int64_t i = 0; i < std::ssize(reads_backwards); ++i) {
      const Tensor input =
          slice_along(item_or_zeros(call.tracked(1 + states + i), item), 0, 0, lengths[item]);
      inputs.push_back(reads_backwards[i] != 0 ? reversed(input) : input);
    }
    std::vector<Tensor> outputs = scan_forwards(call, std::move(initial), inputs);
    for (size_t i = states; i < outputs.size(); ++i) {
      outputs[i] = padded_with_undefined(outputs[i], longest);
    }
    items.append({outputs.begin(), outputs.end()});
  }
  Outputs outputs;
  for (const Tensor& whole : items.stacked({})) {
    outputs.emplace_back(batch == 0 ? slice_along(whole, 0, 0, 0) : whole);
  }
  return outputs;
}

}  // namespace conformance
