#include "runner/run/progress.h"

#include <unistd.h>

#include <cstdio>

#include "reports/terminal.h"
#include "support/text.h"

namespace conformance {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";
constexpr int64_t kBarWidth = 30;
constexpr double kRedrawMs = 80;
constexpr double kPlainLineMs = 10'000;

void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Progress::Progress(int64_t total) : total_(total), is_terminal_(is_terminal(STDERR_FILENO)) {
  if (is_terminal_) {
    draw_bar();
  } else {
    show(fmt::format("Running {}\n", counted(total, "case")));
  }
}

Progress::~Progress() {
  if (is_terminal_) show(std::string(kClearLine));
}

void Progress::finish_case(bool is_unexpected) {
  ++done_;
  unexpected_ += is_unexpected ? 1 : 0;
  const double now = stopwatch_.milliseconds();
  if (now - last_shown_ms_ < (is_terminal_ ? kRedrawMs : kPlainLineMs)) return;
  last_shown_ms_ = now;
  if (is_terminal_) return draw_bar();
  show(fmt::format("{}/{} cases, {} unexpected, {} s\n", done_, total_, unexpected_,
                   static_cast<int64_t>(now / 1000)));
}

void Progress::draw_bar() const {
  const int64_t filled = total_ == 0 ? 0 : kBarWidth * done_ / total_;
  show(fmt::format("{}[{}{}] {}/{}{}", kClearLine, std::string(filled, '#'),
                   std::string(kBarWidth - filled, '.'), done_, total_,
                   unexpected_ > 0 ? fmt::format("  {} unexpected", unexpected_) : ""));
}

}  // namespace conformance
