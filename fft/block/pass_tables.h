#ifndef RESLA_FFT_BLOCK_PASS_TABLES_H
#define RESLA_FFT_BLOCK_PASS_TABLES_H

#include "fft/block/pass.h"

/* Completes a pass's job with its tables. `axes` are the problem's, in the order of the block's. */
resla_status pass_tables_create(block_pass *pass, const int *axes, device *gpu);

#endif
