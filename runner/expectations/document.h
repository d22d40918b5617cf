#pragma once

// An expectations file together with what its users wrote around the entries.

#include <map>
#include <string>

#include "runner/expectations/entry.h"

namespace conformance {

struct WrittenEntry {
  Entry entry;
  std::string text;  // as it was read; empty once the entry has changed
  Strings comments_above;
  Strings comments_inside;
  Strings comments_beside;  // after it on its line
  bool is_removed = false;  // the comments above it stay
};

struct ExpectationsDocument {
  std::string head = "{\n  \"schema_version\": 1,\n  \"cases\": [";
  std::map<EntryKey, WrittenEntry> entries;
  Strings last_comments;
  std::string tail = "]\n}\n";
  bool has_crlf = false;
};

// Throws UsageError.
ExpectationsDocument read_expectations_document(const fs::path& path);

// One entry a line, sorted. Comments move with their entries.
std::string document_text(const ExpectationsDocument& document);

}  // namespace conformance
