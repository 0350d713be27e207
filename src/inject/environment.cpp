#include "inject/environment.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace sonde::inject {
namespace {

using wire::Obstacle;

// Two variables are always added. If the program has an LD_PRELOAD, that one changes in place and
// the old one is kept under kSavedPreload.
constexpr std::string_view kTicket = "SONDE_ARENA";
constexpr std::string_view kPreload = "LD_PRELOAD";
constexpr std::string_view kSavedPrefix = "SONDE_";
constexpr std::string_view kSavedPreload = "SONDE_LD_PRELOAD";
constexpr std::size_t kAdded = 2;

bool defines(const char* entry, std::string_view name) {
  for (const char letter : name) {
    if (*entry++ != letter) return false;
  }
  return *entry == '=';
}

// The last one, since that is the one that the loader obeys.
char* const* find_entry(char* const* environment, std::string_view name) {
  char* const* found = nullptr;
  for (; environment && *environment; ++environment) {
    if (defines(*environment, name)) found = environment;
  }
  return found;
}

std::size_t count_entries(char* const* environment) {
  std::size_t count = 0;
  while (environment && environment[count]) ++count;
  return count;
}

std::string_view own_preloads(char* const* environment) {
  const char* value = find_variable(environment, kPreload);
  return value ? value : "";
}

// AddressSanitizer ends the program unless its library is the first.
bool must_come_first(std::string_view library) {
  return base_name(library).starts_with("libasan.so") ||
         base_name(library).starts_with("libclang_rt.asan");
}

std::uint64_t take_number(std::string_view& text) {
  std::uint64_t number = 0;
  for (const char digit : take_until(text, ",")) number = number * 10 + (digit - '0');
  return number;
}

}  // namespace

const char* find_variable(char* const* environment, std::string_view name) {
  char* const* entry = find_entry(environment, name);
  return entry ? *entry + name.size() + 1 : nullptr;
}

Injection::Injection(const Program& program, char* const* environment,
                     std::string_view collector_folder, Ticket ticket)
    : environment_(environment), program_(program), ticket_(ticket), obstacle_(program.obstacle) {
  Text(collector_, sizeof collector_)
      << collector_folder << "/libsonde-collector-" << name_of(program.abi) << ".so";
  if (obstacle_ != Obstacle::kNone) return;
  if (find_variable(environment, kTicket)) {
    obstacle_ = Obstacle::kNested;
  } else if (syscall(SYS_faccessat, AT_FDCWD, collector_, R_OK) != 0) {
    obstacle_ = Obstacle::kNoCollector;  // and the loader would complain
  }
}

std::size_t Injection::memory_needed(char* const* environment) {
  constexpr std::size_t kNamesAndNumbers = 128;
  return (count_entries(environment) + kAdded + 1) * sizeof(char*) +
         3 * own_preloads(environment).size() + sizeof(Injection) + kNamesAndNumbers;
}

char** Injection::environment(void* memory) const {
  const std::size_t count = count_entries(environment_);
  auto** entries = static_cast<char**>(memory);
  for (std::size_t i = 0; i < count; ++i) entries[i] = environment_[i];
  entries[count + kAdded] = nullptr;

  const std::size_t table_size = (count + kAdded + 1) * sizeof(char*);
  Text text(static_cast<char*>(memory) + table_size, memory_needed(environment_) - table_size);
  const auto begin_entry = [&](std::size_t index) {
    text << '\0';
    entries[index] = text.c_str() + text.view().size();
  };

  begin_entry(count);
  (text << kTicket << '=').number(ticket_.arena_id) << ',';
  text.number(ticket_.token);

  const std::string_view theirs = own_preloads(environment_);
  std::string_view rest = theirs;
  std::string_view first = take_until(rest, ": ");
  if (!must_come_first(first)) first = program_.first_library;
  char* const* old_entry = find_entry(environment_, kPreload);
  begin_entry(old_entry ? old_entry - environment_ : count + 1);
  text << kPreload << '=';
  if (must_come_first(first)) text << first << ':';
  text << collector_;
  if (old_entry) {
    text << ':' << theirs;
    begin_entry(count + 1);
    text << kSavedPreload << '=' << theirs;
  }
  return entries;
}

Ticket take_back(char** environment) {
  const char* value = find_variable(environment, kTicket);
  if (!value) return {};
  char* const* saved = find_entry(environment, kSavedPreload);
  char* const old_preload = saved ? *saved + kSavedPrefix.size() : nullptr;
  char* const* preload = find_entry(environment, kPreload);

  char** kept = environment;
  char** entry = environment;
  for (; *entry; ++entry) {
    if (entry == preload) {
      if (old_preload) *kept++ = old_preload;
    } else if (!defines(*entry, kTicket) && !defines(*entry, kSavedPreload)) {
      *kept++ = *entry;
    }
  }
  *kept = nullptr;
  // Some runtimes look for the auxiliary vector right after the environment. The two words that
  // became free are made an entry of it that means nothing.
  if (entry - kept == kAdded) kept[1] = reinterpret_cast<char*>(AT_IGNORE);

  std::string_view numbers = value;
  const auto arena_id = static_cast<int>(take_number(numbers));
  return {arena_id, take_number(numbers)};
}

}  // namespace sonde::inject
