#include "backends/kernels/source/code.h"

#include "reference/core/require.h"
#include "reference/core/shape.h"

namespace conformance::kernels {

Piece::Piece(int64_t number) : text(std::to_string(number)) {
  if (number < 0) text = "(" + text + ")";
}

std::string fill(std::string_view pattern, std::initializer_list<Piece> pieces) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
      continue;
    }
    const size_t number = pattern.at(++i) - '0';
    require<std::logic_error>(number < pieces.size(), "too few pieces for: {}", pattern);
    text += pieces.begin()[number].text;
  }
  return text;
}

std::string offset_in(const Shape& shape, const Indices& indices) {
  require(shape.size() <= indices.size(), "the shape {} has too many axes", shape);
  const std::vector<int64_t> strides = strides_of(shape);
  const size_t skipped = indices.size() - shape.size();
  std::vector<std::string> terms;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const std::string& index = indices[skipped + axis];
    const std::string term = index.find(' ') == std::string::npos ? index : "(" + index + ")";
    terms.push_back(strides[axis] == 1 ? term : code("$0 * $1", term, strides[axis]));
  }
  return terms.empty() ? "0" : join(terms, " + ");
}

}  // namespace conformance::kernels
