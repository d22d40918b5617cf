#include "runner/diagnose/rewrites.h"

#include <algorithm>
#include <numeric>

#include "reference/onnx_io/schemas.h"
#include "reports/results/findings.h"
#include "runner/diagnose/case_traits.h"

namespace conformance {
namespace {

using Integers = std::vector<int64_t>;

// Schemas list a string's choices only in their prose. An empty `op` stands for all.
struct Choices {
  std::string_view op;
  std::string_view attribute;
  std::string_view words;
};

constexpr Choices kChoices[] = {
    {"", "approximate", "none tanh"},
    {"", "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID"},
    {"", "case_change_action", "NONE LOWER UPPER"},
    {"", "direction", "forward reverse LEFT RIGHT"},
    {"", "keep_aspect_ratio_policy", "stretch not_larger not_smaller"},
    {"", "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"},
    {"", "padding_mode", "zeros border reflection"},
    {"", "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"},
    {"", "reduction", "none add mul max min sum mean"},
    {"", "round_mode", "up down nearest"},
    {"DepthToSpace", "mode", "DCR CRD"},
    {"GridSample", "mode", "nearest linear cubic bilinear bicubic"},
    {"Pad", "mode", "constant reflect edge wrap"},
    {"Resize", "mode", "nearest linear cubic"},
    {"Resize", "coordinate_transformation_mode",
     "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric "
     "tf_half_pixel_for_nn"},
    {"RoiAlign", "mode", "avg max"},
    {"RoiAlign", "coordinate_transformation_mode", "half_pixel output_half_pixel"},
    {"TensorScatter", "mode", "linear circular"},
    {"Upsample", "mode", "nearest linear"},
};

// These default to 0 or 1 like a flag, but are counts or types.
bool is_count_or_type(std::string_view name) {
  for (const std::string_view end :
       {"group", "size", "type", "height", "width", "precision", "seed", "_dim", "ratio"}) {
    if (name.ends_with(end)) return true;
  }
  return false;
}

const Attribute* default_of(const Node& node, const std::string& name) {
  const auto found = std::ranges::find(node.schema->defaults, name, &Attribute::name);
  return found == node.schema->defaults.end() ? nullptr : &*found;
}

// What leaving an attribute out means, where the schema says so only in its prose.
Setting implied_default(const Attribute& written) {
  const std::string& name = written.name;
  if (name == "strides" || name == "dilations") return Integers(written.integers.size(), 1);
  if (name == "pads" || name == "output_padding") return Integers(written.integers.size(), 0);
  return std::string("absent");
}

void reverse_axes(Attribute& attribute) {
  Integers& list = attribute.integers;
  const auto middle = attribute.name == "pads" ? list.begin() + std::ssize(list) / 2 : list.end();
  std::reverse(list.begin(), middle);
  std::reverse(middle, list.end());
}

void swap_begins_and_ends(Attribute& attribute) {
  Integers& list = attribute.integers;
  std::rotate(list.begin(), list.begin() + std::ssize(list) / 2, list.end());
}

void invert(Attribute& attribute) {
  const Integers order = attribute.integers;
  std::iota(attribute.integers.begin(), attribute.integers.end(), 0);
  std::ranges::sort(attribute.integers, {}, [&](int64_t axis) { return order[axis]; });
}

class AttributeRewrites {
 public:
  AttributeRewrites(const Node& node, const Attribute& current, std::vector<Rewrite>& rewrites)
      : node_(node), current_(current), rewrites_(rewrites), tried_{setting_of(current)} {}

  void add_default() {
    const Attribute* fallback = default_of(node_, current_.name);
    add("default", fallback != nullptr ? setting_of(*fallback) : implied_default(current_),
        [name = current_.name](Node& node) {
          std::erase_if(node.attributes, [&](const Attribute& a) { return a.name == name; });
        });
  }

  void add_integer_choices(int64_t rank) {
    const Attribute* fallback = default_of(node_, current_.name);
    const int64_t usual = fallback != nullptr ? fallback->integers.at(0) : 0;
    const int64_t value = current_.integers[0];
    if (current_.name == "axis") {
      for (int64_t axis = 0; axis < rank; ++axis) {
        if (axis != usual + rank && axis != value + rank) add_choice({.integers = {axis}});
      }
    } else if (fallback != nullptr && (usual == 0 || usual == 1) && value == usual &&
               !is_count_or_type(current_.name)) {
      add_choice({.integers = {1 - value}});
    }
  }

