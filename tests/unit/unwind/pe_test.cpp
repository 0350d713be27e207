#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstring>
#include <map>
#include <vector>

#include "unwind/dwarf/step.h"
#include "unwind/pe/format.h"
#include "unwind/pe/row.h"
#include "unwind/x86/isa.h"

namespace sonde::unwind::pe {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::uint64_t kBase = 0x140000000;
constexpr std::uint32_t kSize = 0x1000;
constexpr std::uint32_t kTable = 0x200;
constexpr std::uint32_t kInfo = 0x300;
constexpr std::uint32_t kOtherInfo = 0x400;
constexpr std::uint32_t kCode = 0x800;
constexpr std::uint32_t kOtherCode = 0x900;
constexpr std::uint64_t kCallerStack = 0x7000000;
constexpr std::uint64_t kReturnAddress = 0x1234567;
constexpr unsigned kRsp = 7;
constexpr unsigned kRip = 16;
constexpr std::uint8_t kRbx = 3;  // in machine code
constexpr std::uint8_t kRbp = 5;

// An image with two functions, and a thread that has just been called.
class Machine {
 public:
  Machine() : image_(kSize) {
    put(0x3c, {0x80});
    put(0x80, {'P', 'E', 0, 0, 0x64, 0x86});
    put_words(0x120, {kTable, 24});
    put_words(kTable, {kCode, kOtherCode, kInfo, kOtherCode, kOtherCode + 0x100, kOtherInfo});
    for (unsigned number = 0; number < kRip; ++number) registers_.set(number, 1000 + number);
    registers_.set(kRsp, kCallerStack);
    caller_ = registers_;
    push_word(kReturnAddress);
  }

  void put(std::uint32_t offset, const Bytes& bytes) {
    std::ranges::copy(bytes, image_.begin() + offset);
  }
  void put_words(std::uint32_t offset, const std::vector<std::uint32_t>& words) {
    std::memcpy(&image_[offset], words.data(), words.size() * sizeof words[0]);
  }

  void allocate(std::int64_t bytes) { registers_.set(kRsp, registers_[kRsp] - bytes); }
  // The function then uses the register for something else.
  void push(unsigned number) {
    push_word(registers_[kDwarfNumber[number]]);
    registers_.set(kDwarfNumber[number], 0);
  }
  void save(unsigned number, std::uint64_t offset) {
    stack_[registers_[kRsp] + offset] = registers_[kDwarfNumber[number]];
    registers_.set(kDwarfNumber[number], 0);
  }
  void pop(unsigned number) {
    registers_.set(kDwarfNumber[number], stack_.at(registers_[kRsp]));
    allocate(-kWord);
  }
  void point_at_stack(unsigned number, std::uint64_t offset) {
    registers_.set(kDwarfNumber[number], registers_[kRsp] + offset);
  }

  bool finds_caller(std::uint32_t offset, bool is_interrupted = true) {
    const Memory memory = {read, this};
    dwarf::Row row;
    Registers found = registers_;
    if (!compute_row({memory, kBase, kSize}, offset, is_interrupted, row) ||
        dwarf::step(kX86_64, row, memory, found) != Outcome::kStepped) {
      return false;
    }
    for (unsigned number = 0; number < kRip; ++number) {
      if (!found.knows(number) || found[number] != caller_[number]) return false;
    }
    return found[kRip] == kReturnAddress;
  }

  bool read_past_image() const { return read_past_image_; }

 private:
  void push_word(std::uint64_t word) {
    allocate(kWord);
    stack_[registers_[kRsp]] = word;
  }

  static bool read(void* context, std::uint64_t address, std::uint64_t& word) {
    auto& self = *static_cast<Machine*>(context);
    if (address - kBase <= kSize - sizeof word) {
      std::memcpy(&word, &self.image_[address - kBase], sizeof word);
      return true;
    }
    self.read_past_image_ |= address - kBase <= UINT32_MAX;
    word = self.stack_[address];
    return true;
  }

