// A whole backend: it runs float32 Relu, and declines everything else. See docs/protocol.md.

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

using Json = nlohmann::json;
using Parts = std::vector<std::string>;

FILE* const from_runner = fdopen(3, "rb");
FILE* const to_runner = fdopen(3, "wb");

std::string read_bytes(size_t size) {
  std::string bytes(size, '\0');
  if (fread(bytes.data(), 1, size, from_runner) != size) std::exit(0);  // the run is over
  return bytes;
}

uint32_t read_count() {
  uint32_t count = 0;
  std::memcpy(&count, read_bytes(sizeof count).data(), sizeof count);
  return count;
}

Parts receive() {
  if (read_bytes(4) != "CNFM") std::exit(1);
  Parts parts(read_count());
  for (std::string& part : parts) part = read_bytes(read_count());
  return parts;
}

void send(const Json& header, Parts parts = {}) {
  const auto write_count = [](uint32_t count) { fwrite(&count, sizeof count, 1, to_runner); };
  parts.insert(parts.begin(), header.dump());
  fputs("CNFM", to_runner);
  write_count(parts.size());
  for (const std::string& part : parts) {
    write_count(part.size());
    fwrite(part.data(), 1, part.size(), to_runner);
  }
  fflush(to_runner);
}

std::string relu(const std::string& input) {
  onnx::TensorProto tensor;
  if (!tensor.ParseFromString(input)) std::exit(1);
  std::string& bytes = *tensor.mutable_raw_data();
  for (size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    float x = 0;
    std::memcpy(&x, &bytes[at], sizeof x);
    if (x < 0) std::memset(&bytes[at], 0, sizeof x);
  }
  return tensor.SerializeAsString();
}

// `parts` holds the header, the model, and then each data set's inputs.
Json run_case(const Json& request, const Parts& parts, Parts& outputs) {
  onnx::ModelProto model;
  if (!model.ParseFromString(parts[1]) || model.graph().node_size() != 1 ||
      model.graph().node(0).op_type() != "Relu" || request["inputs"].size() != 1 ||
      request["inputs"][0].value("dtype", "") != "float") {
    return {{"status", "unsupported"}, {"message", "only float32 Relu is implemented"}};
  }
  if (request["compile_only"] == true) return {{"status", "compiled"}};
  Json kinds = Json::array();
  for (size_t i = 2; i < parts.size(); ++i) {
    outputs.push_back(relu(parts[i]));
    kinds.push_back(Json::array({"tensor"}));
  }
  return {{"status", "ok"}, {"outputs", kinds}};
}

int main(int /*argc*/, char** argv) {
  if (from_runner == nullptr) return 2;  // not started by the runner
  receive();                             // the hello, which holds the config's options
  send({{"type", "ready"}, {"protocol", 1}, {"version", "1.0"}, {"files", {argv[0]}}});
  while (true) {
    const Parts parts = receive();
    const Json request = Json::parse(parts[0]);
    Parts outputs;
    const Json outcome = run_case(request, parts, outputs);
    send({{"type", "reply"}, {"id", request["id"]}, {"outcomes", Json::array({outcome})}}, outputs);
  }
}
