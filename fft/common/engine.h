/* What a back end supplies for transforms: its FFT library, and a few passes over arrays in its memory.
 * Routes through them (fft_route.h, spectral.h) are written once, here. On the host, `gpu` only takes the
 * message. */
#ifndef RESLA_FFT_COMMON_ENGINE_H
#define RESLA_FFT_COMMON_ENGINE_H

#include "runtime/base/array.h"
#include "runtime/device/device.h"

enum { MAX_RANK = 3 };

typedef enum transform_basis { BASIS_FOURIER, BASIS_COSINE, BASIS_SINE } transform_basis;

/* A transform as a library is asked for it: unscaled, and with no axis of length 1. One from complex to real
 * may destroy its input. */
typedef struct transform {
    resla_dtype in_type, out_type;
    int sign;
    bool in_place; /* the strides then agree, and real data has the usual padded rows */
    int rank;
    paired_axis axes[MAX_RANK]; /* the slowest first; of real data, the last is the one that is halved */
    pairing batch;
    transform_basis basis; /* cuFFT has only the first */
} transform;

typedef struct library_plan {
    void *state;
    size_t work_size;
    size_t held_size; /* a generous estimate of what the library keeps */
} library_plan;

typedef struct engine {
    size_t alignment; /* that the library wants of its arrays, if more than a complex element's size */

    bool pairs_odd_rows; /* it may transform two real rows of odd length as one, though of different items */

    /* Optional: whether the library can take these strides. It must if they are dense with the batch last. */
    bool (*takes)(const transform *job);

    /* Optional: the length to pad an axis to, given the least smooth one that will do. The result is smooth,
     * and is even whenever `smooth` is. */
    int64_t (*quick_length)(int64_t smooth, resla_dtype dtype, bool contiguous);

    /* `destroy` follows `create`, even one that failed, if there is a state. */
    resla_status (*create)(library_plan *plan, const transform *job, device *gpu);
    resla_status (*run)(void *state, device *gpu, void *in, void *out, void *work);
    void (*destroy)(void *state);

    /* Arrays have one precision and shape, and may be empty. Imaginary parts are dropped, or added as zeros.
     * A NULL `from` is zeros; it may also be `to`. */
    void (*copy)(device *gpu, const resla_array *to, const resla_array *from, double scale);

    /* An item is what the bits of `axes` span, and items are numbered along the other axes from the first.
     * One is lifted if all its parts are below `least` and some are not zero: it is copied, times `factor`.
     * The rest of `to` is left alone. `lower` multiplies the items that were lifted. */
    void (*lift)(device *gpu, const resla_array *to, const resla_array *from, unsigned axes, double least,
                 double factor, bool *lifted);
    void (*lower)(device *gpu, const resla_array *a, unsigned axes, double factor, const bool *lifted);

    /* For complex arrays that are aligned as the library wants. */
    void (*multiply)(device *gpu, const resla_array *to, const resla_array *by, bool conjugated);

    /* For a library that needs it: averages such an array with its conjugate mirror image along up to two
     * axes, given as bits. */
    void (*symmetrise)(device *gpu, const resla_array *planes, unsigned axes);
} engine;

static inline bool transform_is_real(const transform *job)
{
    return job->in_type != job->out_type;
}

/* A view of the real parts. */
static inline resla_array array_real_parts(resla_array a)
{
    for (int i = 0; i < a.ndim && dtype_is_complex(a.dtype); ++i)
        a.strides[i] *= 2;
    a.dtype = resla_real_dtype(a.dtype);
    return a;
}

/* The points of the axes that have no large prime factor, and of those that have, each times its weight. A
 * library keeps twiddle factors for the first, and for the second Bluestein's chirp and its padded spectrum.
 */
double transform_table_size(const transform *job, double smooth_weight, double rough_weight);

/* Whether `n` has no prime factor above 7. */
bool length_is_smooth(int64_t n);

#endif