  Bytes image_;
  std::map<std::uint64_t, std::uint64_t> stack_;
  Registers registers_;
  Registers caller_;
  bool read_past_image_ = false;
};

RC_GTEST_PROP(PeUnwind, FindsTheCallerAtEveryStepOfAFunction, ()) {
  const auto saved = *rc::gen::unique<Bytes>(rc::gen::element<std::uint8_t>(3, 5, 6, 7, 12, 15));
  const auto words = *rc::gen::inRange(1, 0x10000);
  const auto pushes = static_cast<std::uint8_t>(saved.size());
  Bytes info = {1, static_cast<std::uint8_t>(pushes + 1), static_cast<std::uint8_t>(pushes + 2), 0};
  info.insert(info.end(), {info[1], UnwindCode::kAllocateLarge, static_cast<std::uint8_t>(words),
                           static_cast<std::uint8_t>(words >> 8)});
  Bytes epilogue;
  for (std::uint8_t end = pushes; end > 0; --end) {
    info.insert(info.end(), {end, static_cast<std::uint8_t>(saved[end - 1] << 4)});
    epilogue.insert(epilogue.end(), {static_cast<std::uint8_t>(0x40 | saved[end - 1] >> 3),
                                     static_cast<std::uint8_t>(0x58 | saved[end - 1] % 8)});
  }
  const auto exit = *rc::gen::element(Bytes{0xc3}, Bytes{0xf3, 0xc3}, Bytes{0x48, 0xff, 0xe0},
                                      Bytes{0xff, 0x25}, Bytes{0xe9, 0, 4, 0, 0});
  epilogue.insert(epilogue.end(), exit.begin(), exit.end());
  Machine machine;
  machine.put(kInfo, info);
  machine.put(kCode + 0x40, epilogue);

  std::uint32_t at = kCode;
  for (const unsigned number : saved) {
    RC_ASSERT(machine.finds_caller(at++));
    machine.push(number);
  }
  RC_ASSERT(machine.finds_caller(at++));
  machine.allocate(words * kWord);
  RC_ASSERT(machine.finds_caller(at));
  machine.allocate(-words * kWord);
  at = kCode + 0x40;
  for (std::size_t left = saved.size(); left > 0; --left, at += 2) {
    RC_ASSERT(machine.finds_caller(at));
    machine.pop(saved[left - 1]);
  }
  RC_ASSERT(machine.finds_caller(at));
}

TEST(PeUnwind, FollowsAFrameRegisterPastAlloca) {
  Machine machine;
  // push rbp; sub rsp, 64; lea rbp, [rsp + 32]; mov [rsp + 16], rbx
  machine.put(kInfo, {1, 4, 5, 0x25, 4, 0x34, 2, 0, 3, 0x03, 2, 0x72, 1, 0x50});
  machine.push(kRbp);
  machine.allocate(64);
  machine.point_at_stack(kRbp, 32);
  machine.save(kRbx, 16);
  machine.allocate(4096);
  EXPECT_TRUE(machine.finds_caller(kCode + 10));
}

TEST(PeUnwind, FollowsAChainToTheFunctionsFirstPart) {
  Machine machine;
  machine.put(kInfo, {1, 2, 2, 0, 2, 0x32, 1, 0x50});
  machine.put(kOtherInfo, {0x21, 5, 2, 0, 5, 0x34, 6, 0});
  machine.put_words(kOtherInfo + 8, {kCode, kOtherCode, kInfo});
  machine.push(kRbp);
  machine.allocate(32);
  EXPECT_TRUE(machine.finds_caller(kOtherCode));
  machine.save(kRbx, 48);
  EXPECT_TRUE(machine.finds_caller(kOtherCode + 5));
}

TEST(PeUnwind, TakesNoCallOrJumpWithinTheFunctionForAnEpilogue) {
  Machine machine;
  machine.put(kInfo, {1, 1, 1, 0, 1, 0x42});
  machine.put(kOtherInfo, {1, 0, 1, 0, 0, 0x42});
  machine.put(kCode + 0x10, {0xff, 0x14, 0xc3});        // call *(%rbx,%rax,8)
  machine.put(kCode + 0x20, {0xe9, 0xdb, 0, 0, 0});     // to the cold part
  machine.put(kCode + 0x30, {0xff, 0xe0, 0xeb, 0xf0});  // a switch, and a loop
  machine.allocate(40);
  EXPECT_TRUE(machine.finds_caller(kCode + 0x12, false));
  for (const std::uint32_t at : {0x20, 0x30, 0x32}) EXPECT_TRUE(machine.finds_caller(kCode + at));
}

TEST(PeUnwind, TakesCodeWithoutAnEntryForALeaf) { EXPECT_TRUE(Machine().finds_caller(0x700)); }

TEST(PeUnwind, RefusesAChainThatGoesRound) {
  Machine machine;
  machine.put(kInfo, {0x21, 0, 0, 0});
  machine.put_words(kInfo + 4, {kCode, kOtherCode, kInfo});
  EXPECT_FALSE(machine.finds_caller(kCode));
}

RC_GTEST_PROP(PeUnwind, StaysWithinADamagedImage, ()) {
  Machine machine;
  machine.put(kInfo, {0x21, 0, 3});
  const auto place = *rc::gen::element(0x3cU, 0x120U, kTable + 8, kInfo + 1, kCode);
  machine.put(place, *rc::gen::container<Bytes>(32, rc::gen::arbitrary<std::uint8_t>()));
  machine.finds_caller(kCode);
  RC_ASSERT(!machine.read_past_image());
}

}  // namespace
}  // namespace sonde::unwind::pe
