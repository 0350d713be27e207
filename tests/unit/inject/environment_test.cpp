#include "inject/environment.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <string>
#include <vector>

#include "inject/emulator.h"

namespace sonde::inject {
namespace {

using Strings = std::vector<std::string>;

// The environment that a program starts with, and what it sees once the collector has run.
struct Passage {
  Strings injected;
  Strings seen;
  Ticket ticket;
};

Strings copy_of(char* const* entries) {
  Strings strings;
  for (; *entries; ++entries) strings.emplace_back(*entries);
  return strings;
}

Passage pass(Strings variables, const Program& program,
             Ticket ticket = {1, 2, wire::Abi::kX86_64}) {
  std::vector<char*> environment;
  for (std::string& variable : variables) environment.push_back(variable.data());
  environment.push_back(nullptr);
  std::vector<char> memory(Injection::memory_needed(environment.data()));
  char** changed =
      Injection(program, environment.data(), "/lib", ticket).environment(memory.data());
  Passage passage = {.injected = copy_of(changed), .ticket = take_back(changed)};
  passage.seen = copy_of(changed);
  return passage;
}

TEST(Environment, ComesBackAsItWas) {
  EXPECT_TRUE(rc::check([](std::uint16_t arena, std::uint64_t token) {
    const auto variable = rc::gen::map(
        rc::gen::pair(rc::gen::element<std::string>("A=", "LD_PRELOAD=", "LD_PRELOAD_X=", "", "="),
                      rc::gen::string<std::string>()),
        [](const auto& parts) { return parts.first + parts.second; });
    const auto variables = *rc::gen::container<Strings>(variable);
    const Passage passage =
        pass(variables, {.abi = wire::Abi::kI386}, {arena, token, wire::Abi::kX86_64});
    RC_ASSERT(passage.seen == variables);
    RC_ASSERT(passage.ticket.arena_id == arena && passage.ticket.token == token);
  }));
}

TEST(Environment, KeepsTheCollectorOfAGuestFromItsEmulator) {
  const Strings injected = pass({"QEMU_SET_ENV=A=1"}, {.abi = wire::Abi::kAArch64}).injected;
  EXPECT_EQ(injected[0], "QEMU_SET_ENV=LD_PRELOAD=/lib/libsonde-collector-aarch64.so,A=1");
  for (const std::string& entry : injected) EXPECT_FALSE(entry.starts_with("LD_PRELOAD="));
}

TEST(Environment, NamesTheCollectorOfX32) {
  EXPECT_EQ(pass({}, {.abi = wire::Abi::kX32}).injected[1],
            "LD_PRELOAD=/lib/libsonde-collector-x32.so");
}

TEST(Emulator, HasItsGuestAfterItsOptions) {
  const auto guest = [](Strings words) -> std::string {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    const char* found = find_guest(words[0], arguments.data());
    return found ? found : "none";
  };
  EXPECT_EQ(guest({"/usr/bin/qemu-aarch64-static", "app", "-L"}), "app");
  EXPECT_EQ(guest({"qemu-aarch64", "-L", "root", "--strace", "-cpu", "max", "app"}), "app");
  EXPECT_EQ(guest({"qemu-aarch64", "--", "-app"}), "-app");
  EXPECT_EQ(guest({"qemu-aarch64", "-L"}), "none");
  EXPECT_EQ(guest({"qemu-aarch64", "--"}), "none");
  EXPECT_EQ(guest({"qemu-system-aarch64", "disk"}), "none");
}

TEST(Environment, PutsTheCollectorBeforeAllButAddressSanitizer) {
  const std::string collector = "/lib/libsonde-collector-x86-64.so";
  EXPECT_EQ(pass({"LD_PRELOAD=a.so b.so"}, {.abi = wire::Abi::kX86_64}).injected[0],
            "LD_PRELOAD=" + collector + ":a.so b.so");
  EXPECT_EQ(pass({}, {.abi = wire::Abi::kX86_64, .first_library = "libasan.so.8"}).injected[1],
            "LD_PRELOAD=libasan.so.8:" + collector);
}

}  // namespace
}  // namespace sonde::inject
