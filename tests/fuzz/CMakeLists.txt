option(RESLA_FUZZ "Build the libFuzzer targets, which needs clang" OFF)
if(NOT RESLA_FUZZ)
  return()
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "RESLA_FUZZ needs clang; configure a new build folder with CC=clang")
endif()

# The parsers are compiled again here, so they are sanitized even if the rest of the build is not.
if(NOT RESLA_SANITIZE)
  add_compile_options(-fsanitize=address,undefined)
  add_link_options(-fsanitize=address,undefined)
endif()
# libFuzzer saves an input only if the process dies of it.
add_compile_options(-fno-sanitize-recover=all -fno-omit-frame-pointer -g)

# Only the PARSER sources report coverage, so that the search is not drawn to the checks. RUNS take about 3 s.
function(add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" RUNS "CHECKS;PARSER;LINK")
  list(TRANSFORM arg_PARSER PREPEND ${PROJECT_SOURCE_DIR}/)
  add_library(fuzz-${name}-checks OBJECT ${name}.c bytes.c ${arg_CHECKS})
  target_include_directories(fuzz-${name}-checks PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz-${name}-checks PUBLIC ${arg_LINK})
  add_executable(fuzz-${name} ${arg_PARSER})
  target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE fuzz-${name}-checks -fsanitize=fuzzer)
  add_test(NAME fuzz-${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR} ${name} ${arg_RUNS})
endfunction()

set(readers cell format grid gzip input matrix_market npy npy_type progression table table_header table_layout
  table_search table_separator text)
list(TRANSFORM readers REPLACE ".+" "api/cli/\\0.c")
set(matrix CHECKS heap.c reading.c ../../api/cli/failure.c ../../api/cli/memory.c
  LINK resla resla-cli-codecs m -Wl,--wrap=calloc,--wrap=realloc PARSER ${readers})
add_fuzzer(npy RUNS 150000 ${matrix})
add_fuzzer(market RUNS 10000 ${matrix})
add_fuzzer(table RUNS 10000 ${matrix})
add_fuzzer(report RUNS 20000 CHECKS ../../perf/prof/profile.c ../../perf/prof/table.c
  PARSER perf/prof/layout.c perf/prof/reader.c)

# The linker drops record_write, which would bring in the rest of resla-perf. Without start-stop-gc,
# the coverage tables would keep it.
add_fuzzer(record RUNS 250000 CHECKS ../../perf/bench/failure.c LINK resla m -Wl,--gc-sections,-z,start-stop-gc
  PARSER perf/report/record.c)
target_compile_options(fuzz-record PRIVATE -ffunction-sections)
