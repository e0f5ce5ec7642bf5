if(NOT RESLA_CUDA)
  target_sources(resla PRIVATE no_cuda.c)
  return()
endif()
target_sources(resla PRIVATE
  tsqr_block.c method.c solver.c truncation.c
  bidiagonal/bidiagonal.c bidiagonal/gebrd.cu bidiagonal/gebrd_phases.c bidiagonal/gebrd_registers.cu
    bidiagonal/labrd.cu
  cholesky_qr/cholesky_qr.c cholesky_qr/potrf.cu cholesky_qr/trsm.cu
  cusolver/audit.cu cusolver/cusolver.c cusolver/gesvdp.c
  divide/divide.cu
  eigh/eigh.c eigh/fused_jacobi.cu eigh/fused_ql.cu eigh/sytrd.cu eigh/sytrd_phases.c eigh/tridiagonal.c
  fused/fused.c fused/fused.cu fused/fused_per_thread.cu fused/fused_tiled.cu fused/refined.c fused/warm_start.cu
  gram/gram.c gram/gram.cu gram/pstrf.cu
  householder/larfb_fused.cu householder/larft.cu householder/orm2r.cu householder/ormbr.c
  jacobi/jacobi.c jacobi/jacobi_distributed.cu jacobi/jacobi_global.cu jacobi/jacobi_tiled.cu
  kernels/basis.c kernels/complement.cu kernels/cublas.c kernels/elementwise.cu kernels/gemm.cu kernels/gemm_skinny.cu
    kernels/gemm_split.cu kernels/householder.cu kernels/probe.cu kernels/signs.cu kernels/truncation.cu kernels/values.cu
  linalg/algebra.c linalg/algebra.cu linalg/fit.cu linalg/lu.c linalg/small_polar.cu
  list/list.c list/list.cu list/list_groups.c
  qr/fused_qr.cu qr/geqr2.cu qr/geqrf.c qr/qr.c qr/small_qr.cu qr/triangle.cu
  randomized/gemm_splitk.cu randomized/randomized.c randomized/sketch.cu)
set_target_properties(resla PROPERTIES CUDA_RUNTIME_LIBRARY Static)
