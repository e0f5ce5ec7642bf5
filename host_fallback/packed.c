#include "host_fallback/packed.h"

#include "host_fallback/entries.h"
#include <float.h>
#include <math.h>
#include <string.h>

static int64_t part_count(const resla_matrix *v)
{
    return v->rows * v->cols * (dtype_is_complex(v->dtype) ? 2 : 1);
}

/* Without their signs, floating-point numbers are ordered like their bits, with NaN above infinity. */
double packed_largest(const resla_matrix *packed)
{
    const int64_t count = part_count(packed);
    union {
        float single;
        double twice;
        int32_t single_bits;
        int64_t twice_bits;
    } part;
    int64_t largest = 0;
    if (dtype_is_single(packed->dtype)) {
        for (int64_t i = 0; i < count; i++) {
            part.single = ((const float *)packed->data)[i];
            largest = max64(largest, part.single_bits & INT32_MAX);
        }
        part.single_bits = (int32_t)largest;
        return part.single;
    }
    for (int64_t i = 0; i < count; i++) {
        part.twice = ((const double *)packed->data)[i];
        largest = max64(largest, part.twice_bits & INT64_MAX);
    }
    part.twice_bits = largest;
    return part.twice;
}

void packed_scale(const resla_matrix *packed, double factor)
{
    const bool single = dtype_is_single(packed->dtype);
    const int64_t count = part_count(packed);
    for (int64_t i = 0; i < count; i++)
        part_set(packed->data, single, i, factor * part_get(packed->data, single, i));
}

/* The power of two that brings `largest` into [1/2, 1), or as near as a normal double can. */
static double scale_for(double largest)
{
    int exponent = 0;
    (void)frexp(largest, &exponent);
    return ldexp(1, (int)max64(DBL_MIN_EXP, min64(-exponent, DBL_MAX_EXP - 1)));
}

static bool is_packed(const resla_matrix *v)
{
    return v->row_stride == 1 && (v->col_stride == v->rows || v->cols == 1);
}

/* On a tiny matrix, the general copy takes longer to set up than to run. */
void packed_copy(const resla_matrix *to, const resla_matrix *from)
{
    if (is_packed(to) && is_packed(from))
        memcpy(to->data, from->data,
               (size_t)part_count(to) * (dtype_is_single(to->dtype) ? sizeof(float) : sizeof(double)));
    else
        view_copy(to, from);
}

bool packed_normalise(const resla_matrix *packed, double *scale)
{
    const double largest = packed_largest(packed);
    if (!isfinite(largest))
        return false;
    *scale = scale_for(largest);
    packed_scale(packed, *scale);
    return true;
}

bool packed_load(const resla_matrix *packed, const resla_matrix *from, double *scale)
{
    packed_copy(packed, from);
    return packed_normalise(packed, scale);
}

/* Column by column, which keeps the sums short. */
double packed_squares(const resla_matrix *packed)
{
    const bool single = dtype_is_single(packed->dtype);
    const int64_t length = packed->rows * (dtype_is_complex(packed->dtype) ? 2 : 1);
    double total = 0;
    for (int64_t j = 0; j < packed->cols; j++) {
        double column = 0;
        for (int64_t i = j * length; i < (j + 1) * length; i++)
            column += part_get(packed->data, single, i) * part_get(packed->data, single, i);
        total += column;
    }
    return total;
}

void packed_conjugate(const resla_matrix *packed)
{
    const bool single = dtype_is_single(packed->dtype);
    const int64_t count = dtype_is_complex(packed->dtype) ? part_count(packed) : 0;
    for (int64_t i = 1; i < count; i += 2)
        part_set(packed->data, single, i, -part_get(packed->data, single, i));
}
