/* What the stand-ins for cuBLAS and cuSOLVER share. */
#pragma once

#include "tests/emulator/pages.h"
#include "tests/emulator/streams.h"

#include <cstring>
#include <cuComplex.h>

#define lapack_complex_float cuComplex
#define lapack_complex_double cuDoubleComplex
#include <lapacke.h>

/* X(CUDA's letter, LAPACK's, the type, its real type) */
#define FOR_EACH_TYPE(X)                                                                                     \
    X(S, s, float, float) X(D, d, double, double) X(C, c, cuComplex, float) X(Z, z, cuDoubleComplex, double)

namespace emulator
{

struct vendor_handle {
    int card = current_card();
    cudaStream_t stream = nullptr;
    void *work = nullptr; /* each call overwrites it, as the real library may */
    size_t work_bytes = 0;

    /* False if the current card, or the stream's, is not the handle's. */
    bool submit(std::function<void()> run) const
    {
        const std::lock_guard held(driver_lock);
        const auto all = [own = *this, run = std::move(run)] {
            if (own.work)
                memset(own.work, UNWRITTEN, own.work_bytes);
            run();
        };
        return !sticky_error && card == current_card() && submit_here(stream, {all}) == cudaSuccess;
    }
};

} // namespace emulator
