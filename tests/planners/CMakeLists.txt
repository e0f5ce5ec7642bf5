# The planners' own sources, over the runtime of a build without CUDA. The tests stand in for what is wrapped.
set(runtime_sources base/array.c base/dtype.c base/error.c base/threads.c base/view.c device/allocator.c device/arena.c device/cuda_driver.c device/driver_context.c
  device/device_list.c
  device/no_cuda.c transfer/thread_pool.c transfer/chunk_sizing.c transfer/packing.c transfer/pinned_ring.c transfer/staging.c)
set(solver_sources bidiagonal/gebrd_phases.c eigh/sytrd_phases.c list/list_groups.c solver.c)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
list(TRANSFORM solver_sources PREPEND ${PROJECT_SOURCE_DIR}/solver/)
add_executable(test-planners main.c chunks_test.c groups_test.c solver_test.c gebrd_phases_test.c sytrd_phases_test.c
  ../support/random.c ${runtime_sources} ${solver_sources})
target_include_directories(test-planners PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/api/include)
target_link_libraries(test-planners PRIVATE PkgConfig::RESLA_CHECK Threads::Threads m ${CMAKE_DL_LIBS})
target_link_options(test-planners PRIVATE
  LINKER:--wrap=device_enter,--wrap=device_free_memory,--wrap=device_zero)
add_test(NAME planners COMMAND test-planners)
