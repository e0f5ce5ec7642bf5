/* The launchers of the passes (pass.h). */
#ifndef RESLA_FFT_BLOCK_PASS_JOB_H
#define RESLA_FFT_BLOCK_PASS_JOB_H

#ifdef __cplusplus
extern "C" {
#endif

#include "fft/block/stages.h"

enum { LINE_TINY, LINE_USUAL, LINE_HUGE };

/* What a block keeps of a line. */
typedef struct pass_line {
    int64_t in, out; /* where it starts, in real numbers */
    int size;
} pass_line;

/* An output of a direct pass: its place in shared memory, and its offset in the line. A cosine pass has the
 * places of a pair of frequencies. */
typedef struct pass_visit {
    int place, offset;
} pass_visit;

/* The kernels' arguments. Strides and offsets count elements. */
typedef struct pass_job {
    block_fft f;
    pairing batch;
    int64_t lines, in_start, out_start;
    int dense_bytes, ahead; /* of a line that is prefetched, or zero; and by how many lines */
    int64_t ahead_step;     /* from a line's start to the lowest address of the one ahead, in real numbers */
    bool real_in, real_out;
    int length, inputs; /* along the last axis: the points, and how many the input has */
    int outputs;        /* in a line; of a cosine pass, pairs of frequencies */
    int in_stride, out_stride;
    divisor rows, planes; /* of a direct pass: the points in one, */
    int row_stride, plane_stride;
    int in_hop, last_hop;       /* and a first butterfly's step in the input and along the last axis */
    bool is_type_3, alternates; /* of a cosine pass; sines change the sign of every other sample */
    double scale, end_scale;

    const pass_visit *visits;
    const void *before, *spectrum, *after; /* the chirps, or a cosine pass's two twiddles */
} pass_job;

void launch_direct_pass(void *stream, const pass_job *job, bool single, const void *in, void *out);
void launch_chirp_pass(void *stream, const pass_job *job, bool single, const void *in, void *out);
void launch_cosine_pass(void *stream, const pass_job *job, bool single, const void *in, void *out);

#ifdef __cplusplus
}
#endif
#endif
