#pragma once

#include <string>

namespace conformance::kernels {

// Kernels are written in the C that both languages share. The prelude covers the rest.
enum class Dialect { Cuda, OpenCl };

// Every launch is one-dimensional, in blocks (work-groups) of this many threads.
inline constexpr int kGroupSize = 64;

// What comes before the kernels of every program. It includes no header.
std::string prelude(Dialect dialect);

// ".cu" or ".cl"
std::string source_extension(Dialect dialect);

}  // namespace conformance::kernels
