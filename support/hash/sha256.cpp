#include "support/hash/sha256.h"

#include <openssl/evp.h>

#include <fstream>

#include "support/text.h"

namespace conformance {

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  EVP_DigestInit_ex(context_.get(), algorithm, nullptr);
}

Sha256& Sha256::add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::hex() {
  unsigned char digest[32];
  EVP_DigestFinal_ex(context_.get(), digest, nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string sha256_of_file(const fs::path& path) {
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) return {};
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 16, '\0');
  Sha256 hash;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    hash.add({block.data(), static_cast<size_t>(file.gcount())});
  }
  return file.eof() ? hash.hex() : "";
}

}  // namespace conformance
