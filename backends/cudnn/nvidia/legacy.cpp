#include "backends/cudnn/nvidia/legacy.h"

#include <map>
#include <memory>

#include "reference/core/require.h"

namespace conformance::cudnn {
namespace {

// Each kind of descriptor has its cudnnCreateKINDDescriptor and cudnnDestroyKINDDescriptor.
template <typename Struct>
std::shared_ptr<Struct> create(const Api& api, std::string_view kind) {
  const auto destroy = api.library().function<cudnnStatus_t(Struct*)>(
      fmt::format("cudnnDestroy{}Descriptor", kind).c_str());
  Struct* raw = nullptr;
  api.call<cudnnStatus_t(Struct**)>(fmt::format("cudnnCreate{}Descriptor", kind).c_str(), &raw);
  return {raw, destroy};
}

// `within` is the shape of the packed tensor that the view is a part of.
std::shared_ptr<cudnnTensorStruct> legacy_tensor(const Api& api, const View& view,
                                                 const Shape& within) {
  const Shape wide_strides = strides_of(within);
  const std::vector<int> dims(view.shape.begin(), view.shape.end());
  const std::vector<int> strides(wide_strides.begin(), wide_strides.end());
  auto descriptor = create<cudnnTensorStruct>(api, "Tensor");
  api.call<decltype(cudnnSetTensorNdDescriptor)>(
      "cudnnSetTensorNdDescriptor", descriptor.get(), data_type(view.dtype),
      static_cast<int>(dims.size()), dims.data(), strides.data());
  return descriptor;
}

// What every call takes. With a second factor of zero, cuDNN does not read the poisoned output.
struct Call {
  Call(const Api& api, const Step& step)
      : api(api),
        step(step),
        one(1, step.output.dtype),
        zero(0, step.output.dtype),
        output(legacy_tensor(api, step.output, step.output.shape)) {
    for (const View& view : step.inputs) inputs.push_back(legacy_tensor(api, view, view.shape));
  }

  cudnnTensorDescriptor_t x(size_t index = 0) const { return inputs[index].get(); }
  cudnnTensorDescriptor_t y() const { return output.get(); }

