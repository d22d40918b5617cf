#pragma once

#include <vector>

#include "runner/expectations/document.h"

namespace conformance {

// The entries of a file, looked up by result.
class EntryTable {
 public:
  explicit EntryTable(ExpectationsDocument document);

  const ExpectationsDocument& document() const { return document_; }

  // All that match, the one that counts first: an exact name beats a glob; then a variant beats
  // none, a suite beats none, and a longer glob beats a shorter.
  std::vector<EntryKey> keys_for(const Result& result) const;
  // All that match the case, whatever their variant.
  std::vector<EntryKey> keys_for_case(const std::string& suite, const std::string& name) const;
  const Entry& at(const EntryKey& key) const { return document_.entries.at(key).entry; }
  // An unlisted case must pass.
  Entry entry_for(const Result& result) const;

  void set(const EntryKey& key, const Entry& entry);
  void remove(const EntryKey& key) { document_.entries.at(key).is_removed = true; }

 private:
  ExpectationsDocument document_;
  std::vector<EntryKey> globs_;
};

// Whether the key gives this result's case, and its variant if any, by name and not by a glob.
bool names_exactly(const EntryKey& key, const Result& result);

}  // namespace conformance
