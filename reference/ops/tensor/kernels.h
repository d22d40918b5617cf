#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

// creation.cpp
Outputs constant(const Call& call);
Outputs constant_of_shape(const Call& call);
Outputs eye_like(const Call& call);
Outputs one_hot(const Call& call);
Outputs range(const Call& call);

// gather.cpp
Outputs compress(const Call& call);
Outputs gather(const Call& call);
Outputs gather_elements(const Call& call);
Outputs gather_nd(const Call& call);

// layout.cpp
Outputs concat_inputs(const Call& call);
Outputs depth_to_space(const Call& call);
Outputs expand(const Call& call);
Outputs reverse_sequence(const Call& call);
Outputs slice(const Call& call);
Outputs space_to_depth(const Call& call);
Outputs split(const Call& call);
Outputs tile(const Call& call);
Outputs transpose_input(const Call& call);
Outputs trilu(const Call& call);

// pad.cpp
Outputs center_crop_pad(const Call& call);
Outputs pad(const Call& call);

// scatter.cpp
Outputs col2im(const Call& call);
Outputs scatter_elements(const Call& call);
Outputs scatter_nd(const Call& call);
Outputs tensor_scatter(const Call& call);

// search.cpp
Outputs non_zero(const Call& call);
Outputs unique(const Call& call);

// shapes.cpp
Outputs flatten(const Call& call);
Outputs identity(const Call& call);
Outputs reshape(const Call& call);
Outputs shape_of_input(const Call& call);
Outputs size_of_input(const Call& call);
Outputs squeeze(const Call& call);
Outputs unsqueeze(const Call& call);

}  // namespace conformance
