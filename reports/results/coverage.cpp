#include "reports/results/coverage.h"

#include <map>

#include "reports/results/result_summary.h"
#include "support/text.h"

namespace conformance {
namespace {

std::string_view words_for(Status status, Doubt doubt) {
  switch (doubt) {
    case Doubt::NoExpectedValue:
      return "with no expected value";
    case Doubt::ReferenceGaveUp:
      return "on which the reference gave up";
    case Doubt::RandomDraw:
      return "random";
    case Doubt::TooNoisy:
      return "lost in rounding noise";
    case Doubt::NarrowSums:
      return "as if summed in 16 bits";
    case Doubt::NearTie:
      return "near a tie";
    case Doubt::SpecAmbiguous:
      return "ambiguous in the spec";
    case Doubt::Undefined:
      return "undefined in the spec";
    case Doubt::StoredOutputDisputed:
      return "with a disputed stored output";
    case Doubt::None:
      break;
  }
  if (status == Status::InvalidCase) return "invalid";
  return status == Status::Compiled ? "only compiled" : name_of(status);
}

std::string measure_text(const std::optional<double>& measure, int digits = 3) {
  return measure ? brief_number(*measure, digits) : "";
}

// A cosine says something only in its last digits.
constexpr int kCosineDigits = 7;

}  // namespace

std::string describe_coverage(const Digest& digest) {
  std::map<std::pair<Status, Doubt>, int64_t> unjudged;
  for (const auto& [name, backend] : digest.backends) {
    for (const auto& [reason, count] : backend.unjudged) unjudged[reason] += count;
  }
  int64_t judged = digest.result_count;
  Strings reasons;
  for (const auto& [reason, count] : unjudged) {
    judged -= count;
    reasons.push_back(fmt::format("{} {}", count, words_for(reason.first, reason.second)));
  }
  std::string head = fmt::format("{} of {} judged", judged, counted(digest.result_count, "result"));
  if (reasons.empty()) return head;
  return fmt::format("{}, {} not ({})", head, digest.result_count - judged, join(reasons, ", "));
}

std::string describe_error_size(const OutputDiff& output) {
  Strings parts;
  if (output.noise_ratio) parts.push_back("noise ratio " + measure_text(output.noise_ratio));
  if (output.relative_rms_error) {
    parts.push_back("relative RMS error " + measure_text(output.relative_rms_error));
  }
  if (output.snr_db) parts.push_back(fmt::format("SNR {} dB", measure_text(output.snr_db)));
  if (output.cosine) parts.push_back("cosine " + measure_text(output.cosine, kCosineDigits));
  return join(parts, ", ");
}

std::vector<Strings> noise_table(const Digest& digest) {
  if (digest.noisiest.empty()) return {};
  std::vector<Strings> rows = {{"case", "backend", "status", "output", "noise ratio",
                                "relative RMS error", "SNR (dB)", "cosine"}};
  for (const Result& result : digest.noisiest) {
    const OutputDiff& output = *noisiest_output(result);
    rows.push_back({case_label(result), result.backend, std::string(name_of(result.status)),
                    output.name, measure_text(output.noise_ratio),
                    measure_text(output.relative_rms_error), measure_text(output.snr_db),
                    measure_text(output.cosine, kCosineDigits)});
  }
  return rows;
}

}  // namespace conformance
