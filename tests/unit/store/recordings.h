#pragma once

// Recordings in memory, and random profiles to fill them with.

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "model/builder.h"
#include "store/writer.h"

namespace sonde::store {

// Grows a profile as a recorder would: it adds rows, changes some, and symbolizes late.
class RandomGrowth {
 public:
  RandomGrowth(model::Profile& profile, std::uint64_t seed);
  void grow(int steps);

 private:
  std::uint64_t number();
  std::string text();
  template <typename Row>
  Id<Row> any(const Table<Row>& table);
  void add_thread();
  void change_run();
  void symbolize_location();

  model::Profile& profile_;
  model::Builder builder_;
  std::mt19937_64 random_;
};

class MemoryRecording {
 public:
  MemoryRecording();

  Writer& writer() { return writer_; }
  std::string bytes() const;

 private:
  Descriptor file_;
  Writer writer_;
};

model::Profile read_bytes(std::string_view bytes);

// Every member as text, written without the store's schema so that it can judge that.
std::string describe(const model::Profile& profile);

}  // namespace sonde::store
