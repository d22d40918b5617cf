#pragma once

// Each function adds the steps of one node and returns its output.

#include "backends/cudnn/lowering/site.h"

namespace conformance::cudnn {

// windowed.cpp
View lower_pool(Site& site);
View lower_global_pool(Site& site);
View lower_convolution(Site& site);

// elementwise.cpp
View lower_arithmetic(Site& site);
View lower_activation(Site& site);
View lower_leaky_relu(Site& site);
View lower_clip(Site& site);
View lower_sqrt(Site& site);
View lower_reduction(Site& site);

// matrix.cpp
View lower_gemm(Site& site);
View lower_matmul(Site& site);

// normalization.cpp
View lower_softmax(Site& site);
View lower_batch_normalization(Site& site);
View lower_lrn(Site& site);

// reshaping.cpp: these add no step, and let graphs connect the others.
View lower_constant(Site& site);
View lower_identity(Site& site);
View lower_reshape(Site& site);
View lower_flatten(Site& site);
View lower_squeeze(Site& site);
View lower_unsqueeze(Site& site);

// For the operators that are made of several steps.
Shape broadcast_shape(const Shape& a, const Shape& b);
View expand(Site& site, const View& x, const Shape& shape);
// With NumPy's broadcasting on both sides.
View combine(Site& site, OpTensor operation, const View& a, const View& b);

}  // namespace conformance::cudnn
