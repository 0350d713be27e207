// Feeds the gmon.out reader. The first byte chooses the program's word size and byte order.

#include <cstdlib>

#include "base/error.h"
#include "gmon/reader.h"
#include "gmon/writer.h"

namespace {

using namespace sonde;

void require(bool condition) {
  if (!condition) std::abort();
}

void check(const gmon::Data& data, gmon::Encoding encoding) {
  for (const gmon::Histogram& histogram : data.histograms) {
    for (std::size_t bin = 0; bin <= histogram.bins.size(); ++bin) {
      const std::uint64_t address = gmon::bin_address(histogram, bin);
      require(histogram.low <= address && address < histogram.high);
    }
  }
  gmon::Data sum;
  gmon::add(sum, data);
  gmon::add(sum, data);
  require(gmon::sample_count(sum) == 2 * gmon::sample_count(data));

  gmon::Data read_back;
  gmon::add(read_back, gmon::parse(gmon::serialize(sum, encoding), encoding, "sum").data);
  require(read_back == sum);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size == 0) return 0;
  const gmon::Encoding encoding{data[0] & 1 ? 4U : 8U,
                                data[0] & 2 ? std::endian::big : std::endian::little};
  try {
    check(gmon::parse({data + 1, size - 1}, encoding, "input").data, encoding);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
