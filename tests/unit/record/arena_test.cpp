#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>
#include <atomic>
#include <thread>

#include "record/preload/arena_reader.h"
#include "record/preload/shared_arena.h"
#include "wire/stream.h"

namespace sonde::record {
namespace {

wire::ModuleBytes stamped(std::uint64_t time) { return {.header = {.time_ns = time}}; }

TEST(Arena, DeliversEveryRecordOnceAndInOrderOfTime) {
  EXPECT_TRUE(rc::check([] {
    const SharedArena shared(Settings(), "");
    ArenaReader reader(shared.arena());
    std::array<wire::Stream, 3> streams;
    for (wire::Stream& stream : streams) stream.open(shared.arena());

    std::vector<std::string> written;
    std::vector<std::string> delivered;
    const auto keep = [&](const RawRecord& record) {
      delivered.emplace_back(record.bytes.substr(sizeof(wire::ModuleBytes)));
    };
    for (const unsigned drawn : *rc::gen::arbitrary<std::vector<unsigned>>()) {
      const std::string tail(drawn % (wire::kMaxTail<wire::ModuleBytes> + 1),
                             static_cast<char>(drawn));
      RC_ASSERT(streams[drawn % 3].write(stamped(written.size()), tail.data(), tail.size()));
      written.push_back(tail);
      if (drawn % 7 == 0) reader.read(drawn % (written.size() + 1), keep);
    }
    reader.read(written.size(), keep);
    RC_ASSERT(delivered == written);
    RC_ASSERT(!reader.found_damage());
  }));
}

TEST(Arena, LosesNothingWhileTheReaderTakesBlocksFromUnderAWriter) {
  constexpr std::uint64_t kRecords = 200'000;
  const SharedArena shared(Settings(), "");
  std::atomic<std::uint64_t> clock = 0;
  std::thread writer([&] {
    wire::Stream stream;
    stream.open(shared.arena());
    for (; clock < kRecords; ++clock) {
      while (!stream.write(stamped(clock))) std::this_thread::yield();
    }
  });
  ArenaReader reader(shared.arena());
  std::uint64_t count = 0;
  std::uint64_t misplaced = 0;
  for (std::uint64_t horizon = 0; horizon < kRecords;) {
    horizon = clock;
    reader.read(horizon,
                [&](const RawRecord& record) { misplaced += record.header.time_ns != count++; });
  }
  writer.join();
  EXPECT_EQ(count, kRecords);
  EXPECT_EQ(misplaced, 0U);
}

TEST(Arena, RefusesWhenFullAndRecovers) {
  const SharedArena shared(Settings(), "");
  wire::Stream stream;
  stream.open(shared.arena());
  const std::string whole_block(wire::kMaxTail<wire::ModuleBytes>, 'x');
  std::uint32_t accepted = 0;
  while (stream.write(stamped(0), whole_block.data(), whole_block.size())) ++accepted;
  EXPECT_EQ(accepted, shared.arena().block_count);
  EXPECT_TRUE(stream.take_pressure());
  ArenaReader(shared.arena()).read(1, [](const RawRecord&) {});
  EXPECT_TRUE(stream.write(stamped(0)));
}

TEST(Arena, DeliversOnlyWholeRecordsFromScribbledBlocks) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint8_t, char>>& scribbles) {
    const SharedArena shared(Settings(), "");
    wire::Stream stream;
    stream.open(shared.arena());
    for (int i = 0; i < 10; ++i) stream.write(stamped(i));
    for (const auto& [at, byte] : scribbles) {
      reinterpret_cast<char*>(&shared.arena().block(0))[at] = byte;
    }
    ArenaReader(shared.arena()).read(UINT64_MAX, [](const RawRecord& record) {
      RC_ASSERT(record.bytes.size() == record.header.size);
      RC_ASSERT(record.bytes.size() >= sizeof record.header);
    });
  }));
}

}  // namespace
}  // namespace sonde::record
