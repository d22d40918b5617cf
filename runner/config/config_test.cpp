#include "runner/config/config.h"

#include <gmock/gmock.h>

#include "support/process/scoped_variables.h"

namespace conformance {
namespace {

using Kind = ToleranceRule::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Configs : public testing::Test {
 protected:
  ConfigFile saved(std::string_view text) const {
    write_file(folder_.path() / "config.json", text);
    return ConfigFile(folder_.path() / "config.json");
  }
  Config load(std::string_view text) const { return load_config(saved(text)); }

  TemporaryFolder folder_;
};

TEST_F(Configs, StartPathsAtTheirFolderAndLeaveBuiltInNames) {
  const Config config = load(R"({"suites": ["onnx-node", "edges:seed=3", "a/../b", "/c"]})");
  EXPECT_THAT(config.suites, ElementsAre("onnx-node", "edges:seed=3", folder_.path() / "b", "/c"));
}

TEST_F(Configs, AreReadOnceForAllCopies) {
  const ConfigFile file = saved(R"({"jobs": 3})");
  const std::vector<ConfigFile> copies(1, file);
  EXPECT_EQ(load_config(file).jobs, 3);
  fs::remove(file.path());
  EXPECT_EQ(load_config(copies[0]).jobs, 3);
}

TEST_F(Configs, ExpandVariablesAndRecordThoseThatWereRead) {
  const ScopedVariables scope({{"GIVEN", "x"}, {"BLANK", ""}});
  const Config config =
      load(R"({"skip": {"a": "${GIVEN} ${BLANK:-y} ${ABSENT:-${GIVEN}} $${GIVEN}"}})");
  EXPECT_EQ(config.skips.at(0).reason, "x y x ${GIVEN}");
  EXPECT_EQ(config.variables, (StringMap{{"GIVEN", "x"}}));
}

TEST_F(Configs, NameThePlaceOfAMistake) {
  const std::pair<const char*, const char*> rows[] = {
      {R"({"sutes": []})", "did you mean 'suites'?"},
      {R"({"jobs": 1.5})", "jobs must be an integer of at least 1, not 1.5"},
      {R"({"backends": [{"typ": "cuda"}]})", "backends[0]: unknown key 'typ'"},
      {R"({"backends": [{"type": "recorded"}]})", "backends[0]: the key 'dir' is missing"},
      {R"({"backends": [{"type": "cuda"}, {"type": "cuda"}]})", "backends[1]: two backends"},
      {R"({"backends": [{"type": "cuda", "name": "reference"}]})", "cannot be named"},
      {R"({"skip": {"a": "${ABSENT}"}})", "skip.a: the environment variable ABSENT"},
      {R"({"tolerance": {"rule": "xla", "rtol": 1}})", "tolerance: give either"},
  };
  for (const auto& row : rows) {
    EXPECT_THAT([&] { load(row.first); }, ThrowsMessage<UsageError>(HasSubstr(row.second)));
  }
}

TEST_F(Configs, LetTheLastOverrideThatAppliesWin) {
  const Tolerances tolerances = load(R"({"tolerance": {"rule": "onnx", "overrides": [
      {"op": "Exp", "rule": "xla"}, {"op": "Exp", "type": "float16", "case": "a*", "rule": "exact"}]}})")
                                    .tolerances;
  EXPECT_EQ(tolerances.rule_for("ab", {"Log"}, DType::Float16).kind, Kind::Onnx);
  EXPECT_EQ(tolerances.rule_for("ab", {"Exp"}, DType::Float32).kind, Kind::Xla);
  EXPECT_EQ(tolerances.rule_for("ba", {"Exp"}, DType::Float16).kind, Kind::Xla);
  EXPECT_EQ(tolerances.rule_for("ab", {"Add", "Exp"}, DType::Float16).kind, Kind::Exact);
}

// The gate compares this text with that of stored reports.
TEST(ToleranceRules, AreDescribedAsReleased) {
  EXPECT_EQ(describe(Tolerances{parse_tolerance_rule("rtol=0.0001,atol=100000")}),
            "rtol=1e-04,atol=1e+05");
  EXPECT_EQ(describe(Tolerances{parse_tolerance_rule("ulp:4")}), "ulp:4");
}

TEST(ToleranceRules, RefuseWhatWouldPassAnything) {
  for (const char* text :
       {"rtol=inf,atol=0", "rtol=nan,atol=0", "rtol=-1,atol=0", "rtol=1", "ulp:-1", "ulp:4x", ""}) {
    EXPECT_THROW(parse_tolerance_rule(text), UsageError) << text;
  }
}

}  // namespace
}  // namespace conformance
