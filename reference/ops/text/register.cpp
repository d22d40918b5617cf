#include "reference/ops/families.h"
#include "reference/ops/text/text.h"

namespace conformance {

void register_text_operators(Registry& registry) {
  registry.add("RegexFullMatch", {20}, regex_full_match);
  registry.add("StringConcat", {20}, string_concat);
  registry.add("StringNormalizer", {10}, string_normalizer);
  registry.add("StringSplit", {20}, string_split);
  registry.add("TfIdfVectorizer", {9}, tf_idf_vectorizer);
}

}  // namespace conformance
