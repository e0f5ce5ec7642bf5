/* Real numbers as a convolution's input and output store them, for code that both back ends compile. */
#ifndef RESLA_FFT_COMMON_CONV_LEVELS_H
#define RESLA_FFT_COMMON_CONV_LEVELS_H

#include "runtime/base/parts.h"

#include <math.h>
#include <resla/types.h>

/* Of an integer type. */
static inline HOST_DEVICE int highest_level(resla_dtype type)
{
    return type == RESLA_U8 ? UINT8_MAX : UINT16_MAX;
}

/* Of an integer type. */
static inline HOST_DEVICE int level_get(const void *data, resla_dtype type, int64_t at)
{
    return type == RESLA_U8 ? ((const uint8_t *)data)[at] : ((const uint16_t *)data)[at];
}

/* As part_get, for any type and at several places. The type is settled first, so that no load waits for
 * another. */
static inline HOST_DEVICE void stored_gather(double *to, const void *data, resla_dtype type,
                                             const int64_t *at, int count)
{
    if (type == RESLA_U8)
        for (int k = 0; k < count; ++k)
            to[k] = ((const uint8_t *)data)[at[k]];
    else if (type == RESLA_U16)
        for (int k = 0; k < count; ++k)
            to[k] = ((const uint16_t *)data)[at[k]];
    else if (type == RESLA_F32 || type == RESLA_C64)
        for (int k = 0; k < count; ++k)
            to[k] = ((const float *)data)[at[k]];
    else
        for (int k = 0; k < count; ++k)
            to[k] = ((const double *)data)[at[k]];
}

/* An integer is the nearest level, and zero for NaN. */
static inline HOST_DEVICE void stored_set(void *data, resla_dtype type, int64_t at, double value)
{
    if (type != RESLA_U8 && type != RESLA_U16) {
        part_set(data, type == RESLA_F32 || type == RESLA_C64, at, value);
        return;
    }
    const int level = value >= highest_level(type) ? highest_level(type) : value > 0 ? (int)rint(value) : 0;
    if (type == RESLA_U8)
        ((uint8_t *)data)[at] = (uint8_t)level;
    else
        ((uint16_t *)data)[at] = (uint16_t)level;
}

#endif
