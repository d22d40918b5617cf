#pragma once

// From the attributes of ONNX's pooling and convolution to cuDNN's parameters. Pure functions,
// which throw Unsupported for what cuDNN cannot express and InvalidModel for what ONNX forbids.

#include <string>

#include "backends/cudnn/lowering/program.h"

namespace conformance::cudnn {

// As in the model: an empty list stands for the default.
struct WindowAttributes {
  Shape kernel_shape;
  Shape strides;
  Shape dilations;
  Shape pads;
  std::string auto_pad = "NOTSET";
  bool ceil_mode = false;
  bool count_include_pad = false;
  Shape output_padding;
  Shape output_shape;
  int version = 22;
};

// All shapes here are spatial: without the batch and the channels.
struct WindowMapping {
  Windows windows;
  Shape output;
};

struct PoolingMapping {
  // Zeros to put around the input first. Both are empty if none are needed.
  Shape zeros_before;
  Shape zeros_after;
  Resample resample;
  Shape output;
};

PoolingMapping map_max_pool(const Shape& input, const WindowAttributes& attributes);
PoolingMapping map_average_pool(const Shape& input, const WindowAttributes& attributes);
WindowMapping map_conv(const Shape& input, const WindowAttributes& attributes);
WindowMapping map_conv_transpose(const Shape& input, const WindowAttributes& attributes);

}  // namespace conformance::cudnn
