#include "runner/commands/examination.h"

#include "runner/run/plan.h"
#include "runner/run/provenance.h"
#include "support/characters.h"
#include "support/process/interrupt.h"
#include "support/standard_output.h"

namespace conformance {

Examination::Examination(const SubjectArguments& arguments, const Strings& outputs)
    : arguments_(arguments.run),
      config_(effective_config(arguments.run)),
      subject_(load_subject(arguments, config_)),
      probe_(config_, subject_),
      outputs_(outputs),
      draft_(arguments_.out) {
  require_not_overwritten(subject_, arguments_.out, outputs);
  for (const std::string& note : subject_.notes) print(printable(note) + "\n");
}

Strings Examination::command(const std::string& name) const {
  Strings words = {"conformance", name,        "--config",
                   config_.path,  "--backend", probe_.backend().name};
  for (const std::string& word : verdict_options(arguments_)) words.push_back(word);
  return words;
}

void Examination::write_json(const std::string& file, const OrderedJson& finding) const {
  OrderedJson json = {{"schema_version", 1}, {"suite", subject_.suite}, {"case", subject_.name}};
  json.update(finding);
  json["backend_runs"] = probe_.run_count();
  json["backend"] = json_of(probe_.backend());
  json["environment"] = json_of(describe_environment());
  write_file_atomically(draft_ / file, json_text(json, 2) + "\n");
  for (const std::string& name : outputs_) fs::remove_all(arguments_.out / name);
  draft_.publish();
  print("Details: {}\n", printable((arguments_.out / file).string()));
}

int until_interrupted(const std::function<int()>& body) {
  catch_interrupts();
  try {
    const int exit_code = body();
    if (interrupt_signal() == 0) return exit_code;
  } catch (const Cancelled&) {
    print("Interrupted before there was a finding.\n");
  }
  return 128 + interrupt_signal();
}

}  // namespace conformance
