# A program of its own, since it replaces functions of LAPACKE, OpenBLAS and libc for the whole process.
set(ring_sources array.c crew.c packing.c threads.c view.c)
list(TRANSFORM ring_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
add_executable(test-host main.c drivers_test.c memory_test.c ring_test.c spy.c threads_test.c ${ring_sources})
target_link_libraries(test-host PRIVATE resla_harness ${CMAKE_DL_LIBS})
set_target_properties(test-host PROPERTIES ENABLE_EXPORTS ON)
add_test(NAME host-internals COMMAND test-host)
set_tests_properties(host-internals PROPERTIES TIMEOUT 1800)
