#include <utf8proc.h>

#include <algorithm>
#include <unordered_set>

#include "reference/core/limits.h"
#include "reference/geometry/broadcast.h"
#include "reference/ops/text/text.h"

namespace conformance {
namespace {

constexpr Ambiguity kSharpS{"string_upper_sharp_s", "the upper case of a sharp s is SS", true};
constexpr Ambiguity kWideSpace{"string_split_unicode_space",
                               "only ASCII characters count as whitespace", true};
constexpr Ambiguity kSuffixSpace{"string_split_suffix_space",
                                 "the suffix after maxsplit keeps its trailing whitespace", true};
constexpr Ambiguity kEmptyString{"string_split_empty_string",
                                 "an empty string has no substrings, not one empty one", true};

struct Character {
  int32_t code;  // negative for a byte that is not UTF-8
  size_t size;
};

Character first_character(std::string_view text) {
  int32_t code = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  return size > 0 ? Character{code, static_cast<size_t>(size)} : Character{-1, 1};
}

// Unicode's one-to-one case mappings, which need no installed locale.
class CaseChanger {
 public:
  explicit CaseChanger(const Call& call) : call_(call) {
    const std::string locale = call.text_or("locale", "en_US");
    const std::string language = locale.substr(0, locale.find_first_of("_-."));
    is_turkic_ = language == "tr" || language == "az";
    is_ascii_ = locale == "C" || locale == "POSIX";
  }

  std::string operator()(std::string_view text, bool to_upper) const {
    std::string changed;
    while (!text.empty()) {
      const auto [code, size] = first_character(text);
      require(code >= 0, "a string is not valid UTF-8");
      text.remove_prefix(size);
      if (to_upper && code == kSmallSharpS && call_.takes_other_reading(kSharpS)) {
        changed += "SS";
        continue;
      }
      uint8_t bytes[4];
      const auto length = utf8proc_encode_char(change(code, to_upper), bytes);
      changed.append(reinterpret_cast<const char*>(bytes), length);
    }
    return changed;
  }

 private:
  static constexpr int32_t kSmallSharpS = 0xDF;
  static constexpr int32_t kCapitalDottedI = 0x130;
  static constexpr int32_t kSmallDotlessI = 0x131;

  int32_t change(int32_t code, bool to_upper) const {
    // utf8proc has a capital for the sharp s, where Unicode's table has none.
    if (code == kSmallSharpS || (is_ascii_ && code > 0x7F)) return code;
    if (is_turkic_ && to_upper && code == 'i') return kCapitalDottedI;
    if (is_turkic_ && !to_upper && code == 'I') return kSmallDotlessI;
    return to_upper ? utf8proc_toupper(code) : utf8proc_tolower(code);
  }

  const Call& call_;
  bool is_turkic_;
  bool is_ascii_;
};

using Pieces = std::vector<std::string_view>;

bool is_whitespace(const Call& call, int32_t code) {
  if (code <= 0x7F) return code == ' ' || ('\t' <= code && code <= '\r');
  constexpr int32_t kNextLine = 0x85;
  const utf8proc_category_t category = utf8proc_category(code);
  return (code == kNextLine || category == UTF8PROC_CATEGORY_ZS ||
          category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP) &&
         !call.takes_other_reading(kWideSpace);
}

Pieces split_on_whitespace(const Call& call, std::string_view text, uint64_t maxsplit) {
  Pieces pieces;
  size_t begin = 0;
  size_t end = 0;
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = first_character(text.substr(at));
    if (!is_whitespace(call, code)) {
      if (pieces.empty() || (at > end && pieces.size() <= maxsplit)) {
        pieces.emplace_back();
        begin = at;
      }
      end = at + size;
      pieces.back() = text.substr(begin, end - begin);
    }
    at += size;
  }
  if (pieces.size() > maxsplit && end < text.size() && call.takes_other_reading(kSuffixSpace)) {
    pieces.back() = text.substr(begin);
  }
  return pieces;
}

Pieces split_on(const Call& call, std::string_view text, std::string_view delimiter,
                uint64_t maxsplit) {
  if (text.empty() && call.takes_other_reading(kEmptyString)) return {};
  Pieces pieces;
  while (pieces.size() < maxsplit) {
    const size_t found = text.find(delimiter);
    if (found == std::string_view::npos) break;
    pieces.push_back(text.substr(0, found));
    text.remove_prefix(found + delimiter.size());
  }
  pieces.push_back(text);
  return pieces;
}

}  // namespace

