#include "collector/tracing/definitions.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdint>

namespace sonde::collector {
namespace {

class ExportTable {
 public:
  explicit ExportTable(const link_map& module) : bias_(module.l_addr) {
    for (const auto* entry = module.l_ld; entry && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_GNU_HASH) point(gnu_hash_, *entry);
      if (entry->d_tag == DT_HASH) point(old_hash_, *entry);
      if (entry->d_tag == DT_SYMTAB) point(symbols_, *entry);
      if (entry->d_tag == DT_STRTAB) point(names_, *entry);
      if (entry->d_tag == DT_VERSYM) point(versions_, *entry);
    }
  }

  void* find(std::string_view name) const {
    if (!symbols_ || !names_) return nullptr;
    if (gnu_hash_) return find_by_hash(name);
    for (std::uint32_t index = 0; old_hash_ && index < old_hash_[1]; ++index) {
      if (void* address = definition_at(index, name)) return address;
    }
    return nullptr;
  }

 private:
  // The loader has relocated the entry, unless the dynamic section is read-only.
  template <typename Type>
  void point(const Type*& pointer, const ElfW(Dyn) & entry) const {
    const std::uintptr_t address = entry.d_un.d_ptr;
    pointer = reinterpret_cast<const Type*>(address < bias_ ? bias_ + address : address);
  }

  void* find_by_hash(std::string_view name) const {
    const std::uint32_t bucket_count = gnu_hash_[0];
    const std::uint32_t first_hashed = gnu_hash_[1];
    const std::uint32_t filter_words = gnu_hash_[2];
    if (bucket_count == 0) return nullptr;
    const std::uint32_t* buckets = gnu_hash_ + 4 + filter_words * (sizeof(ElfW(Addr)) / 4);
    const std::uint32_t* chain = buckets + bucket_count;

    std::uint32_t hash = 5381;
    for (const unsigned char letter : name) hash = hash * 33 + letter;
    for (std::uint32_t index = buckets[hash % bucket_count]; index != 0; ++index) {
      if (void* address = definition_at(index, name)) return address;
      const bool ends_chain = (chain[index - first_hashed] & 1) != 0;
      if (ends_chain) break;
    }
    return nullptr;
  }

  void* definition_at(std::uint32_t index, std::string_view name) const {
    constexpr unsigned kOutdated = 0x8000;
    const auto& symbol = symbols_[index];
    const bool is_default = !versions_ || (versions_[index] & kOutdated) == 0;
    if (symbol.st_shndx == SHN_UNDEF || ELF32_ST_TYPE(symbol.st_info) != STT_FUNC || !is_default ||
        names_ + symbol.st_name != name) {
      return nullptr;
    }
    return reinterpret_cast<void*>(bias_ + symbol.st_value);
  }

  std::uintptr_t bias_;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* old_hash_ = nullptr;
  const ElfW(Sym) * symbols_ = nullptr;
  const char* names_ = nullptr;
  const ElfW(Versym) * versions_ = nullptr;
};

void* search(std::string_view name, link_map* link_map::* direction) {
  dl_find_object own;
  if (_dl_find_object(reinterpret_cast<void*>(&search), &own) != 0) return nullptr;
  for (const link_map* module = own.dlfo_link_map->*direction; module;
       module = module->*direction) {
    if (void* address = ExportTable(*module).find(name)) return address;
  }
  return nullptr;
}

}  // namespace

void* find_next_definition(std::string_view name) { return search(name, &link_map::l_next); }

bool is_defined_ahead(std::string_view name) { return search(name, &link_map::l_prev) != nullptr; }

}  // namespace sonde::collector
