target_sources(resla PRIVATE
  common/conv_adapter.c common/conv_arrays.c common/conv_method.c common/engine.c common/fft_route.c common/spectral.c)
if(RESLA_CUDA)
  target_sources(resla PRIVATE
    conv.c transforms.c
    block/cosine.cu block/fourier.cu block/fused_fft.c block/long_cosine.c block/pass.c block/pass_tables.c block/stages.c
    block/tables.c
    conv/adapter.cu conv/direct.c conv/direct.cu conv/fused.c conv/fused.cu conv/keep.cu conv/mixed_radix.c
    conv/row_column.c conv/rows.c conv/rows.cu conv/strays.cu
    cufft/cufft.c cufft/cufft_conv.c cufft/cufft_fft.c cufft/cufft_layout.c cufft/cufft_length.c cufft/lift.cu cufft/passes.cu)
  target_link_libraries(resla PRIVATE CUDA::cufft)
else()
  target_sources(resla PRIVATE no_cuda.c)
endif()
