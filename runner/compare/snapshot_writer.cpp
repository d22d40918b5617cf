#include "runner/compare/snapshot_writer.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/snapshot.h"
#include "support/json/json_file.h"

namespace conformance {
namespace {

constexpr int64_t kMostPerTensor = int64_t{128} * 128;
constexpr int64_t kMostPerResult = 4 * kMostPerTensor;  // of its outputs; so four always fit
constexpr int64_t kMostTapsPerAxis = 4 * kMostPerTensor;

// In the order of Verdict.
constexpr std::string_view kVerdictLetters = "u.rtwnx";
static_assert(kVerdictLetters.size() == kVerdictCount);

// The part of a tensor that is kept.
struct Box {
  Index start;
  Shape extent;
};

// Gives up the leading axes first, so that whole planes are kept where they fit.
Box box_around(const Index& focus, const Shape& shape) {
  Box box{Index(shape.size()), shape};
  if (element_count(shape) == 0) return box;
  for (size_t axis = 0; element_count(box.extent) > kMostPerTensor;) {
    if (axis + 2 >= shape.size()) {
      int64_t& longer = *std::max_element(box.extent.begin() + axis, box.extent.end());
      longer = (longer + 1) / 2;
      continue;
    }
    const int64_t inner = element_count(box.extent) / box.extent[axis];
    box.extent[axis++] = std::max<int64_t>(1, kMostPerTensor / inner);
  }
  for (size_t axis = 0; axis < focus.size(); ++axis) {
    box.start[axis] =
        std::clamp<int64_t>(focus[axis] - box.extent[axis] / 2, 0, shape[axis] - box.extent[axis]);
  }
  return box;
}

std::vector<int64_t> offsets_in(const Box& box, const Shape& shape) {
  std::vector<int64_t> offsets;
  if (element_count(shape) == 0) return offsets;
  const std::vector<int64_t> strides = strides_of(shape);
  Index index(shape.size());
  do {
    int64_t& offset = offsets.emplace_back(0);
    for (size_t i = 0; i < shape.size(); ++i) offset += (box.start[i] + index[i]) * strides[i];
  } while (next_index(index, box.extent));
  return offsets;
}

// An empty focus keeps the beginning.
Json tensor_json(const Tensor& tensor, const Index& focus = {}) {
  const Box box = box_around(focus, tensor.shape());
  Json values = Json::array();
  for (const int64_t offset : offsets_in(box, tensor.shape())) {
    values.push_back(element_text(tensor, offset));
  }
  return {{"dtype", name_of(tensor.dtype())},
          {"shape", tensor.shape()},
          {"start", box.start},
          {"extent", box.extent},
          {"values", std::move(values)}};
}

std::string verdict_letters(const Tensor& actual, const Standard& standard, const Box& box) {
  const ElementJudge judge(actual, standard);
  std::string letters;
  for (const int64_t offset : offsets_in(box, actual.shape())) {
    letters += kVerdictLetters[static_cast<int>(judge.verdict(offset, judge.error(offset)))];
  }
  return letters;
}

// For each of `count` output positions, the input position under each tap. In a transposed
// convolution windows slide over the output, so that a tap may have no input: null.
Json taps_json(const WindowAxis& axis, bool is_transposed, int64_t first, int64_t count) {
  Json taps(count, Json(axis.kernel, Json()));
  for (int64_t tap = 0; tap < axis.kernel; ++tap) {
    for (int64_t i = 0; !is_transposed && i < count; ++i) {
      taps[i][tap] = axis.position(first + i, tap);
    }
    for (int64_t input = 0; is_transposed && input < axis.input; ++input) {
      const int64_t i = axis.position(input, tap) - first;
      if (0 <= i && i < count) taps[i][tap] = input;
    }
  }
  return taps;
}

// Null if there are too many taps to keep.
Json windows_json(const OutputWindows& windows, const Shape& shape, const Index& focus) {
  const Box box = box_around(focus, shape);
  const Shape& input = windows.input.shape();
  const int64_t maps_per_group = shape[1] / windows.groups;
  const int64_t group = focus[1] / maps_per_group;
  Index input_focus{focus[0], windows.weights ? group * (input[1] / windows.groups) : focus[1]};
  Json axes = Json::array();
  for (const WindowAxis& axis : windows.geometry.axes) {
    const size_t at = input_focus.size();
    if (axis.kernel > kMostTapsPerAxis / box.extent[at]) return {};
    const bool is_transposed = windows.is_transposed;
    input_focus.push_back(is_transposed ? (focus[at] + axis.pad_begin) / axis.stride
                                        : axis.position(focus[at], axis.kernel / 2));
    axes.push_back({{"stride", axis.stride},
                    {"dilation", axis.dilation},
                    {"pad_begin", is_transposed ? 0 : axis.pad_begin},
                    {"pad_end", is_transposed ? 0 : axis.pad_end},
                    {"first", box.start[at]},
                    {"taps", taps_json(axis, is_transposed, box.start[at], box.extent[at])}});
  }
  Json json = {{"operator", windows.op},
               {"axes", std::move(axes)},
               {"input", tensor_json(windows.input, input_focus)},
               {"groups", windows.groups},
               {"transposed", windows.is_transposed},
               {"averages", windows.averages},
               {"count_include_pad", windows.count_include_pad}};
  if (windows.weights) {
    json["weights"] = tensor_json(
        *windows.weights,
        windows.is_transposed ? Index{input_focus[1], focus[1] % maps_per_group} : Index{focus[1]});
  }
  return json;
}

Index worst_index(const OutputDiff& diff) {
  const auto worst = std::ranges::max_element(diff.elements, {}, &ElementDiff::abs_error);
  return worst == diff.elements.end() ? Index(diff.shape.size()) : worst->index;
}

Json output_json(const OutputDiff& diff, const ComparedOutput& output) {
  if (!output.standard) {
    Json json = Json::object();
    if (output.expected) json["expected"] = tensor_json(*output.expected);
    if (output.actual) json["actual"] = tensor_json(*output.actual);
    return json;
  }
  const Index focus = worst_index(diff);
  Json json = {{"expected", tensor_json(*output.expected, focus)},
               {"actual", tensor_json(*output.actual, focus)},
               {"verdicts",
                verdict_letters(*output.actual, *output.standard, box_around(focus, diff.shape))}};
  if (!output.windows || diff.element_count == 0) return json;
  const OutputWindows& windows = *output.windows;
  Shape windowed = windows.geometry.output_shape();
  if (windows.weights) {
    windowed[1] =
        windows.is_transposed ? windows.weights->dim(1) * windows.groups : windows.weights->dim(0);
  }
  // A stored output may have another shape than the reference's.
  if (windowed == diff.shape) json["windows"] = windows_json(windows, diff.shape, focus);
  return json;
}

}  // namespace

void write_snapshot(const Result& result, const std::vector<ComparedOutput>& compared,
                    const fs::path& folder) {
  Json outputs(compared.size(), Json());
  int64_t room = kMostPerResult;
  for (const bool wants_wrong : {true, false}) {
    for (size_t i = 0; i < compared.size(); ++i) {
      const OutputDiff& diff = result.outputs[i];
      const bool is_wrong = diff.mismatch_count > 0 || !diff.message.empty();
      const int64_t cost = std::min(diff.element_count, kMostPerTensor);
      if (is_wrong != wants_wrong || cost > room) continue;
      room -= cost;
      outputs[i] = output_json(diff, compared[i]);
    }
  }
  const Json json = {{"fingerprint", snapshot_fingerprint(result)},
                     {"outputs", std::move(outputs)}};
  const fs::path path = folder / snapshot_file_name(result);
  std::error_code absent;
  fs::remove(path, absent);  // the folder was the worker's, so this might be a link
  try {
    write_file(path, json_text(json));
  } catch (const FileError&) {
    fs::remove(path, absent);  // the verdict stands without it, and the page says that it is gone
  }
}

}  // namespace conformance
