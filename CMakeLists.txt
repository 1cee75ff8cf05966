cmake_minimum_required(VERSION 3.22)
project(tindra VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Apache Spark's programming model as an embeddable C++20 library")

option(TINDRA_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(TINDRA_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TINDRA_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TINDRA_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(TINDRA_SANITIZER "" CACHE STRING "Empty, 'address' (with UBSan) or 'thread'")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(GNUInstallDirs)
include(cmake/compiler_options.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
if(TINDRA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
