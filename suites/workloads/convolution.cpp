#include "suites/workloads/workload.h"
#include "support/text.h"

namespace conformance {
namespace {

// A square convolution that is padded as in ResNet.
struct Layer {
  int64_t side;
  int64_t channels;
  int64_t maps;
  int64_t kernel;
  int64_t stride;

  Shape input() const { return {1, channels, side, side}; }
  Shape weights() const { return {maps, channels, kernel, kernel}; }
  Shape output() const { return {1, maps, side / stride, side / stride}; }
  std::string conv() const {
    return fmt::format("Conv <pads = {}, strides = {}>", Shape(4, kernel / 2), Shape(2, stride));
  }
};

Workload resnet_conv(const Layer& layer) {
  return {.name = fmt::format("resnet_conv{}x{}_s{}_c{}_m{}_hw{}", layer.kernel, layer.kernel,
                              layer.stride, layer.channels, layer.maps, layer.side),
          .inputs = {{"x", layer.input()}},
          .weights = {{"w", layer.weights()}, {"b", {layer.maps}}},
          .outputs = {{"y", layer.output()}},
          .nodes = fmt::format("y = {} (x, w, b)", layer.conv())};
}

// Appends a convolution and the batch normalization that optimisers fold into it.
void add_normalized_conv(const Layer& layer, const std::string& from, const std::string& to,
                         Workload& workload) {
  const int64_t fan_in = layer.channels * layer.kernel * layer.kernel;
  workload.weights.insert(workload.weights.end(),
                          {{.name = to + "_w", .shape = layer.weights(), .fan_in = fan_in},
                           {to + "_scale", {layer.maps}, 0.5, 1.5},
                           {to + "_shift", {layer.maps}, -0.5, 0.5},
                           {to + "_mean", {layer.maps}, -0.5, 0.5},
                           {to + "_variance", {layer.maps}, 0.5, 1.5}});
  workload.nodes += fmt::format(
      "{0}_conv = {1} ({2}, {0}_w)\n"
      "{0} = BatchNormalization ({0}_conv, {0}_scale, {0}_shift, {0}_mean, {0}_variance)\n",
      to, layer.conv(), from);
}

Workload resnet_stem() {
  const Layer layer{224, 3, 64, 7, 2};
  Workload workload{
      .name = "resnet_stem", .inputs = {{"x", layer.input()}}, .outputs = {{"y", {1, 64, 56, 56}}}};
  add_normalized_conv(layer, "x", "normal", workload);
  workload.nodes += R"(
    active = Relu (normal)
    y = MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], strides = [2, 2]> (active))";
  return workload;
}

Workload resnet_bottleneck() {
  Workload workload{.name = "resnet_bottleneck",
                    .inputs = {{"x", {1, 512, 28, 28}}},
                    .outputs = {{"y", {1, 512, 28, 28}}}};
  add_normalized_conv({28, 512, 128, 1, 1}, "x", "narrow", workload);
  workload.nodes += "narrow_active = Relu (narrow)\n";
  add_normalized_conv({28, 128, 128, 3, 1}, "narrow_active", "middle", workload);
  workload.nodes += "middle_active = Relu (middle)\n";
  add_normalized_conv({28, 128, 512, 1, 1}, "middle_active", "wide", workload);
  workload.nodes += "sum = Add (wide, x)\ny = Relu (sum)";
  return workload;
}

// The noise is an input, so that every engine draws the same sample.
Workload vae(int64_t batch) {
  constexpr int64_t kLatent = 16;
  constexpr int64_t kFeatures = 64 * 7 * 7;
  Workload workload{.name = fmt::format("vae_batch{}", batch),
                    .inputs = {{"image", {batch, 1, 28, 28}, 0, 1}, {"noise", {batch, kLatent}}},
                    .outputs = {{"reconstruction", {batch, 1, 28, 28}},
                                {"mean", {batch, kLatent}},
                                {"log_variance", {batch, kLatent}}},
                    .constants = "float half = {0.5}, int64[4] maps_shape = {-1, 64, 7, 7}",
                    .nodes = R"(
    encoded1 = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (image, encoder1_w, encoder1_b)
    active1 = Relu (encoded1)
    encoded2 = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (active1, encoder2_w, encoder2_b)
    active2 = Relu (encoded2)
    features = Flatten (active2)
    mean = Gemm <transB = 1> (features, mean_w, mean_b)
    log_variance = Gemm <transB = 1> (features, variance_w, variance_b)
    log_deviation = Mul (log_variance, half)
    deviation = Exp (log_deviation)
    offset = Mul (deviation, noise)
    latent = Add (mean, offset)
    widened = Gemm <transB = 1> (latent, widen_w, widen_b)
    active3 = Relu (widened)
    maps = Reshape (active3, maps_shape)
    decoded1 = ConvTranspose <pads = [1, 1, 1, 1], strides = [2, 2], output_padding = [1, 1]>
        (maps, decoder1_w, decoder1_b)
    active4 = Relu (decoded1)
    logits = ConvTranspose <pads = [1, 1, 1, 1], strides = [2, 2], output_padding = [1, 1]>
        (active4, decoder2_w, decoder2_b)
    reconstruction = Sigmoid (logits))"};
  const auto add_layer = [&](const std::string& name, const Shape& shape, int64_t maps) {
    workload.weights.push_back(
        {.name = name + "_w", .shape = shape, .fan_in = element_count(shape) / maps});
    workload.weights.push_back({name + "_b", {maps}, -0.1, 0.1});
  };
  add_layer("encoder1", {32, 1, 3, 3}, 32);
  add_layer("encoder2", {64, 32, 3, 3}, 64);
  add_layer("mean", {kLatent, kFeatures}, kLatent);
  add_layer("variance", {kLatent, kFeatures}, kLatent);
  add_layer("widen", {kFeatures, kLatent}, kFeatures);
  add_layer("decoder1", {64, 32, 3, 3}, 32);
  add_layer("decoder2", {32, 1, 3, 3}, 1);
  return workload;
}

}  // namespace

void add_convolution_workloads(Workloads& all) {
  // From every stage of ResNet-50.
  for (const Layer& layer :
       {Layer{224, 3, 64, 7, 2}, Layer{56, 64, 64, 3, 1}, Layer{56, 64, 256, 1, 1},
        Layer{56, 256, 64, 1, 1}, Layer{56, 128, 128, 3, 2}, Layer{56, 256, 512, 1, 2},
        Layer{28, 128, 128, 3, 1}, Layer{14, 256, 256, 3, 1}, Layer{14, 1024, 256, 1, 1},
        Layer{14, 512, 512, 3, 2}, Layer{7, 512, 512, 3, 1}, Layer{7, 512, 2048, 1, 1}}) {
    all.push_back(resnet_conv(layer));
  }
  all.insert(all.end(), {resnet_stem(), resnet_bottleneck(), vae(1), vae(17)});
}

}  // namespace conformance
