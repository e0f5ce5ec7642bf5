/* CUDA's driver, if the process has loaded it. Asking CUDA itself would start it. */
#ifndef RESLA_RUNTIME_CUDA_DRIVER_H
#define RESLA_RUNTIME_CUDA_DRIVER_H

/* A handle for dlsym that is never closed, or NULL. */
void *cuda_driver_if_loaded(void);

#endif
