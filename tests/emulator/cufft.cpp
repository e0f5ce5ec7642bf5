/* cuFFT, over FFTW. */
#include "tests/emulator/vendor.h"
#include "tests/prof/mock_driver.h"

#include <cufft.h>
#include <fftw3.h>
#include <map>

using namespace emulator;

namespace
{

struct transform : vendor_handle {
    std::vector<fftw_iodim64> axes;
    fftw_iodim64 batch;
};

/* So that the result's bits do not depend on the addresses. */
constexpr unsigned FLAGS = FFTW_ESTIMATE | FFTW_UNALIGNED;

auto &plans = *new std::map<cufftHandle, transform>;

/* `run` is given the plan as it is now. */
template <class Complex, class Run>
cufftResult execute(cufftHandle handle, void *in, void *out, Run run)
{
    const std::lock_guard held(driver_lock);
    const transform &t = plans.at(handle);
    if ((uintptr_t(in) | uintptr_t(out)) % sizeof(Complex))
        return CUFFT_INVALID_VALUE;
    if (t.work_bytes && !t.work)
        return CUFFT_NO_WORKSPACE;
    return t.submit([t, run] { run(t); }) ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

} // namespace

cufftResult cufftCreate(cufftHandle *handle)
{
    static cufftHandle made;
    const std::lock_guard held(driver_lock);
    if (made == 0) {
        fftw_make_planner_thread_safe();
        fftwf_make_planner_thread_safe();
    }
    plans[ *handle = ++made];
    return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle handle)
{
    const std::lock_guard held(driver_lock);
    return plans.erase(handle) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftSetAutoAllocation(cufftHandle, int automatic)
{
    return automatic ? CUFFT_NOT_SUPPORTED : CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream)
{
    const std::lock_guard held(driver_lock);
    plans.at(handle).stream = stream;
    return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle handle, void *work)
{
    const std::lock_guard held(driver_lock);
    plans.at(handle).work = work;
    return CUFFT_SUCCESS;
}

/* Without the embeddings, both sides are dense. A transform too long for one block asks for a work area. */
cufftResult cufftMakePlanMany64(cufftHandle handle, int rank, long long *lengths, long long *in_embed,
                                long long in_stride, long long in_distance, long long *out_embed,
                                long long out_stride, long long out_distance, cufftType type, long long batch,
                                size_t *work_bytes)
{
    const std::lock_guard held(driver_lock);
    transform &t = plans.at(handle);
    const bool dense = !in_embed || !out_embed, from_real = type == CUFFT_R2C || type == CUFFT_D2Z,
               to_real = type == CUFFT_C2R || type == CUFFT_Z2D;
    long long in = dense ? 1 : in_stride, out = dense ? 1 : out_stride, points = 1;
    t.axes.resize(size_t(rank));
    for (int axis = rank - 1; axis >= 0; --axis) {
        const long long n = lengths[axis], halved = axis == rank - 1 ? n / 2 + 1 : n;
        t.axes[axis] = {n, in, out};
        in *= !dense ? in_embed[axis] : to_real ? halved : n;
        out *= !dense ? out_embed[axis] : from_real ? halved : n;
        points *= n;
    }
    t.batch = {batch, dense ? in : in_distance, dense ? out : out_distance};
    *work_bytes = t.work_bytes = points > 4096 ? size_t(points * batch) * sizeof(cufftComplex) : 0;
    mock_driver_call("cuMemAlloc_v2"); /* for its tables */
    mock_copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, size_t(lengths[0]) * sizeof(cufftComplex), 1);
    return CUFFT_SUCCESS;
}

#define EXECUTE(fftw, kind, In, Out, ...)                                                                    \
    execute<fftw##_complex>(handle, in, out, [=](const transform &t) {                                       \
        const fftw##_plan plan = fftw##_plan_guru64_##kind(int(t.axes.size()), t.axes.data(), 1, &t.batch,   \
                                                           reinterpret_cast<In *>(in),                       \
                                                           reinterpret_cast<Out *>(out), __VA_ARGS__);       \
        if (!plan)                                                                                           \
            fault("FFTW has no plan for this layout");                                                       \
        fftw##_execute(plan);                                                                                \
        fftw##_destroy_plan(plan);                                                                           \
    })

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex *in, cufftComplex *out, int sign)
{
    return EXECUTE(fftwf, dft, fftwf_complex, fftwf_complex, sign, FLAGS);
}

cufftResult cufftExecZ2Z(cufftHandle handle, cufftDoubleComplex *in, cufftDoubleComplex *out, int sign)
{
    return EXECUTE(fftw, dft, fftw_complex, fftw_complex, sign, FLAGS);
}

cufftResult cufftExecR2C(cufftHandle handle, float *in, cufftComplex *out)
{
    return EXECUTE(fftwf, dft_r2c, float, fftwf_complex, FLAGS);
}

cufftResult cufftExecD2Z(cufftHandle handle, double *in, cufftDoubleComplex *out)
{
    return EXECUTE(fftw, dft_r2c, double, fftw_complex, FLAGS);
}

cufftResult cufftExecC2R(cufftHandle handle, cufftComplex *in, float *out)
{
    return EXECUTE(fftwf, dft_c2r, fftwf_complex, float, FLAGS);
}

cufftResult cufftExecZ2D(cufftHandle handle, cufftDoubleComplex *in, double *out)
{
    return EXECUTE(fftw, dft_c2r, fftw_complex, double, FLAGS);
}
