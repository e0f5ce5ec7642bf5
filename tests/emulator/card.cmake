# The emulated card, in the place of CUDA's libraries. It has the driver's soname, by which Resla finds it.
if(NOT RESLA_FFTW)
  message(FATAL_ERROR "RESLA_EMULATOR needs FFTW")
endif()
install(CODE [[message(FATAL_ERROR "A build with RESLA_EMULATOR is for tests only")]])
set(CMAKE_CXX_STANDARD 17)
add_link_options(LINKER:--disable-new-dtags) # so that LD_LIBRARY_PATH cannot bring in a real driver
find_package(Boost 1.69 CONFIG REQUIRED COMPONENTS context)

# FindCUDAToolkit leaves alone the targets that exist.
foreach(library cudart_static cublas cufft cusolver)
  add_library(CUDA::${library} INTERFACE IMPORTED)
  target_link_libraries(CUDA::${library} INTERFACE emulated-card)
endforeach()
find_package(CUDAToolkit 11.8 REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/cupti.cmake)

# Compiles a target's .cu files as C++. symbols.cpp needs each kernel in one piece, and the relocations.
function(emulate_kernels target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.]cu$")
  set(options -include cuda_runtime.h -O1 -march=native -fno-strict-aliasing
    -Wno-missing-field-initializers -Wno-unknown-pragmas)
  if(RESLA_SANITIZE)
    list(APPEND options -Og -g1 -fno-sanitize=undefined -fsanitize=alignment,bounds -DEMULATOR_INLINES_NOTHING)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    list(APPEND options -fno-ipa-icf -fno-reorder-blocks-and-partition)
  endif()
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${options}"
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include)
  target_link_options(${target} PRIVATE LINKER:--emit-relocs)
endfunction()

add_library(emulated-cupti SHARED tests/prof/mock_cupti.c)
target_link_libraries(emulated-cupti PUBLIC resla-cupti-headers Threads::Threads)
set_target_properties(emulated-cupti PROPERTIES OUTPUT_NAME cupti SOVERSION ${RESLA_CUPTI_SOVERSION})

set(card_sources cards.cpp cublas.cpp cufft.cpp cusolver.cpp graphs.cpp launch.cpp memory.cpp pages.cpp simt.cpp
  streams.cpp symbols.cpp warp.cpp)
list(TRANSFORM card_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(emulated-card SHARED ${card_sources})
target_compile_options(emulated-card PRIVATE -O3 -march=native -fno-strict-aliasing -fno-plt -fno-semantic-interposition)
target_link_libraries(emulated-card PUBLIC emulated-cupti PRIVATE Boost::context resla_fftw resla_lapacke ${CMAKE_DL_LIBS})
set_target_properties(emulated-card PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
