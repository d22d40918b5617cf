#include "reference/ops/nn/recurrence.h"

#include <algorithm>
#include <cmath>

#include "reference/ops/nn/checks.h"

namespace conformance {
namespace {

constexpr Ambiguity kEmptySequence{
    "rnn_empty_sequence", "a sequence of length 0 ends in its initial state, not in zeros", true};
constexpr Ambiguity kUntransposed{"rnn_untransposed_recurrence",
                                  "R is not transposed, as the equations before opset 7 have it",
                                  false};

enum RecurrenceInput { kX, kW, kR, kB, kLengths, kInitialHidden, kInitialCell, kPeepholes };

struct Sizes {
  int64_t steps;
  int64_t batch;
  int64_t input;
  int64_t hidden;
  int64_t directions;
  bool is_reverse;
  bool is_batch_first;

  Shape state_shape() const {
    return is_batch_first ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
  }
  Shape output_shape() const {
    return is_batch_first ? Shape{batch, steps, directions, hidden}
                          : Shape{steps, directions, batch, hidden};
  }
  int64_t input_offset(int64_t step, int64_t sample) const {
    return (is_batch_first ? sample * steps + step : step * batch + sample) * input;
  }
  int64_t state_offset(int64_t direction, int64_t sample) const {
    return (is_batch_first ? sample * directions + direction : direction * batch + sample) * hidden;
  }
  int64_t output_offset(int64_t step, int64_t direction, int64_t sample) const {
    return (is_batch_first ? (sample * steps + step) * directions + direction
                           : (step * directions + direction) * batch + sample) *
           hidden;
  }
};

Sizes read_sizes(const Call& call, int64_t gates) {
  const Tensor& x = call.tensor(kX);
  require_rank("X", x, 3);
  require_rank("R", call.tensor(kR), 3);
  const std::string& direction = call.text("direction");
  // GRU-1 misspells its default.
  require(direction == "forward" || direction == "reverse" || direction == "bidirectional" ||
              (direction == "foward" && call.version() == 1),
          "direction must be forward, reverse or bidirectional, not '{}'", direction);
  const int64_t layout = call.integer_or("layout", 0);
  require(layout == 0 || layout == 1, "layout must be 0 or 1, not {}", layout);
  const Sizes sizes{.steps = x.dim(layout),
                    .batch = x.dim(1 - layout),
                    .input = x.dim(2),
                    .hidden = call.integer_or("hidden_size", call.tensor(kR).dim(2)),
                    .directions = direction == "bidirectional" ? 2 : 1,
                    .is_reverse = direction == "reverse",
                    .is_batch_first = layout == 1};

  const int64_t rows = element_count(Shape{gates, sizes.hidden});
  require_shape("R", call.tensor(kR), {sizes.directions, rows, sizes.hidden});
  require_shape("W", call.tensor(kW), {sizes.directions, rows, sizes.input});
  const auto check = [&](std::string_view name, RecurrenceInput index, const Shape& shape) {
    if (call.has_input(index)) require_shape(name, call.tensor(index), shape);
  };
  check("B", kB, {sizes.directions, 2 * rows});
  check("sequence_lens", kLengths, {sizes.batch});
  check("initial_h", kInitialHidden, sizes.state_shape());
  check("initial_c", kInitialCell, sizes.state_shape());
  check("P", kPeepholes, {sizes.directions, 3 * sizes.hidden});
  return sizes;
}

// Zeros for an input that is left out.
Reals read(const Call& call, RecurrenceInput index, int64_t first, int64_t count) {
  Reals values(count, {0, 0, call.precision()});
  if (!call.has_input(index)) return values;
  const Tensor& tensor = call.tensor(index);
  for (int64_t i = 0; i < count; ++i) values[i] = tensor.real(first + i);
  return values;
}

void transpose_each_gate(Reals& weights, int64_t hidden) {
  const Reals original = weights;
  for (int64_t i = 0; i < std::ssize(weights); ++i) {
    const int64_t row = i / hidden;
    weights[i] = original[(row - row % hidden + i % hidden) * hidden + row % hidden];
  }
}

std::vector<Layer> read_layers(const Call& call, const Cell& cell, const Sizes& sizes) {
  const int64_t rows = cell.gates * sizes.hidden;
  const int64_t functions = std::ssize(cell.default_activations);
  const std::vector<Activation> activations =
      read_activations(call, cell.default_activations, sizes.directions);
  const double clip = call.number_or("clip", kUnbounded);
  require(clip >= 0, "clip must not be negative, but is {}", number_text(clip));

  std::vector<Layer> layers;
  for (int64_t d = 0; d < sizes.directions; ++d) {
    const auto part = [&](RecurrenceInput index, int64_t size) {
      return read(call, index, d * size, size);
    };
    const auto first = activations.begin() + d * functions;
    layers.push_back(
        {.hidden = sizes.hidden,
         .precision = call.precision(),
         .input_weights = part(kW, rows * sizes.input),
         .recurrent_weights = part(kR, rows * sizes.hidden),
         .biases = part(kB, 2 * rows),
         .peepholes = part(kPeepholes, call.has_input(kPeepholes) ? 3 * sizes.hidden : 0),
         .activations = {first, first + functions},
         .clip = clip});
    if (call.version() < 7 && sizes.hidden > 1 && call.takes_other_reading(kUntransposed)) {
      transpose_each_gate(layers.back().recurrent_weights, sizes.hidden);
    }
  }
  return layers;
}

int64_t length_of(const Call& call, const Sizes& sizes, int64_t sample) {
  if (!call.has_input(kLengths)) return sizes.steps;
  const int64_t length = call.tracked(kLengths).integer(sample);
  require(0 <= length && length <= sizes.steps, "sequence_lens must lie in [0, {}], but holds {}",
          sizes.steps, length);
  return length;
}

void write(TensorBuilder& tensor, int64_t first, const Reals& values) {
  for (int64_t i = 0; i < std::ssize(values); ++i) tensor.set(first + i, values[i]);
}

bool is_zero(const State& state) {
  const auto zero = [](Real x) { return x.value == 0 && x.error == 0; };
  return std::ranges::all_of(state.hidden, zero) && std::ranges::all_of(state.cell, zero);
}

void add_terms(Sum& sum, const Reals& weights, int64_t row, const Reals& x, Real bias) {
  for (size_t i = 0; i < x.size(); ++i) sum.add(x[i] * weights[row * x.size() + i]);
  sum.add(bias);
}

}  // namespace

void Layer::add_input(Sum& sum, int64_t row, const Reals& x) const {
  add_terms(sum, input_weights, row, x, biases[row]);
}

void Layer::add_recurrence(Sum& sum, int64_t row, const Reals& h) const {
  add_terms(sum, recurrent_weights, row, h, biases[biases.size() / 2 + row]);
}

Sum Layer::gate(int64_t row, const Reals& x, const Reals& h) const {
  Sum sum(precision);
  add_input(sum, row, x);
  add_recurrence(sum, row, h);
  return sum;
}

Real Layer::clipped(Real x) const {
  if (std::isinf(clip)) return x;
  const Real limit = rounded(clip, precision);
  return min(max(x, -limit), limit);
}

Outputs run_recurrence(const Call& call, const Cell& cell) {
  const Sizes sizes = read_sizes(call, cell.gates);
  const std::vector<Layer> layers = read_layers(call, cell, sizes);
  const DType dtype = call.tensor(kX).dtype();
  TensorBuilder y(dtype, sizes.output_shape());  // stays 0 past the end of a sequence
  TensorBuilder last_hidden(dtype, sizes.state_shape());
  TensorBuilder last_cell(dtype, sizes.state_shape());

  const auto walk = [&](int64_t direction, int64_t sample) {
    const int64_t offset = sizes.state_offset(direction, sample);
    const int64_t length = length_of(call, sizes, sample);
    State state{read(call, kInitialHidden, offset, sizes.hidden),
                read(call, kInitialCell, offset, sizes.hidden)};
    if (length == 0 && (is_zero(state) || !call.takes_other_reading(kEmptySequence))) return;
    for (int64_t i = 0; i < length; ++i) {
      call.check_cancelled();
      const int64_t step = sizes.is_reverse || direction == 1 ? length - 1 - i : i;
      const Reals x = read(call, kX, sizes.input_offset(step, sample), sizes.input);
      state = cell.step(call, layers[direction], x, state);
      write(y, sizes.output_offset(step, direction, sample), state.hidden);
    }
    write(last_hidden, offset, state.hidden);
    write(last_cell, offset, state.cell);
  };
  if (last_hidden.size() > 0) {
    const int64_t cost = 64 * y.size() / (sizes.directions * sizes.batch) * sizes.hidden;
    call.parallel_for(sizes.directions * sizes.batch, cost, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) walk(i / sizes.batch, i % sizes.batch);
    });
  }
  return {std::move(y).finish(), std::move(last_hidden).finish(), std::move(last_cell).finish()};
}

}  // namespace conformance
