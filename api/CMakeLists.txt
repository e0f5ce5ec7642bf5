target_sources(resla PRIVATE array_call.c array_plan.c array_run.c array_split.c context.c conv.c counts.c describe.c
  fft.c holdings.c hooks.c host_solve.c linalg.c list_check.c list_host.c list_plan.c memory.c operand.c options.c
  recipes.c region_table.c retired.c retry.c rows.c rows_gpu.c rows_host.c svd_check.c svd_execute.c svd_gpu.c svd_gpu_plan.c
  svd_plan.c svd_rehearse.c svd_stream.c svd_tall.c task.c task_steps.c transfers.c)
target_compile_definitions(resla PRIVATE RESLA_VERSION_TEXT="${PROJECT_VERSION}")
