// Prints the first output of a model, with the rounding bound of each element.

#include <cstdio>

#include "reference/reference.h"

int main(int argc, char** argv) try {
  using namespace conformance;
  require(argc > 1, "usage: print_bounds MODEL INPUT...");
  const Model model = load_model(argv[1]).model;
  const Values inputs = read_value_files({argv + 2, argv + argc}, model.graph.inputs);
  const RunResult result = run_reference(model, inputs, {.threads = 2});

  const Tensor& y = result.outputs.at(0).tensor();
  for (int64_t i = 0; i < y.size(); ++i) std::printf("%.9g +- %.1e\n", y.number(i), y.error(i));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
