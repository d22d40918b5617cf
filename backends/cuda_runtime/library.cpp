#include "backends/cuda_runtime/library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "reference/core/require.h"
#include "support/process/host.h"

namespace conformance::cuda {
namespace {

using Paths = std::vector<fs::path>;

void append(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

Paths entries(const fs::path& folder, std::string_view prefix = "") {
  Paths paths;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

Paths split_paths(std::string_view text, char separator) {
  Paths paths;
  for (const std::string_view part : split_at(text, separator)) {
    if (!part.empty()) paths.emplace_back(part);
  }
  return paths;
}

Paths from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return split_paths(value != nullptr ? value : "", ':');
}

// Only Python knows where its packages are: it may be a shim, or have a user folder.
Paths python_package_folders() {
  const fs::path python = find_program("python3");
  if (python.empty()) return {};
  const std::string command =
      shell_command({python, "-c", "import sys; print(*sys.path, sep=':', end='')"});
  FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  if (pipe == nullptr) return {};
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) text += static_cast<char>(c);
  pclose(pipe);
  return split_paths(text, ':');
}

Paths folders_under(const Paths& roots) {
  Paths folders;
  for (const fs::path& root : roots) append(folders, library_folders(root));
  return folders;
}

// A wheel keeps each library in nvidia/NAME/lib.
Paths folders_near(const fs::path& library) {
  if (library.empty()) return {};
  const fs::path vendor = library.parent_path().parent_path().parent_path();
  Paths folders = {library.parent_path()};
  if (vendor.filename() == "nvidia") append(folders, library_folders(vendor.parent_path()));
  return folders;
}

// A file that is there and does not load is an error: trying the next would test another one.
void* open_file(const fs::path& path) {
  void* handle = dlopen(fs::absolute(path).c_str(), RTLD_LAZY);
  if (handle == nullptr) fail<std::runtime_error>("cannot load {}: {}", path.string(), dlerror());
  return handle;
}

void* open_in(const Paths& folders, const LibrarySearch& search) {
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    for (const std::string& name : search.names) {
      if (fs::exists(folder / name, ignored)) return open_file(folder / name);
    }
  }
  return nullptr;
}

void* open_configured(const LibrarySearch& search) {
  if (fs::is_regular_file(search.configured)) return open_file(search.configured);
  void* handle = open_in(library_folders(search.configured), search);
  require<std::runtime_error>(
      handle != nullptr, "\"{}\" is {}, which is neither {} nor a folder that holds {}",
      search.config_key, search.configured.string(), search.title, join(search.names, " or "));
  return handle;
}

void* open_anywhere(const LibrarySearch& search) {
  Paths folders = folders_near(search.near);
  append(folders, from_environment("LD_LIBRARY_PATH"));
  append(folders, folders_under(from_environment("CUDA_HOME")));
  append(folders, folders_under(from_environment("CUDA_PATH")));
  append(folders, folders_under({"/usr/local/cuda", "/opt/cuda"}));
  if (void* handle = open_in(folders, search)) return handle;
  for (const std::string& name : search.names) {
    if (void* handle = dlopen(name.c_str(), RTLD_LAZY)) return handle;
  }
  Paths pythons = from_environment("VIRTUAL_ENV");
  append(pythons, from_environment("CONDA_PREFIX"));
  append(pythons, python_package_folders());
  return open_in(folders_under(pythons), search);
}

}  // namespace

Paths library_folders(const fs::path& root) {
  Paths folders = {root, root / "lib64", root / "lib"};
  Paths package_folders = {root};
  for (const fs::path& python : entries(root / "lib", "python3")) {
    append(package_folders, {python / "site-packages", python / "dist-packages"});
  }
  for (const fs::path& packages : package_folders) {
    for (const fs::path& wheel : entries(packages / "nvidia")) folders.push_back(wheel / "lib");
  }
  return folders;
}

Library Library::load(const LibrarySearch& search) {
  void* handle = search.configured.empty() ? open_anywhere(search) : open_configured(search);
  require<std::runtime_error>(
      handle != nullptr,
      "{} ({}) was not found in LD_LIBRARY_PATH, the CUDA toolkit or Python's packages. Install "
      "it{}",
      search.title, join(search.names, " or "),
      search.config_key.empty()
          ? ""
          : fmt::format(", or name it with \"{}\" in the config", search.config_key));
  return Library(handle);
}

Library::Library(void* handle) : handle_(handle) {
  link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0) path_ = map->l_name;
}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  require<std::runtime_error>(address != nullptr, "{} has no function {}", path_.string(), name);
  return address;
}

void Library::load_companions(std::string_view prefix) const {
  // By their real path, since a link may stand in a folder with other versions.
  Paths waiting = entries(fs::canonical(path_).parent_path(), prefix);
  std::erase_if(waiting, [](const fs::path& path) {
    return path.filename().string().find(".so") == std::string::npos;
  });
  // One may need another, so go round until no more will load.
  const auto loads = [](const fs::path& path) {
    return dlopen(path.c_str(), RTLD_LAZY) != nullptr;
  };
  while (std::erase_if(waiting, loads) > 0) continue;
}

std::vector<std::string> loaded_nvidia_files() {
  std::vector<std::string> files;
  for (const char* prefix : {"libcuda.", "libcudnn", "libcublas", "libnvrtc"}) {
    for (std::string& file : loaded_libraries(prefix)) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace conformance::cuda
