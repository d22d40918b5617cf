#include "backends/cudnn/nvidia/planner.h"

#include <array>
#include <map>

#include "backends/cudnn/nvidia/operation_graph.h"
#include "reference/core/require.h"

namespace conformance::cudnn {
namespace {

// In the form that cuDNN serialises a device in, from the card's published figures.
constexpr std::string_view kH100 = R"({
  "deviceName": "H100", "deviceVer": 900, "driverVer": 13000, "cudaDeviceId": 0, "pciDeviceId": 0,
  "isTccDriver": 0, "supportCoopLaunch": 1, "multiProcessorCount": 132, "warpSize": 32,
  "maxSharedMemoryPerBlock": 49152, "maxSharedMemoryPerBlockOptin": 232448,
  "reservedSharedMemoryPerBlock": 1024, "maxRegistersPerSM": 65536, "regsPerBlock": 65536,
  "maxCtasPerSM": 32, "maxThreadsPerBlock": 1024, "maxThreadsPerSM": 2048,
  "maxBlockSize": [1024, 1024, 64], "maxGridSize": [2147483647, 65535, 65535],
  "totalGlobalMem": 85000000000, "l2CacheSize": 52428800,
  "smClockRateKHz": 1980000, "memClockRateKHz": 2619000
})";

// Some FFT engines ask for more than any card has.
constexpr int64_t kLargestWorkspace = int64_t{4} << 30;

std::string note_name(cudnnBackendNumericalNote_t note) {
  static const std::map<cudnnBackendNumericalNote_t, std::string> names = {
      {CUDNN_NUMERICAL_NOTE_TENSOR_CORE, "tensor_core"},
      {CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS, "down_convert_inputs"},
      {CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION, "reduced_precision_reduction"},
      {CUDNN_NUMERICAL_NOTE_FFT, "fft"},
      {CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC, "nondeterministic"},
      {CUDNN_NUMERICAL_NOTE_WINOGRAD, "winograd"},
      {CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4, "winograd_tile_4x4"},
      {CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6, "winograd_tile_6x6"},
      {CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13, "winograd_tile_13x13"},
      {CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP, "strict_nan_propagation"}};
  const auto found = names.find(note);
  return found != names.end() ? found->second : fmt::format("note_{}", static_cast<int>(note));
}

std::vector<std::string> notes_of(const Descriptor& engine) {
  std::array<cudnnBackendNumericalNote_t, 64> notes{};
  std::vector<std::string> names(engine.get(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                            CUDNN_TYPE_NUMERICAL_NOTE, notes.size(), notes.data()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = note_name(notes[i]);
  return names;
}

Descriptor engine_of(const Descriptor& config) {
  return config.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
}

// Each kind of operation numbers its engines from 0.
std::string engine_name(const Step& step, int64_t index) {
  const auto* convolution = std::get_if<Convolution>(&step.operation);
  if (convolution == nullptr) return fmt::format("resample engine {}", index);
  return fmt::format("{} engine {}", convolution->is_transposed ? "backward-data" : "convolution",
                     index);
}

}  // namespace

Planner::Planner(const Api& api, EnginePolicy policy) : api_(api), policy_(std::move(policy)) {
  if (api.handle() != nullptr) return;
  require<std::runtime_error>(api.version() >= 90800, "--compile-only needs cuDNN 9.8 or later");
  offline_device_ = Descriptor(api, CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR)
                        .set(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR,
                             kH100.size(), kH100.data())
                        .finalize();
}

std::vector<Descriptor> Planner::suggested_configs(const Descriptor& graph) const {
  std::vector<Descriptor> configs;
  // Mode A alone offers nothing for pooling in this layout.
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    Descriptor heuristics(api_, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
    if (offline_device_) heuristics.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, *offline_device_);
    try {
      heuristics.finalize();
      const int64_t count = heuristics.count(CUDNN_ATTR_ENGINEHEUR_RESULTS);
      const std::vector<Descriptor> results = heuristics.parts(
          CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, count);
      configs.insert(configs.end(), results.begin(), results.end());
    } catch (const Unsupported&) {
      continue;
    }
  }
  return configs;
}

