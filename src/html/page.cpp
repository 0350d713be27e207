#include "html/page.h"

#include <fmt/core.h>
#include <resolv.h>

#include "base/error.h"
#include "base/gzip.h"
#include "html/bundle.h"
#include "html/documents.h"
#include "html/trim.h"
#include "query/amount.h"

namespace sonde::html {
namespace {

// The policy keeps the page off the network, whatever a profile holds.
constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="sonde">
)";
constexpr std::string_view kSettings = R"(<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
                                       R"(script-src 'unsafe-inline'; style-src 'unsafe-inline'; )"
                                       R"(img-src data:">
<link rel="icon" href="data:,">
<title>sonde</title>
)";

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(b64_ntop(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                       text.data(), text.size()));
  return text;
}

// Base64 has no character that HTML gives a meaning, so no name in a profile can end the element.
void print_data(std::string_view id, std::string_view bytes, std::FILE* out) {
  fmt::print(out, "<script type=\"application/gzip\" id=\"{}\">{}</script>\n", id,
             base64(gzip(bytes)));
}

}  // namespace

void require_viewer() {
  if (kScript.empty()) {
    throw Error(
        "this sonde was built without the viewer. Build it with -DSONDE_VIEWER=ON, which needs "
        "Node, or draw a flame graph with 'sonde export --format svg'");
  }
}

bool is_page(std::string_view start) { return start.starts_with(kHead); }

std::vector<std::string> write_page(Page page, std::FILE* out) {
  if (page.difference) join_namesakes(page.profile);
  drop_unused_rows(page.profile);
  const Slicing slicing = slice_samples(page.profile);
  const Code code = page.with_code ? gather_code(page.profile, page.source_map) : Code();

  std::vector<std::string> losses;
  if (slicing.thinned) {
    losses.push_back(fmt::format(
        "The profile is large, so the page keeps times only in steps of {}. All totals are exact.",
        query::format_time(slicing.slice_ns)));
    page.notices.push_back(losses.back());
  }
  // The page says this where the code would be.
  if (code.functions_left_out > 0) {
    losses.push_back(fmt::format("To stay small, the page has no source or disassembly for the {}.",
                                 query::count_of(code.functions_left_out, "coldest function")));
  }

  Columns columns;
  fmt::print(out, "{}{}<style>{}</style>\n<body>\n", kHead, kSettings, kStyle);
  fmt::print(out, "<noscript>This profile needs JavaScript, but no network.</noscript>\n");
  print_data("profile", profile_document(page, slicing, columns), out);
  print_data("columns", columns.bytes(), out);
  if (page.with_code) print_data("code", code_document(code), out);
  fmt::print(out, "<script>{}</script>\n</body>\n</html>\n", kScript);
  return losses;
}

}  // namespace sonde::html
