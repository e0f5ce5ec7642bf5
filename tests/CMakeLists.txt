pkg_check_modules(RESLA_CHECK IMPORTED_TARGET check)
if(NOT RESLA_CHECK_FOUND)
  message(STATUS "Check was not found, so the tests are not built")
  return()
endif()

# PkgConfig::RESLA_CHECK links archives where there are any, so that test programs can be copied to a GPU
# machine that lacks Check.
set(check_libraries)
foreach(name IN LISTS RESLA_CHECK_STATIC_LIBRARIES)
  if(name MATCHES "^(check|subunit)")
    find_library(RESLA_LIBRARY_${name} NAMES lib${name}.a ${name} HINTS ${RESLA_CHECK_LIBDIR} REQUIRED)
    mark_as_advanced(RESLA_LIBRARY_${name})
    set(name ${RESLA_LIBRARY_${name}})
  endif()
  list(APPEND check_libraries ${name})
endforeach()
set_target_properties(PkgConfig::RESLA_CHECK PROPERTIES INTERFACE_LINK_LIBRARIES "${check_libraries}")

add_library(resla_harness STATIC harness/array.c harness/call.c harness/families.c harness/harness.c harness/limits.c
  harness/draws.c harness/factor_call.c harness/factor_families.c harness/factor_routes.c harness/factor_verify.c
  harness/linalg_call.c harness/linalg_verify.c harness/repeated.c
  harness/operand.c harness/problem.c harness/program.c harness/signal_call.c harness/signal_routes.c
  harness/structured.c harness/trace.c harness/truncated.c harness/verify.c)
target_link_libraries(resla_harness PUBLIC resla_testing PkgConfig::RESLA_CHECK)
target_compile_definitions(resla_harness PUBLIC RESLA_TESTS_FFTW=$<BOOL:${RESLA_FFTW}>
  RESLA_TESTS_EMULATED=$<BOOL:${RESLA_EMULATOR}>)

add_executable(resla-tests main.c harness/launches.c
  suites/conv.c suites/conv_images.c suites/conv_sizes.c suites/conv_strays.c suites/conv_volumes.c
  suites/eigh_svd.c suites/pinv_hermitian.c
  suites/eigh.c suites/powers.c suites/qr.c suites/factors_arguments.c suites/factors_kernels.c suites/factors_large.c
  suites/factors_layouts.c suites/factors_measures.c suites/factors_plans.c suites/factors_properties.c
  suites/factors_status.c
  suites/cosines.c suites/fft.c suites/fft_cache.c suites/fft_fused.c
  suites/fft_items.c suites/fft_large.c suites/fft_properties.c
  suites/fits.c suites/linalg.c suites/linalg_long.c suites/linalg_plans.c suites/regions.c suites/regions_counted.c
  suites/signal_arguments.c suites/signal_kernels.c suites/signal_plans.c suites/signal_process.c
  suites/signal_silence.c
  suites/accuracy.c suites/arguments.c suites/backends.c suites/batches.c suites/concurrency.c suites/jobs.c suites/kernels.c
  suites/known_faults.c suites/large.c suites/layouts.c suites/lists.c suites/measures.c suites/options.c suites/plans.c
  suites/multiprocessor_limit.c suites/policies.c suites/progress.c suites/properties.c suites/randomized.c suites/silence.c
  suites/middle_sizes.c suites/million_patches.c suites/ridge.c suites/thresholds.c
  suites/squares.c suites/status.c suites/structured.c suites/triangles.c suites/truncation.c suites/vendor.c)
target_link_libraries(resla-tests PRIVATE resla_harness)
if(RESLA_CUDA)
  target_sources(resla-tests PRIVATE harness/driver.c harness/stream.c suites/cuda_contexts.c suites/first_use.c
    suites/factors_silence.c suites/graph_memory.c suites/graphs.c suites/linalg_silence.c suites/regions_cuda.c
    suites/signal_streaming.c suites/signal_streams.c suites/streaming.c suites/streams.c suites/tall.c suites/workspace.c)
  target_compile_definitions(resla-tests PRIVATE RESLA_TESTS_CUDA)
  target_link_libraries(resla-tests PRIVATE CUDA::cudart_static stdc++) # for its demangler
  if(NOT RESLA_EMULATOR) # which runs one kernel at a time
    target_sources(resla-tests PRIVATE harness/occupy.cu suites/busy_card.c)
    set_target_properties(resla-tests PROPERTIES BUILD_RPATH "$<TARGET_PROPERTY:resla,BUILD_RPATH>")
  endif()
endif()

if(RESLA_EMULATOR)
  add_subdirectory(emulator)
  add_subdirectory(cusolver)
  add_subdirectory(faults)
  return()
endif()