Descriptor Planner::default_config(const Descriptor& graph, int64_t index) const {
  Descriptor engine(api_, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  engine.set(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph).set(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, index);
  if (offline_device_) engine.set(CUDNN_ATTR_ENGINE_DEVICEPROP, *offline_device_);
  return Descriptor(api_, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)
      .set(CUDNN_ATTR_ENGINECFG_ENGINE, engine.finalize())
      .finalize();
}

Kernel Planner::plan(const Step& step, const Descriptor& config) const {
  const Descriptor engine = engine_of(config);
  Kernel kernel{.checked = Kernel::Checked::Plan,
                .engine = engine_name(step, engine.integer(CUDNN_ATTR_ENGINE_GLOBAL_INDEX)),
                .notes = notes_of(engine)};
  require<Unsupported>(std::ranges::count(policy_.skipped, kernel.engine) == 0,
                       "{} is in \"skip_engines\"", kernel.engine);
  const DType dtype = step.output.dtype;
  const bool narrows = kernel.has_note("down_convert_inputs");
  if (dtype == DType::Float32 && (narrows || kernel.has_note("tensor_core"))) {
    require<Unsupported>(policy_.tf32, "{} needs \"tf32\"", kernel.engine);
    kernel.notes.emplace_back("tf32");
  }
  require<Unsupported>(dtype != DType::Float64 || !narrows, "{} narrows doubles", kernel.engine);

  Descriptor plan(api_, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  if (offline_device_) {
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, *offline_device_);
  } else {
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, api_.handle());
  }
  try {
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config).finalize();
  } catch (const CudnnError& error) {
    if (is_refusal(error)) throw;
    kernel.failure = error.what();
    return kernel;
  }
  const int64_t workspace = plan.integer(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
  require<Unsupported>(workspace <= kLargestWorkspace, "{} needs over 4 GiB of workspace",
                       kernel.engine);
  kernel.workspace_bytes = workspace;
  kernel.launch = [&api = api_, plan](const Arguments& arguments) {
    execute_plan(api, plan, arguments);
  };
  return kernel;
}

std::vector<Kernel> Planner::kernels_for(const Step& step) const {
  const Descriptor graph = operation_graph(api_, step);
  std::vector<Kernel> kernels;
  std::string first_refusal;
  const auto consider = [&](int64_t index, const std::function<Descriptor()>& config) {
    if (!policy_.all && !kernels.empty()) return;
    if (std::ranges::count(kernels, engine_name(step, index), &Kernel::engine) > 0) return;
    try {
      kernels.push_back(plan(step, config()));
    } catch (const std::runtime_error& refusal) {
      // Whatever the status: in cuDNN 9.10 some engines decline with an internal error.
      if (first_refusal.empty()) first_refusal = refusal.what();
    }
  };
  // An engine runs with the knobs that the heuristics like best, else with its defaults.
  for (const Descriptor& config : suggested_configs(graph)) {
    consider(engine_of(config).integer(CUDNN_ATTR_ENGINE_GLOBAL_INDEX), [&] { return config; });
  }
  const int64_t engines = graph.integer(CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT);
  for (int64_t i = 0; i < engines; ++i) consider(i, [&] { return default_config(graph, i); });
  require<Unsupported>(!kernels.empty(), "none of cuDNN's {} takes it; the first refusal: {}",
                       counted(engines, "engine"), first_refusal);
  return kernels;
}

// The operation itself was accepted, so a bad parameter is one that this engine does not take.
// An engine that is compiled at run time cannot be loaded without a GPU.
bool Planner::is_refusal(const CudnnError& error) const {
  return CUDNN_STATUS_CATEGORY(error.status) == CUDNN_STATUS_BAD_PARAM ||
         (offline_device_ && error.status == CUDNN_STATUS_EXECUTION_FAILED_CUDA_DRIVER);
}

}  // namespace conformance::cudnn
