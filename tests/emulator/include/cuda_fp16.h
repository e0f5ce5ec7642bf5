/* The toolkit's header, with its code for the host. */
#pragma once
#pragma GCC system_header

#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#include_next <cuda_fp16.h>
#pragma pop_macro("__CUDA_ARCH__")
