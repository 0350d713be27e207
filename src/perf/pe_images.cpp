#include "perf/pe_images.h"

namespace sonde::perf {

bool load_pe_image(SampledProcess& process, CodeFile* file, const CodeMapping& mapping,
                   std::int64_t time_ns) {
  constexpr std::uint64_t kPage = 4096;
  if (!file || !file->is_pe() || mapping.file_offset != 0) return false;
  const binary::Layout& layout = file->binary->layout();
  if (layout.sections.empty()) return false;
  const std::uint64_t size = layout.sections.back().end() - layout.image_base;
  if (size > UINT32_MAX) return false;
  const std::uint64_t end = mapping.start + (size + kPage - 1) / kPage * kPage;
  process.code.load({mapping.start, end, layout.image_base, {file}, time_ns});
  if (file->wine) file->wine->note_load(mapping.start, process.wine);
  return true;
}

bool lies_in_pe_image(Host& host, const SampledThread& thread, const CodeMapping& mapping) {
  const Region* region = thread.process->code.find(mapping.start);
  const CodeFile* file = region ? region->code.file : nullptr;
  if (!file || !file->is_pe() || mapping.end > region->end) return false;
  // The kernel tells of no unmapping. If the process is gone, the image most likely stayed.
  constexpr std::string_view kMagic = "MZ";
  const std::uint64_t base =
      region->start - region->link_address + file->binary->layout().image_base;
  return host.read_memory(thread.tid, base, kMagic.size()) == kMagic ||
         host.read_memory(thread.tid, mapping.start, 1).empty();
}

}  // namespace sonde::perf
