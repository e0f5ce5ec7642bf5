target_sources(resla PRIVATE
  backends.c context.c counts.c hooks.c memory.c options.c region_table.c retired.c
  pipeline/execute.c pipeline/explicit_plan.c pipeline/operand.c pipeline/pipeline.c pipeline/plan.c
    pipeline/rehearse.c pipeline/schedule.c
  eigh/eigh.c eigh/eigh_composites.c eigh/eigh_op.c eigh/eigh_solver.c
  linalg/composites.c linalg/linalg.c linalg/linalg_check.c linalg/linalg_op.c linalg/long_composites.c
    linalg/long_linalg_op.c linalg/op_builder.c linalg/threshold_check.c
  qr/qr.c qr/qr_op.c
  signal/conv.c signal/conv_op.c signal/fft.c signal/fft_op.c signal/signal_check.c signal/signal_state.c
  svd/list.c svd/list_check.c svd/list_op.c svd/list_parts.c svd/retry.c svd/svd.c svd/svd_check.c svd/svd_op.c
    svd/svd_solver.c
  svd/tsqr/tsqr_gpu.c svd/tsqr/tsqr_host.c svd/tsqr/tsqr_mpi.c svd/tsqr/tsqr_op.c svd/tsqr/tsqr_stack.c)
target_compile_definitions(resla PRIVATE RESLA_VERSION_TEXT="${PROJECT_VERSION}")
