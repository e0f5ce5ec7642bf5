if(RESLA_CUDA)
  target_sources(resla PRIVATE conv.c cufft.c cufft_conv.c cufft_layout.c cufft_length.c direct.c fused.c
    kernels/direct.cu kernels/fused.cu kernels/lift.cu kernels/passes.cu kernels/strays.cu)
  target_link_libraries(resla PRIVATE CUDA::cufft)
else()
  target_sources(resla PRIVATE no_cuda.c)
endif()
