/* Takes the place of runtime/device/intrinsics.cuh, which says what these do. */
#pragma once

#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <tuple>
#include <utility>

#define DEVICE inline

namespace emulator
{

template <class... Parameters, size_t... I>
std::function<void()> bind(void (*kernel)(Parameters...), [[maybe_unused]] void **arguments,
                           std::index_sequence<I...>)
{
    static_assert(sizeof(std::tuple<Parameters...>) <= 4096, "a card takes no more bytes of arguments");
    return [kernel, copies = std::tuple(*static_cast<Parameters *>(arguments[I])...)] {
        std::apply(kernel, copies);
    };
}

template <class R>
R flushed(R x)
{
    return fpclassify(x) == FP_SUBNORMAL ? copysign(R(0), x) : x;
}

/* The hardware reads and writes only the upper half of a double. */
inline double upper_half(double x)
{
    return flushed(__hiloint2double(__double2hiint(x), 0));
}

} // namespace emulator

template <class... Parameters>
const void *kernel_address(void (*kernel)(Parameters...))
{
    const void *address = reinterpret_cast<const void *>(kernel);
    emulator::declare_kernel(address, [](const void *known, void **arguments) {
        return emulator::bind(reinterpret_cast<decltype(kernel)>(const_cast<void *>(known)), arguments,
                              std::index_sequence_for<Parameters...>());
    });
    return address;
}

template <class T>
T *dynamic_shared()
{
    return static_cast<T *>(emulator::dynamic_shared_memory);
}

template <class T>
T opaque(T x)
{
    return x;
}

/* It is read, so that an address outside the data shows. */
inline void prefetch(const void *address)
{
    (void)*static_cast<const volatile char *>(address);
}

inline uint64_t cache_policy(bool fleeting)
{
    return fleeting;
}
inline void copy_async(void *to, const void *from, uint64_t)
{
    __pipeline_memcpy_async(to, from, 16);
}

inline float approximate_rsqrt(float x)
{
    return rsqrt(emulator::flushed(x));
}
inline float approximate_reciprocal(float x)
{
    return emulator::flushed(1 / emulator::flushed(x));
}
inline double approximate_rsqrt(double x)
{
    return emulator::upper_half(rsqrt(emulator::upper_half(x)));
}
inline double approximate_reciprocal(double x)
{
    return emulator::upper_half(1 / emulator::upper_half(x));
}

inline void tensor_step(double (&sum)[4], double upper, double lower, double b)
{
    emulator::mma_f64(sum, upper, lower, b);
}
inline void half_step(float (&sum)[4], uint4 a, unsigned b_first, unsigned b_later)
{
    emulator::mma_f16(sum, a, b_first, b_later);
}
