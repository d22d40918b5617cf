#include "backends/protocol/messages.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "reference/core/errors.h"
#include "reference/onnx_io/value_io.h"
#include "text/json_file.h"
#include "text/json_writer.h"

namespace conformance::protocol {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;

// In the order of OutcomeKind.
constexpr std::string_view kOutcomeNames[] = {
    "ok", "unsupported", "compiled", "compile_error", "run_error", "crash", "mismatch"};

std::string dump(const Json& header) {
  return header.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Reads a message's header, and turns every way in which it can be broken into a ProtocolError.
template <typename Read>
auto with_header(const Message& message, const Read& read) {
  try {
    require_json_depth(message.at(0), "header");
    return read(Json::parse(message[0]));
  } catch (const std::exception& error) {
    throw ProtocolError(error.what());
  }
}

void expect_type(const Json& header, std::string_view type) {
  require<ProtocolError>(header.at("type") == type, "expected a message of type '", type, "', not ",
                         dump(header.at("type")));
}

void expect_version(const Json& header) {
  require<ProtocolError>(header.at("protocol") == kVersion, "it speaks protocol ",
                         dump(header.at("protocol")), ", but this program speaks protocol ",
                         kVersion);
}

ValueKind kind_from_name(const std::string& name) {
  for (const ValueKind kind : {ValueKind::None, ValueKind::Tensor, ValueKind::Sequence,
                               ValueKind::Optional, ValueKind::Map}) {
    if (name_of(kind) == name) return kind;
  }
  fail<ProtocolError>("'", name, "' is not a kind of value");
}

void write_type_fields(const Type& type, JsonWriter& json) {
  json.key("kind").string(name_of(type.kind));
  if (type.dtype != DType::Undefined) json.key("dtype").string(name_of(type.dtype));
  if (type.shape) json.key("shape").integers(*type.shape);
  if (!type.element) return;
  write_type_fields(*type.element, json.key("element").begin_object());
  json.end_object();
}

Type type_from_json(const Json& json) {
  Type type{.kind = kind_from_name(json.at("kind")),
            .dtype = dtype_from_name(json.value("dtype", ""))};
  if (json.contains("shape")) type.shape = json["shape"].get<Shape>();
  if (json.contains("element"))
    type.element = std::make_shared<Type>(type_from_json(json["element"]));
  return type;
}

void write_infos(const std::vector<ValueInfo>& infos, JsonWriter& json) {
  json.begin_array();
  for (const ValueInfo& info : infos) {
    write_type_fields(info.type, json.begin_object().key("name").string(info.name));
    json.end_object();
  }
  json.end_array();
}

JsonWriter header_of_type(std::string_view type) {
  JsonWriter json;
  json.begin_object().key("type").string(type);
  return json;
}

std::vector<ValueInfo> infos_from_json(const Json& list) {
  std::vector<ValueInfo> infos;
  for (const Json& json : list) infos.push_back({json.at("name"), type_from_json(json)});
  return infos;
}

// Hands out the parts that follow a header.
class Parts {
 public:
  Parts(Message& message, size_t first) : message_(message), next_(first) {}

  Value take(const Type& type) {
    require<ProtocolError>(next_ < message_.size(), "the header lists more values than follow it");
    return take_value(std::move(message_[next_++]), type);
  }

  void expect_end() const {
    require<ProtocolError>(next_ == message_.size(), "more values follow than the header lists");
  }

 private:
  Message& message_;
  size_t next_;
};

// Empty fields are left out.
void write_outcome(const Outcome& outcome, JsonWriter& json, Message& message) {
  json.begin_object().key("status").string(kOutcomeNames[static_cast<int>(outcome.kind)]);
  json.key("outputs").begin_array();
  for (const Values& values : outcome.outputs) {
    json.begin_array();
    for (const Value& value : values) {
      json.string(name_of(value.kind()));
      message.push_back(serialize_value(value));
    }
    json.end_array();
  }
  json.end_array();
  if (!outcome.message.empty()) json.key("message").string(outcome.message);
  if (!outcome.variant.empty()) json.key("variant").string(outcome.variant);
  if (!outcome.stage.empty()) json.key("stage").string(outcome.stage);
  if (outcome.signal != 0) json.key("signal").integer(outcome.signal);
  if (!outcome.flags.empty()) json.key("flags").strings(outcome.flags);
  if (!outcome.details.empty()) json.key("details").table(outcome.details);
  json.end_object();
}

Outcome outcome_from_json(const Json& json, const Request& request, Parts& parts) {
  const std::string status = json.at("status");
  const auto* name = std::ranges::find(kOutcomeNames, status);
  require<ProtocolError>(name != std::end(kOutcomeNames), "a worker cannot report '", status, "'");
  Outcome outcome{.kind = static_cast<OutcomeKind>(name - kOutcomeNames),
                  .message = json.value("message", ""),
                  .variant = json.value("variant", ""),
                  .stage = json.value("stage", ""),
                  .signal = json.value("signal", 0),
                  .flags = json.value("flags", Strings{}),
                  .details = json.value("details", Details{})};
  for (const Strings& kinds : json.value("outputs", std::vector<Strings>{})) {
    Values& values = outcome.outputs.emplace_back();
    for (const std::string& kind : kinds) {
      const size_t index = values.size();
      Type type = index < request.outputs.size() ? request.outputs[index].type : Type{};
      type.kind = kind_from_name(kind);
      values.push_back(parts.take(type));
    }
  }
  return outcome;
}

}  // namespace

Message encode(const Hello& hello) {
  return {dump({{"type", "hello"},
                {"protocol", kVersion},
                {"name", hello.name},
                {"options", Json::parse(hello.options)},
                {"config_folder", hello.config_folder},
                {"compile_only", hello.compile_only}})};
}

Hello decode_hello(const Message& message) {
  return with_header(message, [](const Json& header) {
    expect_type(header, "hello");
    expect_version(header);
    return Hello{header.at("name"), dump(header.at("options")), header.at("config_folder"),
                 header.at("compile_only")};
  });
}

Message encode(const Identity& identity) {
  return {dump({{"type", "ready"},
                {"protocol", kVersion},
                {"version", identity.version},
                {"files", identity.files},
                {"details", identity.details}})};
}

Message encode(const Refusal& refusal) {
  return {dump({{"type", "refusal"}, {"message", refusal.message}})};
}

std::variant<Identity, Refusal> decode_greeting(const Message& message) {
  return with_header(message, [](const Json& header) -> std::variant<Identity, Refusal> {
    if (header.at("type") == "refusal") return Refusal{header.at("message")};
    expect_type(header, "ready");
    expect_version(header);
    return Identity{header.value("version", ""), header.value("files", Strings{}),
                    header.value("details", Details{})};
  });
}

Message encode(const Request& request) {
  Message message(1);
  message.push_back(request.model);  // a braced list would copy it twice
  Strings names;
  for (const DataSet& data_set : request.data_sets) {
    names.push_back(data_set.name);
    for (size_t i = 0; i < data_set.inputs.size(); ++i) {
      message.push_back(serialize_value(data_set.inputs[i], request.inputs.at(i).name));
    }
  }
  JsonWriter json = header_of_type("run");
  json.key("id").integer(request.id);
  json.key("suite").string(request.suite);
  json.key("case").string(request.case_name);
  write_infos(request.inputs, json.key("inputs"));
  write_infos(request.outputs, json.key("outputs"));
  json.key("data_sets").strings(names);
  json.key("compile_only").boolean(request.compile_only);
  json.key("artifacts_folder").string(request.artifacts_folder);
  message[0] = json.end_object().take();
  return message;
}

Request decode_request(Message message) {
  return with_header(message, [&](const Json& header) {
    expect_type(header, "run");
    Request request{.id = header.at("id"),
                    .suite = header.at("suite"),
                    .case_name = header.at("case"),
                    .model = std::move(message.at(1)),
                    .inputs = infos_from_json(header.at("inputs")),
                    .outputs = infos_from_json(header.at("outputs")),
                    .compile_only = header.at("compile_only"),
                    .artifacts_folder = header.at("artifacts_folder")};
    Parts parts(message, 2);
    for (const Json& name : header.at("data_sets")) {
      DataSet& data_set = request.data_sets.emplace_back(DataSet{.name = name});
      for (const ValueInfo& input : request.inputs)
        data_set.inputs.push_back(parts.take(input.type));
    }
    parts.expect_end();
    return request;
  });
}

Message encode(const Stage& stage) {
  return {header_of_type("stage").key("stage").string(stage.name).end_object().take()};
}

Message encode(const Reply& reply) {
  Message message(1);
  JsonWriter json = header_of_type("reply");
  json.key("id").integer(reply.id).key("outcomes").begin_array();
  for (const Outcome& outcome : reply.outcomes) write_outcome(outcome, json, message);
  json.end_array();
  if (!reply.files.empty()) json.key("files").strings(reply.files);
  if (reply.retire) json.key("retire").boolean(true);
  message[0] = json.end_object().take();
  return message;
}

std::variant<Reply, Stage> decode_answer(Message message, const Request& request) {
  return with_header(message, [&](const Json& header) -> std::variant<Reply, Stage> {
    if (header.at("type") == "stage") return Stage{header.at("stage")};
    expect_type(header, "reply");
    require<ProtocolError>(header.at("id") == request.id, "the reply is to another request");
    Reply reply{.id = request.id,
                .files = header.value("files", Strings{}),
                .retire = header.value("retire", false)};
    Parts parts(message, 1);
    for (const Json& json : header.at("outcomes")) {
      Outcome outcome = outcome_from_json(json, request, parts);
      require<ProtocolError>(
          std::ranges::count(reply.outcomes, outcome.variant, &Outcome::variant) == 0,
          "two outcomes have the variant '", outcome.variant, "'");
      reply.outcomes.push_back(std::move(outcome));
    }
    parts.expect_end();
    require<ProtocolError>(!reply.outcomes.empty(), "the reply has no outcome");
    return reply;
  });
}

}  // namespace conformance::protocol
