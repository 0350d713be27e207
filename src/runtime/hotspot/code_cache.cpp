#include "runtime/hotspot/code_cache.h"

namespace sonde::runtime::hotspot {

// A code heap grows but never shrinks, so all below its end can be read.
const Vm::CodeHeap* CodeCache::find_heap(std::uint64_t pc) {
  for (const Vm::CodeHeap& heap : vm_.code_heaps()) {
    if (pc >= heap.start && pc < reader_.read_permanent(heap.end_at)) return &heap;
  }
  return nullptr;
}

bool CodeCache::find_blob(std::uint64_t pc, Blob& blob) {
  if (!is_in_last_blob(pc) && !read_blob(pc, last_)) {
    last_ = {};
    return false;
  }
  blob = last_;
  return true;
}

bool CodeCache::read_blob(std::uint64_t pc, Blob& blob) {
  constexpr std::uint8_t kFreeSegment = 0xff;
  const Vm::CodeHeap* heap = find_heap(pc);
  if (!heap) return false;
  const std::uint64_t heap_end = reader_.read_permanent(heap->end_at);
  std::uint64_t segment = (pc - heap->start) >> heap->segment_shift;
  // The map grows a moment after the heap.
  if (heap->segment_map + segment >= reader_.read_permanent(heap->map_end_at)) return false;
  while (const auto back = reader_.read_permanent<std::uint8_t>(heap->segment_map + segment)) {
    if (back == kFreeSegment || back > segment) return false;
    segment -= back;
  }

  const Layout& layout = vm_.layout;
  blob.address = heap->start + (segment << heap->segment_shift) + layout.heap_block_size;
  if (blob.address > pc || blob.address + vm_.header_size > heap_end) return false;
  const auto field = [&](Field which) { return reader_.read_permanent(blob.address, which); };
  blob.code =
      layout.code_begin ? field(layout.code_begin) : blob.address + field(layout.code_offset);
  blob.end = blob.address + field(layout.blob_size);
  if (blob.code <= blob.address || pc < blob.code || pc >= blob.end || blob.end > heap_end)
    return false;
  blob.frame_size = sizeof pc * std::max<std::int64_t>(field(layout.frame_words), 0);
  const std::int64_t ready_offset = field(layout.frame_complete);
  blob.frame_ready = ready_offset < 0 ? blob.end : blob.code + ready_offset;
  return names_.find_blob(field(layout.blob_name), blob.info);
}

std::int64_t CodeCache::offset_of_true_pc(const Blob& method, std::uint64_t pc) {
  const auto field = [&](Field which) { return reader_.read_permanent(method.address, which); };
  const bool is_handler = method.info.kind == BlobKind::kMethod &&
                          pc >= method.address + field(vm_.layout.stubs_offset);
  return is_handler ? field(vm_.layout.original_pc_offset) : -1;
}

bool CodeCache::read_frames(Scopes& scopes, std::uint32_t offset, Site& site) {
  for (unsigned depth = 0; offset != 0; ++depth) {
    const Scopes::Scope scope = scopes.read(offset);
    MethodInfo info{};
    if (depth == Scopes::kDeepest || !scopes.find_method(scope, info)) return false;
    // The last place is for the compiled method's own frame.
    if (site.count == Site::kMaxFrames - 1)
      site.frames[--site.count - 1] = unwind::Frame::omitted();
    site.frames[site.count++] = names_.frame_at(info, scope.bytecode_index);
    offset = scope.caller;
  }
  return true;
}

bool CodeCache::find_site(const Blob& method, std::uint64_t pc, bool is_call, Site& site) {
  const auto field = [&](Field which) { return reader_.read_permanent(method.address, which); };
  const std::uint64_t outermost = field(vm_.layout.method);
  const std::uint64_t stamp = unwind::extend_hash(field(vm_.layout.compile_id), outermost);
  if (vm_.compiled_sites.find(pc, stamp, site)) return true;

  MethodInfo info{};
  if (!names_.find_method(outermost, info)) return false;
  site.count = 0;
  if (method.info.kind == BlobKind::kMethod && pc >= method.frame_ready) {
    Scopes scopes(vm_, reader_, names_, method.address, stamp);
    const std::uint64_t distance = pc - method.code;
    if (!read_frames(scopes, is_call ? scopes.of_call(distance) : scopes.of_instruction(distance),
                     site))
      return false;
  }
  if (site.count == 0) site.frames[site.count++] = names_.frame_at(info, 0);
  site.frames[site.count++] = unwind::Frame::of_runtime(compiled_form_of(info.function), 0);
  vm_.compiled_sites.insert(pc, stamp, site);
  return true;
}

}  // namespace sonde::runtime::hotspot
