#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/error.h"
#include "gmon/reader.h"
#include "gmon/writer.h"

namespace sonde::gmon {
namespace {

std::uint64_t below(std::uint64_t limit) { return *rc::gen::inRange<std::uint64_t>(0, limit); }

Encoding any_encoding() {
  return {*rc::gen::element(4U, 8U), *rc::gen::element(std::endian::little, std::endian::big)};
}

// With counts beyond what one record holds.
Data any_data() {
  Data data;
  data.clock.rate = 1 + below(10'000);
  for (std::uint64_t low = 0x1000; low == 0x1000 || below(2); low += 0x100) {
    data.histograms.push_back({low, low + 0x100, {below(200'000), below(10), below(2)}});
  }
  for (std::uint64_t left = below(10); left > 0; --left) {
    data.arcs.push_back({left, below(1ULL << 32), below(1ULL << 34)});
    data.block_counts[below(1ULL << 32)] = below(1ULL << 34);
  }
  return data;
}

RC_GTEST_PROP(Gmon, ReadsBackWhatWasWritten, ()) {
  const Encoding encoding = any_encoding();
  const Data data = any_data();
  Data read;
  add(read, parse(serialize(data, encoding), encoding, "gmon.out").data);
  RC_ASSERT(read == data);
}

RC_GTEST_PROP(Gmon, RefusesAFileWithoutItsLastByte, ()) {
  const Encoding encoding = any_encoding();
  std::string bytes = serialize(any_data(), encoding);
  bytes.pop_back();
  RC_ASSERT_THROWS_AS(parse(bytes, encoding, "gmon.out"), Error);
}

TEST(Gmon, RefusesToAddOtherRatesOrRanges) {
  const Data data{.histograms = {{0, 8, {1, 1}}}};
  const auto add_to_data = [&](const Data& part) {
    Data sum = data;
    add(sum, part);
  };
  EXPECT_THROW(add_to_data({.clock = {.rate = 1000}, .histograms = data.histograms}), Error);
  EXPECT_THROW(add_to_data({.histograms = {{4, 12, {1, 1}}}}), Error);
}

// The formula is that of the manual page of profil(3).
RC_GTEST_PROP(Gmon, FindsTheAddressesThatTheCLibraryCountsInABin, ()) {
  const std::uint64_t size = 4 * (1000 + below(200'000));
  const Histogram histogram{0, size, std::vector<std::uint64_t>(size / 4 + below(4))};
  const std::uint64_t scale = histogram.bins.size() * 2 * 65536 / size;
  const auto bin_of = [&](std::uint64_t address) { return address / 2 * scale / 65536; };
  const std::uint64_t bin = bin_of(size - 1) - below(size / 4 - 1);
  RC_ASSERT(bin_of(bin_address(histogram, bin)) == bin);
  RC_ASSERT(bin_of(bin_address(histogram, bin) - 1) == bin - 1);
}

TEST(Gmon, IsNotTextThatStartsLikeOne) { EXPECT_FALSE(is_gmon("gmon_start;main 12\n", 19)); }

}  // namespace
}  // namespace sonde::gmon
