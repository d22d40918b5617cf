#include "reference/ops/nn/definitions.h"

#include "reference/geometry/broadcast.h"
#include "reference/numeric/arithmetic.h"
#include "reference/ops/nn/conv_geometry.h"

namespace conformance::definitions {
namespace {

Real at(const Tensor& x, const Index& index) { return x.real(offset_of(index, x.shape())); }

// Y[n, m, o...] = B[m] + the sum of a term for each of the channels c of a group and the taps k.
Tensor convolve(
    const Call& call, const ConvGeometry& geometry,
    const std::function<void(const Index& y, int64_t c, const Index& k, Sum&)>& add_term) {
  const Shape& w = call.tensor(1).shape();
  const Shape kernel(w.begin() + 2, w.end());
  TensorBuilder y(call.tensor(0).dtype(), geometry.output_shape());
  for (int64_t i = 0; i < y.size(); ++i) {
    const Index index = index_of(i, y.shape());
    Sum sum(call.precision());
    for (int64_t c = 0; c < geometry.window.channels / geometry.groups; ++c) {
      for (int64_t k = 0; k < element_count(kernel); ++k)
        add_term(index, c, index_of(k, kernel), sum);
    }
    if (call.has_input(2)) sum.add(call.tensor(2).real(index[1]));
    y.set(i, sum.total());
  }
  return std::move(y).finish();
}

}  // namespace

// The terms are X[n, c, o * stride + k * dilation - pad] * W[m, c, k], with zeros as padding.
Outputs conv(const Call& call) {
  const Tensor& x = call.tensor(0);
  const Tensor& w = call.tensor(1);
  const ConvGeometry geometry = conv_geometry(call, x.shape(), w.shape());
  return {convolve(call, geometry, [&](const Index& y, int64_t c, const Index& k, Sum& sum) {
    const int64_t group = y[1] / (geometry.maps / geometry.groups);
    Index in_x = {y[0], group * w.dim(1) + c};
    Index in_w = {y[1], c};
    bool is_padding = false;
    for (size_t d = 0; d < k.size(); ++d) {
      const WindowAxis& axis = geometry.window.axes[d];
      in_x.push_back(y[2 + d] * axis.stride + k[d] * axis.dilation - axis.pad_begin);
      in_w.push_back(k[d]);
      is_padding = is_padding || in_x.back() < 0 || in_x.back() >= axis.input;
    }
    sum.add((is_padding ? Real(0) : at(x, in_x)) * at(w, in_w));
  })};
}

// The terms are X[n, c, i] * W[c, m, k], wherever i * stride + k * dilation - pad = o.
Outputs conv_transpose(const Call& call) {
  const Tensor& x = call.tensor(0);
  const Tensor& w = call.tensor(1);
  const ConvGeometry geometry = conv_transpose_geometry(call, x.shape(), w.shape());
  return {convolve(call, geometry, [&](const Index& y, int64_t c, const Index& k, Sum& sum) {
    const int64_t channel = y[1] / w.dim(1) * (x.dim(1) / geometry.groups) + c;
    Index in_x = {y[0], channel};
    Index in_w = {channel, y[1] % w.dim(1)};
    for (size_t d = 0; d < k.size(); ++d) {
      const WindowAxis& axis = geometry.window.axes[d];
      const int64_t strides = y[2 + d] + axis.pad_begin - k[d] * axis.dilation;
      if (strides < 0 || strides % axis.stride != 0 || strides / axis.stride >= axis.input) return;
      in_x.push_back(strides / axis.stride);
      in_w.push_back(k[d]);
    }
    sum.add(at(x, in_x) * at(w, in_w));
  })};
}

// Y[..., i, j] = the sum over k of A[..., i, k] * B[..., k, j]. The leading axes broadcast. A
// vector A is a row and a vector B a column, and the result lacks that axis.
Outputs matmul(const Call& call) {
  const Tensor& left = call.tensor(0);
  const Tensor& right = call.tensor(1);
  const Tensor a = left.rank() == 1 ? left.reshaped({1, left.size()}) : left;
  const Tensor b = right.rank() == 1 ? right.reshaped({right.size(), 1}) : right;
  const int64_t rows = a.dim(-2), depth = a.dim(-1), columns = b.dim(-1);
  const Shape a_batch(a.shape().begin(), a.shape().end() - 2);
  const Shape b_batch(b.shape().begin(), b.shape().end() - 2);
  Shape shape = broadcast_shapes(a_batch, b_batch);
  const Broadcast a_matrix(a_batch, shape);
  const Broadcast b_matrix(b_batch, shape);
  if (left.rank() > 1) shape.push_back(rows);
  if (right.rank() > 1) shape.push_back(columns);

  TensorBuilder y(a.dtype(), shape);
  for (int64_t offset = 0; offset < y.size(); ++offset) {
    const int64_t n = offset / (rows * columns), i = offset / columns % rows, j = offset % columns;
    Sum sum(call.precision());
    for (int64_t k = 0; k < depth; ++k) {
      sum.add(a.real((a_matrix(n) * rows + i) * depth + k) *
              b.real((b_matrix(n) * depth + k) * columns + j));
    }
    y.set(offset, sum.total());
  }
  return {std::move(y).finish()};
}

}  // namespace conformance::definitions
