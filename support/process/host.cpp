#include "support/process/host.h"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "support/characters.h"
#include "support/text.h"

namespace conformance {
namespace {

bool is_executable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

// A word of ASCII that any shell expands to `word`, so that it survives logs and the clipboard.
std::string spelt_out(std::string_view word) {
  // A substitution drops the line breaks at its end. Only newer shells can add them back.
  std::string line_breaks;
  for (; word.ends_with('\n'); word.remove_suffix(1)) line_breaks += "$'\\n'";
  std::string format;
  for (const unsigned char c : word) {
    if (std::isalnum(c) != 0 || c == '_' || c == '/' || c == '.') {
      format += static_cast<char>(c);
    } else {
      format += fmt::format("\\{:03o}", c);
    }
  }
  return fmt::format("\"$(printf '{}')\"{}", format, line_breaks);
}

}  // namespace

fs::path installation_prefix() {
  // The link's text, since its target is gone if the program was rebuilt while it ran.
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const bool is_worker = folder.parent_path().filename() == "libexec";
  return is_worker ? folder.parent_path().parent_path() : folder.parent_path();
}

fs::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_executable(name) ? fs::absolute(name) : "";
  const char* variable = std::getenv("PATH");
  for (const fs::path folder : split_at(variable != nullptr ? variable : "/usr/bin:/bin", ':')) {
    if (is_executable(folder / name)) return fs::absolute(folder / name);
  }
  return {};
}

Strings loaded_libraries(std::string_view prefix) {
  Strings paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* found) {
        static_cast<Strings*>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  std::erase_if(paths, [&](const std::string& path) {
    return !fs::path(path).filename().string().starts_with(prefix);
  });
  return paths;
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=:,./@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  if (!is_plain_text(word)) return spelt_out(word);
  return fmt::format("'{}'", replace_all(std::string(word), "'", "'\\''"));
}

std::string shell_command(const Strings& words) { return join(mapped(words, shell_quote), " "); }

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

}  // namespace conformance
