#include "reference/ops/families.h"
#include "reference/ops/training/training.h"

namespace conformance {

void register_training_operators(Registry& registry) {
  registry.add(kTrainingDomain, "Adagrad", {1}, adagrad);
  registry.add(kTrainingDomain, "Adam", {1}, adam);
  registry.add(kTrainingDomain, "Gradient", {1}, gradient);
  registry.add(kTrainingDomain, "Momentum", {1}, momentum);
}

}  // namespace conformance
