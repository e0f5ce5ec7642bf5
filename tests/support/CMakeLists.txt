# Test matrices and error measures. Free of Check, since the benchmarks use them too.
add_library(resla_testing STATIC dense.c generate.c lapack_types.c matrix.c measure.c random.c reference.c)
target_include_directories(resla_testing PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(resla_testing PUBLIC resla resla_lapacke m)
