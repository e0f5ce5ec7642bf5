# The planners' own sources, over the runtime of a build without CUDA. The tests stand in for what is wrapped.
set(runtime_sources arena.c array.c crew.c dtype.c error.c flow_plan.c lanes.c no_cuda.c packing.c ring.c staging.c
  threads.c view.c)
set(solver_sources list_groups.c solver.c stages.c)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
list(TRANSFORM solver_sources PREPEND ${PROJECT_SOURCE_DIR}/solver/)
add_executable(test-planners main.c flow_test.c groups_test.c solver_test.c stages_test.c ../support/random.c
  ${runtime_sources} ${solver_sources})
target_include_directories(test-planners PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/api/include)
target_link_libraries(test-planners PRIVATE PkgConfig::RESLA_CHECK Threads::Threads m)
target_link_options(test-planners PRIVATE
  LINKER:--wrap=device_enter,--wrap=device_free_memory,--wrap=device_submitted,--wrap=device_zero)
add_test(NAME planners COMMAND test-planners)
