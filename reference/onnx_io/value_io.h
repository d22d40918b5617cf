#pragma once

#include <string>
#include <string_view>

#include "reference/core/graph.h"
#include "support/files.h"

namespace conformance {

// Parses a TensorProto, SequenceProto, OptionalProto or MapProto. The bytes do not say which, so
// `declared` must; without a kind it means a tensor. External data is read from `folder`.
// `bytes` are freed as early as they can be, so that a large tensor is held twice at most.
Value parse_value(std::string bytes, const Type& declared, const fs::path& folder = {});

std::string serialize_value(const Value& value, std::string_view name = {});

// A .npy file by its extension, else a proto. Errors name the file.
Value read_value_file(const fs::path& path, const Type& declared);
void write_value_file(const fs::path& path, const Value& value, std::string_view name = {});

// Reads files as the inputs or outputs that a graph declares. Extra ones are read as tensors.
Values read_value_files(const std::vector<fs::path>& files, const std::vector<ValueInfo>& declared);

// The same for the files PREFIX_0.pb, PREFIX_1.pb and so on (or .npy) of a folder. One that
// carries a declared name is bound by it, whatever its number.
// Throws InvalidModel if a number is missing or repeated.
Values read_numbered_values(const Listing& folder, std::string_view prefix,
                            const std::vector<ValueInfo>& declared);

// Whether that reads this file.
bool is_numbered_file(const fs::path& path, std::string_view prefix);

}  // namespace conformance
