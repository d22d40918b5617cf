#include "runner/expectations/document.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reference/core/errors.h"
#include "runner/config/usage_error.h"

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
  explicit Layout(const std::string& text) : text_(text), blanked_(blank_json_extras(text)) {
    int depth = 0;
    for (size_t at = 0; list.end == 0; ++at) {
      const char c = blanked_[at];
      if (c == '"') {
        for (++at; blanked_[at] != '"'; ++at) at += blanked_[at] == '\\' ? 1 : 0;
      } else if (c == '{' || c == '[') {
        if (++depth == 2) list.begin = at + 1;
        if (depth == 3) entries.push_back({at, at});
      } else if (c == '}' || c == ']') {
        if (depth == 3) entries.back().end = at + 1;
        if (depth-- == 2) list.end = at;
      }
    }
  }

  // The comments that start in [at, end). Moves `at` past them.
  Strings take_comments(size_t& at, size_t end) const {
    Strings comments;
    for (; at < end; ++at) {
      if (text_[at] != '/' || blanked_[at] != ' ') continue;
      const size_t stop =
          text_[at + 1] == '/' ? text_.find_first_of("\r\n", at) : text_.find("*/", at + 2) + 2;
      comments.push_back(text_.substr(at, stop - at));
      at = stop - 1;
    }
    return comments;
  }

  Span list;
  std::vector<Span> entries;

 private:
  const std::string& text_;
  std::string blanked_;
};

std::string read_text(const fs::path& path) {
  try {
    return read_text_file(path);
  } catch (const FileError& error) {
    fail<UsageError>(error.what(), "; correct the backend's \"expectations\", or create the file",
                     " with --update-expectations");
  }
}

std::vector<JsonView> entry_views(const JsonView& root) {
  const JsonView version = root.at("schema_version");
  if (version.integer(1) != kSchemaVersion) {
    version.reject(concat("this release reads only version ", kSchemaVersion, "; use a newer one"));
  }
  root.allow_keys({"schema_version", "cases"});
  return root.at("cases").items();
}

std::string with_crlf(std::string_view text) {
  std::string converted;
  for (const char c : text) converted += c == '\n' ? "\r\n" : concat(c);
  return converted;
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
    if (!is_new) view.reject(concat("a second entry for ", describe(key), "; remove one"));
    in_file_order.push_back(&place->second);
  }

  const Layout layout(text);
  size_t at = layout.list.begin;
  for (size_t i = 0; i < views.size(); ++i) {
    const Span span = layout.entries[i];
    const size_t next = i + 1 < views.size() ? layout.entries[i + 1].begin : layout.list.end;
    WrittenEntry& written = *in_file_order[i];
    written.text = text.substr(span.begin, span.end - span.begin);
    written.comments_above = layout.take_comments(at, span.begin);
    written.comments_inside = layout.take_comments(at, span.end);
    written.comments_beside = layout.take_comments(at, std::min(text.find('\n', at), next));
  }
  document.last_comments = layout.take_comments(at, layout.list.end);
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
  return document.has_crlf ? with_crlf(text) : text;
}

}  // namespace conformance
