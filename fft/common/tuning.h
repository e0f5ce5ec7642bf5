/* The constants of transforms and convolution on the GPU, measured on an H100 with `resla-perf --method`.
 * Costs are in cycles, summed over the card's `sms` multiprocessors. */
#ifndef RESLA_FFT_COMMON_TUNING_H
#define RESLA_FFT_COMMON_TUNING_H

/* ---- Every method ---- */

/* Memory traffic costs bytes / CONV_BYTES_A_CYCLE. */
#define CONV_BYTES_A_CYCLE 13.0
/* A launch costs CONV_LAUNCH_CYCLES * sms. */
#define CONV_LAUNCH_CYCLES 5000
/* Where FP64 is fast, double arithmetic costs CONV_FAST_DOUBLE_COST * float. */
#define CONV_FAST_DOUBLE_COST 2.0
/* Elsewhere it costs CONV_SLOW_DOUBLE_COST * float. */
#define CONV_SLOW_DOUBLE_COST 32.0
/* A pass of the adapter costs at least ADAPTER_ELEMENT_CYCLES * elements. */
#define ADAPTER_ELEMENT_CYCLES 1.9

/* ---- fused ---- */

/* Moving a window of complex floats costs FUSED_POINT_CYCLES * points. */
#define FUSED_POINT_CYCLES 0.22
/* Transforming it costs FUSED_LEVEL_CYCLES * points * log2(points). */
#define FUSED_LEVEL_CYCLES 0.06
/* Large windows cost FUSED_LARGE_COST times more for each doubling, since few share a multiprocessor. */
#define FUSED_LARGE_COST 1.15
/* Registers are limited so that resident threads = FUSED_SMALL_THREADS for floats with points < 4096, */
#define FUSED_SMALL_THREADS 768
/* FUSED_LARGE_THREADS for floats with points >= 4096, */
#define FUSED_LARGE_THREADS 1024
/* and FUSED_DOUBLE_THREADS for doubles. */
#define FUSED_DOUBLE_THREADS 512

/* ---- mixed-radix, beside fft/block/tuning.h ---- */

/* Reading and writing a window of a convolution costs WINDOW_COMPLEX_CYCLES a point, or WINDOW_REAL_CYCLES.
 */
#define WINDOW_COMPLEX_CYCLES 0.11
#define WINDOW_REAL_CYCLES 0.32
/* Along two axes the whole costs ROW_COLUMN_COST * its kernels' work and traffic. */
#define ROW_COLUMN_COST 1.2

/* ---- cufft ---- */

/* A pass of a transform costs CUFFT_TRAFFIC_SHARE * its traffic. That lies between an H100 and an H200. */
#define CUFFT_TRAFFIC_SHARE 0.85
/* Along an axis whose largest prime factor is p, a point costs cuFFT a pass over memory if p <=
 * CUFFT_QUICK_PRIME, */
#define CUFFT_QUICK_PRIME 31
/* CUFFT_PRIME_CYCLES + p / CUFFT_PRIMES_A_CYCLE if p <= CUFFT_LARGEST_RADIX, */
#define CUFFT_PRIME_CYCLES 1.5
#define CUFFT_PRIMES_A_CYCLE 30.0
#define CUFFT_LARGEST_RADIX 127
/* and otherwise CUFFT_CHIRP_CYCLES * log2(length). */
#define CUFFT_CHIRP_CYCLES 0.37
/* An axis takes one pass if length * sizeof(element) <= CUFFT_ONE_PASS_BYTES, and otherwise two. */
#define CUFFT_ONE_PASS_BYTES (64 << 10)
/* An axis is padded to a power of two if that <= CUFFT_POWER_OF_TWO_WORTH * the shortest smooth length. */
#define CUFFT_POWER_OF_TWO_WORTH 1.2
/* The search for strays has blocks <= ceil(SURVEY_BLOCKS * sms / planes) for each plane. */
#define SURVEY_BLOCKS 4

/* ---- direct ---- */

/* A vec of float outputs costs DIRECT_PRODUCT_CYCLES * taps. */
#define DIRECT_PRODUCT_CYCLES 0.04
/* There, each row of the filter counts as its width + DIRECT_ROW_TAPS taps. */
#define DIRECT_ROW_TAPS 2
/* Bringing a tile on the chip costs DIRECT_HOLDING_CYCLES * vecs. */
#define DIRECT_HOLDING_CYCLES 0.6
/* Without tiles, an output costs DIRECT_TERM_CYCLES * terms, if double costs as float does, */
#define DIRECT_TERM_CYCLES 0.25
/* and there are taken to be outputs + DIRECT_BUSY_THREADS * sms of them. */
#define DIRECT_BUSY_THREADS 1024

#endif
