if(RESLA_CUDA)
  target_sources(resla PRIVATE basis.c gram.c jacobi.c solver.c vendor.c
    kernels/cholesky.cu kernels/complement.cu kernels/elementwise.cu kernels/gram.cu kernels/householder.cu kernels/jacobi.cu
    kernels/multiply.cu kernels/probe.cu kernels/signs.cu kernels/values.cu)
  set_target_properties(resla PROPERTIES CUDA_RUNTIME_LIBRARY Static)
else()
  target_sources(resla PRIVATE no_cuda.c)
endif()
