target_sources(resla PRIVATE drivers.c host_svd.c)
target_link_libraries(resla PRIVATE resla_lapacke)
