/* What a method of transforming is, on either back end. On the host, `gpu` only takes the message. */
#ifndef RESLA_FFT_COMMON_FFT_METHOD_H
#define RESLA_FFT_COMMON_FFT_METHOD_H

#include "fft/common/engine.h"

/* Nothing is empty. Strides are those of the arrays in the back end's own memory; pointers are not used. */
typedef struct fft_problem {
    resla_array in, out;
    unsigned axes; /* as bits */
    int last;      /* the one that is halved, if only one array is real */
    int sign;      /* of the exponent; for cosines and sines, -1 is type 2 and 1 is type 3 */
    double scale;
    bool in_place;
    bool spends_input; /* the input need not be preserved */

    transform_basis basis; /* cosines and sines have real arrays, and no axis of length 1 among `axes` */
    bool orthogonal;       /* their end entry is weighted, as SciPy's `orthogonalize` does */
} fft_problem;

typedef struct fft_solver {
    const struct fft_method *method;
    fft_problem problem;
    void *state;

    /* These may stay zero. */
    size_t workspace_size, held_size;
    size_t in_alignment, out_alignment;
    bool ignores_sharing; /* it is all one whether the arrays share their memory */
} fft_solver;

typedef struct fft_method {
    const char *name;

    /* The time on one multiprocessor, in cycles, or INFINITY if it cannot do the problem. The least is
     * chosen.
     */
    double (*cycles)(const fft_problem *problem, const device_caps *caps);

    /* Fills in the rest of a solver that has its method and problem. `destroy` follows if there is a state.
     */
    resla_status (*create)(fft_solver *solver, device *gpu);
    void (*destroy)(void *state, device *gpu);

    /* `workspace` is aligned to 256 bytes. */
    resla_status (*run)(const void *state, device *gpu, void *in, void *out, void *workspace);

    /* Appends its passes, and the caller's copies of misaligned arrays. */
    void (*describe)(const void *state, bool in_moved, bool out_moved, message *to);

    const char *title, *limits; /* for people: what does the work, and why it may refuse */
} fft_method;

/* For a description. */
static inline void fft_describe_copies(bool of_input, bool of_output, message *to)
{
    if (of_input || of_output)
        message_append(to, "; copies %s",
                       of_input && of_output ? "the input and the output"
                       : of_input            ? "the input"
                                             : "the output");
}

/* The array that has all the points. */
static inline const resla_array *fft_signal(const fft_problem *p)
{
    return dtype_is_complex(p->out.dtype) ? &p->in : &p->out;
}

/* Whether one array is real, and the other has half the spectrum. */
static inline bool fft_is_halved(const fft_problem *p)
{
    return p->in.dtype != p->out.dtype;
}

static inline bool fft_makes_real(const fft_problem *p)
{
    return dtype_is_complex(p->in.dtype) && !dtype_is_complex(p->out.dtype);
}

/* What `orthogonal` multiplies the end entry by: the first of cosines or the last of sines, in the output of
 * type 2 or the input of type 3. */
static inline long double fft_end_weight(const fft_problem *p)
{
    const long double root = 1.41421356237309504880168872420969808L;
    return !p->orthogonal ? 1 : p->sign < 0 ? root / 2 : root;
}

#endif
