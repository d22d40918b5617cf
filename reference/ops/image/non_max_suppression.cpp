#include <algorithm>
#include <array>
#include <cmath>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/image/kernels.h"

namespace conformance {
namespace {

struct Box {
  std::array<Real, 2> low;
  std::array<Real, 2> high;

  Real area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

Box box_at(const Tensor& boxes, int64_t index, bool is_centered) {
  Box box;
  for (int axis = 0; axis < 2; ++axis) {
    const Real first = boxes.real(4 * index + axis);
    const Real second = boxes.real(4 * index + axis + 2);
    const Real one_side = is_centered ? first - second / 2.0 : first;
    const Real other_side = is_centered ? first + second / 2.0 : second;
    box.low[axis] = min(one_side, other_side);
    box.high[axis] = max(one_side, other_side);
  }
  return box;
}

bool overlaps_too_much(const Call& call, const Box& a, const Box& b, double threshold) {
  Real shared = 1;
  for (int axis = 0; axis < 2; ++axis) {
    shared = shared * max(min(a.high[axis], b.high[axis]) - max(a.low[axis], b.low[axis]), 0);
  }
  if (shared.value == 0 && shared.error == 0) return false;
  const Real united = a.area() + b.area() - shared;
  const Real ratio = shared / united;
  // Exact areas leave one division, and the spec says what happens at the threshold itself.
  const bool has_exact_areas = shared.error + united.error == 0;
  if (!std::isfinite(ratio.value) || (!has_exact_areas && !order_is_certain(ratio, threshold))) {
    call.mark_unbounded();
  }
  return round_to(DType::Float32, ratio.value) > threshold;
}

// The boxes that pass the threshold, by falling score and then by index.
std::vector<int64_t> ranked_boxes(const Call& call, int64_t first_score, int64_t count) {
  const Tensor& scores = call.tensor(1);
  const auto score = [&](int64_t box) { return scores.real(first_score + box); };
  const double threshold = call.has_input(4) ? call.input_number(4) : -kUnbounded;
  std::vector<int64_t> ranked;
  for (int64_t box = 0; box < count; ++box) {
    // NaN has no place in the order.
    const bool is_nan = std::isnan(score(box).value);
    if (is_nan || !order_is_certain(score(box), threshold)) call.mark_unbounded();
    if (!is_nan && !(score(box).value < threshold)) ranked.push_back(box);
  }
  std::ranges::stable_sort(ranked, {}, [&](int64_t box) { return -score(box).value; });
  for (size_t i = 1; i < ranked.size(); ++i) {
    if (!order_is_certain(score(ranked[i - 1]), score(ranked[i]))) call.mark_unbounded();
  }
  return ranked;
}

}  // namespace

Outputs non_max_suppression(const Call& call) {
  const Tensor& boxes = call.tensor(0);
  const Tensor& scores = call.tensor(1);
  require(boxes.rank() == 3 && boxes.dim(2) == 4,
          "boxes must have shape [batches, boxes, 4], not {}", boxes.shape());
  require(scores.rank() == 3 && scores.dim(0) == boxes.dim(0) && scores.dim(2) == boxes.dim(1),
          "scores of shape {} do not fit boxes of shape {}", scores.shape(), boxes.shape());
  const int64_t format = call.integer("center_point_box");
  require(format == 0 || format == 1, "center_point_box must be 0 or 1, not {}", format);
  const int64_t most = call.has_input(2) ? call.input_integer(2) : 0;
  const double threshold = call.has_input(3) ? call.input_number(3) : 0;
  require(0 <= threshold && threshold <= 1, "iou_threshold must be from 0 to 1, not {}",
          number_text(threshold));

  const int64_t count = boxes.dim(1);
  std::vector<int64_t> selected;
  for (int64_t list = 0; list * count < scores.size(); ++list) {
    const int64_t batch = list / scores.dim(1);
    std::vector<Box> kept;
    for (const int64_t index : ranked_boxes(call, list * count, count)) {
      if (std::ssize(kept) >= most) break;
      call.check_cancelled();
      const Box box = box_at(boxes, batch * count + index, format == 1);
      const auto suppresses = [&](const Box& better) {
        return overlaps_too_much(call, better, box, threshold);
      };
      if (std::ranges::any_of(kept, suppresses)) continue;
      kept.push_back(box);
      selected.insert(selected.end(), {batch, list % scores.dim(1), index});
    }
  }
  return {Tensor::of_integers(DType::Int64, {std::ssize(selected) / 3, 3}, selected)};
}

}  // namespace conformance
