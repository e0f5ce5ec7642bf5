# Test data, references and error measures. Free of Check, since the benchmarks use them too.
add_library(resla_testing STATIC convolution.c dense.c factors.c fourier.c generate.c lapack_types.c matrix.c measure.c
            power.c random.c reference.c tensor.c threads.c)
target_include_directories(resla_testing PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(resla_testing PUBLIC resla resla_lapacke Threads::Threads m)
