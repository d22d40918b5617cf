#include "fuzz/case_mutator.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "fuzz/packed_case.h"
#include "fuzz/targets.h"
#include "fuzz/tensor_mutator.h"
#include "reference/onnx_io/model_writer.h"
#include "reference/onnx_io/schemas.h"

namespace conformance::fuzz {
namespace {

class Mutator {
 public:
  Mutator(Case subject, uint64_t seed)
      : random_("", seed),
        model_(std::move(subject.model)),
        inputs_(std::move(subject.data_sets[0].inputs)) {}

  std::string mutated() && {
    do {
      accepts([&] { mutate_once(); });
    } while (random_.one_in(3));
    for (size_t i = 0; i < inputs_.size(); ++i) model_.graph.inputs[i].type = inputs_[i].type();
    return pack_case(serialize_model(model_), inputs_);
  }

 private:
  template <typename Item>
  Item& any_of(std::vector<Item>& items) {
    require(!items.empty(), "there is nothing to change");
    return items[random_.between(0, std::ssize(items) - 1)];
  }

  void mutate_once() {
    const int64_t choice = random_.between(0, 19);
    if (choice < 9) return mutate_graph(model_.graph);
    if (choice < 15) return change_one_tensor();
    if (choice < 18) {
      change_a_length_everywhere(random_.pick<int64_t>({0, 0, 0, 1, 7}));
      if (random_.coin()) change_a_length_everywhere(int64_t{1} << random_.between(8, 62));
      return;
    }
    if (choice < 19) return change_a_type_everywhere();
    model_.opset = static_cast<int>(random_.between(1, latest_opset(kDefaultDomain)));
  }

  void change_tensors(const std::function<Tensor(const Tensor&)>& change) {
    for (Value& input : inputs_) input = input.map_tensors(change);
    for (Initializer& constant : model_.graph.initializers) {
      constant.tensor = change(constant.tensor);
    }
  }

  std::vector<Tensor> tensors() {
    std::vector<Tensor> all;
    change_tensors([&](const Tensor& tensor) { return all.emplace_back(tensor); });
    return all;
  }

  void change_one_tensor() {
    int64_t countdown = random_.between(1, std::max<int64_t>(std::ssize(tensors()), 1));
    change_tensors([&](const Tensor& tensor) {
      return --countdown == 0 ? mutate_tensor(random_, tensor) : tensor;
    });
  }

  // These two keep the operands in agreement, and so get past an operator's first checks.
  void change_a_length_everywhere(int64_t to) {
    std::vector<Tensor> all = tensors();
    Shape lengths = any_of(all).shape();
    const int64_t from = any_of(lengths);
    change_tensors([&](const Tensor& tensor) {
      Shape shape = tensor.shape();
      std::ranges::replace(shape, from, to);
      return recast(tensor, tensor.dtype(), shape);
    });
  }

  void change_a_type_everywhere() {
    std::vector<Tensor> all = tensors();
    const DType from = any_of(all).dtype();
    const auto to = static_cast<DType>(random_.between(1, kDTypeCount));
    change_tensors([&](const Tensor& tensor) {
      return tensor.dtype() == from ? recast(tensor, to, tensor.shape()) : tensor;
    });
  }

  void mutate_graph(Graph& graph) {
    Node& node = any_of(graph.nodes);
    if (node.function) return mutate_inner(node.function);
    const int64_t choice = random_.between(0, 9);
    if (choice == 0) return rewire(node);
    if (choice == 1 || node.attributes.empty()) return add_default_attribute(node);
    if (choice == 2) return erase_one(node.attributes);
    mutate_attribute(any_of(node.attributes));
  }

  void mutate_inner(std::shared_ptr<const Graph>& graph) {
    auto copy = std::make_shared<Graph>(*graph);
    graph = copy;
    if (!random_.one_in(4)) return mutate_graph(*copy);
    erase_one(random_.coin() ? copy->inputs : copy->outputs);
  }

  void rewire(Node& node) {
    std::string name = random_.one_in(3) ? "" : any_of(node.inputs);
    switch (random_.between(0, 4)) {
      case 0:
        return std::swap(any_of(node.inputs), node.inputs.front());
      case 1:
        return erase_one(node.inputs);
      case 2:
        return node.inputs.push_back(std::move(name));
      case 3:
        return node.outputs.push_back(fmt::format("extra_{}", random_.between(0, 999)));
      default:
        any_of(node.inputs) = std::move(name);
    }
  }

  void add_default_attribute(Node& node) {
    require(node.schema != nullptr, "the operator is unknown");
    std::vector<Attribute> defaults = node.schema->defaults;
    Attribute attribute = any_of(defaults);
    std::erase_if(node.attributes,
                  [&](const Attribute& old) { return old.name == attribute.name; });
    mutate_attribute(node.attributes.emplace_back(std::move(attribute)));
  }

  void mutate_attribute(Attribute& attribute) {
    if (attribute.graph) return mutate_inner(attribute.graph);
    mutate_list(attribute.integers, [&](int64_t old) { return odd_integer(random_, old); });
    mutate_list(attribute.numbers, [&](double old) { return odd_number(random_, old); });
    mutate_list(attribute.strings, odd_text);
    mutate_list(attribute.tensors, [&](const Tensor& old) { return mutate_tensor(random_, old); });
  }

  template <typename Item, typename Change>
  void mutate_list(std::vector<Item>& items, const Change& change) {
    if (items.empty()) return;
    // Most lists of one stand for a single value, which cannot grow.
    const int64_t choice = random_.between(0, items.size() == 1 ? 29 : 7);
    if (choice == 0) return erase_one(items);
    if (choice == 1) return items.push_back(Item(items.back()));
    Item& item = any_of(items);
    item = change(item);
    if (choice == 2) std::ranges::fill(items, Item(item));
  }

  template <typename Item>
  void erase_one(std::vector<Item>& items) {
    items.erase(items.begin() + (&any_of(items) - items.data()));
  }

  Random random_;
  Model model_;
  Values inputs_;
};

}  // namespace

std::string mutate_case(std::string_view packed, uint64_t seed) {
  std::optional<Case> subject = unpack_case(packed);
  std::string mutated;
  if (subject) accepts([&] { mutated = Mutator(std::move(*subject), seed).mutated(); });
  return mutated;
}

}  // namespace conformance::fuzz
