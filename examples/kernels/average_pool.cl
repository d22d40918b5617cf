// AveragePool in two dimensions, as a user's kernel. It uses only the macros that
// docs/kernels.md lists, so the same file serves the opencl and the cuda backend.

#if X0_RANK != 4
#error UNSUPPORTED: this kernel pools two spatial axes
#endif
#ifndef ATTR_count_include_pad  // version 1 has no such attribute
#define ATTR_count_include_pad 0
#endif

KERNEL void node(PARAMETERS) {
  const i64 i = THREAD_INDEX;
  if (i >= Y0_SIZE) return;

  const i64 in[] = {X0_SHAPE}, out[] = {Y0_SHAPE};
  const i64 window[] = {WINDOW_SHAPE}, stride[] = {WINDOW_STRIDES}, gap[] = {WINDOW_DILATIONS};
  const i64 before[] = {WINDOW_PADS_BEGIN}, after[] = {WINDOW_PADS_END};
  const i64 plane = i / (out[2] * out[3]);
  const i64 top = i / out[3] % out[2] * stride[0] - before[0];
  const i64 left = i % out[3] * stride[1] - before[1];

  X0_VALUE sum = 0;
  i64 inputs = 0, padding = 0;
  for (i64 r = 0; r < window[0]; ++r) {
    for (i64 c = 0; c < window[1]; ++c) {
      const i64 row = top + r * gap[0], column = left + c * gap[1];
      if (row >= 0 && row < in[2] && column >= 0 && column < in[3]) {
        sum += X0_LOAD(x0[(plane * in[2] + row) * in[3] + column]);
        ++inputs;
      } else if (row < in[2] + after[0] && column < in[3] + after[1]) {
        ++padding;  // what ceil_mode pushes further out is not padding, and never counts
      }
    }
  }
  const i64 divisor = inputs + (ATTR_count_include_pad ? padding : 0);
  y0[i] = Y0_STORE(sum / divisor);
}
