#include "perf/stack_copy.h"

#include "base/bytes.h"
#include "perf/wine/generated_code.h"
#include "unwind/target.h"
#include "unwind/x86/isa.h"

namespace sonde::perf {

// Code can be read later, since it stays as it was. The rest of the stack has moved on, unless
// the thread stands still.
bool StackCopy::read_outside_copy(std::uint64_t address, std::uint64_t& word) {
  const Region* region = thread_.process->code.find(address);
  if (!region && !sample_.stands_still) {
    constexpr std::uint64_t kUsualStackLimit = 8 << 20;
    outgrew_copy_ |= sample_.stack_goes_on && address - sample_.stack_pointer() < kUsualStackLimit;
    return false;
  }
  const std::size_t size = sample_.isa->word_size;
  const std::string bytes =
      region && region->code.file && region->code.file->is_readable()
          ? std::string(region->code.file->binary->bytes_at(region->to_link_time(address), size))
          : finder_.host().read_memory(thread_.tid, address, size);
  word = read_unsigned(bytes);
  return !bytes.empty();
}

bool StackCopy::find_code(std::uint64_t address, unwind::Code& code) {
  region_ = finder_.find(*thread_.process, address, code);
  return region_ != nullptr;
}

bool StackCopy::find_row(const unwind::dwarf::Site& site, unwind::dwarf::Row& row) {
  if (!region_ || !region_->code.file->is_readable()) return false;
  const CodeFile& file = *region_->code.file;
  const std::uint64_t address = region_->to_link_time(site.pc);
  const bool has_row = file.tables->find_row(*sample_.isa, address, site.is_interrupted, row);
  const wine::Switch* place = file.wine ? file.wine->switch_at(address) : nullptr;
  if (!place) return has_row;
  if (place->ends_walk()) wine_exit_ = {place->kind, site.stack_pointer, 0, site.is_interrupted};
  if (place->frame_field != 0) thread_.process->wine.frame_field = place->frame_field;
  return place->correct_row(*sample_.isa, site, unwind::memory_of(*this), row) || has_row;
}

bool StackCopy::find_generated_row(const unwind::dwarf::Site& site, unwind::dwarf::Row& row) const {
  return sample_.isa == &unwind::kX86_64 &&
         wine::find_generated_row(finder_.host(), thread_, site, row);
}

std::optional<unwind::Outcome> StackCopy::cross(const unwind::Crossing& crossing) {
  if (!wine::has_left_callback(crossing.at))
    return finder_.host().cross(sample_, thread_, crossing);
  wine_exit_ = {wine::Switch::kCallback, crossing.at.sp, crossing.at.fp};
  return unwind::Outcome::kNoCaller;
}

bool StackCopy::is_root(std::uint64_t pc, std::uint64_t stack_pointer) const {
  // The walker asks without a stack pointer when it learns a rule, and keeps the answer.
  return stack_pointer == 0 && region_ && region_->code.file->is_readable() &&
         region_->code.file->tables->is_root(*sample_.isa, region_->to_link_time(pc));
}

}  // namespace sonde::perf
