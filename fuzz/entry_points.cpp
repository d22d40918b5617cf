// What libFuzzer calls. fuzz/run.py starts the program in one of three ways:
//
//   fuzzer --target=NAME [libFuzzer's options and files]
//   fuzzer --pack OUT SUITE...    runs each case as it is, and keeps the small ones as seeds
//   fuzzer --unpack FILE OUT      writes an input of the interpreter target as a case folder

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "fuzz/case_mutator.h"
#include "fuzz/packed_case.h"
#include "fuzz/targets.h"
#include "reference/core/limits.h"
#include "suites/generated.h"
#include "suites/writer.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace conformance::fuzz {
namespace {

constexpr size_t kLargestSeed = 8000;
// Small, so that any long loop or large allocation is one that the limits fail to bound.
constexpr Limits kLimits{.tensor_bytes = 16 << 10, .graph_nesting = 8, .loop_iterations = 50};

// The interpreter has a mutator and a choice of inputs of its own, and so is not among the targets.
std::optional<Target> parser;

Target target_for(std::string_view option) {
  for (const auto& targets : {data_targets(), runner_targets()}) {
    for (const Target& target : targets) {
      if (option == fmt::format("--target={}", target.name)) return target;
    }
  }
  fail<std::invalid_argument>("no target is {}", option);
}

void pack_suites(const fs::path& out, std::span<const std::string> suites) {
  int64_t count = 0;
  for (const std::string& suite : suites) {
    for (const CaseRef& ref :
         is_generated_suite(suite) ? generated_cases(suite) : CaseList(find_cases(suite, suite))) {
      // Shown only if this case turns out to be the last.
      std::fprintf(stderr, "%s\n", ref.name.c_str());
      accepts([&] {
        const Case loaded = load_case(ref);
        run_case(loaded, true);
        ++count;
        const std::string packed = pack_case(loaded.model_bytes, loaded.data_sets[0].inputs);
        if (packed.size() <= kLargestSeed) write_file(out / safe_file_name(ref.name), packed);
      });
    }
  }
  std::puts(fmt::format("replayed {}", counted(count, "case")).c_str());
}

void start(const std::vector<std::string>& words) {
  if (words.at(1) == "--pack") {
    pack_suites(words.at(2), std::span(words).subspan(3));
  } else if (words[1] == "--unpack") {
    write_case(unpack_case(read_file(words.at(2))).value(), words.at(3));
  } else {
    if (words[1] != "--target=interpreter") parser = target_for(words[1]);
    limits() = kLimits;
    return;
  }
  std::exit(0);
}

}  // namespace
}  // namespace conformance::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  conformance::fuzz::start({*argv, *argv + *argc});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace conformance::fuzz;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (parser) {
    parser->run(input);
    return 0;
  }
  // -1 keeps a refused case out of the corpus: nearly all its mutants would be refused as early.
  const auto unpacked = unpack_case(input);
  return unpacked && run_case(*unpacked) ? 0 : -1;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned int seed) {
  using namespace conformance::fuzz;
  if (parser) return LLVMFuzzerMutate(data, size, max_size);
  const std::string mutated = mutate_case({reinterpret_cast<const char*>(data), size}, seed);
  // libFuzzer tries again after a size of 0.
  if (mutated.size() > max_size) return 0;
  std::ranges::copy(mutated, data);
  return mutated.size();
}