Outputs string_concat(const Call& call) {
  const Tensor& x = call.tracked(0);
  const Tensor& y = call.tracked(1);
  TensorBuilder z(DType::String, broadcast_shapes(x.shape(), y.shape()));
  const Broadcast in_x(x.shape(), z.shape());
  const Broadcast in_y(y.shape(), z.shape());
  int64_t bytes = 0;
  for (int64_t i = 0; i < z.size(); ++i) {
    bytes += std::ssize(x.string(in_x(i))) + std::ssize(y.string(in_y(i)));
    require_within("tensor_bytes", bytes <= limits().tensor_bytes,
                   "the strings are above the limit");
    z.set_string(i, x.string(in_x(i)) + y.string(in_y(i)));
    z.set_error(i, x.error(in_x(i)) + y.error(in_y(i)));
  }
  return {std::move(z).finish()};
}

Outputs string_normalizer(const Call& call) {
  const Tensor& x = call.tensor(0);
  require(x.rank() == 1 || (x.rank() == 2 && x.dim(0) == 1),
          "the input must have shape [C] or [1, C], not {}", x.shape());
  const std::string& action = call.text("case_change_action");
  require(action == "LOWER" || action == "UPPER" || action == "NONE",
          "case_change_action must be LOWER, UPPER or NONE, not '{}'", action);

  const CaseChanger change_case(call);
  const bool is_case_sensitive = call.flag("is_case_sensitive");
  const auto key_of = [&](const std::string& word) {
    return is_case_sensitive ? word : change_case(word, false);
  };
  std::unordered_set<std::string> stopwords;
  if (call.has("stopwords")) {
    for (const std::string& word : call.texts("stopwords")) stopwords.insert(key_of(word));
  }

  std::vector<std::string> kept;
  for (int64_t i = 0; i < x.size(); ++i) {
    const std::string& word = x.string(i);
    if (!stopwords.empty() && stopwords.contains(key_of(word))) continue;
    kept.push_back(action == "NONE" ? word : change_case(word, action == "UPPER"));
  }
  if (kept.empty()) kept.emplace_back();
  Shape shape = x.shape();
  shape.back() = std::ssize(kept);
  return {Tensor::of_strings(std::move(shape), std::move(kept))};
}

Outputs string_split(const Call& call) {
  const Tensor& x = call.tensor(0);
  const std::string delimiter = call.text_or("delimiter", "");
  const auto maxsplit = static_cast<uint64_t>(call.integer_or("maxsplit", -1));

  std::vector<Pieces> rows;
  int64_t width = 0;
  for (int64_t i = 0; i < x.size(); ++i) {
    rows.push_back(delimiter.empty() ? split_on_whitespace(call, x.string(i), maxsplit)
                                     : split_on(call, x.string(i), delimiter, maxsplit));
    width = std::max<int64_t>(width, std::ssize(rows.back()));
  }

  Shape shape = x.shape();
  shape.push_back(width);
  TensorBuilder substrings(DType::String, std::move(shape));
  TensorBuilder counts(DType::Int64, x.shape());
  for (int64_t i = 0; i < x.size(); ++i) {
    counts.set_integer(i, std::ssize(rows[i]));
    int64_t offset = i * width;
    for (const std::string_view piece : rows[i])
      substrings.set_string(offset++, std::string(piece));
  }
  return {std::move(substrings).finish(), std::move(counts).finish()};
}

}  // namespace conformance
