# Builds the collector once for each ABI, from sources alone: it shares no compiled library with
# the analyzer, whatever BUILD_SHARED_LIBS says.

include(${CMAKE_CURRENT_LIST_DIR}/CollectorAbis.cmake)

set(sonde_collector_folder ${PROJECT_SOURCE_DIR}/src/collector)
# It runs in signal handlers, before sanitizers start, and in threads without thread-local storage.
set(sonde_collector_flags -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
  -fvisibility=hidden -fasynchronous-unwind-tables -fno-stack-protector -fno-sanitize=all -fno-lto
  -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
# hooks/namespaces.cpp depends on tail calls.
set(sonde_collector_cxx_flags -O2 -foptimize-sibling-calls
  -fno-exceptions -fno-rtti -fno-threadsafe-statics)
set(sonde_collector_link_flags -static-libgcc -fno-sanitize=all
  -Wl,--as-needed,--no-undefined,-z,now,-z,initfirst,-z,nodelete)
set_source_files_properties(${sonde_collector_folder}/bytes.cpp
  PROPERTIES COMPILE_OPTIONS -fno-builtin)

function(sonde_compile_as_collector target abi)
  target_compile_options(${target} PRIVATE ${sonde_flags_${abi}} ${sonde_collector_flags}
    "$<$<COMPILE_LANGUAGE:CXX>:${sonde_collector_cxx_flags}>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

# Does for another CPU's compiler what sonde_compile_by_folder() does.
function(sonde_join_by_folder result abi)
  set(sources)
  foreach(source IN LISTS ARGN)
    get_property(own_flags SOURCE ${source} PROPERTY COMPILE_OPTIONS)
    if(own_flags OR NOT SONDE_UNITY OR NOT source MATCHES "\\.cpp$")
      list(APPEND sources ${source})
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    if(NOT joined_${folder})
      # By the folder's first source, since two targets may share a folder.
      file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/src ${source})
      set(joined_${folder} ${CMAKE_CURRENT_BINARY_DIR}/${abi}/${name}-and-others.cpp)
      list(APPEND sources ${joined_${folder}})
      list(APPEND folders ${folder})
    endif()
    string(APPEND text_${folder} "#include \"${source}\"\n")
  endforeach()
  foreach(folder IN LISTS folders)
    file(CONFIGURE OUTPUT ${joined_${folder}} CONTENT "${text_${folder}}" @ONLY)
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# CMake knows one compiler for a language, so the rules for another CPU are spelt out. They take
# none of the flags that were given for this one.
function(sonde_cross_compile objects abi)
  get_directory_property(warnings COMPILE_OPTIONS)
  if(CMAKE_COMPILE_WARNING_AS_ERROR)
    list(APPEND warnings -Werror)
  endif()
  set(made)
  sonde_join_by_folder(sources ${abi} ${ARGN})
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "^.*/src/(${abi}/)?" "" name ${source})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${abi}/${name}.o)
    cmake_path(GET object PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    get_property(own_flags SOURCE ${source} PROPERTY COMPILE_OPTIONS)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
      COMMENT "Building ${name} for ${abi}"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${sonde_cross_compiler_${abi}} ${sonde_flags_${abi}}
        -std=c++${CMAKE_CXX_STANDARD} -fPIC -DNDEBUG ${warnings} -Wno-subobject-linkage
        ${sonde_collector_flags}
        ${sonde_collector_cxx_flags} ${own_flags} -MD -MF ${object}.d -c ${source} -o ${object})
    list(APPEND made ${object})
  endforeach()
  set(${objects} ${made} PARENT_SCOPE)
endfunction()

# Compiles sources as the target `name`, and sets `objects` to what it makes.
function(sonde_collector_objects objects name abi)
  if(sonde_cross_name_${abi})
    sonde_cross_compile(made ${abi} ${ARGN})
    add_custom_target(${name} DEPENDS ${made})
  else()
    add_library(${name} OBJECT ${ARGN})
    sonde_compile_as_collector(${name} ${abi})
    sonde_compile_by_folder(${name} ${ARGN})
    set(made $<TARGET_OBJECTS:${name}>)
  endif()
  set(${objects} ${made} PARENT_SCOPE)
endfunction()

