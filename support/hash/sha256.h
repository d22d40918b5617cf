#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/files.h"

struct evp_md_ctx_st;

namespace conformance {

class Sha256 {
 public:
  Sha256();

  Sha256& add(std::string_view bytes);
  std::string hex();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

inline std::string sha256(std::string_view bytes) { return Sha256().add(bytes).hex(); }

// Empty if the file cannot be read.
std::string sha256_of_file(const fs::path& path);

}  // namespace conformance
