#include <algorithm>
#include <utility>

#include "reference/geometry/axes.h"
#include "reference/ops/tensor/indexing.h"
#include "reference/ops/tensor/kernels.h"

namespace conformance {
namespace {

constexpr Ambiguity kPadBeforeCrop{
    "pad_before_crop", "Pad reflects or wraps the whole axis, and crops only afterwards", true};

// Keeps the arithmetic on lengths from overflowing.
constexpr int64_t kLongest = int64_t{1} << 60;
constexpr int64_t kOutside = -1;

enum class PadMode { Constant, Reflect, Edge, Wrap };

struct PaddedAxis {
  int64_t input;
  int64_t begin = 0;
  int64_t end = 0;
  bool crops_first = false;

  int64_t output() const { return begin + input + end; }
  int64_t first_kept() const { return std::max<int64_t>(-begin, 0); }
  int64_t kept() const { return input - first_kept() + std::min<int64_t>(end, 0); }

  // The input position that an output position shows, or kOutside for the constant.
  int64_t source(int64_t position, PadMode mode) const {
    const int64_t first = crops_first ? first_kept() : 0;
    const int64_t length = crops_first ? kept() : input;
    const int64_t at = position - begin - first;
    if (0 <= at && at < length) return first + at;
    if (mode == PadMode::Constant) return kOutside;
    if (mode == PadMode::Edge || length == 1) return first + (at < 0 ? 0 : length - 1);
    const int64_t period = mode == PadMode::Wrap ? length : 2 * (length - 1);
    const int64_t phase = (at % period + period) % period;
    return first + (phase < length ? phase : period - phase);
  }
};

std::vector<PaddedAxis> unpadded_axes(const Shape& shape) {
  std::vector<PaddedAxis> axes;
  for (const int64_t length : shape) {
    require<LimitExceeded>(length <= kLongest, "an axis is longer than {}", kLongest);
    axes.push_back({length});
  }
  return axes;
}

void set_pads(PaddedAxis& axis, int64_t begin, int64_t end) {
  require<LimitExceeded>(std::min(begin, end) >= -kLongest && std::max(begin, end) <= kLongest,
                         "a pad is wider than {}", kLongest);
  axis.begin = begin;
  axis.end = end;
  require(axis.output() >= 0, "pads of {} and {} remove more than the length of {}", begin, end,
          axis.input);
}

// The spec does not say whether the cells that are cropped at one end show at the other.
void choose_crop_order(const Call& call, PaddedAxis& axis, PadMode mode) {
  if (axis.kept() == axis.input || axis.kept() <= 0) return;
  const PaddedAxis pads_first = axis;
  axis.crops_first = true;
  for (int64_t i = 0; i < axis.output(); ++i) {
    if (axis.source(i, mode) == pads_first.source(i, mode)) continue;
    axis.crops_first = !call.takes_other_reading(kPadBeforeCrop);
    return;
  }
}

void copy_row(TensorBuilder& y, int64_t to, const Tensor& x, int64_t from, const PaddedAxis& axis,
              PadMode mode) {
  const int64_t first = std::max<int64_t>(axis.begin, 0);
  const int64_t kept = std::max<int64_t>(axis.kept(), 0);
  y.copy(to + first, x, from + axis.first_kept(), kept);
  if (mode == PadMode::Constant) return;
  for (int64_t i = 0; i < axis.output(); ++i) {
    if (i < first || i >= first + kept) y.copy(to + i, x, from + axis.source(i, mode));
  }
}

// `fill` is null for zeros.
Tensor padded(const Call& call, std::vector<PaddedAxis> axes, PadMode mode, const Tensor* fill) {
  const Tensor& x = call.tracked(0);
  if (axes.empty()) return x;
  Shape shape = mapped(axes, &PaddedAxis::output);
  TensorBuilder y(x.dtype(), shape);
  if (y.size() == 0) return std::move(y).finish();
  require(mode == PadMode::Constant || x.size() > 0, "only a constant can pad an empty tensor");
  if (fill != nullptr) y.fill(*fill, 0);
  for (PaddedAxis& axis : axes) choose_crop_order(call, axis, mode);

  const std::vector<int64_t> strides = strides_of(x.shape());
  const Shape rows(shape.begin(), shape.end() - 1);
  Index row(rows.size());
  for (int64_t to = 0; to < y.size(); to += shape.back(), next_index(row, rows)) {
    int64_t from = 0;
    for (size_t axis = 0; axis < row.size() && from != kOutside; ++axis) {
      const int64_t source = axes[axis].source(row[axis], mode);
      from = source == kOutside ? kOutside : from + source * strides[axis];
    }
    if (from != kOutside) copy_row(y, to, x, from, axes.back(), mode);
  }
  return std::move(y).finish();
}

PadMode pad_mode(const Call& call) {
  const std::string& mode = call.text("mode");
  if (mode == "constant") return PadMode::Constant;
  if (mode == "reflect") return PadMode::Reflect;
  if (mode == "edge") return PadMode::Edge;
  require(mode == "wrap" && call.version() >= 19,
          "mode must be constant, reflect, edge or, from opset 19, wrap, not '{}'", mode);
  return PadMode::Wrap;
}

}  // namespace

Outputs pad(const Call& call) {
  const Tensor& x = call.tracked(0);
  const PadMode mode = pad_mode(call);
  const std::vector<int64_t> pads =
      call.version() == 1 ? call.integers("paddings") : list_argument(call, "pads", 1, 11);
  const std::vector<int64_t> named = normalize_axes(
      call.has_input(3) ? list_input(call, 3, "axes") : consecutive(0, x.rank()), x.rank());
  require(pads.size() == 2 * named.size(), "pads must have {}, but is {}",
          counted(2 * std::ssize(named), "value"), pads);
  std::vector<PaddedAxis> axes = unpadded_axes(x.shape());
  for (size_t i = 0; i < named.size(); ++i)
    set_pads(axes[named[i]], pads[i], pads[i + named.size()]);

  if (mode != PadMode::Constant || !(call.has("value") || call.has_input(2))) {
    return {padded(call, std::move(axes), mode, nullptr)};
  }
  const Tensor fill = call.has_input(2) ? call.tracked(2)
                                        : Tensor::of_numbers(x.dtype(), {}, {call.number("value")});
  require(fill.size() == 1, "constant_value must be a scalar, but has shape {}", fill.shape());
  return {padded(call, std::move(axes), mode, &fill)};
}

Outputs center_crop_pad(const Call& call) {
  const Tensor& x = call.tracked(0);
  const Shape lengths = list_input(call, 1, "shape");
  const std::vector<int64_t> named =
      normalize_axes(call.integers_or("axes", consecutive(0, x.rank())), x.rank());
  require(lengths.size() == named.size(), "shape must have {}, but is {}",
          counted(std::ssize(named), "value"), lengths);
  std::vector<PaddedAxis> axes = unpadded_axes(x.shape());
  for (size_t i = 0; i < named.size(); ++i) {
    require(lengths[i] >= 0, "shape must not be negative, but is {}", lengths);
    // Whether it is cropped or padded, the odd cell is at the end.
    const int64_t growth = lengths[i] - x.dim(named[i]);
    set_pads(axes[named[i]], growth / 2, growth - growth / 2);
  }
  return {padded(call, std::move(axes), PadMode::Constant, nullptr)};
}

}  // namespace conformance
