#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "base/bytes.h"
#include "perf/host.h"

namespace sonde::perf::wine {

// A running process's memory, for the unwinder. Each read is a system call, so this reads whole
// lines and keeps them.
class LiveWords {
 public:
  LiveWords(Host& host, std::uint32_t tid) : host_(host), tid_(tid) {}

  // Its words are aligned, and have 64 bits.
  unwind::Memory memory() {
    return {[](void* self, std::uint64_t address, std::uint64_t& word) {
              return static_cast<LiveWords*>(self)->read(address, word);
            },
            this};
  }

 private:
  bool read(std::uint64_t address, std::uint64_t& word) {
    constexpr std::uint64_t kLine = 512;
    const auto [line, is_new] = lines_.try_emplace(address / kLine);
    if (is_new) line->second = host_.read_memory(tid_, address / kLine * kLine, kLine);
    if (line->second.empty()) return false;
    word = read_unsigned(std::string_view(line->second).substr(address % kLine, sizeof word));
    return true;
  }

  Host& host_;
  const std::uint32_t tid_;
  std::unordered_map<std::uint64_t, std::string> lines_;
};

}  // namespace sonde::perf::wine
