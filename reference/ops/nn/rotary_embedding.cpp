#include "reference/geometry/broadcast.h"
#include "reference/numeric/arithmetic.h"
#include "reference/ops/nn/checks.h"
#include "reference/ops/nn/heads.h"
#include "reference/ops/nn/kernels.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {
namespace {

// A cache as [batch, length, pairs].
Tensor per_token(const Call& call, int64_t index, std::string_view name, const Shape& shape) {
  Tensor cache = call.tensor(index);
  require_rank(name, cache, call.has_input(3) ? 2 : 3);
  require(cache.dim(-1) == shape[2], "the last axis of {} {} must be half the rotated length, {}",
          name, cache.shape(), shape[2]);
  if (call.has_input(3)) {
    const Tensor& ids = call.parameter(3);
    require_rank("position_ids", ids, 2);
    std::vector<int64_t> positions = ids.integers();
    for (int64_t& position : positions) {
      require(-cache.dim(0) <= position && position < cache.dim(0),
              "position {} lies outside {} {}", position, name, cache.shape());
      if (position < 0) position += cache.dim(0);
    }
    cache = take_along(cache, 0, positions).reshaped({ids.dim(0), ids.dim(1), shape[2]});
  }
  return broadcast_to(cache, shape);
}

}  // namespace

Outputs rotary_embedding(const Call& call) {
  const Tensor& input = call.tensor(0);
  const Tensor x = input.rank() == 3 ? split_heads("X", input, call.integer("num_heads")) : input;
  require_rank("X", x, 4);
  const int64_t size = x.dim(3);
  const int64_t stated = call.integer("rotary_embedding_dim");
  const int64_t rotated = stated == 0 ? size : stated;
  require(0 <= rotated && rotated <= size && rotated % 2 == 0,
          "the rotated length {} must be even, and at most the head size {}", rotated, size);
  const int64_t pairs = rotated / 2;
  const bool is_interleaved = call.flag("interleaved");
  const Tensor cosines = per_token(call, 1, "cos_cache", {x.dim(0), x.dim(2), pairs});
  const Tensor sines = per_token(call, 2, "sin_cache", {x.dim(0), x.dim(2), pairs});

  TensorBuilder y(x);
  const Broadcast token({x.dim(0), 1, x.dim(2)}, {x.dim(0), x.dim(1), x.dim(2)});
  for (int64_t row = 0; row * size < x.size(); ++row) {
    for (int64_t pair = 0; pair < pairs; ++pair) {
      const int64_t first = row * size + (is_interleaved ? 2 * pair : pair);
      const int64_t second = first + (is_interleaved ? 1 : pairs);
      const Real cosine = cosines.real(token(row) * pairs + pair);
      const Real sine = sines.real(token(row) * pairs + pair);
      y.set(first, cosine * x.real(first) - sine * x.real(second));
      y.set(second, sine * x.real(first) + cosine * x.real(second));
    }
  }
  const Tensor result = std::move(y).finish();
  return {input.rank() == 3 ? merge_heads(result) : result};
}

}  // namespace conformance
