target_sources(resla PRIVATE drivers.c host_svd.c matrix_svd.c signs.c spread.c workers.c)
target_link_libraries(resla PRIVATE resla_lapacke)
