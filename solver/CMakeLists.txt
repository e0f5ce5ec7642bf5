target_sources(resla PRIVATE no_cuda.c)
