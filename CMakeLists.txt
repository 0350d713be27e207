cmake_minimum_required(VERSION 3.25)
project(sonde VERSION 0.1.0 DESCRIPTION "A profiler for Linux" LANGUAGES C CXX ASM)

option(SONDE_TESTS "Define the tests and benchmarks" ON)
option(SONDE_VIEWER "Build the page of 'sonde html', which needs Node" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# Designated initialisers that leave the other fields at their defaults are the house style.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
include(cmake/Install.cmake)
include(cmake/Package.cmake)
if(SONDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
