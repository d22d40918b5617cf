#include "suites/unused_files.h"

#include <algorithm>
#include <cctype>

#include "support/characters.h"

namespace conformance {
namespace {

constexpr std::string_view kCaseLayout =
    "a case is a .onnxtxt file, or a folder with one model and test_data_set_0; a .onnx file "
    "alone goes to --suite, and a .npz file to --inputs";

// Empty for a hidden one.
std::string lower_case_name(const fs::path& path) {
  std::string name = path.filename();
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name.starts_with('.') ? "" : name;
}

bool has_extension(const std::string& name, std::initializer_list<std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](std::string_view end) { return name.ends_with(end); });
}

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
}

bool holds_tensors(const std::string& name) {
  return has_extension(name, {".pb", ".npy", ".npz", ".bin", ".raw", ".pt", ".safetensors"});
}

bool is_called_output(const std::string& name) {
  return mentions(name, {"output", "expected", "golden"});
}

bool is_called_data_set(const std::string& name) {
  return mentions(name, {"test_data", "data_set", "dataset_"});
}

}  // namespace

void UnusedFiles::consider_outside_cases(const fs::path& path) {
  const std::string name = lower_case_name(path);
  if (has_extension(name, {".onnx", ".onnxtxt", ".onnxtext", ".ort", ".pb", ".npy", ".npz"})) {
    add(path, kCaseLayout);
  }
}

void UnusedFiles::consider_in_case(const fs::path& path) {
  const std::string name = lower_case_name(path);
  if (name.empty()) return;
  std::error_code unreadable;
  // Other files of tensors may be the model's external data.
  const bool is_data =
      has_extension(name, {".npy", ".npz"}) || is_called_data_set(name) ||
      (name.ends_with(".pb") && (is_called_output(name) || mentions(name, {"input"})));
  if (is_data) {
    add(path, kDataSetLayout);
  } else if (has_extension(name, {".onnx", ".onnxtxt"}) ||
             (fs::is_directory(path, unreadable) && fs::exists(path / "model.onnx", unreadable))) {
    add(path, "a case has one model, and holds no other cases");
  }
}

void UnusedFiles::consider_in_data_set(const fs::path& path) {
  const std::string name = lower_case_name(path);
  if (holds_tensors(name) || is_called_output(name)) add(path, kDataSetLayout);
}

void UnusedFiles::add(const fs::path& path, std::string_view accepted) {
  const std::scoped_lock lock(mutex_);
  messages_.insert(fmt::format("{} is not used: {}", as_utf8(path.string()), accepted));
}

Strings UnusedFiles::warnings() const {
  constexpr int64_t kListed = 10;
  const std::scoped_lock lock(mutex_);
  Strings warnings(messages_.begin(), messages_.end());
  if (const int64_t more = std::ssize(warnings) - kListed; more > 0) {
    warnings.resize(kListed);
    warnings.push_back(fmt::format("{} like these went unused too", counted(more, "file")));
  }
  return warnings;
}

bool is_misnamed_output(const fs::path& path) {
  const std::string name = lower_case_name(path);
  return is_called_output(name) && holds_tensors(name);
}

}  // namespace conformance
