#include "suites/edges/sweep.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "suites/edges/draft.h"
#include "suites/edges/edges.h"
#include "support/text.h"

namespace conformance::edges {
namespace {

// Versions that engines give different code.
struct Sweep {
  std::string_view op;
  int opset;
  int64_t largest_dilation;
  // Flags of which every combination is taken.
  std::vector<const char*> flags;
};

const std::vector<Sweep>& sweeps() {
  static const std::vector<Sweep> all = {
      {"AveragePool", 11, 1, {"ceil_mode", "count_include_pad"}},
      {"AveragePool", 22, 2, {"ceil_mode", "count_include_pad"}},
      {"MaxPool", 12, 2, {"ceil_mode"}},
      {"MaxPool", 22, 2, {"ceil_mode"}},
      {"LpPool", 22, 2, {"ceil_mode"}},
      {"Conv", 22, 2, {}},
      {"ConvTranspose", 22, 2, {}},
  };
  return all;
}

constexpr int64_t kLongestInput = 7;
constexpr int64_t kLargestKernel = 4;
constexpr int64_t kLargestStride = 3;
constexpr int64_t kLargestPad = 2;
constexpr const char* kAutoPads[] = {"SAME_UPPER", "SAME_LOWER", "VALID"};

struct Point {
  const Sweep* sweep;
  int64_t input, kernel, stride, dilation;
  int64_t pad_begin = 0;
  int64_t pad_end = 0;
  const char* auto_pad = nullptr;
  int64_t flags = 0;  // bit n is the sweep's flag n
};

bool is_valid(const Point& p) {
  const int64_t extent = (p.kernel - 1) * p.dilation + 1;
  const int64_t pads = p.pad_begin + p.pad_end;
  if (p.kernel == 1 && p.dilation > 1) return false;
  if (p.sweep->op == "ConvTranspose") return (p.input - 1) * p.stride + extent > pads;
  if (p.auto_pad != nullptr && p.auto_pad[0] == 'S') return true;
  // Engines refuse a pool's padding that is as wide as its kernel.
  if (p.sweep->op != "Conv" && std::max(p.pad_begin, p.pad_end) >= p.kernel) return false;
  return extent <= p.input + pads;
}

std::string sweep_name(const Point& p) {
  std::string name = fmt::format("{}_v{}_sweep_n{}_k{}_s{}_d{}_", lower_case(p.sweep->op),
                                 p.sweep->opset, p.input, p.kernel, p.stride, p.dilation);
  name +=
      p.auto_pad != nullptr ? lower_case(p.auto_pad) : fmt::format("p{}{}", p.pad_begin, p.pad_end);
  for (size_t i = 0; i < p.sweep->flags.size(); ++i) {
    if ((p.flags >> i & 1) != 0) name += fmt::format("_{}", p.sweep->flags[i]);
  }
  return name;
}

// The swept axis stands alone, or beside one whose window is a single cell.
Case make(const Point& p, uint64_t seed) {
  Draft d(sweep_name(p), seed, {p.sweep->op, p.sweep->opset});
  const int64_t rank = d.between(1, 2);
  const int64_t axis = d.between(0, rank - 1);
  const auto along = [&](int64_t value, int64_t other, Integers list = {}) {
    for (int64_t i = 0; i < rank; ++i) list.push_back(i == axis ? value : other);
    return list;
  };
  d.data(along(p.input, 2, {1, 1}));
  if (p.sweep->op == "Conv" || p.sweep->op == "ConvTranspose") d.data(along(p.kernel, 1, {1, 1}));
  d.set("kernel_shape", along(p.kernel, 1));
  d.set("strides", along(p.stride, 1));
  if (p.dilation > 1) d.set("dilations", along(p.dilation, 1));
  if (p.auto_pad != nullptr) {
    d.set_text("auto_pad", p.auto_pad);
  } else {
    d.set("pads", along(p.pad_end, 0, along(p.pad_begin, 0)));
  }
  for (size_t i = 0; i < p.sweep->flags.size(); ++i) {
    if ((p.flags >> i & 1) != 0) d.set(p.sweep->flags[i], 1);
  }
  return std::move(d).finish();
}

void add_paddings(Point p, std::vector<Point>& points) {
  const auto add = [&](const Point& point) {
    if (is_valid(point)) points.push_back(point);
  };
  for (const char* auto_pad : kAutoPads) {
    Point automatic = p;
    automatic.auto_pad = auto_pad;
    add(automatic);
  }
  for (p.pad_begin = 0; p.pad_begin <= kLargestPad; ++p.pad_begin) {
    for (p.pad_end = 0; p.pad_end <= kLargestPad; ++p.pad_end) add(p);
  }
}

}  // namespace

CaseList sweep_cases(uint64_t seed) {
  const auto points = std::make_shared<std::vector<Point>>();
  for (const Sweep& sweep : sweeps()) {
    const Shape counts = {kLongestInput, kLargestKernel, kLargestStride, sweep.largest_dilation,
                          int64_t{1} << sweep.flags.size()};
    Index at(counts.size());
    do {
      Point point{&sweep, at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1};
      point.flags = at[4];
      add_paddings(point, *points);
    } while (next_index(at, counts));
  }
  return {points->size(), [points, seed](size_t position) {
            const Point& point = (*points)[position];
            return CaseRef{.name = sweep_name(point),
                           .make = [point, seed] { return make(point, seed); },
                           .operators = {std::string(point.sweep->op)}};
          }};
}

}  // namespace conformance::edges
