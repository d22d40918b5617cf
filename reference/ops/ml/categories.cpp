#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <map>
#include <unordered_map>

#include "reference/geometry/axes.h"
#include "reference/numeric/arithmetic.h"
#include "reference/ops/ml/attributes.h"
#include "reference/ops/ml/ml.h"
#include "reference/ops/ml/scores.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {
namespace {

constexpr Ambiguity kVectorRank{"dict_vectorizer_rank", "the output has shape [1, C], not [C]",
                                true};

// Finds elements among a list of keys.
class KeyIndex {
 public:
  struct Rules {
    bool first_wins = false;  // of a repeated key
    bool is_bitwise = false;  // else all NaNs are equal, and so are both zeros
  };

  KeyIndex(const Tensor& keys, Rules rules) : is_bitwise_(rules.is_bitwise) {
    for (int64_t i = 0; i < keys.size(); ++i) {
      const auto entry = positions_.emplace(key_of(keys, i), i).first;
      if (!rules.first_wins) entry->second = i;
    }
  }

  // -1 if the element is not there.
  int64_t find(const Tensor& x, int64_t offset) const {
    const auto found = positions_.find(key_of(x, offset));
    return found == positions_.end() ? -1 : found->second;
  }

 private:
  std::string key_of(const Tensor& x, int64_t offset) const {
    if (x.dtype() == DType::String) return x.string(offset);
    if (!is_float(x.dtype())) return fmt::to_string(x.integer(offset));
    if (!is_bitwise_ && std::isnan(x.number(offset))) return "NaN";
    return fmt::to_string(!is_bitwise_ && x.number(offset) == 0 ? 0 : x.bits(offset));
  }

  bool is_bitwise_;
  std::unordered_map<std::string, int64_t> positions_;
};

Tensor default_for(const Call& call, DType dtype) {
  if (call.has("default_tensor")) {
    Tensor fallback = list_attribute(call, "default_tensor");
    require(fallback.dtype() == dtype && fallback.size() == 1,
            "default_tensor must hold one element of the values' type");
    return fallback;
  }
  if (dtype == DType::String) return list_attribute(call, "default_string");
  if (is_float(dtype)) return Tensor::of_numbers(dtype, {}, {call.number("default_float")});
  return Tensor::of_integers(dtype, {}, {call.integer("default_int64")});
}

Outputs look_up(const Call& call, const Tensor& keys, const Tensor& values,
                KeyIndex::Rules rules = {}) {
  const Tensor& x = call.tracked(0);
  require(keys.dtype() == x.dtype(), "the keys are {}, but the input is {}", name_of(keys.dtype()),
          name_of(x.dtype()));
  require(keys.size() == values.size(), "there are {} and {}", counted(keys.size(), "key"),
          counted(values.size(), "value"));
  const KeyIndex index(keys, rules);
  const Tensor fallback = default_for(call, values.dtype());
  TensorBuilder y(values.dtype(), x.shape());
  for (int64_t i = 0; i < x.size(); ++i) {
    const int64_t position = index.find(x, i);
    y.copy(i, position < 0 ? fallback : values, std::max<int64_t>(position, 0));
    y.set_error(i, exact_or_unbounded(x.error(i)));
  }
  return {std::move(y).finish()};
}

// The input's type decides the direction.
Outputs map_either_way(const Call& call, std::vector<std::string> strings,
                       const std::vector<int64_t>& integers) {
  const int64_t count = std::ssize(strings);
  const Tensor names = Tensor::of_strings({count}, std::move(strings));
  const Tensor numbers = Tensor::of_integers(DType::Int64, {std::ssize(integers)}, integers);
  const bool from_strings = call.tracked(0).dtype() == DType::String;
  return from_strings ? look_up(call, names, numbers) : look_up(call, numbers, names);
}

std::vector<std::string> optional_texts(const Call& call, std::string_view name) {
  return call.has(name) ? call.texts(name) : std::vector<std::string>{};
}

Tensor truncated(const Tensor& x) {
  TensorBuilder whole(DType::Int64, x.shape());
  for (int64_t i = 0; i < x.size(); ++i) whole.set(i, x.real(i));
  return std::move(whole).finish();
}

const Tensor& map_value(const Value& item) {
  require(item.tensor().size() == 1, "the values of the map must be scalars");
  return item.tensor();
}

// The text leaves the conversions open. These are C's, as in ONNX Runtime.
void cast_into(TensorBuilder& y, int64_t offset, const Tensor& value) {
  if (value.dtype() == y.dtype()) return y.copy(offset, value, 0);
  if (value.dtype() != DType::String && y.dtype() != DType::String) {
    return y.set(offset, value.real(0));
  }
  if (y.dtype() == DType::String) {
    y.set_string(offset, std::to_string(value.number(0)));
  } else {
    const char* text = value.string(0).c_str();
    char* end = nullptr;
    errno = 0;
    is_float(y.dtype()) ? y.set(offset, std::strtof(text, &end))
                        : y.set_integer(offset, std::strtoll(text, &end, 10));
    require(end != text && errno == 0, "'{}' is not a {}", value.string(0), name_of(y.dtype()));
  }
  y.set_error(offset, exact_or_unbounded(value.error(0)));
}

}  // namespace

