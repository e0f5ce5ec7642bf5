if(NOT RESLA_MPI)
  return()
endif()

add_executable(test-mpi failure_test.c main.c result_test.c split.c spy.c)
target_link_libraries(test-mpi PRIVATE resla_harness resla_mpi ${CMAKE_DL_LIBS})

add_executable(test-mpi-command command_test.c)
target_link_libraries(test-mpi-command PRIVATE resla_cli_testing resla_harness)
add_dependencies(test-mpi-command resla-mpi)

set(check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR})
add_backend_test(mpi-host host ${check})
add_backend_test(mpi-cuda cuda ${check} 3)
add_backend_test(mpi-cuda-command cuda ${check} command)
add_backend_test(mpi-cuda-other-sizes cuda LABELS long ${check} 1 2 4)
set_tests_properties(mpi-cuda PROPERTIES COST 1.5)
# Ranks that wait for a core take four times as long.
set_tests_properties(mpi-host PROPERTIES PROCESSORS 4)
