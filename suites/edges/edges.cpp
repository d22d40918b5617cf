#include "suites/edges/edges.h"

#include <algorithm>
#include <utility>

#include "reference/core/errors.h"
#include "reference/onnx_io/schemas.h"
#include "suites/edges/recipe.h"
#include "suites/edges/sweep.h"

namespace conformance::edges {
namespace {

constexpr int kFirstOpset = 7;
// The budget at which each recipe has its own number of cases.
constexpr int64_t kDefaultBudget = 50'000;
// About as many of those are the sweep and the plain cases, which a larger budget does not add to.
constexpr int64_t kFixedCases = 22'000;

const Recipes& all_recipes() {
  static const Recipes all = [] {
    Recipes recipes;
    for (const auto family :
         {elementwise_recipes, window_recipes, reduction_recipes, conversion_recipes,
          movement_recipes, indexing_recipes, matrix_recipes, sampling_recipes,
          sequence_model_recipes, signal_and_text_recipes, control_recipes, chain_recipes}) {
      std::ranges::move(family(), std::back_inserter(recipes));
    }
    return recipes;
  }();
  return all;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

// The first opset, from kFirstOpset on, of each version that is not deprecated.
std::vector<int> opsets_of(std::string_view op) {
  std::vector<int> opsets;
  for (int opset = kFirstOpset; opset <= latest_opset(kDefaultDomain); ++opset) {
    const Schema* schema = find_schema(kDefaultDomain, op, opset);
    if (schema == nullptr || schema->is_deprecated) continue;
    if (opset == kFirstOpset || opset == schema->version) opsets.push_back(opset);
  }
  return opsets;
}

std::vector<DType> types_of(const Recipe& recipe, const Schema& schema) {
  for (const auto* parameters : {&schema.inputs, &schema.outputs}) {
    for (const Schema::Parameter& parameter : *parameters) {
      if (!recipe.type_name.empty() && parameter.type_name != recipe.type_name) continue;
      if (parameter.tensor_types != 0) return types_in(parameter.tensor_types & recipe.types);
    }
  }
  return types_in(recipe.types);
}

bool suits(Theme theme, DType dtype) {
  if (theme == kOffset) return is_float(dtype);
  return (theme & (kTies | kSpecial | kWide)) == 0 || is_float(dtype) || is_integer(dtype);
}

class Lister {
 public:
  explicit Lister(const SuiteSettings& settings)
      : seed_(settings.seed), budget_(settings.budget.value_or(kDefaultBudget)) {}

  std::vector<CaseRef> list() && {
    cases_ = sweep_cases(seed_);
    for (const Recipe& recipe : all_recipes()) {
      for (const std::string_view model : split(recipe.operators, ' ')) {
        const std::vector<std::string_view> operators = split(model, '+');
        for (const int opset : recipe.opsets.empty() ? opsets_of(operators[0]) : recipe.opsets) {
          add_version(recipe, operators, opset);
        }
      }
    }
    if (budget_ < kDefaultBudget) {
      std::erase_if(cases_, [this](const CaseRef& ref) {
        return Random(ref.name, ~seed_).between(1, kDefaultBudget) > budget_;
      });
    }
    return std::move(cases_);
  }

 private:
  void add_version(const Recipe& recipe, const std::vector<std::string_view>& operators,
                   int opset) {
    std::string stem;
    for (const std::string_view op : operators) stem += lower_case(op) + "_";
    stem += concat("v", opset);
    const std::vector<DType> types =
        types_of(recipe, *find_schema(kDefaultDomain, operators[0], opset));
    std::vector<Theme> themes = {kPlain};
    for (int bit = 1; bit <= recipe.themes; bit *= 2) {
      if ((recipe.themes & bit) != 0) themes.push_back(static_cast<Theme>(bit));
    }
    std::map<std::pair<DType, Theme>, int64_t> counts;
    const auto add = [&](DType dtype, Theme theme) {
      const Subject subject{operators[0], opset, dtype, suits(theme, dtype) ? theme : kPlain,
                            operators.size() > 1 ? operators[1] : ""};
      std::string name = concat(stem, "_", conformance::name_of(dtype), "_", name_of(subject.theme),
                                "_", counts[{dtype, subject.theme}]++);
      cases_.push_back({.name = name, .operators = {operators.begin(), operators.end()}});
      cases_.back().make = [name = std::move(name), seed = seed_, subject, write = recipe.write] {
        Draft draft(name, seed, subject);
        write(draft);
        return std::move(draft).finish();
      };
    };
    for (const DType dtype : types) add(dtype, kPlain);

    // Half go to float32, which every engine has. The others take the types in turn, each round
    // with the next theme.
    const bool has_float = std::ranges::count(types, DType::Float32) > 0;
    const int64_t count = recipe.cases * (std::max(budget_, kDefaultBudget) - kFixedCases) /
                          (kDefaultBudget - kFixedCases);
    for (int64_t i = 0; i < count; ++i) {
      const size_t turn = has_float ? i / 2 : i;
      if (has_float && i % 2 == 0) {
        add(DType::Float32, themes[turn % themes.size()]);
      } else {
        const size_t type = (turn + opset) % types.size();
        add(types[type], themes[(type + turn / types.size()) % themes.size()]);
      }
    }
  }

  uint64_t seed_;
  int64_t budget_;
  std::vector<CaseRef> cases_;
};

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered)
    letter = 'A' <= letter && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return lowered;
}

std::vector<CaseRef> edge_cases(const SuiteSettings& settings) { return Lister(settings).list(); }

}  // namespace conformance::edges
