#include "reference/onnx_io/external_data.h"

#include <fstream>

#include "reference/core/limits.h"
#include "reference/core/require.h"
#include "reference/onnx_io/raw_data.h"

namespace conformance {
namespace {

int64_t parse_byte_count(const std::string& key, const std::string& text) {
  const int64_t value = parse_number<int64_t>(text).value_or(-1);
  require(value >= 0, "the external data's {} '{}' is not a number of bytes", key, text);
  return value;
}

bool lies_inside(const fs::path& path, const fs::path& folder) {
  const fs::path inside = path.lexically_relative(folder);
  return !inside.empty() && *inside.begin() != "..";
}

// The cache keeps each file as REPO/blobs/HASH, with a link to it under REPO/snapshots. Only a link
// in the model's own folder counts, so a location cannot name a blob of its choice.
bool is_blob_beside_model(const fs::path& link, const fs::path& root, const fs::path& model) {
  if (model.empty() || !lies_inside(fs::weakly_canonical(link.parent_path()), root)) return false;
  const fs::path blobs = fs::weakly_canonical(model).parent_path();
  return blobs.filename() == "blobs" && fs::weakly_canonical(link).parent_path() == blobs;
}

// Links are followed first, so they cannot lead out of the folder either.
fs::path external_file(const fs::path& folder, const std::string& location, const fs::path& model) {
  require(!folder.empty(), "external data '{}' has no folder to be read from", location);
  require(location.find('\0') == std::string::npos, "an external data location holds a NUL");
  const fs::path relative = fs::path(location).lexically_normal();
  const fs::path root = fs::weakly_canonical(folder);
  const fs::path file = fs::weakly_canonical(root / relative);
  require(!location.empty() && relative.is_relative() &&
              (lies_inside(file, root) || is_blob_beside_model(root / relative, root, model)),
          "external data '{}' lies outside the model's folder", location);
  require(fs::is_regular_file(file), "external data '{}' is missing", location);
  return file;
}

}  // namespace

bool inline_external_data(onnx::TensorProto& proto, const fs::path& folder, const fs::path& model) {
  if (proto.data_location() != onnx::TensorProto::EXTERNAL) return false;
  std::string location;
  int64_t offset = 0;
  int64_t length = 0;
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = parse_byte_count(entry.key(), entry.value());
    if (entry.key() == "length") length = parse_byte_count(entry.key(), entry.value());
  }
  const fs::path path = external_file(folder, location, model);
  // Not the rest of the file, which may hold other tensors.
  if (length == 0) {
    require(proto.data_type() != 0, "the tensor has no element type");
    length = raw_data_size(dtype_from_onnx(proto.data_type()),
                           Shape(proto.dims().begin(), proto.dims().end()));
  }
  require(static_cast<int64_t>(fs::file_size(path)) - offset >= length,
          "external data '{}' is shorter than the {} bytes that '{}' needs from offset {}",
          location, length, proto.name(), offset);
  require_within("tensor_bytes", length <= limits().tensor_bytes,
                 "external data '{}' of {} bytes is above the limit of {} bytes", location, length,
                 limits().tensor_bytes);
  std::string& bytes = *proto.mutable_raw_data();
  bytes.resize(length);
  std::ifstream file(path, std::ios::binary);
  file.seekg(offset).read(bytes.data(), std::ssize(bytes));
  require(file.good(), "external data '{}' cannot be read", location);
  proto.clear_external_data();
  proto.clear_data_location();
  return true;
}

}  // namespace conformance
