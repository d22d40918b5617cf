#include "backends/kernels/run/backend.h"
#include "backends/opencl/target.h"

int main() {
  using namespace conformance;
  return protocol::serve([](const protocol::Hello& hello) {
    const protocol::Options options(hello);
    return kernels::make_backend(opencl::make_target(options), options);
  });
}
