#pragma once

#include "reference/ops/nn/conv_geometry.h"
#include "reference/ops/nn/product.h"

namespace conformance {

// A convolution as one matrix product per image and group: feature maps by output positions.
Product conv_product(const ConvGeometry& geometry, const Tensor& x, const Tensor& w);

// Adds one number per feature map, from the input at `index` if the node has it.
void add_conv_bias(const Call& call, int64_t index, Product& product);

Outputs causal_conv_with_state(const Call& call);
// definitions.h has these two as plain loops.
Outputs conv(const Call& call);
Outputs conv_transpose(const Call& call);
Outputs deform_conv(const Call& call);

}  // namespace conformance
