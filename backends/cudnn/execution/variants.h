#pragma once

#include "backends/cudnn/execution/kernel.h"
#include "backends/protocol/messages.h"

namespace conformance::cudnn {

// A kernel for every step of every job. It gives one result.
struct Variant {
  std::string name;
  std::vector<std::vector<const Kernel*>> kernels;

  // What is known without a run: the name, the notes and the engines, and any failure to plan.
  protocol::Outcome outcome() const;
};

// Unnamed: the library's own choice at each step.
Variant preferred_variant(const std::vector<Job>& jobs);

// One for each engine, which runs all the steps that it can; the others keep the library's choice.
// Without any engine, the preferred variant alone.
std::vector<Variant> engine_variants(const std::vector<Job>& jobs);

// The outcome under --compile-only, which says how much was really checked.
protocol::Outcome compiled_outcome(const Variant& variant, std::string_view target);

}  // namespace conformance::cudnn
