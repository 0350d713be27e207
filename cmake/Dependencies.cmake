# Libraries of the analyzer. The collector uses none of them.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)
set(CURSES_NEED_NCURSES ON)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)
find_package(LLVM 19.1 CONFIG REQUIRED HINTS /usr/lib/llvm-19)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# Debian's libdeflate has no CMake package.
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)
add_library(libdeflate INTERFACE)
target_link_libraries(libdeflate INTERFACE ${LIBDEFLATE_LIBRARY})

# libcurl is loaded only for a push, so the build needs just its headers.
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
add_library(sonde_curl_headers INTERFACE)
target_include_directories(sonde_curl_headers SYSTEM INTERFACE ${CURL_INCLUDE_DIR})
target_link_libraries(sonde_curl_headers INTERFACE ${CMAKE_DL_LIBS})

# The parts of LLVM that sonde needs, linked statically, which starts three times sooner than the
# shared library. LLVM also names libraries that these parts never call, such as Z3.
get_target_property(llvm_needs LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER llvm_needs EXCLUDE REGEX libz3)
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${llvm_needs}")
add_library(sonde_llvm_support INTERFACE)
target_include_directories(sonde_llvm_support SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(sonde_llvm_support INTERFACE LLVMSupport)
target_link_options(sonde_llvm_support INTERFACE LINKER:--as-needed,--gc-sections)

# Each row of LLVM's scheduling tables points to a name that only its debug dumps print. The loader
# would write 3 MB of those pointers at each start, which takes as long as all else. So sonde links a
# copy in which they stay null.
function(sonde_drop_scheduling_names target)
  get_target_property(configuration ${target} IMPORTED_CONFIGURATIONS)
  get_target_property(original ${target} IMPORTED_LOCATION_${configuration})
  if(NOT original MATCHES "\\.a$")
    return()
  endif()
  set(copy ${PROJECT_BINARY_DIR}/llvm/lib${target}.a)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/llvm)
  execute_process(RESULT_VARIABLE status ERROR_QUIET COMMAND ${CMAKE_OBJCOPY}
    --enable-deterministic-archives --remove-relocations=*ModelSchedClasses* ${original} ${copy}.new)
  # Only GNU's objcopy has that option.
  if(status EQUAL 0)
    file(COPY_FILE ${copy}.new ${copy} ONLY_IF_DIFFERENT)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_${configuration} ${copy})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  endif()
endfunction()

add_library(sonde_llvm INTERFACE)
target_link_libraries(sonde_llvm INTERFACE sonde_llvm_support)
target_link_libraries(sonde_llvm INTERFACE LLVMDebugInfoDWARF LLVMDebugInfoPDB LLVMObject LLVMDemangle)
foreach(isa X86 AArch64 ARM Mips RISCV)
  sonde_drop_scheduling_names(LLVM${isa}Desc)
  target_link_libraries(sonde_llvm INTERFACE LLVM${isa}Disassembler LLVM${isa}Desc LLVM${isa}Info)
endforeach()
