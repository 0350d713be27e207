# One target a folder. docs/architecture.md explains the layers.

sonde_library(base PRIVATE sonde_llvm_support ZLIB::ZLIB)
target_link_libraries(sonde_base PUBLIC fmt::fmt Threads::Threads)

sonde_library(model USES base)
sonde_library(store USES model PRIVATE zstd::libzstd_shared ZLIB::ZLIB)

sonde_library(ingest USES model unwind)
sonde_library(unwind FREESTANDING)
sonde_library(binary USES base PRIVATE sonde_unwind sonde_llvm libdeflate LibLZMA::LibLZMA zstd::libzstd_shared)
# Each ISA's file gives its rules the same names.
file(GLOB isa_sources CONFIGURE_DEPENDS binary/isa/*.cpp)
set_source_files_properties(${isa_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
sonde_library(symbolize USES model binary)
sonde_library(runtime FREESTANDING USES unwind)
sonde_library(inject FREESTANDING)
sonde_library(perf USES ingest binary runtime)
sonde_library(record USES perf inject store symbolize)
sonde_library(gmon USES base)
sonde_library(gprof COLD USES model binary gmon)
sonde_library(import USES perf store symbolize gprof
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml zstd::libzstd_shared)
sonde_library(query USES model binary PRIVATE Boost::headers)
sonde_library(callgraph USES query)
sonde_library(report COLD USES query symbolize callgraph PRIVATE nlohmann_json::nlohmann_json)
sonde_library(export USES query gprof symbolize
  PRIVATE nlohmann_json::nlohmann_json zstd::libzstd_shared)
target_compile_definitions(sonde_export PRIVATE SONDE_VERSION="${PROJECT_VERSION}")
sonde_library(push COLD USES query PRIVATE sonde_curl_headers nlohmann_json::nlohmann_json)
sonde_library(top COLD USES query PRIVATE ${CURSES_LIBRARIES})
include(${PROJECT_SOURCE_DIR}/cmake/Viewer.cmake)
sonde_library(html USES report PRIVATE sonde_bundle nlohmann_json::nlohmann_json)

sonde_library(compat COLD USES gprof callgraph import record report PRIVATE sonde_llvm_support)
target_compile_definitions(sonde_compat PRIVATE SONDE_VERSION="${PROJECT_VERSION}")
sonde_library(cli COLD USES record model compat import callgraph report export html push top
  PRIVATE CLI11::CLI11)

add_executable(sonde cli/main.cpp cli/huge_pages.cpp)
target_compile_definitions(sonde PRIVATE SONDE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sonde PRIVATE sonde_cli)
# The loader then reads far less at each start.
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--fatal-warnings,-z,pack-relative-relocs sonde_can_pack_relocations)
if(sonde_can_pack_relocations)
  target_link_options(sonde PRIVATE LINKER:-z,pack-relative-relocs)
endif()

add_executable(sonde_launcher launcher/main.cpp)
target_include_directories(sonde_launcher PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(sonde_launcher PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(sonde_launcher PRIVATE -static -s -fno-sanitize=all)
set_target_properties(sonde_launcher PROPERTIES
  LINKER_LANGUAGE C
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/launcher)

include(${PROJECT_SOURCE_DIR}/cmake/Collector.cmake)