# add_backend_test(NAME BACKEND [VARIABLE=VALUE...] [SHARDS N] [LABELS ...] COMMAND ...)
# N tests, NAME-0 and so on, share the iterations. ./run gpu-check runs those that are labelled gpu: alone on the card if
# they are also labelled alone, and only with --long if long.
function(add_backend_test name backend)
  cmake_parse_arguments(PARSE_ARGV 2 test "" SHARDS "LABELS;COMMAND")
  if(test_SHARDS)
    math(EXPR last "${test_SHARDS} - 1")
    foreach(shard RANGE ${last})
      add_backend_test(${name}-${shard} ${backend} ${test_UNPARSED_ARGUMENTS} RESLA_TEST_SHARDS=${test_SHARDS}
        RESLA_TEST_SHARD=${shard} LABELS ${test_LABELS} COMMAND ${test_COMMAND})
    endforeach()
    return()
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set(environment RESLA_BACKEND=${backend} ${test_UNPARSED_ARGUMENTS})
  if(NOT backend STREQUAL host)
    list(APPEND test_LABELS gpu)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${test_LABELS}" SKIP_RETURN_CODE 77
    TIMEOUT 1800 COST 1) # those of a higher cost start first
  if(alone IN_LIST test_LABELS)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  elseif(gpu IN_LIST test_LABELS)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu) # for small cards; gpu-check lifts it
  endif()
endfunction()

function(add_suite_run)
  add_backend_test(${ARGN} COMMAND resla-tests)
endfunction()

add_suite_run(host host)
add_suite_run(host-large host CK_RUN_SUITE=large)
add_suite_run(host-factors-large host CK_RUN_SUITE=factors_large)
add_suite_run(host-fft-large host CK_RUN_SUITE=fft_large)
add_suite_run(host-fft-memory host CK_RUN_SUITE=fft_memory)
foreach(profile default kepler geforce)
  set(narrowed cuda RESLA_DEVICE_PROFILE=${profile})
  add_suite_run(cuda-${profile} ${narrowed} CK_EXCLUDE_TAGS=long SHARDS 6)
  foreach(shard RANGE 5)
    set_tests_properties(cuda-${profile}-${shard} PROPERTIES COST 2)
  endforeach()
  add_suite_run(cuda-${profile}-long ${narrowed} CK_INCLUDE_TAGS=long LABELS long)
  add_suite_run(cuda-${profile}-structured ${narrowed} CK_RUN_SUITE=structured_large LABELS long)
  add_suite_run(cuda-${profile}-factors-large ${narrowed} CK_RUN_SUITE=factors_large LABELS long SHARDS 4)
  add_suite_run(cuda-${profile}-fft-large ${narrowed} CK_RUN_SUITE=fft_large LABELS long)
endforeach()
# Without --long, these two profiles take half of each test's iterations each.
set_property(TEST cuda-kepler-3 cuda-kepler-4 cuda-kepler-5 cuda-geforce-0 cuda-geforce-1 cuda-geforce-2
  APPEND PROPERTY LABELS long)
foreach(suite kernels squares policies multiprocessor_limit eigh qr)
  add_suite_run(cuda-small-${suite} cuda RESLA_DEVICE_PROFILE=small CK_RUN_SUITE=${suite})
endforeach()
# These would make cuBLAS lose digits, and allocate.
set(overrides NVIDIA_TF32_OVERRIDE=1 CUBLAS_EMULATE_SINGLE_PRECISION=1 CUBLAS_EMULATE_DOUBLE_PRECISION=1
  CUBLAS_EMULATION_STRATEGY=eager)
foreach(suite squares linalg silence powers factors_silence)
  add_suite_run(cuda-overridden-${suite} cuda ${overrides} CK_RUN_SUITE=${suite})
endforeach()
add_suite_run(cuda-reset cuda CK_RUN_SUITE=reset)
add_suite_run(cuda-busy-card cuda CK_RUN_SUITE=busy_card LABELS alone)
add_suite_run(cuda-million-patches cuda CK_RUN_SUITE=million_patches LABELS alone)
add_suite_run(cuda-large cuda CK_RUN_SUITE=large LABELS long)
add_suite_run(cuda-fft-memory cuda CK_RUN_SUITE=fft_memory LABELS alone long) # no profile changes cuFFT's planning

# A sample of the kernels suite.
foreach(profile default small)
  set(sample cuda RESLA_DEVICE_PROFILE=${profile} CK_RUN_SUITE=kernels)
  set(check ${CMAKE_CURRENT_SOURCE_DIR}/gpu/check-sanitizer)
  add_backend_test(sanitizer-memcheck-${profile} ${sample} RESLA_TEST_SHARDS=3
    COMMAND ${check} memcheck $<TARGET_FILE:resla-tests>)
  add_backend_test(sanitizer-racecheck-${profile} ${sample} RESLA_TEST_SHARDS=17
    COMMAND ${check} racecheck $<TARGET_FILE:resla-tests>)
  set_tests_properties(sanitizer-racecheck-${profile} PROPERTIES COST 1.5)
endforeach()

add_test(NAME architectures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check-architectures)

# ./run test configures the emulated card there.
file(CONFIGURE OUTPUT emulated.cmake @ONLY CONTENT [[
if(EXISTS "@PROJECT_BINARY_DIR@/emulated")
  subdirs("@PROJECT_BINARY_DIR@/emulated")
else()
  add_test(emulated sh -c "exit 77")
  set_tests_properties(emulated PROPERTIES SKIP_RETURN_CODE 77)
endif()
]])
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/emulated.cmake)

add_subdirectory(cli)
add_subdirectory(cusolver)
add_subdirectory(docs)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(host)
add_subdirectory(lapack)
if(RESLA_FORTRAN)
  add_subdirectory(fortran)
endif()
add_subdirectory(mpi)
add_subdirectory(planners)
add_subdirectory(prof)
if(RESLA_PYTHON AND NOT RESLA_SANITIZE) # the interpreter has no sanitizer's runtime
  add_subdirectory(python)
endif()
