/* The launchers of the bidiagonal method's kernels. They keep the rules of kernels.h, except that some work
 * on non-finite matrices too, whose results are never used. */
#ifndef RESLA_SOLVER_BIDIAGONAL_BIDIAGONAL_H
#define RESLA_SOLVER_BIDIAGONAL_BIDIAGONAL_H

#include "solver/householder/reflectors.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- gebrd.cu ---- */

/* A = left B right^H, with B real and upper bidiagonal. The left vectors start as A. Sets the
 * state's columns to the size of B without its last rows and columns of zeros. */
typedef struct gebrd_args {
    reflectors left, right;
    resla_matrix band;     /* n x 2 doubles: the diagonal and the entries above it, times step_scale */
    resla_matrix partials; /* a column as long as A's for each block, and two more */
    resla_matrix headers;  /* a vec for each block, and one more */
} gebrd_args;

/* A run of steps with one division of labour. Lengths and places are in vecs. */
typedef struct gebrd_phase {
    int first, end;
    exchange way;
    bool in_registers; /* then it is the last, and its kernel has a layout of its own */
    int blocks, threads;
    int top, vecs;         /* the part of a column that the first step works on */
    int slice;             /* of that, what one block adds up */
    int columns, resident; /* the most that a block owns, and those that it keeps in shared memory */
    int chunk;             /* the columns in global memory that it takes at a time */
    /* As logarithms: the warps that share a dot product, and the lanes that share a row's columns or its
     * sums. */
    int segment_ways, update_ways, sum_ways;

    /* Shared memory. Factors come first. The vectors, and their sums, are in global memory if at zero. */
    int pitch, dots_at, sums_at, partials_at, vectors_at, size;
} gebrd_phase;

enum { GEBRD_MAX_THREADS = 512 }; /* a block has threads <= GEBRD_MAX_THREADS */

void launch_gebrd(launch_context q, gebrd_args how, gebrd_phase phase);

/* ---- gebrd_registers.cu ---- */

enum {
    GEBRD_REGISTER_BLOCKS = 16,  /* the cluster has GEBRD_REGISTER_BLOCKS blocks, */
    GEBRD_REGISTER_THREADS = 256 /* of GEBRD_REGISTER_THREADS threads */
};
/* A thread holds vecs <= this of a column, for elements of so many bytes. */
#define GEBRD_REGISTER_ROUNDS(element) ((element) == 4 ? 7 : 8)

/* All the steps from `first`. */
void launch_register_gebrd(launch_context q, gebrd_args how, int first);

/* ---- labrd.cu ---- */

enum {
    LABRD_STEPS = 32,              /* a panel has LABRD_STEPS steps, */
    LABRD_DEPTH = 2 * LABRD_STEPS, /* whose update has rank LABRD_DEPTH */
    LABRD_HELD_VECS = 8,           /* a thread holds rounds * columns = LABRD_HELD_VECS vecs at a time */
    LABRD_STREAMED_ROUNDS = 16,    /* or with this many rounds, none */
    LABRD_STATIC_SHARED = 5 << 10  /* the kernel's static shared bytes <= LABRD_STATIC_SHARED */
};

/* What a panel leaves undone: the rows and columns after it are to gain `vectors` times `weights`. */
typedef struct deferred_update {
    resla_matrix vectors; /* LABRD_DEPTH columns as long as A's */
    resla_matrix weights; /* LABRD_DEPTH x n */
    resla_matrix shares;  /* 2 * LABRD_DEPTH columns: an entry for each block, then zeros to a whole vec */
    resla_matrix notices; /* LABRD_DEPTH x 2: a row of the vectors, and a column of the weights */
} deferred_update;

/* The steps from `first`, by a cooperative grid or one block. Lengths and places are in vecs. */
typedef struct labrd_panel {
    int first, blocks;
    int top, vecs, slice, columns, sum_ways; /* as in a phase */
    int rounds;                              /* the vecs of a column that a thread owns: 2, 4, 8 or 16 */
    /* Shared memory. The block's weights and its slice of the vectors are in global memory if at zero. The
     * ring holds `slots` groups of columns. */
    int weights_at, vectors_at, ring_at, pitch, slots, size;
    /* Counting back from a sweep's end: the groups that the cache is to give up, and then those that it is to
     * keep. */
    int uncached, cached;
} labrd_panel;
void launch_labrd(launch_context q, gebrd_args how, deferred_update later, labrd_panel panel);

#ifdef __cplusplus
}
#endif
#endif
