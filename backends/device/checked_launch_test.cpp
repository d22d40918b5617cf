#include "backends/device/checked_launch.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "backends/device/host_buffer.h"

namespace conformance::device {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

template <typename Element>
Element* data(const GuardedBuffer& buffer) {
  return static_cast<Element*>(host_pointer(buffer));
}

class CheckedLaunch : public testing::Test {
 protected:
  CheckedLaunch() { x.upload(Tensor::of_numbers(DType::Float32, {2, 3}, {1, 2, 3, 4, 5, 6})); }

  protocol::Outcome copy(int begin, int end) {
    protocol::Outcome outcome;
    charge(outcome, checked_launch({.inputs = {&x}, .outputs = {&y}}, [&] {
             ++launches;
             std::memcpy(data<float>(y) + begin, data<float>(x) + begin,
                         (end - begin) * sizeof(float));
           }));
    return outcome;
  }

  GuardedBuffer x = host_buffer({"x", DType::Float32, {2, 3}});
  GuardedBuffer y = host_buffer({"y", DType::Float32, {2, 3}});
  int launches = 0;
};

TEST_F(CheckedLaunch, ARightKernelRunsOnce) {
  EXPECT_EQ(copy(0, 6).kind, protocol::OutcomeKind::Ran);
  EXPECT_EQ(launches, 1);
  EXPECT_THAT(y.download().numbers(), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(CheckedLaunch, NamesUnwrittenElements) {
  const protocol::Outcome outcome = copy(0, 4);
  EXPECT_EQ(outcome.kind, protocol::OutcomeKind::Mismatch);
  EXPECT_THAT(outcome.flags, ElementsAre("unwritten_element"));
  EXPECT_EQ(outcome.message, "never written: 2 elements of 'y' (float[2, 3]), the first at [1, 1]");
  EXPECT_TRUE(std::isnan(y.download().number(5)));
}

TEST_F(CheckedLaunch, SeesOneGuardZoneCopiedIntoAnother) {
  const protocol::Outcome outcome = copy(-2, 7);
  EXPECT_THAT(outcome.flags, ElementsAre("out_of_bounds_write"));
  EXPECT_EQ(outcome.message,
            "write out of bounds: 2 elements before the start of 'y' (float[2, 3]), the first at "
            "offset -2; write out of bounds: 1 element past the end of 'y' (float[2, 3]), the "
            "first at offset 6");
  EXPECT_EQ(copy(0, 6).kind, protocol::OutcomeKind::Ran) << "the next launch is not to blame";
}

TEST_F(CheckedLaunch, GuardsInputsAndScratchToo) {
  GuardedBuffer workspace = host_buffer({"workspace", DType::UInt8, {5}});
  EXPECT_THAT(checked_launch({.inputs = {&x}, .scratch = {&workspace}},
                             [&] { data<float>(x)[6] = data<uint8_t>(workspace)[5] = 0; }),
              testing::SizeIs(2));
}

TEST(Poison, ARightValueMayEqualEither) {
  GuardedBuffer y = host_buffer({"y", DType::UInt8, {256}});
  EXPECT_THAT(checked_launch({.outputs = {&y}},
                             [&] {
                               for (int i = 0; i < 256; ++i) data<uint8_t>(y)[i] = i;
                             }),
              IsEmpty());
  EXPECT_EQ(y.download().integer(255), 255);
}

TEST(Poison, AnEmptyOutputIsComplete) {
  GuardedBuffer y = host_buffer({"y", DType::Float32, {0, 3}});
  EXPECT_THAT(checked_launch({.outputs = {&y}}, [] {}), IsEmpty());
  EXPECT_EQ(y.download().shape(), Shape({0, 3}));
}

TEST(GuardZone, ReadsAsNanInEveryWideFloat) {
  for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
    const GuardedBuffer x = host_buffer({"x", dtype, {3}});
    const int64_t count = kGuardBytes / element_size(dtype);
    const std::span zone(data<std::byte>(x) + x.spec().element_bytes(), kGuardBytes);
    EXPECT_THAT(Tensor::of_bytes(dtype, {count}, zone).numbers(), testing::Each(testing::IsNan()));
  }
}

}  // namespace
}  // namespace conformance::device