  const Api& api;
  Step step;
  Factor one;
  Factor zero;
  std::shared_ptr<cudnnTensorStruct> output;
  std::vector<std::shared_ptr<cudnnTensorStruct>> inputs;
};

Kernel kernel_of(const Call& call, const ZeroPad& pad) {
  const View& padded = call.step.output;
  const auto inside = legacy_tensor(call.api, call.step.inputs[0], padded.shape);
  const int64_t offset = offset_of(pad.corner, padded.shape) * element_size(padded.dtype);
  return {.launch = [call, inside, offset](const Arguments& data) {
    const double zero_in_any_type = 0;
    call.api.call<decltype(cudnnSetTensor)>("cudnnSetTensor", call.api.handle(), call.y(),
                                            data.output, &zero_in_any_type);
    call.api.call<decltype(cudnnTransformTensor)>(
        "cudnnTransformTensor", call.api.handle(), call.one.address(), call.x(), data.inputs[0],
        call.zero.address(), inside.get(), static_cast<std::byte*>(data.output) + offset);
  }};
}

Kernel kernel_of(const Call& call, const Softmax& softmax) {
  const cudnnSoftmaxAlgorithm_t algorithm =
      softmax.is_log ? CUDNN_SOFTMAX_LOG : CUDNN_SOFTMAX_ACCURATE;
  return {.launch = [call, algorithm](const Arguments& data) {
    call.api.call<decltype(cudnnSoftmaxForward)>(
        "cudnnSoftmaxForward", call.api.handle(), algorithm, CUDNN_SOFTMAX_MODE_CHANNEL,
        call.one.address(), call.x(), data.inputs[0], call.zero.address(), call.y(), data.output);
  }};
}

Kernel kernel_of(const Call& call, const Activation& activation) {
  using enum Activation::Mode;
  static const std::map<Activation::Mode, cudnnActivationMode_t> modes = {
      {Relu, CUDNN_ACTIVATION_RELU},
      {Sigmoid, CUDNN_ACTIVATION_SIGMOID},
      {Tanh, CUDNN_ACTIVATION_TANH},
      {Elu, CUDNN_ACTIVATION_ELU}};
  const auto descriptor = create<cudnnActivationStruct>(call.api, "Activation");
  call.api.call<decltype(cudnnSetActivationDescriptor)>(
      "cudnnSetActivationDescriptor", descriptor.get(), modes.at(activation.mode),
      CUDNN_PROPAGATE_NAN, activation.coefficient);
  return {.launch = [call, descriptor](const Arguments& data) {
    call.api.call<decltype(cudnnActivationForward)>(
        "cudnnActivationForward", call.api.handle(), descriptor.get(), call.one.address(), call.x(),
        data.inputs[0], call.zero.address(), call.y(), data.output);
  }};
}

Kernel kernel_of(const Call& call, const OpTensor& operation) {
  using enum OpTensor::Mode;
  static const std::map<OpTensor::Mode, cudnnOpTensorOp_t> modes = {{Add, CUDNN_OP_TENSOR_ADD},
                                                                    {Mul, CUDNN_OP_TENSOR_MUL},
                                                                    {Min, CUDNN_OP_TENSOR_MIN},
                                                                    {Max, CUDNN_OP_TENSOR_MAX},
                                                                    {Sqrt, CUDNN_OP_TENSOR_SQRT}};
  const DType dtype = call.step.output.dtype;
  const auto descriptor = create<cudnnOpTensorStruct>(call.api, "OpTensor");
  call.api.call<decltype(cudnnSetOpTensorDescriptor)>("cudnnSetOpTensorDescriptor",
                                                      descriptor.get(), modes.at(operation.mode),
                                                      compute_type(dtype), CUDNN_PROPAGATE_NAN);
  const Factor a_scale(operation.a_scale, dtype);
  const Factor b_scale(operation.b_scale, dtype);
  return {.launch = [call, descriptor, a_scale, b_scale](const Arguments& data) {
    call.api.call<decltype(cudnnOpTensor)>("cudnnOpTensor", call.api.handle(), descriptor.get(),
                                           a_scale.address(), call.x(0), data.inputs[0],
                                           b_scale.address(), call.x(1), data.inputs[1],
                                           call.zero.address(), call.y(), data.output);
  }};
}

Kernel kernel_of(const Call& call, const Reduction& reduction) {
  using enum Reduction::Mode;
  static const std::map<Reduction::Mode, cudnnReduceTensorOp_t> modes = {
      {Sum, CUDNN_REDUCE_TENSOR_ADD},    {Product, CUDNN_REDUCE_TENSOR_MUL},
      {Min, CUDNN_REDUCE_TENSOR_MIN},    {Max, CUDNN_REDUCE_TENSOR_MAX},
      {Mean, CUDNN_REDUCE_TENSOR_AVG},   {Norm1, CUDNN_REDUCE_TENSOR_NORM1},
      {Norm2, CUDNN_REDUCE_TENSOR_NORM2}};
  const auto descriptor = create<cudnnReduceTensorStruct>(call.api, "ReduceTensor");
  call.api.call<decltype(cudnnSetReduceTensorDescriptor)>(
      "cudnnSetReduceTensorDescriptor", descriptor.get(), modes.at(reduction.mode),
      compute_type(call.step.output.dtype), CUDNN_PROPAGATE_NAN, CUDNN_REDUCE_TENSOR_NO_INDICES,
      CUDNN_32BIT_INDICES);
  size_t workspace = 0;
  if (call.api.handle() != nullptr) {
    call.api.call<decltype(cudnnGetReductionWorkspaceSize)>("cudnnGetReductionWorkspaceSize",
                                                            call.api.handle(), descriptor.get(),
                                                            call.x(), call.y(), &workspace);
  }
  return {.workspace_bytes = workspace,
          .launch = [call, descriptor, workspace](const Arguments& data) {
            call.api.call<decltype(cudnnReduceTensor)>(
                "cudnnReduceTensor", call.api.handle(), descriptor.get(), nullptr, size_t{0},
                data.workspace, workspace, call.one.address(), call.x(), data.inputs[0],
                call.zero.address(), call.y(), data.output);
          }};
}

Kernel kernel_of(const Call& call, const BatchNorm& norm) {
  return {.launch = [call, norm](const Arguments& data) {
    call.api.call<decltype(cudnnBatchNormalizationForwardInference)>(
        "cudnnBatchNormalizationForwardInference", call.api.handle(), CUDNN_BATCHNORM_SPATIAL,
        call.one.address(), call.zero.address(), call.x(), data.inputs[0], call.y(), data.output,
        call.x(1), data.inputs[1], data.inputs[2], data.inputs[3], data.inputs[4], norm.epsilon);
  }};
}

Kernel kernel_of(const Call& call, const Lrn& lrn) {
  const auto descriptor = create<cudnnLRNStruct>(call.api, "LRN");
  call.api.call<decltype(cudnnSetLRNDescriptor)>("cudnnSetLRNDescriptor", descriptor.get(),
                                                 static_cast<unsigned>(lrn.size), lrn.alpha,
                                                 lrn.beta, lrn.bias);
  return {.launch = [call, descriptor](const Arguments& data) {
    call.api.call<decltype(cudnnLRNCrossChannelForward)>(
        "cudnnLRNCrossChannelForward", call.api.handle(), descriptor.get(),
        CUDNN_LRN_CROSS_CHANNEL_DIM1, call.one.address(), call.x(), data.inputs[0],
        call.zero.address(), call.y(), data.output);
  }};
}

template <typename Other>
Kernel kernel_of(const Call& call, const Other&) {
  fail<std::logic_error>("{} is no legacy call", call.step.node);
}

}  // namespace

Kernel legacy_kernel(const Api& api, const Step& step) {
  const Call call(api, step);
  return std::visit([&](const auto& operation) { return kernel_of(call, operation); },
                    step.operation);
}

}  // namespace conformance::cudnn
