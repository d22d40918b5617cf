#include "backends/kernels/run/kernel_cache.h"

#include "backends/kernels/run/user_kernels.h"

namespace conformance::kernels {
namespace {

constexpr size_t kMostKernels = 512;

std::string digest(const std::string& text) {
  return fmt::to_string(std::hash<std::string>()(text));
}

std::string entry_of(const Launch& launch) {
  if (!launch.user_file.empty()) return std::string(kUserEntry);
  return fmt::format("{}_{}", launch.op, digest(launch.source));
}

std::string text_of(const Launch& launch) {
  if (!launch.user_file.empty()) return launch.source;
  return fmt::format("\nKERNEL void {}{}", entry_of(launch), launch.source);
}

}  // namespace

void KernelCache::start_case(std::vector<fs::path> folders) {
  folders_ = std::move(folders);
  saved_.clear();
  if (programs_.size() > kMostKernels) programs_.clear();
}

void KernelCache::compile(const std::vector<const Launch*>& launches) {
  std::set<std::string> fresh;
  for (const Launch* launch : launches) {
    std::string text = text_of(*launch);
    if (const auto known = programs_.find(text); known != programs_.end()) {
      save(known->second->source, known->second->program.get());
    } else if (!launch->user_file.empty()) {
      programs_[text] = build_users(*launch);
    } else {
      require<Unsupported>(target_.has_float64() || text.find("double") == std::string::npos,
                           "{}: the device has no double precision", launch->node);
      fresh.insert(std::move(text));
    }
  }
  if (fresh.empty()) return;
  const std::shared_ptr<Compiled> shared = build(join({fresh.begin(), fresh.end()}, ""));
  for (const std::string& text : fresh) programs_[text] = shared;
}

void KernelCache::run(const Launch& launch, const std::vector<device::GuardedBuffer*>& arguments) {
  const int64_t groups = (launch.threads + kGroupSize - 1) / kGroupSize;
  programs_.at(text_of(launch))->program->launch(entry_of(launch), arguments, groups);
}

std::shared_ptr<KernelCache::Compiled> KernelCache::build(const std::string& text) {
  auto compiled = std::make_shared<Compiled>(prelude(target_.dialect()) + text);
  save(compiled->source, nullptr);
  compiled->program = target_.compile(compiled->source);
  save(compiled->source, compiled->program.get());
  return compiled;
}

std::shared_ptr<KernelCache::Compiled> KernelCache::build_users(const Launch& launch) {
  try {
    std::shared_ptr<Compiled> compiled = build(launch.source);
    require<std::runtime_error>(compiled->program->has_kernel(entry_of(launch)),
                                "{} does not define KERNEL void {}(PARAMETERS)", launch.user_file,
                                kUserEntry);
    return compiled;
  } catch (const std::runtime_error& error) {
    const std::string_view log = error.what();
    const size_t marker = log.find(kDeclineMarker);
    if (marker == std::string_view::npos) throw;
    const std::string_view rest = log.substr(marker + kDeclineMarker.size());
    fail<Unsupported>("{}: {}", fs::path(launch.user_file).filename().string(),
                      rest.substr(0, rest.find('\n')));
  }
}

void KernelCache::save(const std::string& source, const Program* program) {
  const auto write_once = [&](const std::string& extension, std::string_view contents) {
    const std::string name = fmt::format("program_{}{}", digest(source), extension);
    if (contents.empty() || !saved_.insert(name).second) return;
    for (const fs::path& folder : folders_) write_file(folder / name, contents);
  };
  write_once(source_extension(target_.dialect()), source);
  if (program != nullptr) write_once(".cubin", program->cubin());
}

}  // namespace conformance::kernels
