# Builds the collector once for each ABI, from sources alone: it shares no compiled library with
# the analyzer, whatever BUILD_SHARED_LIBS says.

set(SONDE_COLLECTOR_ABIS "x86-64;i386" CACHE STRING
  "The ABIs to build a collector for (x86-64, i386); empty builds the analyzer alone")

set(sonde_flags_x86-64 -m64)
set(sonde_package_x86-64 g++)
# Without gcc-multilib, which conflicts with the cross compilers, Debian has no /usr/include/asm.
set(sonde_flags_i386 -m32 -idirafter/usr/include/x86_64-linux-gnu)
string(REGEX MATCH "^[0-9]+" sonde_compiler_major ${CMAKE_CXX_COMPILER_VERSION})
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(sonde_compiler_major 12)
endif()
set(sonde_package_i386 g++-${sonde_compiler_major}-multilib)

function(sonde_require_toolchain abi)
  if(NOT DEFINED sonde_flags_${abi})
    message(FATAL_ERROR "SONDE_COLLECTOR_ABIS names '${abi}'; the known ABIs are x86-64 and i386.")
  endif()
  if(sonde_has_toolchain_${abi})
    return()
  endif()
  try_compile(sonde_has_toolchain_${abi}
    SOURCE_FROM_CONTENT toolchain.cpp "#include <atomic>\n#include <cerrno>\nint main() {}\n"
    COMPILE_DEFINITIONS ${sonde_flags_${abi}}
    LINK_OPTIONS ${sonde_flags_${abi}})
  if(NOT sonde_has_toolchain_${abi})
    set(others ${sonde_abis})
    list(REMOVE_ITEM others ${abi})
    message(FATAL_ERROR
      "The compiler cannot build the ${abi} collector. Either install the package "
      "${sonde_package_${abi}}, or leave that ABI out with -DSONDE_COLLECTOR_ABIS=\"${others}\".")
  endif()
endfunction()

set(sonde_collector_folder ${PROJECT_SOURCE_DIR}/src/collector)

function(sonde_compile_as_collector target abi)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  # It runs in signal handlers, before sanitizers start, and in threads without thread-local storage.
  target_compile_options(${target} PRIVATE ${sonde_flags_${abi}}
    -fvisibility=hidden -fasynchronous-unwind-tables -fno-stack-protector -fno-sanitize=all -fno-lto
    -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS -mno-avx -mprfchw
    $<$<COMPILE_LANGUAGE:CXX>:-O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics>)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

# Links the core and the sources that follow into lib/FOLDER/libsonde-collector-ABI.so.
function(sonde_link_collector target abi folder exports)
  add_library(${target} MODULE $<TARGET_OBJECTS:sonde-core-${abi}> ${ARGN})
  sonde_compile_as_collector(${target} ${abi})
  target_link_options(${target} PRIVATE ${sonde_flags_${abi}} -static-libgcc -fno-sanitize=all
    LINKER:--as-needed,--no-undefined,-z,now,-z,initfirst,-z,nodelete
    LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES
    LINKER_LANGUAGE C
    LINK_DEPENDS ${exports}
    OUTPUT_NAME sonde-collector-${abi}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${folder})
  add_dependencies(sonde ${target})
endfunction()

# Two libraries, so that a recording that only samples has none of the hooks of tracing.
function(sonde_collectors abi)
  set(here ${sonde_collector_folder})
  file(GLOB_RECURSE core CONFIGURE_DEPENDS ${here}/*.cpp ${here}/*.S
    ${PROJECT_SOURCE_DIR}/src/inject/*.cpp ${PROJECT_SOURCE_DIR}/src/unwind/*.cpp)
  file(GLOB tracing CONFIGURE_DEPENDS ${here}/tracing/*.cpp)
  list(REMOVE_ITEM core ${tracing} ${here}/no_tracing.cpp)
  add_library(sonde-core-${abi} OBJECT ${core})
  sonde_compile_as_collector(sonde-core-${abi} ${abi})

  sonde_link_collector(sonde-collector-${abi} ${abi} sonde ${here}/exports.map ${here}/no_tracing.cpp)
  sonde_link_collector(sonde-tracer-${abi} ${abi} sonde/tracing ${here}/tracing/exports.map ${tracing})
endfunction()

string(REPLACE "," ";" sonde_abis "${SONDE_COLLECTOR_ABIS}")
string(REPLACE "x86_64" "x86-64" sonde_abis "${sonde_abis}")
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/collector/bytes.cpp
  PROPERTIES COMPILE_OPTIONS -fno-builtin)
foreach(abi IN LISTS sonde_abis)
  sonde_require_toolchain(${abi})
  sonde_collectors(${abi})
endforeach()