  void add_string_choices() {
    for (auto [op, attribute, words] : kChoices) {
      if (attribute != current_.name || (!op.empty() && op != node_.op)) continue;
      for (const std::string_view word : split_at(words, ' '))
        add_choice({.strings = {std::string(word)}});
    }
  }

  void add_reorderings() {
    if (current_.name == "perm") add_reordering("inverted", invert);
    add_reordering("reversed", reverse_axes);
    if (current_.name == "pads") add_reordering("swapped", swap_begins_and_ends);
  }

 private:
  void add_choice(Attribute choice) {
    choice.name = current_.name;
    add("choice", setting_of(choice), [choice](Node& node) {
      std::erase_if(node.attributes, [&](const Attribute& a) { return a.name == choice.name; });
      node.attributes.push_back(choice);
    });
  }

  void add_reordering(const std::string& change, void (*reorder)(Attribute&)) {
    Attribute changed = current_;
    reorder(changed);
    add(change, setting_of(changed), [name = current_.name, reorder](Node& node) {
      for (Attribute& attribute : node.attributes) {
        if (attribute.name == name) reorder(attribute);
      }
    });
  }

  void add(const std::string& change, const Setting& as_if,
           const std::function<void(Node&)>& apply) {
    if (as_if == tried_[0] || (change == "choice" && std::ranges::count(tried_, as_if) > 0)) return;
    tried_.push_back(as_if);
    const std::string remark = change == "default"    ? ": the attribute is ignored"
                               : change == "reversed" ? ": its axes are reversed"
                               : change == "swapped"  ? ": its begins and ends are swapped"
                               : change == "inverted" ? ": it is inverted"
                                                      : "";
    Diagnosis diagnosis{
        .id = "attribute_changed",
        .text = fmt::format("{} acts as if {} were {}, not {}{}.", node_.op, current_.name,
                            setting_text(as_if), setting_text(tried_[0]), remark),
        .op = node_.op,
        .attribute = current_.name,
        .change = change,
        .as_if = as_if};
    rewrites_.push_back({std::move(diagnosis),
                         change == "default" ? Prior::Likely : Prior::Unlikely,
                         [schema = node_.schema, apply](Node& node) {
                           if (node.is(schema->op, schema->domain)) apply(node);
                         }});
  }

  const Node& node_;
  const Attribute& current_;
  std::vector<Rewrite>& rewrites_;
  std::vector<Setting> tried_;  // the node's own value first
};

}  // namespace

std::vector<Rewrite> attribute_rewrites(const Node& node, int64_t rank) {
  std::vector<Rewrite> rewrites;
  for (const Attribute* attribute : attributes_in_force(node)) {
    const Setting value = setting_of(*attribute);
    if (std::holds_alternative<std::monostate>(value)) continue;
    AttributeRewrites of_attribute(node, *attribute, rewrites);
    of_attribute.add_default();
    if (std::holds_alternative<int64_t>(value)) of_attribute.add_integer_choices(rank);
    if (std::holds_alternative<std::string>(value)) of_attribute.add_string_choices();
    if (std::holds_alternative<Integers>(value)) of_attribute.add_reorderings();
  }
  return rewrites;
}

std::vector<Rewrite> version_rewrites(const Node& node) {
  std::vector<const Schema*> others;
  for (const Schema* schema = find_schema(node.domain, node.op, latest_opset(node.domain));
       schema != nullptr; schema = find_schema(node.domain, node.op, schema->version - 1)) {
    if (schema != node.schema && !schema->is_deprecated) others.push_back(schema);
  }
  std::ranges::stable_sort(others, {},
                           [&](const Schema* s) { return std::abs(s->version - node.version); });
  std::vector<Rewrite> rewrites;
  for (const Schema* schema : others) {
    Diagnosis diagnosis{
        .id = "other_opset",
        .text = fmt::format("{} has the meaning that it got in opset {}, not that of opset {}.",
                            node.op, schema->version, node.version),
        .op = node.op,
        .as_if = int64_t{schema->version}};
    rewrites.push_back({std::move(diagnosis), Prior::Likely, [schema](Node& changed) {
                          if (!changed.is(schema->op, schema->domain)) return;
                          changed.schema = schema;
                          changed.version = changed.opset = schema->version;
                        }});
  }
  return rewrites;
}

}  // namespace conformance
