#include "collector/libc/link_maps.h"

#include <cstddef>

#include "collector/kernel.h"
#include "collector/libc/musl.h"

// Weak, so that the collector does not name glibc's loader among its libraries.
#pragma weak _r_debug

namespace sonde::collector::libc {
namespace {

// These runs of private fields have kept their order since before glibc 2.17.
struct HeaderFields {
  const ElfW(Phdr) * segments;
  ElfW(Addr) entry_point;
  ElfW(Half) segment_count;
  ElfW(Half) dynamic_count;
  Scope own_scope;
};
struct ExtentFields {
  std::uintptr_t start;
  std::uintptr_t end;
};
struct ScopeFields {
  const Scope* first_room[4];
  std::size_t capacity;
  const Scope* const* scopes;
};

// In musl these follow the public fields, and the extent is a start and a size.
struct MuslHeaderFields {
  const ElfW(Phdr) * segments;
  int segment_count;
};

const link_map* last_initial;
std::size_t header_offset;
std::size_t extent_offset;
std::size_t scope_offset;

template <typename Fields>
const Fields& fields_at(const link_map& module, std::size_t offset) {
  return *reinterpret_cast<const Fields*>(reinterpret_cast<std::uintptr_t>(&module) + offset);
}

template <typename Fields, typename Matches>
std::size_t find_offset(const link_map& own, Matches matches) {
  constexpr std::size_t kSmallestEntry = 140 * sizeof(void*);
  constexpr std::size_t kSmallestMuslEntry = 32 * sizeof(void*);
  const std::size_t size = is_musl() ? kSmallestMuslEntry : kSmallestEntry;
  for (std::size_t at = sizeof own; at + sizeof(Fields) <= size; at += sizeof(void*)) {
    if (matches(fields_at<Fields>(own, at))) return at;
  }
  return 0;
}

const Scope& own_scope_of(const link_map& module) {
  return fields_at<HeaderFields>(module, header_offset).own_scope;
}

}  // namespace

const link_map& program_module() { return *(is_musl() ? _dl_debug_addr : &_r_debug)->r_map; }

const link_map& own_module() {
  const link_map* module = &program_module();
  while (module->l_ld != _DYNAMIC) module = module->l_next;
  return *module;
}

void study_link_maps() {
  const link_map& own = own_module();
  for (last_initial = &own; last_initial->l_next;) last_initial = last_initial->l_next;

  const ElfImage image = ElfImage::at(reinterpret_cast<std::uintptr_t>(__ehdr_start));
  if (is_musl()) {
    header_offset = find_offset<MuslHeaderFields>(own, [&](const MuslHeaderFields& fields) {
      return fields.segments == image.segments.data() &&
             static_cast<std::size_t>(fields.segment_count) == image.segments.size();
    });
    extent_offset = find_offset<ExtentFields>(own, [&](const ExtentFields& fields) {
      return fields.start == image.start() && fields.start + fields.end - image.end() < page_size();
    });
    return;
  }
  header_offset = find_offset<HeaderFields>(own, [&](const HeaderFields& fields) {
    return fields.segments == image.segments.data() &&
           fields.segment_count == image.segments.size();
  });
  extent_offset = find_offset<ExtentFields>(own, [&](const ExtentFields& fields) {
    return fields.start == image.start() && fields.end - image.end() < page_size();
  });
  scope_offset = find_offset<ScopeFields>(own, [&](const ScopeFields& fields) {
    return header_offset != 0 && fields.scopes == fields.first_room &&
           fields.first_room[0] == &own_scope_of(program_module());
  });
}

bool is_loader(std::uintptr_t bias) { return !is_musl() && bias != 0 && bias == _r_debug.r_ldbase; }

const link_map* last_initial_module() { return last_initial; }

std::size_t offset_of_extent() { return extent_offset; }

ElfImage image_of(const link_map& module) {
  // Nearly all libraries are linked to start at zero.
  if (header_offset == 0) return module.l_addr != 0 ? ElfImage::at(module.l_addr) : ElfImage();
  if (is_musl()) {
    const auto& fields = fields_at<MuslHeaderFields>(module, header_offset);
    return {module.l_addr, {fields.segments, static_cast<std::size_t>(fields.segment_count)}};
  }
  const auto& fields = fields_at<HeaderFields>(module, header_offset);
  return {module.l_addr, {fields.segments, fields.segment_count}};
}

std::span<const link_map* const> modules_of_handle(const link_map& handle) {
  return scope_offset != 0 ? own_scope_of(handle).span() : std::span<const link_map* const>();
}

const Scope* const* scopes_of(const link_map& module) {
  static constexpr const Scope* kNone = nullptr;
  return scope_offset != 0 ? fields_at<ScopeFields>(module, scope_offset).scopes : &kNone;
}

bool looks_in_program_first(const link_map& module) {
  const Scope* const* scope = scopes_of(module);
  // A module that was linked with -Bsymbolic has a scope of itself alone in front.
  if (*scope && (*scope)->count == 1 && *scope != &own_scope_of(module)) ++scope;
  return !*scope || *scope == &own_scope_of(program_module());
}

}  // namespace sonde::collector::libc
