#include "backends/cuda_runtime/library.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "support/process/host.h"

namespace conformance::cuda {
namespace {

// Any real library shows where the search ends. Each copy of this one loads as its own.
class LibrarySearchOrder : public testing::Test {
 protected:
  LibrarySearchOrder() {
    for (const char* name : {"LD_LIBRARY_PATH", "CUDA_HOME", "VIRTUAL_ENV", "PYTHONPATH"})
      unsetenv(name);
  }

  fs::path install(const fs::path& folder) const {
    fs::path path = root.path() / folder / search.names[0];
    write_file(path, read_file(loaded_libraries("libgcc_s.so").at(0)));
    return path;
  }

  void point(const char* variable, const fs::path& folder) const {
    setenv(variable, (root.path() / folder).c_str(), 1);
  }

  fs::path found() const { return Library::load(search).path(); }

  TemporaryFolder root;
  LibrarySearch search{.title = "Sample", .names = {"libsample.so.9"}, .config_key = "sample"};
};

TEST_F(LibrarySearchOrder, EachPlaceBeatsThoseAfterIt) {
  point("PYTHONPATH", "packages");
  fs::path best = install("packages/nvidia/sample/lib");
  EXPECT_EQ(found(), best);

  point("VIRTUAL_ENV", "venv");
  best = install("venv/lib/python3.12/site-packages/nvidia/cu13/lib");
  EXPECT_EQ(found(), best);

  point("CUDA_HOME", "toolkit");
  best = install("toolkit/lib64");
  EXPECT_EQ(found(), best);

  point("LD_LIBRARY_PATH", "chosen");
  best = install("chosen");
  EXPECT_EQ(found(), best);

  search.near = root.path() / "site/nvidia/other/lib/libother.so";
  best = install("site/nvidia/sample/lib");
  EXPECT_EQ(found(), best);

  search.configured = root.path() / "configured";
  best = install("configured/lib");
  EXPECT_EQ(found(), best);
}

TEST_F(LibrarySearchOrder, SaysHowToNameALibraryThatIsNowhere) {
  EXPECT_THAT([&] { found(); }, testing::ThrowsMessage<std::runtime_error>(
                                    testing::HasSubstr("name it with \"sample\" in the config")));
}

}  // namespace
}  // namespace conformance::cuda
