#include "reference/ops/control/bodies.h"

#include <algorithm>

#include "reference/core/limits.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {
namespace {

constexpr Ambiguity kEmptyScanShape{
    "empty_scan_output_shape",
    "after no iteration, a scan output has only the dimensions that the body declares", true};

bool is_fully_declared(const ValueInfo& output) {
  return output.type.dtype != DType::Undefined && output.type.shape &&
         std::ranges::none_of(*output.type.shape, [](int64_t length) { return length < 0; });
}

}  // namespace

void require_signature(const Graph& graph, std::string_view name, int64_t inputs, int64_t outputs) {
  require(std::ssize(graph.inputs) == inputs, "{} must have {}, not {}", name,
          counted(inputs, "input"), graph.inputs.size());
  require(std::ssize(graph.outputs) == outputs, "{} must have {}, not {}", name,
          counted(outputs, "output"), graph.outputs.size());
}

void require_iterations_within_limit(int64_t count) {
  require_within("loop_iterations", count <= limits().loop_iterations,
                 "the loop runs more than {} times", limits().loop_iterations);
}

ScanOutputs::ScanOutputs(const Call& call, const Graph& body, int64_t first)
    : call_(call), body_(body), first_(first) {
  require(std::ssize(body.outputs) >= first, "the body must have at least {}, not {}",
          counted(first, "output"), body.outputs.size());
  columns_.resize(body.outputs.size() - first);
}

void ScanOutputs::append(const Values& yielded) {
  for (int64_t k = 0; k < size(); ++k) {
    const Tensor& element = yielded[first_ + k].tensor();
    std::vector<Tensor>& column = columns_[k];
    column.push_back(element);
    if (element.dtype() != column[0].dtype() || element.shape() != column[0].shape()) {
      fail("scan output {} changes from {} to {}", k, describe(column[0]), describe(element));
    }
    bytes_ += element.size() * std::max(element_size(element.dtype()), 1);
    require_within("tensor_bytes", bytes_ / size() <= limits().tensor_bytes,
                   "the scan outputs are above the limit");
  }
}

std::vector<Tensor> ScanOutputs::stacked(const std::function<Values()>& trial_inputs) const {
  if (size() > 0 && columns_[0].empty()) return empty_stacks(trial_inputs);
  std::vector<Tensor> stacks;
  for (const std::vector<Tensor>& column : columns_) {
    const Tensor whole = stack(column, 0);
    stacks.push_back(std::ranges::any_of(column, &Tensor::is_random) ? whole.as_random() : whole);
  }
  return stacks;
}

std::vector<Tensor> ScanOutputs::empty_stacks(const std::function<Values()>& trial_inputs) const {
  Values trial;
  std::string why_no_trial;
  if (!std::all_of(body_.outputs.begin() + first_, body_.outputs.end(), is_fully_declared)) {
    try {
      trial = call_.run(body_, trial_inputs());
    } catch (const InvalidModel& error) {
      why_no_trial = error.what();  // such as an index into the empty tensor that ends the loop
    }
  }

  std::vector<Tensor> stacks;
  for (size_t k = first_; k < body_.outputs.size(); ++k) {
    const Type& declared = body_.outputs[k].type;
    DType dtype = declared.dtype;
    Shape shape = declared.shape.value_or(Shape{});
    for (int64_t& length : shape) length = std::max<int64_t>(length, 0);
    if (!trial.empty()) {
      const Tensor& element = trial[k].tensor();
      dtype = element.dtype();
      if (element.shape() != shape && !call_.takes_other_reading(kEmptyScanShape)) {
        shape = element.shape();
      }
    }
    require<Unsupported>(dtype != DType::Undefined,
                         "there is no iteration, and the type of '{}' is not declared: {}",
                         body_.outputs[k].name, why_no_trial);
    shape.insert(shape.begin(), 0);
    stacks.push_back(TensorBuilder(dtype, shape).finish());
  }
  return stacks;
}

}  // namespace conformance
