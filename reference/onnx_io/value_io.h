#pragma once

#include <string>
#include <string_view>

#include "reference/core/graph.h"
#include "reference/onnx_io/files.h"

namespace conformance {

class Folder;

// Parses a TensorProto, SequenceProto, OptionalProto or MapProto. The bytes do not say which, so
// `declared` must; without a kind it means a tensor. External data is read from `folder`.
Value parse_value(std::string_view bytes, const Type& declared, const fs::path& folder = {});

// The same, but a large tensor takes over the memory of `bytes`.
Value take_value(std::string bytes, const Type& declared, const fs::path& folder = {});

std::string serialize_value(const Value& value, std::string_view name = {});

// A .npy file by its extension, else a proto. Errors name the file.
Value read_value_file(const fs::path& path, const Type& declared);
void write_value_file(const fs::path& path, const Value& value, std::string_view name = {});

// Reads files as the inputs or outputs that a graph declares. Extra ones are read as tensors.
Values read_value_files(const std::vector<fs::path>& files, const std::vector<ValueInfo>& declared);

// The same for the numbered_value_files of a folder.
Values read_numbered_values(const Folder& folder, std::string_view prefix,
                            const std::vector<ValueInfo>& declared);

}  // namespace conformance
