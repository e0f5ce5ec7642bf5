target_sources(resla PRIVATE array_call.c array_plan.c array_run.c context.c conv.c counts.c describe.c fft.c
  holdings.c hooks.c host_solve.c list_check.c list_host.c list_plan.c memory.c operand.c options.c
  region_table.c retry.c rows.c rows_host.c staging.c svd_check.c svd_execute.c svd_plan.c transfers.c)
target_compile_definitions(resla PRIVATE RESLA_VERSION_TEXT="${PROJECT_VERSION}")
