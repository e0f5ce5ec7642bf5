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

/* As part_get, for any type. */
static inline HOST_DEVICE double stored_get(const void *data, resla_dtype type, int64_t at)
{
    if (type == RESLA_U8 || type == RESLA_U16)
        return type == RESLA_U8 ? ((const uint8_t *)data)[at] : ((const uint16_t *)data)[at];
    return part_get(data, type == RESLA_F32 || type == RESLA_C64, at);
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
