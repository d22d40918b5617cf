#include "reference/ops/families.h"
#include "reference/ops/pooling/pooling.h"

namespace conformance {

void register_pooling_operators(Registry& registry) {
  registry.add("AveragePool", {1, 7, 10, 11, 19, 22}, average_pool);
  registry.add("GlobalAveragePool", {1, 22}, average_pool);
  registry.add("GlobalLpPool", {1, 2, 22}, lp_pool);
  registry.add("GlobalMaxPool", {1, 22}, max_pool);
  registry.add("LpPool", {1, 2, 11, 18, 22}, lp_pool);
  registry.add("MaxPool", {1, 8, 10, 11, 12, 22}, max_pool);
  registry.add("MaxUnpool", {9, 11, 22}, max_unpool);
}

}  // namespace conformance
