#pragma once

// Copies that give the source's memory back to the system as they go, so that a large buffer is
// never held twice. What the source holds afterwards is unspecified.

#include <span>
#include <string>

namespace conformance {

void move_bytes(std::span<char> source, std::byte* destination);

// `destination` should have the capacity already.
void append_moving(std::string& destination, std::span<char> source);

}  // namespace conformance
