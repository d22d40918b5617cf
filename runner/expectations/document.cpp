#include "runner/expectations/document.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reference/core/require.h"
#include "runner/expectations/json5.h"

namespace conformance {
namespace {

constexpr int64_t kSchemaVersion = 1;

struct Span {
  size_t begin = 0;
  size_t end = 0;
};

// Where things lie in the text of a valid file, whose only list at the top is "cases".
class Layout {
 public:
  explicit Layout(const std::string& text) {
    int depth = 0;
    for (json5::Token& token : json5::tokens_and_comments(text)) {
      if (token.kind == json5::Token::Kind::Comment) {
        comments_.emplace(token.begin, std::move(token.text));
      } else if (token.is('{') || token.is('[')) {
        if (++depth == 2) list.begin = token.end;
        if (depth == 3) entries.push_back({token.begin});
      } else if (token.is('}') || token.is(']')) {
        if (depth == 3) entries.back().end = token.end;
        if (depth-- == 2) list.end = token.begin;
      }
    }
    comments_.erase(comments_.begin(), comments_.lower_bound(list.begin));
  }

  // Those within the list that start before `end`, and have not been taken yet.
  Strings take_comments(size_t end) {
    Strings taken;
    while (!comments_.empty() && comments_.begin()->first < end) {
      taken.push_back(std::move(comments_.extract(comments_.begin()).mapped()));
    }
    return taken;
  }

  Span list;
  std::vector<Span> entries;

 private:
  std::map<size_t, std::string> comments_;  // by where they start
};

std::string read_text(const fs::path& path) {
  try {
    return read_text_file(path);
  } catch (const FileError& error) {
    fail<UsageError>(
        "{}; correct the backend's \"expectations\", or create the file with --update-expectations",
        error.what());
  }
}

std::vector<JsonView> entry_views(const JsonView& root) {
  const JsonView version = root.at("schema_version");
  if (version.integer(1) != kSchemaVersion) {
    version.reject(
        fmt::format("this release reads only version {}; use a newer one", kSchemaVersion));
  }
  root.allow_keys({"schema_version", "cases"});
  return root.at("cases").items();
}

}  // namespace

ExpectationsDocument read_expectations_document(const fs::path& path) {
  ExpectationsDocument document;
  std::string text = read_text(path);
  document.has_crlf = text.find("\r\n") != std::string::npos;
  if (document.has_crlf) std::erase(text, '\r');

  const Json json = parse_json_text(text, path);
  const std::vector<JsonView> views = entry_views(JsonView(json, path));
  std::vector<WrittenEntry*> in_file_order;
  for (const JsonView& view : views) {
    const EntryKey key = read_entry_key(view);
    const auto [place, is_new] = document.entries.emplace(key, WrittenEntry{read_entry(view)});
    if (!is_new) view.reject(fmt::format("a second entry for {}; remove one", describe(key)));
    in_file_order.push_back(&place->second);
  }

  Layout layout(text);
  for (size_t i = 0; i < views.size(); ++i) {
    const Span span = layout.entries[i];
    const size_t next = i + 1 < views.size() ? layout.entries[i + 1].begin : layout.list.end;
    WrittenEntry& written = *in_file_order[i];
    written.text = text.substr(span.begin, span.end - span.begin);
    written.comments_above = layout.take_comments(span.begin);
    written.comments_inside = layout.take_comments(span.end);
    written.comments_beside = layout.take_comments(std::min(text.find('\n', span.end), next));
  }
  document.last_comments = layout.take_comments(layout.list.end);
  document.head = text.substr(0, layout.list.begin);
  document.tail = text.substr(layout.list.end);
  return document;
}

std::string document_text(const ExpectationsDocument& document) {
  std::string text = document.head;
  const auto add_lines = [&](const Strings& lines) {
    for (const std::string& line : lines) text += "\n    " + line;
  };
  auto remaining = std::ranges::count_if(document.entries,
                                         [](const auto& item) { return !item.second.is_removed; });
  for (const auto& [key, written] : document.entries) {
    add_lines(written.comments_above);
    if (written.is_removed) continue;
    if (written.text.empty()) add_lines(written.comments_inside);
    add_lines({written.text.empty() ? entry_to_json(key, written.entry) : written.text});
    if (--remaining > 0) text += ',';
    for (const std::string& comment : written.comments_beside) text += "  " + comment;
  }
  add_lines(document.last_comments);
  text += "\n  " + document.tail;
  return document.has_crlf ? replace_all(text, "\n", "\r\n") : text;
}

}  // namespace conformance
