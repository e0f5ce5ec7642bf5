# test-faults holds its own copy of the libraries' objects. They are linked apart first, so that only their own
# requests go to supply.c, and not those of Check, the tests or CUDA's static runtime.
set(wrapped malloc calloc realloc aligned_alloc free open_memstream pthread_create)
add_executable(test-faults main.c allocation_test.c queue_test.c recovery.c scenario.c soak_test.c supply.c
  ../lapack/trial.c library.o)
if(RESLA_FFTW)
  list(APPEND wrapped fftw_malloc fftw_free)
  target_sources(test-faults PRIVATE supply_fftw.c)
endif()
if(RESLA_CUDA)
  list(APPEND wrapped cudaMalloc cudaFree cudaFreeAsync cudaMallocHost cudaFreeHost
    cudaEventCreateWithFlags cudaEventDestroy cudaStreamCreateWithFlags
    cudaStreamDestroy cublasCreate_v2 cublasDestroy_v2 cusolverDnCreate cusolverDnDestroy cusolverDnCreateGesvdjInfo
    cusolverDnDestroyGesvdjInfo cufftCreate cufftDestroy cufftMakePlanMany64 cudaLaunchKernel cudaLaunchKernelExC
    cudaLaunchCooperativeKernel cusolverDnXgesvdp)
  target_sources(test-faults PRIVATE device_test.c gesvdp_test.c launch_test.c plan_sweeps.c rare_test.c supply_cuda.c trap.cu
    ../harness/stream.c)
  target_compile_definitions(test-faults PRIVATE RESLA_TESTS_CUDA)
  set_target_properties(test-faults PROPERTIES BUILD_RPATH "$<TARGET_PROPERTY:resla,BUILD_RPATH>")
endif()
list(TRANSFORM wrapped PREPEND --wrap=)

# Without LAPACK's symbols, which would take over the tests' references too, and with main.c for the loader.
set(objects $<TARGET_OBJECTS:resla>
  "$<FILTER:$<TARGET_OBJECTS:resla_lapack_solver>,EXCLUDE,/runtime/device/(canary|cuda_driver|driver_context)[.]c>"
  "$<FILTER:$<TARGET_OBJECTS:resla_lapack>,INCLUDE,/(report|serve|system)[.]c>"
  "$<FILTER:$<TARGET_OBJECTS:resla_lapack_calls>,EXCLUDE,/runtime/base/(dtype|error|view)[.]c>")
add_custom_command(OUTPUT library.o COMMAND ${CMAKE_LINKER} -r ${wrapped} ${objects} -o library.o
  DEPENDS resla resla_lapack resla_lapack_solver COMMAND_EXPAND_LISTS VERBATIM)
get_target_property(dependencies resla LINK_LIBRARIES)
target_link_libraries(test-faults PRIVATE resla_harness ${dependencies} ${CMAKE_DL_LIBS})

set_target_properties(test-faults PROPERTIES ENABLE_EXPORTS ON) # for xerbla_

if(RESLA_EMULATOR)
  emulate_kernels(test-faults)
  return()
endif()

add_backend_test(faults-host host COMMAND test-faults)
add_backend_test(faults-cuda cuda "CK_EXCLUDE_TAGS=alone long" SHARDS 3 COMMAND test-faults)
add_backend_test(faults-cuda-alone cuda CK_INCLUDE_TAGS=alone SHARDS 3 LABELS alone COMMAND test-faults)
set_property(TEST faults-cuda-alone-0 faults-cuda-alone-1 APPEND PROPERTY LABELS long)
set_tests_properties(faults-cuda-0 faults-cuda-1 faults-cuda-2 PROPERTIES COST 1.5)
add_backend_test(faults-cuda-soak cuda CK_INCLUDE_TAGS=long LABELS alone long COMMAND test-faults)
