#include "binary/checksum.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

namespace sonde::binary {

std::string checksum_of(std::string_view text) {
  return llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest().str().str();
}

}  // namespace sonde::binary
