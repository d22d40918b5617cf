#include "runner/locate/examination.h"

#include <nlohmann/json.hpp>

#include "reference/core/errors.h"
#include "reports/report_json.h"
#include "reports/text_table.h"
#include "runner/commands/commands.h"
#include "runner/run/plan.h"
#include "runner/run/provenance.h"
#include "runner/supervise/interrupt.h"

namespace conformance {
namespace {

using Json = nlohmann::ordered_json;

}  // namespace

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

void Examination::write_json(const std::string& file, const Json& finding) const {
  const Json report = Json::parse(
      report_to_json({.environment = describe_environment(), .backends = {probe_.backend()}}));
  Json json = {{"schema_version", 1}, {"suite", subject_.suite}, {"case", subject_.name}};
  json.update(finding);
  json["backend_runs"] = probe_.run_count();
  json["backend"] = report["backends"][0];
  json["environment"] = report["environment"];
  write_file_atomically(draft_ / file,
                        json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  for (const std::string& name : outputs_) fs::remove_all(arguments_.out / name);
  draft_.publish();
  print(concat("Details: ", printable((arguments_.out / file).string()), "\n"));
}

Json result_json(const Result& result) {
  return Json::parse(report_to_json({.results = {result}}))["results"][0];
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
