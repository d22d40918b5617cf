#include "reference/ops/families.h"
#include "reference/ops/random/random.h"

namespace conformance {

void register_random_operators(Registry& registry) {
  registry.add("Bernoulli", {15, 22}, bernoulli);
  registry.add("Dropout", {1, 6, 7, 10, 12, 13, 22}, dropout);
  registry.add("Multinomial", {7, 22}, multinomial);
  registry.add("RandomNormal", {1, 22}, random_normal);
  registry.add("RandomNormalLike", {1, 22}, random_normal);
  registry.add("RandomUniform", {1, 22}, random_uniform);
  registry.add("RandomUniformLike", {1, 22}, random_uniform);
}

}  // namespace conformance
