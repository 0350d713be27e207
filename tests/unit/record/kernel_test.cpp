#include "record/kernel/ring.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "base/bytes.h"
#include "record/kernel/ring_set.h"
#include "record/kernel/stolen_time.h"

namespace sonde::record::kernel {
namespace {

// Writes as the kernel does.
class Producer {
 public:
  Producer() {
    memory_.control.data_offset = offsetof(Memory, data);
    memory_.control.data_size = sizeof memory_.data;
  }

  char* memory() { return reinterpret_cast<char*>(&memory_); }

  // False if the ring is full.
  bool rename(std::int64_t time_ns, std::string name) {
    name.resize(name.size() / 8 * 8 + 8);
    std::string record;
    append_unsigned(record, PERF_RECORD_COMM, 6);
    append_unsigned(record, 48 + name.size(), 2);
    record += std::string(8, '\1') + name + std::string(8, '\1');
    append_unsigned(record, time_ns, 8);
    record += std::string(16, '\0');
    perf_event_mmap_page& control = memory_.control;
    if (control.data_head + record.size() > control.data_tail + control.data_size) return false;
    for (const char byte : record) memory_.data[control.data_head++ % control.data_size] = byte;
    return true;
  }

 private:
  struct Memory {
    perf_event_mmap_page control;
    char data[256];
  } memory_{};
};

std::string name_at(std::int64_t time_ns) {
  return std::string(time_ns * 7 % 40, 'a' + time_ns % 26);
}

RC_GTEST_PROP(Drain, GivesEachRecordWholeAndInOrder, ()) {
  const auto cpus = *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 3));
  Producer producers[3];
  std::vector<Ring> rings;
  rings.reserve(std::size(producers));
  for (int cpu = 0; cpu < 3; ++cpu) rings.emplace_back(producers[cpu].memory(), cpu);
  std::int64_t taken = 0;
  const auto take = [&](const perf::Record& record, int cpu) {
    RC_ASSERT(record.time_ns == taken);
    RC_ASSERT(cpu == cpus[taken]);
    RC_ASSERT(std::string(perf::parse_renaming(record).name) == name_at(taken));
    ++taken;
  };
  for (std::int64_t time = 0; time < std::ssize(cpus); ++time) {
    while (!producers[cpus[time]].rename(time, name_at(time))) drain(rings, take);
  }
  drain(rings, take);
  RC_ASSERT(taken == std::ssize(cpus));
}

TEST(StackCopy, AlwaysFitsARecordAndSeveralTimesItsRing) {
  for (std::size_t ring = 64 << 10; ring <= 32 << 20; ring *= 2) {
    for (const std::uint64_t rate : {1, 100, 1000, 10'000, 240'000}) {
      const std::uint32_t size = stack_copy_size(ring, rate);
      EXPECT_EQ(size % 8, 0U);
      EXPECT_GE(size, 8U << 10);
      EXPECT_LT(size, std::min<std::size_t>(UINT16_MAX, ring / 4));
    }
  }
}

TEST(StolenTime, IsReadFromTheLineOfAllCpus) {
  const MachineTime time = parse_machine_time("cpu  1 2 4 8 16 32 64 128 256 0\ncpu0 9 9\n", 10);
  EXPECT_EQ(time.busy_ns, 2310);
  EXPECT_EQ(time.stolen_ns, 1280);
  EXPECT_EQ(parse_machine_time("", 10).busy_ns, 0);
}

TEST(StolenTime, IsNoCpuTime) {
  const MachineTime machine = {.busy_ns = 1000, .stolen_ns = 100};
  EXPECT_EQ(without_stolen_time(285, machine, {200, true}), 200);
  EXPECT_EQ(without_stolen_time(300, machine, {}), 270);
}

TEST(StolenTime, OfAnIdleMachineTakesNothingFromTheProcessesOwnClocks) {
  const MachineTime machine = {.busy_ns = 2000, .stolen_ns = 1100};
  EXPECT_EQ(without_stolen_time(950, machine, {930, true}), 930);
  EXPECT_EQ(without_stolen_time(950, machine, {900, false}), 900);
}

TEST(StolenTime, DoesNotExplainProcessesThatNobodyWaitedFor) {
  EXPECT_EQ(without_stolen_time(900, {.busy_ns = 1000, .stolen_ns = 100}, {200, true}), 800);
  EXPECT_EQ(without_stolen_time(900, {}, {200, true}), 900);
  EXPECT_EQ(without_stolen_time(900, {}, {}), 900);
}

}  // namespace
}  // namespace sonde::record::kernel
