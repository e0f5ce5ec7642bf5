/* Discrete Fourier transforms in long double. Axes are not negative here. */
#ifndef RESLA_TESTS_SUPPORT_FOURIER_H
#define RESLA_TESTS_SUPPORT_FOURIER_H

#include "tests/support/tensor.h"
#include <resla/fft.h>

/* exp(2 pi i k / n). */
wide unit_root(int64_t k, int64_t n);

int64_t power_of_two_from(int64_t least);

/* In place along one axis, and not scaled: by the defining sum, or by radix 2 and Bluestein's chirp. */
void fourier_by_sums(const tensor *t, int axis, fft_direction direction);
void fourier_by_halving(const tensor *t, int axis, fft_direction direction);

/* NumPy's fftn and ifftn, and for a `real` signal rfftn and irfftn, with a result of this shape. Short axes
 * take the defining sum. */
tensor exact_fft(const tensor *in, extents shape, axis_list axes, bool real, fft_direction direction,
                 fft_norm norm);

typedef struct cosine_kind {
    bool sines;
    int type;
    fft_direction direction;
    fft_norm norm;
    bool orthogonal;
} cosine_kind;

/* SciPy's dctn, dstn and their inverses, as parts of Fourier transforms of four times the length. */
tensor exact_cosines(const tensor *in, axis_list axes, cosine_kind kind);

#endif
