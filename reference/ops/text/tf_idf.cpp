#include <algorithm>
#include <unordered_map>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/text/text.h"

namespace conformance {
namespace {

// The n-gram as one string. Lengths keep ["ab", "c"] apart from ["a", "bc"].
std::string gram_key(const Tensor& tokens, int64_t first, int64_t length, int64_t stride) {
  std::string key;
  for (int64_t i = 0; i < length; ++i) {
    const int64_t at = first + i * stride;
    key += tokens.dtype() == DType::String
               ? fmt::format("{}:{}", tokens.string(at).size(), tokens.string(at))
               : fmt::format("{},", tokens.integer(at));
  }
  return key;
}

Tensor pool_tokens(const Call& call, DType input) {
  require(call.has("pool_strings") != call.has("pool_int64s"),
          "exactly one of pool_strings and pool_int64s must be set");
  require(call.has("pool_strings") == (input == DType::String),
          "the pool and the input must both be strings, or both be integers");
  if (input == DType::String) {
    return Tensor::of_strings({std::ssize(call.texts("pool_strings"))}, call.texts("pool_strings"));
  }
  const std::vector<int64_t>& pool = call.integers("pool_int64s");
  return Tensor::of_integers(DType::Int64, {std::ssize(pool)}, pool);
}

// Finds the n-grams of the pool in a row of tokens.
class GramCounter {
 public:
  GramCounter(const Call& call, const Tensor& pool)
      : call_(call),
        shortest_(call.integer("min_gram_length")),
        longest_(call.integer("max_gram_length")),
        most_skips_(call.integer("max_skip_count")) {
    require(0 < shortest_ && shortest_ <= longest_,
            "gram lengths must satisfy 0 < min_gram_length <= max_gram_length");
    require(most_skips_ >= 0, "max_skip_count must not be negative");
    std::vector<int64_t> starts = call.integers("ngram_counts");
    longest_ = std::min<int64_t>(longest_, std::ssize(starts));
    starts.push_back(pool.size());
    require(starts[0] >= 0 && std::ranges::is_sorted(starts),
            "ngram_counts must be ascending positions in the pool");
    for (int64_t n = 1; n < std::ssize(starts); ++n) {
      require((starts[n] - starts[n - 1]) % n == 0, "the pool's {}-grams are not whole", n);
      for (int64_t first = starts[n - 1]; first < starts[n]; first += n) {
        positions_.emplace(gram_key(pool, first, n, 1), size());
      }
    }
  }

  int64_t size() const { return std::ssize(positions_); }

  // How often each n-gram of the pool occurs.
  std::vector<int64_t> count(const Tensor& x, int64_t row) const {
    const int64_t width = x.dim(-1);
    std::vector<int64_t> counts(size());
    for (int64_t n = shortest_; n <= longest_; ++n) {
      const int64_t most_skips = n == 1 ? 0 : most_skips_;
      for (int64_t skips = 0; skips <= most_skips && (n - 1) * (skips + 1) < width; ++skips) {
        call_.check_cancelled();
        for (int64_t first = 0; first + (n - 1) * (skips + 1) < width; ++first) {
          auto [match, end] =
              positions_.equal_range(gram_key(x, row * width + first, n, skips + 1));
          for (; match != end; ++match) ++counts[match->second];
        }
      }
    }
    return counts;
  }

 private:
  const Call& call_;
  int64_t shortest_;
  int64_t longest_;
  int64_t most_skips_;
  std::unordered_multimap<std::string, int64_t> positions_;
};

}  // namespace

Outputs tf_idf_vectorizer(const Call& call) {
  const Tensor& x = call.tensor(0);
  require(x.rank() == 1 || x.rank() == 2, "the input must have shape [C] or [N, C], not {}",
          x.shape());
  const std::string& mode = call.text("mode");
  require(mode == "TF" || mode == "IDF" || mode == "TFIDF",
          "mode must be TF, IDF or TFIDF, not '{}'", mode);
  const GramCounter grams(call, pool_tokens(call, x.dtype()));
  const std::vector<int64_t>& columns = call.integers("ngram_indexes");
  require(!columns.empty() && std::ssize(columns) == grams.size(),
          "ngram_indexes must have one entry for each of the pool's {} n-grams", grams.size());
  const auto [lowest, highest] = std::ranges::minmax(columns);
  require(lowest >= 0 && highest < INT64_MAX, "ngram_indexes is out of range");
  std::vector<double> weights(columns.size(), 1);
  if (mode != "TF" && call.has("weights")) weights = call.numbers("weights");
  require(weights.size() == columns.size(), "weights must be as long as ngram_indexes");

  const int64_t width = highest + 1;
  TensorBuilder y(DType::Float32, x.rank() == 1 ? Shape{width} : Shape{x.dim(0), width});
  for (int64_t row = 0; row < y.size() / width; ++row) {
    const std::vector<int64_t> counts = grams.count(x, row);
    std::unordered_map<int64_t, Sum> sums;
    for (size_t gram = 0; gram < counts.size(); ++gram) {
      // Term by term, since engines may add the weight once for each occurrence.
      const int64_t count = mode == "IDF" ? std::min<int64_t>(counts[gram], 1) : counts[gram];
      for (int64_t i = 0; i < count; ++i) {
        sums[columns[gram]].add({weights[gram], 0, Precision::Float32});
      }
    }
    for (const auto& [column, sum] : sums) y.set(row * width + column, sum.total());
  }
  return {std::move(y).finish()};
}

}  // namespace conformance
