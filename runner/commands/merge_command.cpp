#include "reports/report_json.h"
#include "runner/commands/commands.h"
#include "runner/commands/run_output.h"
#include "runner/merge/merge.h"
#include "support/output_claim.h"
#include "support/output_draft.h"

namespace conformance {
namespace {

int merge_reports(const std::vector<fs::path>& reports, const fs::path& out, const CiOutputs& ci) {
  clear_ci_outputs(ci);
  for (const fs::path& path : reports) require_apart(path, out);
  const OutputClaim claim(out, {"report.json"});
  require_writable(out);
  const Report merged = merge_shards(reports, out);
  write_report(merged, out);
  const Digest digest(merged.results);
  write_ci_outputs(merged, digest, ci);
  return finish_with_report(merged, digest, out);
}

}  // namespace

Action merge_command(CLI::App& command) {
  struct Arguments {
    std::vector<fs::path> reports;
    fs::path out = "conformance-out";
    CiOutputs ci;
  };
  auto a = std::make_shared<Arguments>();
  command.add_option("reports", a->reports, "Files, or their folders")
      ->type_name("PATH")
      ->required();
  command.add_option("--out", a->out, "Where report.json goes (conformance-out)")->type_name("DIR");
  add_ci_options(command, a->ci);
  command.footer("Example:\n  conformance merge shard-*/report.json --out merged");
  return [a] { return merge_reports(a->reports, a->out, a->ci); };
}

}  // namespace conformance