Outputs category_mapper(const Call& call) {
  return map_either_way(call, optional_texts(call, "cats_strings"),
                        call.integers_or("cats_int64s", {}));
}

Outputs label_encoder_1(const Call& call) {
  std::vector<std::string> classes = optional_texts(call, "classes_strings");
  const std::vector<int64_t> positions = consecutive(0, std::ssize(classes));
  return map_either_way(call, std::move(classes), positions);
}

Outputs label_encoder(const Call& call) {
  const bool is_old = call.version() < 4;
  return look_up(
      call, one_list_of(call, {"keys_floats", "keys_int64s", "keys_strings", "keys_tensor"}),
      one_list_of(call, {"values_floats", "values_int64s", "values_strings", "values_tensor"}),
      {.first_wins = is_old, .is_bitwise = is_old});
}

Outputs one_hot_encoder(const Call& call) {
  const Tensor x = is_float(call.tracked(0).dtype()) ? truncated(call.tracked(0)) : call.tracked(0);
  const Tensor categories = one_list_of(call, {"cats_int64s", "cats_strings"});
  require((categories.dtype() == DType::String) == (x.dtype() == DType::String),
          "the categories and the input must both be strings, or both be numbers");
  const KeyIndex index(categories, {});
  const bool allows_unknown = call.flag("zeros");
  const int64_t width = categories.size();

  Shape shape = x.shape();
  shape.push_back(width);
  TensorBuilder y(DType::Float32, shape);
  for (int64_t i = 0; i < x.size(); ++i) {
    const int64_t position = index.find(x, i);
    require(position >= 0 || allows_unknown || x.error(i) != 0,
            "element {} is in no category, and zeros is 0", i);
    if (position >= 0) y.set(i * width + position, 1);
    for (int64_t k = 0; k < width && x.error(i) != 0; ++k) {
      y.set_error(i * width + k, std::isnan(x.error(i)) ? kUndefined : 1);
    }
  }
  return {std::move(y).finish()};
}

Outputs cast_map(const Call& call) {
  constexpr DType kTargets[] = {DType::Float32, DType::String, DType::Int64};
  const DType dtype =
      kTargets[choice_attribute(call, "cast_to", {"TO_FLOAT", "TO_STRING", "TO_INT64"})];
  const bool is_sparse = choice_attribute(call, "map_form", {"DENSE", "SPARSE"}) == 1;
  const Value& x = call.value(0);
  std::map<int64_t, const Value*> sorted;
  for (int64_t i = 0; i < x.keys().size(); ++i) sorted[x.keys().integer(i)] = &x.items()[i];

  TensorBuilder y(dtype, {1, is_sparse ? call.integer("max_map") : std::ssize(sorted)});
  // The text does not say what fills a gap. This spelling of zero is ONNX Runtime's.
  if (dtype == DType::String) y.fill(Tensor::of_strings({}, {"0.f"}), 0);
  int64_t next = 0;
  for (const auto& [key, item] : sorted) {
    require(!is_sparse || (0 <= key && key < y.size()), "key {} lies outside [0, max_map)", key);
    cast_into(y, is_sparse ? key : next++, map_value(*item));
  }
  return {std::move(y).finish()};
}

Outputs dict_vectorizer(const Call& call) {
  const Value& x = call.value(0);
  const Tensor vocabulary = one_list_of(call, {"int64_vocabulary", "string_vocabulary"});
  require(vocabulary.dtype() == x.keys().dtype(), "the vocabulary must have the type of the keys");
  const KeyIndex words(vocabulary, {});
  for (int64_t i = 0; i < x.keys().size(); ++i) {
    require(words.find(x.keys(), i) >= 0, "every key must be in the vocabulary");
  }

  const KeyIndex keys(x.keys(), {});
  const int64_t width = vocabulary.size();
  TensorBuilder y(x.element_type().dtype,
                  call.takes_other_reading(kVectorRank) ? Shape{1, width} : Shape{width});
  for (int64_t i = 0; i < width; ++i) {
    const int64_t position = keys.find(vocabulary, i);
    if (position >= 0) y.copy(i, map_value(x.items()[position]), 0);
  }
  return {std::move(y).finish()};
}

Outputs zip_map(const Call& call) {
  const Tensor x = feature_rows(call);
  const Tensor keys = one_list_of(call, {"classlabels_int64s", "classlabels_strings"});
  require(x.dim(1) == keys.size() && keys.size() > 0, "there are {} for {}",
          counted(keys.size(), "key"), counted(x.dim(1), "column"));
  const KeyIndex index(keys, {});
  for (int64_t i = 0; i < keys.size(); ++i) require(index.find(keys, i) == i, "a key is repeated");

  const Type value_type = Type::of_tensor(DType::Float32);
  Values maps;
  for (int64_t row = 0; row < x.dim(0); ++row) {
    const Tensor scores = element_along(x, 0, row);
    Values items;
    for (int64_t i = 0; i < keys.size(); ++i) items.emplace_back(element_along(scores, 0, i));
    maps.push_back(Value::map(keys, value_type, std::move(items)));
  }
  return {
      Value::sequence(Type::container(ValueKind::Map, value_type, keys.dtype()), std::move(maps))};
}

}  // namespace conformance
