#include "backends/cuda/target.h"
#include "backends/kernels/run/backend.h"

int main() {
  using namespace conformance;
  return protocol::serve([](const protocol::Hello& hello) {
    const protocol::Options options(hello);
    return kernels::make_backend(cuda::make_target(options, hello.compile_only), options);
  });
}
