add_executable(test-fortran module_test.f90 sizes.c)
target_link_libraries(test-fortran PRIVATE resla::fortran)
set_target_properties(test-fortran PROPERTIES LINKER_LANGUAGE Fortran)
add_backend_test(fortran-host host COMMAND test-fortran)
