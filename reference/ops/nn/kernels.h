#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs attention(const Call& call);
Outputs batch_normalization(const Call& call);
Outputs conv_integer(const Call& call);
Outputs determinant(const Call& call);
Outputs einsum(const Call& call);
Outputs flex_attention(const Call& call);
Outputs group_normalization(const Call& call);
Outputs gru(const Call& call);
Outputs instance_normalization(const Call& call);
Outputs layer_normalization(const Call& call);
Outputs linear_attention(const Call& call);
Outputs local_response_normalization(const Call& call);
Outputs lp_normalization(const Call& call);
Outputs lstm(const Call& call);
Outputs matmul_integer(const Call& call);
Outputs mean_variance_normalization(const Call& call);
Outputs negative_log_likelihood_loss(const Call& call);
Outputs qlinear_conv(const Call& call);
Outputs qlinear_matmul(const Call& call);
Outputs rms_normalization(const Call& call);
Outputs rnn(const Call& call);
Outputs rotary_embedding(const Call& call);
Outputs softmax_cross_entropy_loss(const Call& call);

}  // namespace conformance
