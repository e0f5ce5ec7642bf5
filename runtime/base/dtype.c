/* The element types. */
#include "runtime/base/view.h"

size_t resla_dtype_size(resla_dtype dtype)
{
    if (dtype_is_integer(dtype))
        return dtype == RESLA_U8 ? sizeof(uint8_t) : sizeof(uint16_t);
    if (dtype < RESLA_F32 || dtype > RESLA_C128)
        return 0;
    return (dtype_is_single(dtype) ? sizeof(float) : sizeof(double)) * (dtype_is_complex(dtype) ? 2 : 1);
}

resla_dtype resla_real_dtype(resla_dtype dtype)
{
    return dtype_is_integer(dtype) ? dtype : dtype_is_single(dtype) ? RESLA_F32 : RESLA_F64;
}
