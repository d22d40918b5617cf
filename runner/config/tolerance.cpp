#include "runner/config/tolerance.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "reference/core/require.h"
#include "support/glob.h"
#include "support/json/json_view.h"
#include "support/unknown_names.h"

namespace conformance {
namespace {

using Kind = ToleranceRule::Kind;

// Takes "PREFIXnumber" off the front of `text`, if that is how it starts.
template <typename Number>
bool take_number(std::string_view& text, std::string_view prefix, Number& number) {
  if (!text.starts_with(prefix)) return false;
  const auto [end, error] =
      std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number) || std::signbit(number)) return false;
  text.remove_prefix(end - text.data());
  return true;
}

ToleranceRule read_rule(const JsonView& json) {
  if (json.is_text()) {
    const std::string text = json.text();
    try {
      return parse_tolerance_rule(text);
    } catch (const UsageError& error) {
      json.reject(error.what());
    }
  }
  const auto rtol = json.find("rtol");
  const auto atol = json.find("atol");
  const auto rule = json.find("rule");
  if (rule && rule->is_object()) rule->allow_keys({"rule", "rtol", "atol"});
  if (!rtol && !atol) return rule ? read_rule(*rule) : ToleranceRule{};
  if (rule) json.reject("give either 'rule', or 'rtol' and 'atol'");
  return {.kind = Kind::Explicit,
          .rtol = rtol ? rtol->number(0) : 0,
          .atol = atol ? atol->number(0) : 0};
}

Strings floating_type_names() {
  Strings names = {"float32", "float64"};
  for (int number = 1; number <= kDTypeCount; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (is_float(dtype) || is_complex(dtype)) names.emplace_back(name_of(dtype));
  }
  return names;
}

DType floating_type(const std::string& name) {
  if (name == "float32") return DType::Float32;
  return name == "float64" ? DType::Float64 : dtype_from_name(name);
}

Tolerances::Override read_override(const JsonView& json) {
  json.allow_keys({"op", "type", "case", "rule", "rtol", "atol"});
  if (!json.find("rule") && !json.find("rtol") && !json.find("atol")) {
    json.reject("give it a 'rule', or 'rtol' and 'atol'");
  }
  Tolerances::Override entry{.rule = read_rule(json)};
  if (const auto op = json.find("op")) entry.op = op->text();
  if (const auto type = json.find("type"))
    entry.dtype = floating_type(type->choice("floating type", floating_type_names()));
  if (const auto glob = json.find("case")) entry.case_glob = glob->text();
  return entry;
}

std::string rule_text(const ToleranceRule& rule) {
  switch (rule.kind) {
    case Kind::Auto:
      return "auto";
    case Kind::Onnx:
      return "onnx";
    case Kind::Bound:
      return "bound";
    case Kind::Exact:
      return "exact";
    case Kind::Xla:
      return "xla";
    case Kind::Ulp:
      return fmt::format("ulp:{}", rule.ulps);
    case Kind::Explicit:
      break;
  }
  return fmt::format("rtol={},atol={}", number_text(rule.rtol), number_text(rule.atol));
}

}  // namespace

ToleranceRule parse_tolerance_rule(const std::string& text) {
  if (text == "auto") return {Kind::Auto};
  if (text == "onnx") return {Kind::Onnx};
  if (text == "bound") return {Kind::Bound};
  if (text == "exact") return {Kind::Exact};
  if (text == "xla") return {Kind::Xla};

  std::string_view rest = text;
  ToleranceRule rule{Kind::Ulp};
  if (take_number(rest, "ulp:", rule.ulps) && rest.empty()) return rule;
  rest = text;
  rule = {Kind::Explicit};
  if (take_number(rest, "rtol=", rule.rtol) && take_number(rest, ",atol=", rule.atol) &&
      rest.empty()) {
    return rule;
  }
  if (text.starts_with("rtol") || text.starts_with("atol")) {
    throw UsageError(fmt::format(
        "the tolerance rule '{}' must give two numbers of 0 or more, as in rtol=1e-3,atol=1e-7",
        text));
  }
  throw UsageError(unknown_name_message(
      "tolerance rule", text, {"auto", "onnx", "bound", "ulp:N", "exact", "xla", "rtol=R,atol=A"}));
}

ToleranceRule Tolerances::rule_for(const std::string& case_name, const Strings& operators,
                                   DType output) const {
  ToleranceRule chosen = rule;
  for (const Override& entry : overrides) {
    if ((entry.op.empty() || std::ranges::count(operators, entry.op) > 0) &&
        (entry.dtype == DType::Undefined || entry.dtype == output) &&
        (entry.case_glob.empty() || glob_matches(entry.case_glob, case_name))) {
      chosen = entry.rule;
    }
  }
  return chosen;
}

std::string describe(const Tolerances& tolerances) {
  std::string text = rule_text(tolerances.rule);
  for (const Tolerances::Override& entry : tolerances.overrides) {
    text += fmt::format("; {}", rule_text(entry.rule));
    if (!entry.op.empty()) text += fmt::format(" for op {}", entry.op);
    if (entry.dtype != DType::Undefined) text += fmt::format(" for type {}", name_of(entry.dtype));
    if (!entry.case_glob.empty()) text += fmt::format(" for case {}", entry.case_glob);
  }
  return text;
}

StringMap read_output_tolerance(const JsonView& json) {
  json.allow_keys(floating_type_names());
  StringMap table;
  for (const auto& [type, size] : json.members()) {
    table.emplace(name_of(floating_type(type)), number_text(size.number(0)));
  }
  return table;
}

Tolerances read_tolerances(const JsonView& json) {
  if (json.is_text()) return {read_rule(json)};
  json.allow_keys({"rule", "rtol", "atol", "overrides"});
  Tolerances tolerances{read_rule(json)};
  if (const auto overrides = json.find("overrides")) {
    for (const JsonView& item : overrides->items()) {
      tolerances.overrides.push_back(read_override(item));
    }
  }
  return tolerances;
}

}  // namespace conformance