# Links `objects` and the sources that follow into lib/FOLDER/libsonde-collector-ABI.so.
function(sonde_link_collector target abi folder exports objects)
  set(folder ${PROJECT_BINARY_DIR}/lib/${folder})
  set(flags ${sonde_flags_${abi}} ${sonde_collector_link_flags} -Wl,--version-script=${exports})
  if(abi STREQUAL x32)
    list(APPEND flags -fuse-ld=bfd)  # mold has no x32
  endif()
  if(sonde_cross_name_${abi})
    sonde_cross_compile(own ${abi} ${ARGN})
    set(library ${folder}/libsonde-collector-${abi}.so)
    add_custom_command(OUTPUT ${library} DEPENDS ${objects} ${own} ${exports} VERBATIM
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
      COMMAND ${sonde_cross_compiler_${abi}} -shared ${flags} ${objects} ${own} -o ${library})
    add_custom_target(${target} ALL DEPENDS ${library})
    add_dependencies(${target} sonde-core-${abi} sonde-heap-hooks-${abi}
      sonde-no-wait-hooks-${abi})
  else()
    add_library(${target} MODULE ${objects} ${ARGN})
    sonde_compile_as_collector(${target} ${abi})
    sonde_compile_by_folder(${target} ${ARGN})
    target_link_options(${target} PRIVATE ${flags})
    set_target_properties(${target} PROPERTIES
      LINKER_LANGUAGE C
      LINK_DEPENDS ${exports}
      OUTPUT_NAME sonde-collector-${abi}
      LIBRARY_OUTPUT_DIRECTORY ${folder})
    add_dependencies(sonde ${target})
  endif()
endfunction()

# What all libraries of an ABI hold.
function(sonde_core_sources result abi)
  set(root ${PROJECT_SOURCE_DIR}/src)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${root}
    ${root}/collector/*.cpp ${root}/collector/*.S ${root}/inject/*.cpp ${root}/unwind/*.cpp
    ${root}/runtime/python/*.cpp ${root}/runtime/hotspot/*.cpp ${root}/runtime/v8/*.cpp)
  get_property(others GLOBAL PROPERTY sonde_isa_folders)
  get_property(own GLOBAL PROPERTY sonde_folder_${abi})
  list(REMOVE_ITEM others ${own})
  list(JOIN others "|" others)
  list(FILTER sources EXCLUDE REGEX "/(${others}|tracing)/|/no_.*_hooks")
  if(NOT abi STREQUAL x86-64)
    list(FILTER sources EXCLUDE REGEX "/(java|hotspot|node|v8)/")
  endif()
  if(abi STREQUAL x86-64)
    list(FILTER sources EXCLUDE REGEX "/wine/narrow/")
  elseif(abi STREQUAL i386)
    list(FILTER sources EXCLUDE REGEX "/wine/wide/")
  else()
    # The others only recognise a Windows program, and stand aside.
    list(FILTER sources EXCLUDE REGEX "/(wine|pe)/")
    list(APPEND sources collector/wine/wine.cpp)
  endif()
  list(TRANSFORM sources PREPEND ${root}/)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Three libraries, since even a hook that only passes its call on costs time: one that samples, one
# that also traces the heap, and one that traces everything.
function(sonde_collectors abi)
  set(here ${sonde_collector_folder})
  sonde_core_sources(sources ${abi})
  sonde_collector_objects(core sonde-core-${abi} ${abi} ${sources})
  file(GLOB sources CONFIGURE_DEPENDS ${here}/tracing/*.cpp ${here}/tracing/heap/*.cpp)
  if(abi MATCHES "^(x86-64|i386)$")
    list(APPEND sources ${here}/tracing/wine/heap_hooks.cpp ${here}/tracing/wine/unload_hooks.cpp)
  endif()
  sonde_collector_objects(heap sonde-heap-hooks-${abi} ${abi} ${sources})
  sonde_collector_objects(no_waits sonde-no-wait-hooks-${abi} ${abi} ${here}/no_wait_hooks.cpp)

  set(exports ${here}/exports.map)
  sonde_link_collector(sonde-collector-${abi} ${abi} sonde ${exports} "${core};${no_waits}"
    ${here}/no_heap_hooks.cpp)
  sonde_link_collector(sonde-heap-tracer-${abi} ${abi} sonde/heap ${exports}
    "${core};${heap};${no_waits}")

  file(GLOB waits CONFIGURE_DEPENDS ${here}/tracing/waits/*.cpp)
  if(abi MATCHES "^(x86-64|i386)$")
    set(exports ${here}/tracing/waits/exports.map)
    list(APPEND waits ${here}/tracing/wine/wait_hooks.cpp)
  endif()
  sonde_link_collector(sonde-tracer-${abi} ${abi} sonde/tracing ${exports} "${core};${heap}"
    ${waits})
endfunction()

foreach(abi IN LISTS sonde_abis)
  sonde_collectors(${abi})
endforeach()
