find_package(benchmark CONFIG REQUIRED)

# The collector's own sources, without the hooks and the start-up that would take over the process.
file(GLOB_RECURSE collector_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/collector/*.cpp ${PROJECT_SOURCE_DIR}/src/collector/*.S)
list(FILTER collector_sources INCLUDE REGEX
  "/(channel|clock|elf_image|entry|modules|own_process|session|wine/[a-z_]+)\\.[a-zS]+$")
add_executable(unwind_benchmark EXCLUDE_FROM_ALL unwind.cpp ${collector_sources})
set_target_properties(unwind_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
target_link_libraries(unwind_benchmark PRIVATE sonde_inject sonde_unwind benchmark::benchmark unwind)
add_dependencies(sonde_tests unwind_benchmark)
