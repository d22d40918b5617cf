add_compile_options(${CONFORMANCE_SANITIZER_OPTIONS})
# Parts of it go into the installed reference library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

conformance_library(support HOT FOLDERS . json process
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json RapidJSON
  PRIVATE utf8proc::utf8proc)
conformance_library(hash PUBLIC conformance::support PRIVATE OpenSSL::Crypto)
