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
  harness/linalg_call.c harness/linalg_verify.c
  harness/operand.c harness/problem.c harness/program.c harness/signal_call.c harness/signal_routes.c
  harness/structured.c harness/trace.c harness/truncated.c harness/verify.c)
target_link_libraries(resla_harness PUBLIC resla_testing PkgConfig::RESLA_CHECK)
target_compile_definitions(resla_harness PUBLIC RESLA_TESTS_FFTW=$<BOOL:${RESLA_FFTW}>)

add_executable(resla-tests main.c
  suites/conv.c suites/conv_sizes.c suites/conv_strays.c
  suites/fft.c suites/fft_cache.c suites/fft_items.c suites/fft_large.c suites/fft_properties.c
  suites/fits.c suites/linalg.c suites/regions.c suites/regions_counted.c
  suites/signal_arguments.c suites/signal_kernels.c suites/signal_plans.c suites/signal_process.c
  suites/signal_silence.c
  suites/accuracy.c suites/arguments.c suites/backends.c suites/batches.c suites/concurrency.c suites/jobs.c suites/kernels.c
  suites/known_faults.c suites/large.c suites/layouts.c suites/lists.c suites/measures.c suites/options.c suites/plans.c
  suites/policies.c suites/progress.c suites/properties.c suites/randomized.c suites/silence.c
  suites/squares.c suites/status.c suites/structured.c suites/truncation.c suites/vendor.c)
target_link_libraries(resla-tests PRIVATE resla_harness)
if(RESLA_CUDA)
  target_sources(resla-tests PRIVATE harness/driver.c harness/stream.c suites/cuda_contexts.c suites/first_use.c
    suites/graph_memory.c suites/graphs.c suites/linalg_silence.c suites/regions_cuda.c
    suites/signal_streaming.c suites/signal_streams.c suites/streaming.c suites/streams.c suites/tall.c)
  target_compile_definitions(resla-tests PRIVATE RESLA_TESTS_CUDA)
  target_link_libraries(resla-tests PRIVATE CUDA::cudart_static)
endif()

# add_backend_test(NAME BACKEND [VARIABLE=VALUE...] COMMAND ...)
function(add_backend_test name backend)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" COMMAND)
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set(environment RESLA_BACKEND=${backend} ${test_UNPARSED_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
  if(backend STREQUAL cuda)
    set_tests_properties(${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
  endif()
endfunction()

function(add_suite_run)
  add_backend_test(${ARGN} COMMAND resla-tests)
endfunction()

add_suite_run(host host)
add_suite_run(host-large host CK_RUN_SUITE=large)
add_suite_run(host-fft-large host CK_RUN_SUITE=fft_large)
add_suite_run(host-fft-memory host CK_RUN_SUITE=fft_memory)
add_suite_run(cuda cuda)
add_suite_run(cuda-kepler cuda RESLA_DEVICE_PROFILE=kepler)
add_suite_run(cuda-geforce cuda RESLA_DEVICE_PROFILE=geforce)
add_suite_run(cuda-small cuda RESLA_DEVICE_PROFILE=small CK_RUN_SUITE=kernels)
add_suite_run(cuda-small-squares cuda RESLA_DEVICE_PROFILE=small CK_RUN_SUITE=squares)
add_suite_run(cuda-small-policies cuda RESLA_DEVICE_PROFILE=small CK_RUN_SUITE=policies)
# These would make cuBLAS lose digits, and allocate.
set(overrides NVIDIA_TF32_OVERRIDE=1 CUBLAS_EMULATE_SINGLE_PRECISION=1 CUBLAS_EMULATE_DOUBLE_PRECISION=1
  CUBLAS_EMULATION_STRATEGY=eager)
foreach(suite squares linalg silence)
  add_suite_run(cuda-overridden-${suite} cuda ${overrides} CK_RUN_SUITE=${suite})
endforeach()
add_suite_run(cuda-large cuda CK_RUN_SUITE=large)
add_suite_run(cuda-reset cuda CK_RUN_SUITE=reset)
add_suite_run(cuda-structured cuda CK_RUN_SUITE=structured_large)
add_suite_run(cuda-kepler-structured cuda RESLA_DEVICE_PROFILE=kepler CK_RUN_SUITE=structured_large)
add_suite_run(cuda-geforce-structured cuda RESLA_DEVICE_PROFILE=geforce CK_RUN_SUITE=structured_large)
add_suite_run(cuda-fft-large cuda CK_RUN_SUITE=fft_large)
add_suite_run(cuda-kepler-fft-large cuda RESLA_DEVICE_PROFILE=kepler CK_RUN_SUITE=fft_large)
add_suite_run(cuda-geforce-fft-large cuda RESLA_DEVICE_PROFILE=geforce CK_RUN_SUITE=fft_large)
# No profile changes cuFFT's planning.
add_suite_run(cuda-fft-memory cuda CK_RUN_SUITE=fft_memory)
set_tests_properties(cuda-fft-memory PROPERTIES RUN_SERIAL ON) # it measures the whole card

add_test(NAME architectures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check-architectures)

add_subdirectory(cli)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(host)
add_subdirectory(lapack)
add_subdirectory(mpi)
add_subdirectory(planners)
add_subdirectory(prof)
if(RESLA_PYTHON AND NOT RESLA_SANITIZE) # the interpreter has no sanitizer's runtime
  add_subdirectory(python)
endif()
