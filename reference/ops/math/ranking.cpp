#include "reference/ops/math/ranking.h"

#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"

namespace conformance {

int64_t position_of(const Call& call, const Lane& lane, Extreme extreme,
                    const Ambiguity& nan_is_skipped, bool takes_last) {
  int64_t best = -1;
  int64_t nan = -1;
  for (int64_t step = 0; step < std::ssize(lane); ++step) {
    const int64_t i = takes_last ? std::ssize(lane) - 1 - step : step;
    if (std::isnan(lane[i].real.value)) {
      if (nan < 0) nan = i;
    } else if (best < 0 ||
               (extreme == Extreme::Largest ? lane[i] > lane[best] : lane[i] < lane[best])) {
      best = i;
    }
  }
  if (nan < 0 || best < 0) return std::max(nan, best);
  return call.takes_other_reading(nan_is_skipped) ? best : nan;
}

Number ranked_value(const Lane& lane, int64_t position) {
  Number result = lane[position];
  double& error = result.real.error;
  for (const Number& rival : lane) {
    if (!std::isfinite(rival.real.error)) {
      error += rival.real.error;
    } else if (rival.real.error > 0) {
      error = std::max(error, rival.real.error - gap_between(rival.real.value, result.real.value));
    }
  }
  return result;
}

double ranked_index_error(const Lane& lane, int64_t position) {
  double doubt = 0;
  for (int64_t i = 0; i < std::ssize(lane); ++i) {
    if (i == position || order_is_certain(lane[i].real, lane[position].real)) continue;
    doubt += lane[i].real.error + lane[position].real.error;
  }
  return exact_or_unbounded(doubt);
}

}  // namespace conformance
