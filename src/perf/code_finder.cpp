#include "perf/code_finder.h"

#include <algorithm>

#include "model/warnings/kernel_engine.h"

namespace sonde::perf {

std::uint32_t CodeFinder::number(CodeFile& file, std::uint64_t link_address) {
  if (!file.id) file.id = host_.add_module(file.module);
  std::uint32_t& number = file.number_of_mapping[link_address];
  if (number == 0 && mappings_.size() < unwind::kModuleLimit) {
    number = mappings_.size();
    mappings_.push_back({&file, link_address});
  }
  if (number == 0) host_.warn(model::warnings::kTooManyModules(unwind::kModuleLimit - 1));
  return number;
}

const Region* CodeFinder::find(SampledProcess& process, std::uint64_t address, unwind::Code& code) {
  const Region* region = process.code.find(address);
  if (!region || !region->code.file) return nullptr;
  auto& numbered = region->code.numbered;
  const bool is_new = numbered.process != process.row || numbered.start != region->start;
  if (is_new) {
    CodeFile& file = *region->code.file;
    numbered = {process.row, region->start, number(file, region->link_address)};
    if (numbered.number != 0) {
      process.frames.define_module(numbered.number, file.id, region->link_address);
    }
  }
  if (numbered.number == 0) return nullptr;
  mappings_[numbered.number].latest_start = region->start;
  const std::uint64_t size = std::min<std::uint64_t>(region->end - region->start, UINT32_MAX);
  code = {region->start, static_cast<std::uint32_t>(size), numbered.number};
  if (is_new) host_.note_code(process, *region, code);
  return region;
}

std::uint64_t CodeFinder::address_of(unwind::Frame frame) const {
  return frame.module() < mappings_.size() ? mappings_[frame.module()].latest_start + frame.offset()
                                           : 0;
}

unwind::Frame CodeFinder::function_of(unwind::Frame frame) const {
  if (frame.module() >= mappings_.size()) return frame;
  const Mapping& mapping = mappings_[frame.module()];
  const binary::Function* function =
      mapping.file->is_readable()
          ? mapping.file->binary->function_at(mapping.link_address + frame.offset())
          : nullptr;
  return function && function->address >= mapping.link_address
             ? unwind::Frame::in_module(frame.module(), function->address - mapping.link_address)
             : frame;
}

}  // namespace sonde::perf
