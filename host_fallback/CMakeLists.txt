target_sources(resla PRIVATE
  algebra.c batch.c blas.c blas_room.c outputs.c own_call.c packed.c workers.c
  eigh/drivers.c eigh/host_eigh.c
  fft/conv.c fft/direct_conv.c fft/engine.c fft/mend.c fft/survey.c fft/transforms.c
  qr/host_qr.c
  svd/deliver.c svd/drivers.c svd/host_list.c svd/host_svd.c svd/matrix_svd.c svd/randomized.c svd/signs.c
    svd/thread_partition.c)
target_link_libraries(resla PRIVATE resla_lapacke)
if(RESLA_FFTW)
  target_sources(resla PRIVATE fft/fftw.c)
  target_link_libraries(resla PRIVATE resla_fftw)
else()
  target_sources(resla PRIVATE fft/no_fftw.c)
endif()
