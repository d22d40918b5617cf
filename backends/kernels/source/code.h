#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace conformance::kernels {

// Source text for a kernel. Numbers convert to it, so that either can fill a pattern.
struct Piece {
  Piece(std::string source) : text(std::move(source)) {}
  Piece(std::string_view source) : text(source) {}
  Piece(const char* source) : text(source) {}
  Piece(int64_t number);
  Piece(int number) : Piece(int64_t{number}) {}
  Piece(size_t number) : Piece(static_cast<int64_t>(number)) {}

  std::string text;
};

// Replaces $0 to $9 with the pieces, as they are: the pattern supplies any brackets.
std::string fill(std::string_view pattern, std::initializer_list<Piece> pieces);

template <typename... Pieces>
std::string code(std::string_view pattern, const Pieces&... pieces) {
  return fill(pattern, {Piece(pieces)...});
}

// One expression for each axis of a tensor.
using Indices = std::vector<std::string>;

// The row-major offset. Leading indices that `shape` has no axis for are ignored, as are those of
// axes of length 1, so this also broadcasts.
std::string offset_in(const std::vector<int64_t>& shape, const Indices& indices);

}  // namespace conformance::kernels
