#include "api/cli/npy_type.h"

#include <math.h>
#include <string.h>

/* As in NumPy, f16 is this machine's long double. */
_Static_assert(sizeof(long double) == 16, "f16 and c32 hold long doubles");

static const npy_type types[] = {
    {"f4", "float32", 4, RESLA_F32, false},        {"f8", "float64", 8, RESLA_F64, false},
    {"c8", "complex64", 8, RESLA_C64, false},      {"c16", "complex128", 16, RESLA_C128, false},
    {"f2", "float16", 2, RESLA_F32, false},        {"f16", "longdouble", 16, RESLA_F64, false},
    {"c32", "clongdouble", 32, RESLA_C128, false}, {"b1", "bool", 1, RESLA_F64, false},
    {"i1", "int8", 1, RESLA_F64, false},           {"u1", "uint8", 1, RESLA_F64, false},
    {"i2", "int16", 2, RESLA_F64, false},          {"u2", "uint16", 2, RESLA_F64, false},
    {"i4", "int32", 4, RESLA_F64, false},          {"u4", "uint32", 4, RESLA_F64, false},
    {"i8", "int64", 8, RESLA_F64, false},          {"u8", "uint64", 8, RESLA_F64, false}};

bool npy_type_find(npy_type *type, const char *descr, failure *why)
{
    const char *code = descr + (*descr && strchr("<>=|", *descr));
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcmp(code, types[i].code) == 0) {
            *type = types[i];
            type->big_endian = *descr == '>';
            return true;
        }
    return REFUSE(why, "dtype '%s' is not a number type; convert with a.astype(float)", descr);
}

const npy_type *npy_type_of(resla_dtype dtype)
{
    return &types[dtype - RESLA_F32];
}

bool npy_type_is_native(const npy_type *type)
{
    return !type->big_endian && type->code == npy_type_of(type->solved_as)->code;
}

static void reverse(unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        const unsigned char low = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = low;
    }
}

/* A sign, 5 bits of exponent and 10 of fraction. */
static float from_half(const unsigned char *bytes)
{
    const int exponent = bytes[1] >> 2 & 31, fraction = (bytes[1] & 3) << 8 | bytes[0];
    const float magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                            : exponent == 0 ? ldexpf((float)fraction, -24)
                                            : ldexpf((float)(1024 + fraction), exponent - 25);
    return bytes[1] >> 7 ? -magnitude : magnitude;
}

static double from_integer(char kind, const unsigned char *bytes, size_t size)
{
    const bool negative = kind == 'i' && bytes[size - 1] >> 7;
    uint64_t bits = negative ? UINT64_MAX : 0;
    memcpy(&bits, bytes, size);
    return kind == 'b' ? bits != 0 : negative ? (double)(int64_t)bits : (double)bits;
}

bool npy_type_convert(const npy_type *type, unsigned char *from, size_t count, void *to)
{
    const char kind = type->code[0];
    const size_t parts = kind == 'c' ? 2 : 1, size = type->size / parts;
    for (size_t i = 0; i < count * parts; i++, from += size) {
        if (type->big_endian)
            reverse(from, size);
        if (kind != 'f' && kind != 'c') {
            ((double *)to)[i] = from_integer(kind, from, size);
        } else if (size == 2) {
            ((float *)to)[i] = from_half(from);
        } else if (size == sizeof(long double)) {
            long double wide = 0;
            memcpy(&wide, from, size);
            ((double *)to)[i] = (double)wide;
            if (isfinite(wide) && !isfinite((double)wide))
                return false;
        } else {
            memcpy((char *)to + i * size, from, size);
        }
    }
    return true;
}
