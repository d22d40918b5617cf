#include "backends/cudnn/lowering/operators.h"
#include "backends/cudnn/lowering/window_mapping.h"

namespace conformance::cudnn {
namespace {

WindowAttributes attributes_of(const Site& site) {
  return {.kernel_shape = site.integers("kernel_shape"),
          .strides = site.integers("strides"),
          .dilations = site.integers("dilations"),
          .pads = site.integers("pads"),
          .auto_pad = site.text("auto_pad", "NOTSET"),
          .ceil_mode = site.integer("ceil_mode") != 0,
          .count_include_pad = site.integer("count_include_pad") != 0,
          .output_padding = site.integers("output_padding"),
          .output_shape = site.integers("output_shape"),
          .version = site.node().version};
}

Shape spatial(const View& x) {
  require(x.rank() >= 2, "the shape must be [N, C, spatial...], not {}", x.shape);
  return {x.shape.begin() + 2, x.shape.end()};
}

Shape image_shape(int64_t batch, int64_t channels, Shape spatial) {
  spatial.insert(spatial.begin(), {batch, channels});
  return spatial;
}

// One spatial axis becomes two, the form that frameworks use and that all engines take.
Shape lifted(Shape shape, int64_t filler = 1) {
  if (shape.size() == 3) shape.insert(shape.begin() + 2, filler);
  return shape;
}

View lifted(const View& x) { return x.as(lifted(x.shape)); }

Windows lifted(Windows windows) {
  if (windows.sizes.size() > 1) return windows;
  for (Shape* list : {&windows.sizes, &windows.strides, &windows.dilations}) {
    list->insert(list->begin(), 1);
  }
  for (Shape* list : {&windows.pre_pads, &windows.post_pads}) list->insert(list->begin(), 0);
  return windows;
}

View pool(Site& site, View x, const WindowAttributes& attributes) {
  const bool is_max = site.node().op.ends_with("MaxPool");
  const PoolingMapping mapping = (is_max ? map_max_pool : map_average_pool)(spatial(x), attributes);
  if (!mapping.zeros_before.empty()) {
    Shape padded = x.shape;
    for (size_t i = 0; i < mapping.output.size(); ++i) {
      padded[i + 2] += mapping.zeros_before[i] + mapping.zeros_after[i];
    }
    const Index corner = lifted(image_shape(0, 0, mapping.zeros_before), 0);
    x = site.emit(ZeroPad{corner}, {lifted(x)}, lifted(padded));
  }
  const Shape shape = image_shape(x.shape[0], x.shape[1], mapping.output);
  const Resample resample{mapping.resample.mode, lifted(mapping.resample.windows)};
  return site.emit(resample, {lifted(x)}, lifted(shape)).as(shape);
}

}  // namespace

View lower_pool(Site& site) {
  require<Unsupported>(!site.wants_more_outputs(), "cuDNN's pooling gives no ONNX Indices");
  return pool(site, site.input(0), attributes_of(site));
}

View lower_global_pool(Site& site) {
  const View& x = site.input(0);
  Shape window = spatial(x);
  const Shape shape = image_shape(x.shape[0], x.shape[1], Shape(window.size(), 1));
  if (window.empty() || window.size() > 3) window = {element_count(window)};
  const View image = x.as(image_shape(x.shape[0], x.shape[1], window));
  return pool(site, image, {.kernel_shape = window}).as(shape);
}

View lower_convolution(Site& site) {
  const View& x = site.input(0);
  const View& w = site.input(1);
  WindowAttributes attributes = attributes_of(site);
  attributes.kernel_shape = spatial(w);
  require(w.rank() == x.rank(), "X {} and W {} must have the same rank", x.shape, w.shape);

  const bool is_transposed = site.node().op == "ConvTranspose";
  const int64_t groups = site.integer("group", 1);
  require(groups > 0 && w.shape[0] % groups == 0 &&
              x.shape[1] == (is_transposed ? w.shape[0] : w.shape[1] * groups),
          "W {} does not fit X {} in {}", w.shape, x.shape, counted(groups, "group"));
  const int64_t maps = is_transposed ? w.shape[1] * groups : w.shape[0];

  const WindowMapping mapping =
      (is_transposed ? map_conv_transpose : map_conv)(spatial(x), attributes);
  const Shape shape = image_shape(x.shape[0], maps, mapping.output);
  const Convolution convolution{lifted(mapping.windows), is_transposed};
  View y = site.emit(convolution, {lifted(x), lifted(w)}, lifted(shape)).as(shape);
  if (!site.has_input(2)) return y;

  const View& bias = site.input(2);
  require(bias.shape == Shape{maps}, "the bias must have shape [{}], not {}", maps, bias.shape);
  const Shape per_map = image_shape(1, maps, Shape(mapping.output.size(), 1));
  return combine(site, {OpTensor::Mode::Add}, y, bias.as(per_map));
}

}  // namespace conformance::cudnn
