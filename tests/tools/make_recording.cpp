// usage: make_recording FILE SAMPLES STACKS THREADS
// Writes a recording of made-up samples of 1 ms each. Then it prints how many seconds an append()
// takes when nothing is new, which is what the size of the tables adds to each one.

#include <fcntl.h>
#include <fmt/core.h>

#include <chrono>
#include <random>

#include "model/builder.h"
#include "store/writer.h"

namespace {

using namespace sonde;
using namespace sonde::model;

constexpr std::size_t kFunctions = 1000;
constexpr std::size_t kSamplesInAppend = 10'000;
constexpr std::int64_t kPeriodNs = 1'000'000;
constexpr std::int64_t kJitterNs = 20'000;

void add_stacks(Builder& builder, std::size_t count, std::mt19937& random) {
  const ModuleId module = builder.module({.path = "/made/up"});
  for (std::size_t index = 0; index < kFunctions; ++index) {
    const std::string name = fmt::format("f{}", index);
    const Frame frame{builder.function({.name = name, .signature = name, .module = module})};
    builder.set_frames(builder.location(module, index), {&frame, 1});
  }
  const Table<Stack>& stacks = builder.profile().stacks;
  builder.stack({}, LocationId(0));
  while (stacks.size() < count) {
    const StackId caller(random() % stacks.size());
    builder.stack(caller, LocationId(random() % kFunctions));
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a failure should abort
int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::size_t samples = std::stoul(argv[2]);
  const std::size_t stacks = std::stoul(argv[3]);
  const std::size_t threads = std::stoul(argv[4]);

  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same file each time
  Profile profile;
  Builder builder(profile);
  const ProcessId process = profile.processes.add({.run = profile.runs.add({.command = {"up"}})});
  for (std::uint32_t tid = 1; tid <= threads; ++tid) profile.threads.add({process, tid, "worker"});
  add_stacks(builder, stacks, random);

  store::Writer writer(Descriptor(creat(argv[1], 0644)), argv[1]);
  SampleTable& table = builder.samples(user_metric());
  std::int64_t time_ns = 0;
  for (std::size_t count = 1; count <= samples; ++count) {
    time_ns += kPeriodNs + random() % kJitterNs;
    table.add({StackId(random() % stacks), ThreadId(random() % threads), time_ns, kPeriodNs, 0});
    if (count % kSamplesInAppend == 0 || count == samples) writer.append(profile);
  }

  const auto start = std::chrono::steady_clock::now();
  writer.append(profile);
  const std::chrono::duration<double> idle_append = std::chrono::steady_clock::now() - start;
  writer.finish(profile);
  fmt::print("{}\n", idle_append.count());
}
