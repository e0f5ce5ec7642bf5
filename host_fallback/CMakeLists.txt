target_sources(resla PRIVATE algebra.c blas.c blas_room.c conv.c deliver.c drivers.c engine.c host_svd.c matrix_svd.c mend.c packed.c
  randomized.c signs.c spread.c sums.c survey.c workers.c)
target_link_libraries(resla PRIVATE resla_lapacke)
if(RESLA_FFTW)
  target_sources(resla PRIVATE fftw.c)
  target_link_libraries(resla PRIVATE resla_fftw)
else()
  target_sources(resla PRIVATE no_fftw.c)
endif()
