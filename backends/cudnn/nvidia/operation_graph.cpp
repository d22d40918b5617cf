#include "backends/cudnn/nvidia/operation_graph.h"

#include <numeric>

namespace conformance::cudnn {
namespace {

// The output's tensor has id 1, and the inputs follow.
constexpr int64_t kOutputId = 1;
constexpr int64_t kAlignment = 16;

Descriptor graph_tensor(const Api& api, const View& view, int64_t id) {
  return Descriptor(api, CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, data_type(view.dtype))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, view.shape)
      .set(CUDNN_ATTR_TENSOR_STRIDES, strides_of(view.shape))
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, id)
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, kAlignment)
      .finalize();
}

Descriptor convolution_operation(const Api& api, const Step& step, const Convolution& convolution) {
  const DType dtype = step.output.dtype;
  const Windows& windows = convolution.windows;
  const Descriptor parameters =
      Descriptor(api, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, compute_type(dtype))
          .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
               CUDNN_CROSS_CORRELATION)
          .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, std::ssize(windows.sizes))
          .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, windows.pre_pads)
          .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, windows.post_pads)
          .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, windows.dilations)
          .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, windows.strides)
          .finalize();
  const Descriptor output = graph_tensor(api, step.output, kOutputId);
  const Descriptor input = graph_tensor(api, step.inputs[0], kOutputId + 1);
  const Descriptor filter = graph_tensor(api, step.inputs[1], kOutputId + 2);
  const Factor one(1, dtype);
  const Factor zero(0, dtype);
  const Descriptor::Type factor = dtype == DType::Float64 ? CUDNN_TYPE_DOUBLE : CUDNN_TYPE_FLOAT;

  if (convolution.is_transposed) {
    return Descriptor(api, CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC, parameters)
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, input)
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W, filter)
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, output)
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA, factor, 1, one.address())
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA, factor, 1, zero.address())
        .finalize();
  }
  return Descriptor(api, CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, parameters)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, input)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, filter)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, output)
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, factor, 1, one.address())
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, factor, 1, zero.address())
      .finalize();
}

cudnnResampleMode_t resample_mode(Resample::Mode mode) {
  if (mode == Resample::Mode::Max) return CUDNN_RESAMPLE_MAXPOOL;
  return mode == Resample::Mode::AverageIncludingPads ? CUDNN_RESAMPLE_AVGPOOL_INCLUDE_PADDING
                                                      : CUDNN_RESAMPLE_AVGPOOL_EXCLUDE_PADDING;
}

Descriptor resample_operation(const Api& api, const Step& step, const Resample& resample) {
  const Windows& windows = resample.windows;
  const cudnnPaddingMode_t padding =
      resample.mode == Resample::Mode::Max ? CUDNN_NEG_INF_PAD : CUDNN_ZERO_PAD;
  Descriptor parameters(api, CUDNN_BACKEND_RESAMPLE_DESCRIPTOR);
  parameters.set(CUDNN_ATTR_RESAMPLE_MODE, CUDNN_TYPE_RESAMPLE_MODE, resample_mode(resample.mode))
      .set(CUDNN_ATTR_RESAMPLE_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, compute_type(step.output.dtype))
      .set(CUDNN_ATTR_RESAMPLE_NAN_PROPAGATION, CUDNN_TYPE_NAN_PROPOGATION, CUDNN_PROPAGATE_NAN)
      .set(CUDNN_ATTR_RESAMPLE_PADDING_MODE, CUDNN_TYPE_PADDING_MODE, padding)
      .set(CUDNN_ATTR_RESAMPLE_SPATIAL_DIMS, std::ssize(windows.sizes));
  const auto set_fractions = [&](Descriptor::Name name, const Shape& values) {
    std::vector<cudnnFraction_t> fractions;
    for (const int64_t value : values) fractions.push_back({value, 1});
    parameters.set(name, CUDNN_TYPE_FRACTION, std::ssize(fractions), fractions.data());
  };
  set_fractions(CUDNN_ATTR_RESAMPLE_WINDOW_DIMS, windows.sizes);
  set_fractions(CUDNN_ATTR_RESAMPLE_STRIDES, windows.strides);
  set_fractions(CUDNN_ATTR_RESAMPLE_PRE_PADDINGS, windows.pre_pads);
  set_fractions(CUDNN_ATTR_RESAMPLE_POST_PADDINGS, windows.post_pads);

  return Descriptor(api, CUDNN_BACKEND_OPERATION_RESAMPLE_FWD_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_DESC, parameters.finalize())
      .set(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_XDESC,
           graph_tensor(api, step.inputs[0], kOutputId + 1))
      .set(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_YDESC, graph_tensor(api, step.output, kOutputId))
      .finalize();
}

}  // namespace

Descriptor operation_graph(const Api& api, const Step& step) {
  const auto* convolution = std::get_if<Convolution>(&step.operation);
  Descriptor graph(api, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  graph.set(CUDNN_ATTR_OPERATIONGRAPH_OPS,
            convolution != nullptr
                ? convolution_operation(api, step, *convolution)
                : resample_operation(api, step, std::get<Resample>(step.operation)));
  if (api.handle() != nullptr)
    graph.set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, api.handle());
  return graph.finalize();
}

void execute_plan(const Api& api, const Descriptor& plan, const Arguments& arguments) {
  std::vector<void*> pointers = {arguments.output};
  pointers.insert(pointers.end(), arguments.inputs.begin(), arguments.inputs.end());
  std::vector<int64_t> ids(pointers.size());
  std::iota(ids.begin(), ids.end(), kOutputId);
  const Descriptor pack =
      Descriptor(api, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
          .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
          .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, std::ssize(pointers),
               static_cast<const void*>(pointers.data()))
          .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, arguments.workspace)
          .finalize();
  api.call<decltype(cudnnBackendExecute)>("cudnnBackendExecute", api.handle(), plan.raw(),
                                          pack.raw());
}

}  // namespace conformance::cudnn
