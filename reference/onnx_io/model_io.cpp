#include "reference/onnx_io/model_io.h"

#include <onnx/checker.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "reference/core/limits.h"
#include "reference/core/require.h"
#include "reference/onnx_io/external_data.h"
#include "reference/onnx_io/graph_conversion.h"
#include "reference/onnx_io/text_format.h"

namespace conformance {
namespace {

class ExternalDataLoader {
 public:
  ExternalDataLoader(const fs::path& folder, const fs::path& file) : folder_(folder), file_(file) {}
  bool found_any() const { return found_any_; }

  void load(onnx::ModelProto& model) {
    if (model.has_graph()) load(*model.mutable_graph());
    for (auto& function : *model.mutable_functions()) {
      load_each(*function.mutable_node());
      load_each(*function.mutable_attribute_proto());
    }
    // We never run these, but a backend must not be handed a way out of the folder.
    for (auto& training : *model.mutable_training_info()) {
      if (training.has_initialization()) load(*training.mutable_initialization());
      if (training.has_algorithm()) load(*training.mutable_algorithm());
    }
  }

 private:
  template <typename List>
  void load_each(List& list) {
    for (auto& item : list) load(item);
  }

  void load(onnx::TensorProto& tensor) {
    found_any_ |= inline_external_data(tensor, folder_, file_);
  }

  void load(onnx::SparseTensorProto& sparse) {
    if (sparse.has_values()) load(*sparse.mutable_values());
    if (sparse.has_indices()) load(*sparse.mutable_indices());
  }

  void load(onnx::AttributeProto& attribute) {
    if (attribute.has_t()) load(*attribute.mutable_t());
    if (attribute.has_sparse_tensor()) load(*attribute.mutable_sparse_tensor());
    if (attribute.has_g()) load(*attribute.mutable_g());
    load_each(*attribute.mutable_tensors());
    load_each(*attribute.mutable_sparse_tensors());
    load_each(*attribute.mutable_graphs());
  }

  void load(onnx::NodeProto& node) { load_each(*node.mutable_attribute()); }

  void load(onnx::GraphProto& graph) {
    load_each(*graph.mutable_initializer());
    load_each(*graph.mutable_sparse_initializer());
    load_each(*graph.mutable_node());
  }

  const fs::path& folder_;
  const fs::path& file_;
  bool found_any_ = false;
};

// How many subgraphs were open where the parser gave up.
int64_t depth_of_last_node(const onnx::GraphProto& graph) {
  if (graph.node().empty() || graph.node().rbegin()->attribute().empty()) return 0;
  const onnx::AttributeProto& last = *graph.node().rbegin()->attribute().rbegin();
  return last.has_g() ? 1 + depth_of_last_node(last.g()) : 0;
}

void parse_model_proto(std::string_view bytes, onnx::ModelProto& proto) {
  try {
    parse_proto(bytes, proto, "model");
  } catch (const InvalidModel&) {
    require_within("graph_nesting", depth_of_last_node(proto.graph()) <= limits().graph_nesting,
                   "graphs nest more than {} deep", limits().graph_nesting);
    throw;
  }
}

// The checker asks for things that engines do not need, and that say nothing about meaning.
void excuse_formalities(onnx::ModelProto& proto) {
  onnx::GraphProto& graph = *proto.mutable_graph();
  if (graph.name().empty()) graph.set_name("graph");
  for (auto* values : {graph.mutable_input(), graph.mutable_output()}) {
    for (onnx::ValueInfoProto& value : *values) {
      if (value.type().has_tensor_type())
        value.mutable_type()->mutable_tensor_type()->mutable_shape();
    }
  }
  proto.set_ir_version(std::min<int64_t>(proto.ir_version(), onnx::IR_VERSION));
}

// The checker refuses operators that it does not know or that are deprecated. The interpreter
// still holds such a model's other nodes to their schemas.
void check(onnx::ModelProto& proto, const Model& model) {
  bool is_checkable = model.beyond_spec.empty();
  for_each_node(model.graph, [&](const Node& node) {
    if (node.schema != nullptr && node.schema->is_deprecated) is_checkable = false;
  });
  if (!is_checkable) return;
  excuse_formalities(proto);
  try {
    onnx::checker::check_model(proto);
  } catch (const std::exception& error) {
    std::string message = error.what();
    std::ranges::replace(message, '\n', ' ');
    fail("{}", message);
  }
}

LoadedModel load_checked(std::string bytes, const fs::path& folder, const fs::path& file) {
  google::protobuf::Arena arena;
  auto& proto = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena);
  parse_model_proto(bytes, proto);
  ExternalDataLoader external(folder, file);
  external.load(proto);
  if (external.found_any()) bytes = proto.ByteSizeLong() < INT_MAX ? proto.SerializeAsString() : "";
  LoadedModel loaded{model_from_proto(proto), std::move(bytes)};
  check(proto, loaded.model);
  return loaded;
}

}  // namespace

LoadedModel load_model_bytes(std::string bytes, const fs::path& folder) {
  return load_checked(std::move(bytes), folder, {});
}

LoadedModel load_model(const fs::path& path) {
  std::string contents = read_proto_file(path);
  try {
    if (path.extension() == kTextExtension) contents = parse_text_case(contents).model_bytes;
    return load_checked(std::move(contents), path.has_parent_path() ? path.parent_path() : ".",
                        path);
  } catch (const InvalidModel& error) {
    fail("{}: {}", path.string(), error.what());
  } catch (const LimitExceeded& error) {
    throw error.in(path);
  }
}

Model parse_model(std::string_view bytes) {
  onnx::ModelProto proto;
  parse_model_proto(bytes, proto);
  return model_from_proto(proto);
}

}  // namespace conformance
