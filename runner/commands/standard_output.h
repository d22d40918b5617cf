#pragma once

namespace conformance {

// Says on stderr, and returns false, if some of what was printed was lost, as on a full disk.
// A reader that has left, as in `| head`, is no loss.
bool finish_printing();

}  // namespace conformance
