/* A mixed-radix FFT (Cooley and Tukey, 1965) of the lines that one block holds in shared memory. The lengths
 * are data, so one kernel serves them all. A line is a whole transform, of up to three axes.
 *
 * The lines' points are numbered line by line or, if `interleaved`, point by point. A stage takes one digit
 * of that number, from the top, and does its butterflies in place. So decimating in frequency leaves the
 * spectrum with its digits reversed, and retracing the stages needs it so.
 *
 *     number = (outer * radix + digit) * span + inner        butterfly = outer * span + inner
 */
#ifndef RESLA_FFT_BLOCK_STAGES_H
#define RESLA_FFT_BLOCK_STAGES_H

#ifdef __cplusplus
extern "C" {
#endif

#include "fft/common/engine.h"

#define BLOCK_RADICES(with)                                                                                  \
    with(2) with(3) with(4) with(5) with(6) with(7) with(8) with(9) with(10) with(12) with(16)

enum {
    BLOCK_MAX_BYTES = 128 << 10, /* a block's points take bytes <= BLOCK_MAX_BYTES */
    BLOCK_MAX_STAGES = 8,
    MAX_RADIX = 16,
    SECTOR_BYTES = 32,            /* the least that moves between the caches */
    BLOCK_THREAD_BYTES = 8 << 10, /* threads * sizeof(complex) <= BLOCK_THREAD_BYTES, for the registers */
    TABLE_ROW = 32
};

/* For numbers below 2^15 (Granlund and Montgomery, 1994). */
typedef struct divisor {
    int by;
    unsigned magic, shift;
} divisor;

static inline divisor divisor_of(int64_t by)
{
    const unsigned shift = 15 + (unsigned)__builtin_ctzll((uint64_t)doubled_to(1, by));
    const divisor made = {(int)by, (unsigned)ceil_div((int64_t)1 << shift, by), shift};
    return made;
}

static inline HOST_DEVICE int quotient(int n, divisor d)
{
    return (int)((unsigned)n * d.magic >> d.shift);
}

/* In a table with `each` entries for every butterfly, neighbours' entries lie together in rows of TABLE_ROW.
 * This is the first entry, and the others follow TABLE_ROW apart. */
static inline HOST_DEVICE int row_place(int butterfly, int each)
{
    return butterfly + (butterfly & -TABLE_ROW) * (each - 1);
}

static inline int row_places(int butterflies, int each)
{
    return (int)ceil_div(butterflies, TABLE_ROW) * TABLE_ROW * each;
}

/* The powers 1, 2, 3, 4, 8 and 12 of a butterfly's twiddle are stored. Any other is one product away. */
static inline HOST_DEVICE int twiddle_slot(int power)
{
    return power < 4 ? power - 1 : 2 + power / 4;
}

typedef struct fft_stage {
    int radix, butterflies;
    divisor span;
    divisor sharers; /* neighbouring butterflies with one twiddle: those of other lines and faster axes */
    int step;        /* the span in shared memory */
    int twiddles;    /* where its own start */
    bool ends_axis;  /* so they are all 1 */
} fft_stage;

/* So many spare places after every so many points keep the banks apart. */
typedef struct padding {
    divisor every;
    int places;
} padding;

typedef struct block_fft {
    int rank, lengths[MAX_RANK]; /* the slowest first */
    divisor points, lines;       /* in a line, and in a block */
    bool interleaved;
    int stages;
    fft_stage stage[BLOCK_MAX_STAGES];
    divisor first_butterflies, last_butterflies; /* of those stages, in a line */
    padding pads[2];
    int line_step, places; /* in shared memory */
    int threads;
    divisor team;                      /* the threads that share a line outside the stages */
    int twiddle_count, spectrum_count; /* the entries of their tables; the second is for one line */
    const void *twiddles;              /* on the device; the plan's user provides them (tables.h) */
    size_t shared, card_shared;
} block_fft;

static inline HOST_DEVICE int block_place(const block_fft *f, int number)
{
    return number + quotient(number, f->pads[0].every) * f->pads[0].places +
           quotient(number, f->pads[1].every) * f->pads[1].places;
}

typedef struct block_request {
    int rank;
    int64_t lengths[MAX_RANK]; /* each at least 2 */
    bool single;
    int64_t lines;     /* in all */
    int abreast;       /* if not zero the lines interleave in memory, and so many fill a sector */
    size_t line_bytes; /* of shared memory that the kernel keeps for each line, after the points */
    bool keeps_words;  /* and after those, a word for each butterfly of the first stage */
    bool in_order;     /* the kernel visits the spectrum in its natural order */
} block_request;

/* How much slower it is to move columns that are too long for a block to have more than a sector of them. */
double block_narrow_cost(const block_request *wanted);

/* The time for one point to go through the stages once, in a multiprocessor's cycles; INFINITY if a length
 * has a prime factor above 7 or the lines do not fit. */
double block_fft_cycles(const block_request *wanted, const device_caps *caps);

/* The length from `least` up, and of two stages at least, that takes the least time; zero if none fits. */
int64_t block_fft_length(block_request wanted, int64_t least, const device_caps *caps);

/* For a request that has finite cycles. */
block_fft block_fft_of(const block_request *wanted, const device_caps *caps);

/* The place in shared memory of the first line's frequency with this number, counted by rows. */
int block_frequency_place(const block_fft *f, int frequency);

#ifdef __cplusplus
}
#endif
#endif
