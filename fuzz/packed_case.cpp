#include "fuzz/packed_case.h"

#include <chrono>
#include <utility>

#include "backends/protocol/wire.h"
#include "fuzz/targets.h"
#include "reference/reference.h"
#include "runner/compare/output_windows.h"
#include "runner/compare/pooling_windows.h"
#include "runner/compare/work.h"

namespace conformance::fuzz {
namespace {

// A long run is no fault as long as it keeps asking whether to stop. Nearly all end by the count,
// which unlike the clock is the same on every machine.
constexpr int64_t kMostPolls = 200;
constexpr std::chrono::seconds kLongestRun{3};

protocol::Message parts_of(std::string_view packed) {
  try {
    protocol::MessageReader reader;
    reader.feed(packed);
    return reader.next().value_or(protocol::Message{});
  } catch (const protocol::ProtocolError&) {
    return {};
  }
}

}  // namespace

std::string pack_case(const std::string& model_bytes, const Values& inputs) {
  protocol::Message parts{model_bytes};
  for (const Value& input : inputs) parts.push_back(serialize_value(input));
  return protocol::to_wire(parts);
}

std::optional<Case> unpack_case(std::string_view packed) {
  const protocol::Message parts = parts_of(packed);
  if (parts.empty()) return std::nullopt;
  std::optional<Case> unpacked;
  accepts([&] {
    LoadedModel loaded = load_model_bytes(parts[0]);
    const std::vector<ValueInfo>& declared = loaded.model.graph.inputs;
    require(parts.size() == declared.size() + 1, "the number of inputs differs");
    DataSet data_set{"test_data_set_0"};
    for (size_t i = 0; i < declared.size(); ++i) {
      data_set.inputs.push_back(parse_value(std::string(parts[i + 1]), declared[i].type));
    }
    unpacked = Case{std::move(loaded.model), std::move(loaded.bytes), {std::move(data_set)}};
  });
  return unpacked;
}

bool run_case(const Case& test_case, bool may_be_long) {
  PoolingWindows windows;
  WindowsByOutput output_windows;
  Work work;
  int64_t polls = 0;
  RunOptions options;
  const auto deadline = std::chrono::steady_clock::now() + kLongestRun;
  options.should_stop = [&] {
    return !may_be_long && (++polls > kMostPolls || std::chrono::steady_clock::now() > deadline);
  };
  options.on_node = [&](const Call& call, const Values& outputs) {
    windows.note(call);
    note_output_windows(call, output_windows);
    work.note(call, outputs);
  };
  const auto run = [&] {
    return run_reference(test_case.model, test_case.data_sets[0].inputs, options);
  };
  try {
    return accepts([&] {
      for (const Ambiguity* met : run().ambiguities) options.other_readings.push_back(met->id);
      // Diagnoses run a model again in this way.
      options.bounds = false;
      run();
    });
  } catch (const Cancelled&) {
    return false;
  }
}

}  // namespace conformance::fuzz
