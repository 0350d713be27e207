#pragma once

#include <cstdint>

#include "runtime/hotspot/scopes.h"

namespace sonde::runtime::hotspot {

// One piece of the code that the JVM has generated.
struct Blob {
  std::uint64_t address = 0;  // of its header
  std::uint64_t code = 0;
  std::uint64_t end = 0;
  std::uint64_t frame_size = 0;   // with the return address; 0 if it has none that is fixed
  std::uint64_t frame_ready = 0;  // the first instruction that has that frame
  BlobInfo info{};

  bool is_method() const { return info.kind <= BlobKind::kNativeMethod; }
};

// Reads the JVM's generated code and its debug data, for the length of one walk.
class CodeCache {
 public:
  CodeCache(Vm& vm, Reader& reader, Names& names) : vm_(vm), reader_(reader), names_(names) {}

  bool holds(std::uint64_t pc) { return is_in_last_blob(pc) || find_heap(pc) != nullptr; }
  // False unless the address lies in the code of one.
  bool find_blob(std::uint64_t pc, Blob& blob);

  // Zero outside the blob's code.
  std::uint8_t byte_at(const Blob& blob, std::uint64_t address) {
    return address >= blob.code && address < blob.end
               ? reader_.read_permanent<std::uint8_t>(address)
               : 0;
  }

  // A frame of a method that was deoptimised returns to a handler, and keeps its true return
  // address at this offset. Negative if `pc` is not such a handler.
  std::int64_t offset_of_true_pc(const Blob& method, std::uint64_t pc);

  // The methods that the instruction at `pc` is of, and last the compiled method's own frame.
  bool find_site(const Blob& method, std::uint64_t pc, bool is_call, Site& site);

 private:
  bool is_in_last_blob(std::uint64_t pc) const { return pc - last_.code < last_.end - last_.code; }
  bool read_blob(std::uint64_t pc, Blob& blob);
  const Vm::CodeHeap* find_heap(std::uint64_t pc);
  bool read_frames(Scopes& scopes, std::uint32_t offset, Site& site);

  Vm& vm_;
  Reader& reader_;
  Names& names_;
  Blob last_;  // a walk checks each return address before it goes there
};

}  // namespace sonde::runtime::hotspot
