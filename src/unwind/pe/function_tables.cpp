#include "unwind/pe/function_tables.h"

#include "unwind/pe/row.h"
#include "unwind/x86/encoding.h"

namespace sonde::unwind::pe {
namespace {

struct Links {
  std::uint64_t next;
  std::uint64_t previous;
};

// An entry of Wine's list of tables.
struct Registration {
  Links links;
  std::uint64_t base;
  std::uint64_t end;
  std::uint64_t table;  // not an address if a callback of the program's stands for it
  std::uint32_t count;
};

bool is_in_ring(const Memory& memory, std::uint64_t address) {
  Links own{};
  Links next{};
  Links previous{};
  return read_value(memory, address, own) && read_value(memory, own.next, next) &&
         read_value(memory, own.previous, previous) && next.previous == address &&
         previous.next == address;
}

}  // namespace

// Of all that the function names, only the list has neighbours that point back to it.
std::uint64_t find_table_list(const Memory& memory, std::uint64_t function, std::size_t size) {
  recovery::CodeReader code(memory, sizeof(std::uint64_t));
  for (code.seek(function); code.address() < function + size;) {
    const auto instruction = x86::read_encoding(code, true);
    if (!instruction || code.has_failed()) break;
    if (instruction->operand != x86::Encoding::kAbsolute) continue;
    const std::uint64_t named = code.address() + instruction->displacement;
    if (is_in_ring(memory, named)) return named;
  }
  return 0;
}

bool find_registered_row(const Memory& memory, std::uint64_t list, const dwarf::Site& site,
                         dwarf::Row& row) {
  constexpr int kMaxTables = 4096;
  std::uint64_t address = 0;
  if (list == 0 || !read_value(memory, list, address)) return false;
  Registration entry{};
  for (int count = 0; count < kMaxTables && address != list && read_value(memory, address, entry);
       ++count, address = entry.links.next) {
    if (site.pc < entry.base || site.pc >= entry.end || entry.count == 0) continue;
    // The unwind data may lie anywhere above the base.
    const MappedImage image(memory, entry.base, entry.table, entry.count);
    FunctionEntry function;
    if (image.find_function(site.pc - entry.base, function) == MappedImage::Search::kFound)
      return compute_row(image, site.pc - entry.base, site.is_interrupted, row);
  }
  return false;
}

}  // namespace sonde::unwind::pe
