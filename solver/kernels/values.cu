/* The singular values and each matrix's bookkeeping: the columns' lengths (BLAS's nrm2), their order, the
 * rank and the status. A block owns a matrix and a warp a column. Only the block's sums pass through shared
 * memory. */
#include "solver/kernels/common.cuh"
#include "solver/kernels/rotation.cuh"

/* A warp's sum of a column's squares. */
template <class T>
DEVICE double squared_length(const T *x, int64_t rows)
{
    kahan_sum<double> sum;
#pragma unroll 4
    for (int64_t i = lane_id(); i < rows; i += WARP)
        sum.add(squared(convert<wide_of<T>>(x[i])));
    return warp_sum(sum.total);
}

static geometry warp_a_column(int64_t columns)
{
    return {1, WARP * int(max64(1, min64(WARP, columns / 2)))};
}

template <class T>
static __global__ void __launch_bounds__(1024) measure_kernel(launch_context q, resla_matrix x)
{
    if (!is_due(q))
        return;
    double sum = 0;
    for (int64_t j = warp_id(); j < x.cols; j += warp_count())
        sum += squared_length(column<T>(x, j), x.rows);
    sum = block_sum(lane_id() == 0 ? sum : 0);
    if (threadIdx.x == 0) {
        state_of(q).noise = noise_level<T>(sum, x.cols);
        state_of(q).columns = int(x.cols);
    }
}

void launch_measure(launch_context q, resla_matrix x)
{
    for_type(x.dtype, [&](auto t) { launch(measure_kernel<TYPE_OF(t)>, q, warp_a_column(x.cols), x); });
}

template <class T>
DEVICE void choose_steps(matrix_state &state, const ranking &how, const double *values, int n)
{
    const double condition = state.rank ? values[0] / values[state.rank - 1] : 1;
    if (!(state.steps & (STEP_DIRECT | STEP_REFINE))) {
        const bool unresolved = state.rank && (state.rank < n || condition > how.refine_above);
        state.steps |= how.refine_above > 0 && unresolved ? STEP_REFINE : STEP_DIRECT;
        /* Vectors i and j are mixed by eps values[0]^2 / (values[i] values[j]). */
        const double least =
            values[0] * sqrt(epsilon<T> / (is_single<T> ? RESOLVED_SINGLE : RESOLVED_DOUBLE));
        for (int step = 1 << (31 - __clz(n)); step; step /= 2)
            state.resolved +=
                state.resolved + step <= n && values[state.resolved + step - 1] > least ? step : 0;
        if (state.steps & STEP_REFINE && 2 * state.resolved >= n && n - state.resolved >= TAIL_MIN_COLUMNS)
            state.steps |= STEP_TAIL;
    }
    if (state.steps & STEP_REFINE ||
        condition > (state.steps & STEP_EIGH ? how.eigh_cholesky_qr_above : how.cholesky_qr_above))
        state.steps |= STEP_CHOLESKY_QR;
}

/* These two give the values, and return how many of this thread's stand above the noise. */
DEVICE int take_roots(const matrix_state &state, const ranking &how)
{
    double *values = column<double>(how.values);
    const double noise = fmax(state.noise, GRAM_EIGH_NOISE * DBL_EPSILON * values[0]);
    __syncthreads();
    int kept = 0;
    for (int j = threadIdx.x; j < how.values.rows; j += blockDim.x) {
        kept += is_above_noise(values[j], noise);
        values[j] = is_above_noise(values[j], noise) ? sqrt(values[j]) : 0;
    }
    return kept;
}

template <class T>
DEVICE int sort_lengths(const matrix_state &state, const ranking &how)
{
    const int n = int(how.values.rows), columns = state.columns;
    double *lengths = column<double>(how.lengths), *values = column<double>(how.values);
    for (int j = warp_id(); j < n; j += warp_count()) {
        const double length = j < columns ? squared_length(column<T>(how.columns, j), how.columns.rows) : 0;
        if (lane_id() == 0)
            lengths[j] = length;
    }
    __syncthreads();
    const double noise = state.noise;
    int kept = 0;
    for (int j = threadIdx.x; j < n; j += blockDim.x) {
        const double mine = lengths[j];
        int place = 0;
#pragma unroll 8
        for (int other = 0; other < n; ++other)
            place += lengths[other] > mine || (lengths[other] == mine && other < j);
        values[place] = sqrt(mine);
        column<int>(how.order)[place] = j;
        kept += is_above_noise(mine, noise);
    }
    return kept;
}

template <class T>
static __global__ void __launch_bounds__(1024) rank_kernel(launch_context q, ranking how)
{
    if (!is_due(q))
        return;
    matrix_state &state = state_of(q);
    const bool by_jacobi = !(state.steps & STEP_EIGH);
    const int rank = int(block_sum(by_jacobi ? sort_lengths<T>(state, how) : take_roots(state, how)));
    if (threadIdx.x != 0)
        return;
    state.rank = rank;
    const int sweeps = sweeps_posted(state.whole);
    state.sweeps += sweeps;
    if (by_jacobi && state.columns > 1 && needs_sweep<T>(state.whole, sweeps))
        state.code = RESLA_ERROR_NO_CONVERGENCE;
    state.whole = {};
    state.steps = (state.steps & ~STEP_SHIFT) | (by_jacobi ? STEP_JACOBI : 0);
    if (how.cholesky_qr_above > 0)
        choose_steps<T>(state, how, column<double>(how.values), int(how.values.rows));
}

