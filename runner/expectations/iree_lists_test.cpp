#include <gtest/gtest.h>

#include "runner/expectations/iree_lists.h"
#include "runner/expectations/json5.h"
#include "support/json/json_file.h"

namespace conformance {
namespace {

std::string with(std::string text, const std::string& item) {
  json5::add_to_list(text, "k", item);
  return text;
}

std::string without(std::string text, const std::string& item) {
  json5::remove_from_list(text, "k", item);
  return text;
}

TEST(Json5, RespellsKeysAndStrings) {
  EXPECT_EQ(json5::to_json(R"({a_1: ['it\'s "x"', "\x41"], // it's
                              'b': true})"),
            R"({"a_1": ["it's \"x\"", "\u0041"], // it's
                              "b": true})");
  EXPECT_EQ(json5::to_json("['a\\\nb']"), R"(["ab"])");
}

TEST(Json5, FindsOnlyOutermostKeys) {
  EXPECT_TRUE(json5::has_key("{/* c */ k: 1", "k"));
  EXPECT_FALSE(json5::has_key("{a: {k: 1}, b: 'k'} // k: 1", "k"));
}

TEST(Json5, AddsInOrderAndLeavesCommentsWithTheirItems) {
  const std::string text = "{k: [\n  // on b\n  'b', // b too\n  // on d\n  'd' // d too\n]}";
  EXPECT_EQ(with(text, "a"),
            "{k: [\n  \"a\",\n  // on b\n  'b', // b too\n  // on d\n  'd' // d too\n]}");
  EXPECT_EQ(with(text, "c"),
            "{k: [\n  // on b\n  'b', // b too\n  \"c\",\n  // on d\n  'd' // d too\n]}");
  EXPECT_EQ(with(text, "e"),
            "{k: [\n  // on b\n  'b', // b too\n  // on d\n  'd', // d too\n  \"e\"\n]}");
}

TEST(Json5, AddsToEmptyInlineAndMissingLists) {
  EXPECT_EQ(with("{\r\n  k: []\r\n}", "a"), "{\r\n  k: [\r\n    \"a\"\r\n  ]\r\n}");
  EXPECT_EQ(with("{k: ['a', 'c']}", "b"), "{k: ['a', \"b\", 'c']}");
  EXPECT_EQ(with("{\n  j: 1 // j\n}", "a"), "{\n  j: 1, // j\n  \"k\": [\n    \"a\"\n  ]\n}");
}

TEST(Json5, RemovesItemsButNoComments) {
  const std::string text = "{j: ['a'], k: [\n  'a',\n  'b', // why\n  'a'\n]}";
  EXPECT_EQ(without(text, "a"), "{j: ['a'], k: [\n  'b' // why\n]}");
  EXPECT_EQ(without(text, "b"), "{j: ['a'], k: [\n  'a',\n  // why\n  'a'\n]}");
  EXPECT_EQ(without(text, "c"), text);
}

TEST(IreeLists, AreStrict) {
  const fs::path path = fs::path(testing::TempDir()) / "iree_lists_are_strict.json";
  write_file(path, R"({expected_compile_failures: ['onnx/node/generated/compile'],
                       expected_run_failures: ['onnx/node/generated/run']})");
  const std::unique_ptr<Expectations> lists = iree_lists(path, read_text_file(path));
  fs::remove(path);
  const auto accepting = [&](Status status, const std::string& stage) {
    Strings names;
    for (const std::string name : {"compile", "run", "unlisted"}) {
      Result result{.case_name = name, .status = status, .stage = stage};
      lists->judge(result);
      if (!result.unexpected) names.push_back(name);
    }
    return names;
  };
  EXPECT_EQ(accepting(Status::Pass, ""), Strings{"unlisted"});
  EXPECT_EQ(accepting(Status::CompileError, "import"), Strings{"compile"});
  EXPECT_EQ(accepting(Status::Crash, "compile"), Strings{"compile"});
  EXPECT_EQ(accepting(Status::Crash, "run"), Strings{"run"});
  EXPECT_EQ(accepting(Status::Timeout, "run"), Strings{"run"});
  EXPECT_EQ(accepting(Status::Mismatch, ""), Strings{"run"});
  EXPECT_EQ(accepting(Status::Compiled, ""), (Strings{"run", "unlisted"}));
  EXPECT_EQ(accepting(Status::InvalidCase, ""), Strings{});
}

}  // namespace
}  // namespace conformance
