#pragma once

#include <map>
#include <set>

#include "backends/kernels/run/target.h"
#include "backends/kernels/source/plan.h"
#include "support/files.h"

namespace conformance::kernels {

// Compiles launches, and keeps the kernels for later cases. Starting a compiler costs far more
// than a kernel does, so the new generated kernels of one call share a program.
class KernelCache {
 public:
  explicit KernelCache(Target& target) : target_(target) {}

  // The programs that this case uses are saved in the folders, each before it is compiled.
  void start_case(std::vector<fs::path> folders);
  void compile(const std::vector<const Launch*>& launches);
  void run(const Launch& launch, const std::vector<device::GuardedBuffer*>& arguments);

 private:
  struct Compiled {
    std::string source;
    std::unique_ptr<Program> program;
  };

  std::shared_ptr<Compiled> build(const std::string& text);
  std::shared_ptr<Compiled> build_users(const Launch& launch);
  void save(const std::string& source, const Program* program);

  Target& target_;
  std::map<std::string, std::shared_ptr<Compiled>> programs_;  // by the text of a kernel
  std::vector<fs::path> folders_;
  std::set<std::string> saved_;
};

}  // namespace conformance::kernels
