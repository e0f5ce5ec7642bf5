cmake_minimum_required(VERSION 3.22)

file(STRINGS api/include/resla/types.h version_lines REGEX "^#define RESLA_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version . version)
project(resla VERSION ${version} LANGUAGES C DESCRIPTION "SVD and FFT that stay on the GPU")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/cuda.cmake)
option(RESLA_WERROR "Treat warnings as errors" OFF)
option(RESLA_PROGRAMS "Build resla, resla-perf and the examples" ${PROJECT_IS_TOP_LEVEL})
option(RESLA_TESTS "Build the tests, if Check is found" ${PROJECT_IS_TOP_LEVEL})
option(RESLA_PYTHON "Build the Python package, in python/" OFF)
set(RESLA_SANITIZE "" CACHE STRING "Sanitizers for the C code, such as address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wstrict-prototypes>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>" "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
if(RESLA_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(RESLA_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${RESLA_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer;-g>")
  add_link_options(-fsanitize=${RESLA_SANITIZE})
else()
  set(resla_no_undefined LINKER:--no-undefined) # clang leaves a sanitizer's symbols to the program
endif()

find_package(Threads REQUIRED)
include(cmake/lapacke.cmake)
include(cmake/fftw.cmake)
include(cmake/mpi.cmake)
include(cmake/fortran.cmake)
if(RESLA_EMULATOR)
  include(tests/emulator/card.cmake)
endif()

add_library(resla SHARED)
add_library(resla::resla ALIAS resla)
target_include_directories(resla PRIVATE ${PROJECT_SOURCE_DIR}
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(resla PRIVATE Threads::Threads m)
# It is never unloaded, since CUDA calls into it when a graph is destroyed.
target_link_options(resla PRIVATE ${resla_no_undefined} LINKER:-z,nodelete
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(resla PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map
  C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_subdirectory(runtime)
add_subdirectory(host_fallback)
add_subdirectory(solver)
add_subdirectory(fft)
add_subdirectory(api)
add_subdirectory(api/cusolver)
add_subdirectory(api/lapack)
add_subdirectory(api/mpi)
if(NOT SKBUILD)
  add_subdirectory(api/fortran)
endif()
if(RESLA_EMULATOR)
  emulate_kernels(resla)
endif()
if(RESLA_PYTHON)
  add_subdirectory(api/python)
endif()
include(cmake/install.cmake)

if(RESLA_TESTS)
  find_package(PkgConfig) # for Check
  enable_testing()
endif()
if(RESLA_EMULATOR)
  add_subdirectory(tests/support)
elseif(RESLA_PROGRAMS OR RESLA_TESTS)
  add_subdirectory(tests/support)
  add_subdirectory(api/cli)
  add_subdirectory(examples)
  add_subdirectory(perf)
  add_subdirectory(perf/prof)
endif()
if(RESLA_TESTS)
  add_subdirectory(tests)
endif()
