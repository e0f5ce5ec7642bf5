/* What kernels need that a plain C++ compiler cannot read: inline PTX, dynamic shared memory and a kernel's
 * address. tests/emulator has its own version of this header, and compiles all other kernel code as it is. */
#pragma once

#include <cstdint>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

#define DEVICE __device__ __forceinline__

/* Stores into another block can count themselves off at a barrier there. */
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
#define COUNTED_STORES 1
#endif

/* For runtime/device/launch.h. */
template <class... Parameters>
const void *kernel_address(void (*kernel)(Parameters...))
{
    return reinterpret_cast<const void *>(kernel);
}

/* Aligned to 16 bytes. */
template <class T>
DEVICE T *dynamic_shared()
{
    extern __shared__ int4 shared_memory[];
    return reinterpret_cast<T *>(shared_memory);
}

/* The same value, from which the compiler cannot work out addresses ahead of a loop and fill registers with
 * them. */
DEVICE int opaque(int x)
{
    asm volatile("" : "+r"(x));
    return x;
}

DEVICE int64_t opaque(int64_t x)
{
    asm volatile("" : "+l"(x));
    return x;
}

/* How the L2 cache treats the lines of a copy: it gives up `fleeting` ones before any other. */
DEVICE uint64_t cache_policy([[maybe_unused]] bool fleeting)
{
    uint64_t first = 0, normal = 0;
#if __CUDA_ARCH__ >= 800
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(first));
    asm("createpolicy.fractional.L2::evict_normal.b64 %0, 1.0;" : "=l"(normal));
#endif
    return fleeting ? first : normal;
}

/* __pipeline_memcpy_async of 16 bytes, with a policy. */
DEVICE void copy_async(void *to, const void *from, [[maybe_unused]] uint64_t policy)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
                 :
                 : "r"(unsigned(__cvta_generic_to_shared(to))), "l"(from), "l"(policy)
                 : "memory");
#else
    __pipeline_memcpy_async(to, from, 16);
#endif
}

/* Starts to bring the line with this address into the L2 cache. */
DEVICE void prefetch(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* These flush subnormal numbers to zero. They are good to about an ulp of a float, or to 20 bits of a double.
 */
DEVICE float approximate_rsqrt(float x)
{
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE double approximate_rsqrt(double x)
{
    asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}

DEVICE float approximate_reciprocal(float x)
{
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE double approximate_reciprocal(double x)
{
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}

/* A 16 x 8 x 4 product on the FP64 tensor cores. */
DEVICE void tensor_step([[maybe_unused]] double (&sum)[4], [[maybe_unused]] double upper,
                        [[maybe_unused]] double lower, [[maybe_unused]] double b)
{
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
        : "d"(upper), "d"(lower), "d"(b));
#elif __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
        : "+&d"(sum[0]), "+&d"(sum[1]), "+&d"(sum[2]), "+&d"(sum[3])
        : "d"(upper), "d"(lower), "d"(b));
#endif
}

#if __CUDA_ARCH__ >= 800
/* A 16 x 8 x 16 product on the FP16 tensor cores. */
DEVICE void half_step(float (&sum)[4], uint4 a, unsigned b_first, unsigned b_later)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_first), "r"(b_later));
}
#endif