void launch_rank(launch_context q, ranking how)
{
    geometry shape = warp_a_column(how.values.rows);
    if (q.batch > 2 * q.caps->multiprocessors)
        shape.threads = int(min64(shape.threads, 4 * WARP));
    for_type(how.columns.dtype, [&](auto t) { launch(rank_kernel<TYPE_OF(t)>, q, shape, how); });
}

DEVICE void adopt(matrix_state &state, int vendor_info)
{
    if (vendor_info != 0)
        state.code = RESLA_ERROR_NO_CONVERGENCE;
}

DEVICE void adopt(matrix_state &state, const svd_info &info)
{
    state.code = info.code;
    state.sweeps = info.sweeps;
    state.rank = int(info.rank);
}

template <class R, class Info>
static __global__ void adopt_kernel(launch_context q, resla_matrix values, resla_matrix given,
                                    const Info *info)
{
    for (int64_t j = threadIdx.x; j < values.rows; j += blockDim.x)
        column<double>(values)[j] = column<R>(given)[j];
    if (threadIdx.x == 0)
        adopt(state_of(q), info[blockIdx.y]);
}

template <class Info>
static void adopt_from(launch_context q, resla_matrix values, resla_matrix given, const Info *info)
{
    launch(dtype_is_single(given.dtype) ? adopt_kernel<float, Info> : adopt_kernel<double, Info>, q,
           {1, WARP}, values, given, info);
}

void launch_adopt(launch_context q, resla_matrix values, resla_matrix vendor_values, const int *vendor_info)
{
    adopt_from(q, values, vendor_values, vendor_info);
}

void launch_adopt_fused(launch_context q, resla_matrix values, resla_matrix fused_values,
                        const svd_info *info)
{
    adopt_from(q, values, fused_values, info);
}

static __global__ void exponents_kernel(launch_context q, double *exponents)
{
    const unsigned long long largest = state_of(q).largest;
    exponents[blockIdx.y] = is_finite(largest) ? double(scale_exponent(largest)) : double(NAN);
}

void launch_exponents(launch_context q, double *exponents)
{
    launch(exponents_kernel, q, {1, 1}, exponents);
}

template <class T>
DEVICE void fill_with_nan(const resla_matrix &v)
{
    const matrix<T> out(v);
    for (int64_t at = threadIdx.x; at < v.rows * v.cols; at += blockDim.x)
        out(at % v.rows, at / v.rows) = make<T>(NAN, NAN);
}

template <class T>
static __global__ void finish_kernel(launch_context q, finish_args how)
{
    using R = real_of<T>;
    if (state_of(q).masked)
        return;
    const matrix_state &state = state_of(q);
    const svd_operands &out = how.out;
    const int64_t written = out.s.rows;
    svd_info info = {state.code, state.sweeps, out.s.dtype ? written : how.values.rows, 0};
    if (is_finite(state.largest) && (state.code != RESLA_ERROR_NO_CONVERGENCE || how.keeps_unconverged)) {
        const double *values = column<double>(how.values);
        const int exponent = -scale_exponent(state.largest);
        const auto unscaled = [&](int64_t j) {
            return R(scalbn(how.negated ? 0 - values[j] : values[j], exponent));
        };
        const int64_t counted = how.singular ? how.values.rows : written;
        double kept = 0, dropped = 0;
        for (int64_t j = threadIdx.x; j < counted; j += blockDim.x) {
            (j < written ? kept : dropped) += squared(values[j]);
            if (j < written)
                matrix<R>(out.s)(j, 0) = unscaled(j);
        }
        dropped = block_sum(dropped);
        __syncthreads();
        kept = block_sum(kept);
        info.discarded = dropped > 0 ? dropped / (kept + dropped) : 0;
        if (counted && (isinf(unscaled(0)) || isinf(unscaled(counted - 1))))
            info.code = RESLA_ERROR_OVERFLOW;
    } else {
        fill_with_nan<T>(out.u);
        fill_with_nan<R>(out.s);
        fill_with_nan<T>(out.vh);
        if (!is_finite(state.largest))
            info = {RESLA_ERROR_NOT_FINITE, 0, 0, 0};
        info.discarded = how.singular ? NAN : 0;
    }
    if (threadIdx.x == 0 && out.info)
        out.info[blockIdx.y] = info;
    if (threadIdx.x == 0 && info.code)
        atomicMax(how.word, STATUS_WORD(how.first_matrix + blockIdx.y, info.code));
}

void launch_finish(launch_context q, finish_args how)
{
    const geometry shape = {1, how.out.a.rows * how.out.a.cols > 4096 ? 256 : WARP};
    for_type(how.out.a.dtype, [&](auto t) { launch(finish_kernel<TYPE_OF(t)>, q, shape, how); });
}
