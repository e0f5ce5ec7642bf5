/* The constants of the FFTs in shared memory, measured on an H200. Costs are as in fft/common/tuning.h. */
#ifndef RESLA_FFT_BLOCK_TUNING_H
#define RESLA_FFT_BLOCK_TUNING_H

/* A block takes lines while their bytes <= BLOCK_FILL_BYTES, */
#define BLOCK_FILL_BYTES (40 << 10)
/* and blocks >= BLOCKS_WANTED * sms. */
#define BLOCKS_WANTED 4
/* A thread has about BLOCK_THREAD_POINTS points in a stage. */
#define BLOCK_THREAD_POINTS 16
/* Outside the stages, a row has threads >= BLOCK_TEAM, so that they move whole sectors. */
#define BLOCK_TEAM 8
/* A pass prefetches PASS_AHEAD_BYTES * sms ahead, which is half of what its resident blocks hold. */
#define PASS_AHEAD_BYTES (64 << 10)
/* Spare places <= points / BLOCK_PADDED_SHARE, at each level of padding. */
#define BLOCK_PADDED_SHARE 4
/* The kernels' static shared memory <= BLOCK_STATIC_BYTES. */
#define BLOCK_STATIC_BYTES 1024

/* A float point costs BLOCK_STAGE_CYCLES * stages + BLOCK_LEVEL_CYCLES * log2(points), */
#define BLOCK_STAGE_CYCLES 0.128
#define BLOCK_LEVEL_CYCLES 0.016
/* times BLOCK_ALONE_COST if a multiprocessor holds only one block, */
#define BLOCK_ALONE_COST 1.25
/* BLOCK_ODD_COST if the points are no power of two, */
#define BLOCK_ODD_COST 1.1
/* BLOCK_UNEVEN_COST if a chirp's are no multiple of 16, since warps then straddle groups of butterflies, */
#define BLOCK_UNEVEN_COST 1.04
/* and BLOCK_NARROW_COST for columns that are moved a single sector at a time. */
#define BLOCK_NARROW_COST 1.25
/* Taking the spectrum in order costs PASS_ORDER_CYCLES more. */
#define PASS_ORDER_CYCLES 0.4

#endif
