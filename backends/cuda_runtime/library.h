#pragma once

// NVIDIA's libraries, found and loaded at run time so that a config can choose them.

#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace conformance::cuda {

struct LibrarySearch {
  std::string title;               // "cuDNN"
  std::vector<std::string> names;  // "libcudnn.so.9"; the preferred one first
  std::string config_key;          // the key that chooses it, for messages
  // That key's value: a file, or a folder that holds it, which may be a toolkit, a Python
  // environment or its site-packages. When it is set, nothing else is tried.
  fs::path configured;
  fs::path near;  // a library that is loaded already, whose own installation is tried first
};

// Stays loaded until the process ends.
class Library {
 public:
  // Tries LD_LIBRARY_PATH, the toolkit, the system's loader, then the wheels of the Python in use.
  // Throws with the remedy if it is nowhere.
  static Library load(const LibrarySearch& search);

  const fs::path& path() const { return path_; }

  // library.function<decltype(nvrtcVersion)>("nvrtcVersion"). Throws if it is missing.
  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

  // Loads the libraries in the same folder whose names start with `prefix`. One that is opened
  // later by name (cuDNN's engines, NVRTC's builtins) then cannot come from another installation.
  void load_companions(std::string_view prefix) const;

 private:
  explicit Library(void* handle);
  void* symbol(const char* name) const;

  void* handle_;
  fs::path path_;
};

// The folders under `root` where a toolkit, a Python environment or NVIDIA's wheels keep libraries.
std::vector<fs::path> library_folders(const fs::path& root);

// The files of the driver, cuDNN, cuBLAS and NVRTC in this process, for Identity and Reply.
std::vector<std::string> loaded_nvidia_files();

}  // namespace conformance::cuda
