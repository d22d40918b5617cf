#include "backends/onnxruntime/session_options.h"

#include <algorithm>
#include <cctype>

#include "reference/core/require.h"

namespace conformance::onnxruntime {
namespace {

GraphOptimizationLevel optimization_level(const std::string& name) {
  if (name == "none") return ORT_DISABLE_ALL;
  if (name == "basic") return ORT_ENABLE_BASIC;
  return name == "extended" ? ORT_ENABLE_EXTENDED : ORT_ENABLE_ALL;
}

// "CUDAExecutionProvider" and "CUDA" both give "cuda".
std::string short_name(std::string provider) {
  provider = provider.substr(0, provider.find("ExecutionProvider"));
  std::ranges::transform(provider, provider.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return provider;
}

std::string available_providers(const Library& ort) {
  char** names = nullptr;
  int count = 0;
  ort.check(ort->GetAvailableProviders(&names, &count));
  std::string list = join({names, names + count}, ", ");
  ort.check(ort->ReleaseAvailableProviders(names, count));
  return list;
}

void append_provider(const Library& ort, OrtSessionOptions* session, const std::string& provider,
                     const protocol::Details& settings) {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  if (short_name(provider) == "cuda") {
    OrtCUDAProviderOptionsV2* cuda = nullptr;
    ort.check(ort->CreateCUDAProviderOptions(&cuda));
    const Owned<OrtCUDAProviderOptionsV2> owned(cuda, ort->ReleaseCUDAProviderOptions);
    ort.check(ort->UpdateCUDAProviderOptions(cuda, keys.data(), values.data(), keys.size()));
    ort.check(ort->SessionOptionsAppendExecutionProvider_CUDA_V2(session, cuda));
  } else if (short_name(provider) == "tensorrt") {
    OrtTensorRTProviderOptionsV2* tensorrt = nullptr;
    ort.check(ort->CreateTensorRTProviderOptions(&tensorrt));
    const Owned<OrtTensorRTProviderOptionsV2> owned(tensorrt, ort->ReleaseTensorRTProviderOptions);
    ort.check(
        ort->UpdateTensorRTProviderOptions(tensorrt, keys.data(), values.data(), keys.size()));
    ort.check(ort->SessionOptionsAppendExecutionProvider_TensorRT_V2(session, tensorrt));
  } else {
    ort.check(ort->SessionOptionsAppendExecutionProvider(session, provider.c_str(), keys.data(),
                                                         values.data(), keys.size()));
  }
}

}  // namespace

Owned<OrtSessionOptions> make_session_options(const Library& ort,
                                              const protocol::Options& options) {
  OrtSessionOptions* session = nullptr;
  ort.check(ort->CreateSessionOptions(&session));
  Owned<OrtSessionOptions> owned(session, ort->ReleaseSessionOptions);
  ort.check(ort->SetSessionGraphOptimizationLevel(
      session, optimization_level(options.text("optimization", "all"))));
  ort.check(ort->SetIntraOpNumThreads(session, static_cast<int>(options.integer("threads", 1))));

  const std::string provider = options.text("provider", "cpu");
  protocol::Details entries = options.table("session_options");
  if (short_name(provider) != "cpu") {
    // A node that quietly ran on the CPU would pass in the provider's name.
    entries.emplace("session.disable_cpu_ep_fallback", "1");
    try {
      append_provider(ort, session, provider, options.table("provider_options"));
    } catch (const std::runtime_error& error) {
      fail<std::runtime_error>(
          "cannot use the provider '{}': {} This library has {}; name one of them, or set "
          "\"library\" to another build",
          provider, error.what(), available_providers(ort));
    }
  }
  for (const auto& [key, value] : entries) {
    ort.check(ort->AddSessionConfigEntry(session, key.c_str(), value.c_str()));
  }
  return owned;
}

}  // namespace conformance::onnxruntime
