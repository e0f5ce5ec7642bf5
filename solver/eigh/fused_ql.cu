/* The fused method for matrices whose columns fit a warp: LAPACK's syev, which is sytd2, orgtr and the
 * implicit QL iteration of steqr (Bowdler, Martin, Reinsch and Wilkinson, 1968), in one launch.
 *
 * A block is one warp, and a few neighbouring lanes own a matrix. It stays in shared memory, where the
 * reflectors and then the eigenvectors take its place. A lane owns one vec of every column, but whole columns
 * while Q is formed. Every lane works out every rotation, so a sweep needs no exchange. */
#include "solver/eigh/fused.cuh"
#include "solver/householder/larfg.cuh"

/* An entry of the diagonal, and the one after it. */
template <class R>
struct alignas(2 * sizeof(R)) band_entry {
    R d, e;
};

/* A matrix is padded with zeros to whole vecs both ways. After it come these, each as long as a column. */
enum { VALUES, TAUS, BANDS, VECTOR = BANDS + 2, SPARE_COLUMNS = BANDS + 4 };

template <class T>
struct small_syev {
    using R = real_of<T>;
    using P = vec16<T>;
    static constexpr int GROUP = P::SIZE; /* columns that a lane has in flight */

    const eigh_chip &on;
    const int n, lanes, lane, b, vecs, pitch, n_padded;
    const bool has_rows;
    T *const z;

    DEVICE small_syev(const eigh_chip &on, int log_lanes)
        : on(on), n(on.n), lanes(1 << log_lanes), lane(threadIdx.x & (lanes - 1)),
          b(threadIdx.x >> log_lanes), vecs((n + P::SIZE - 1) / P::SIZE), pitch(unsigned(on.pitch) / P::SIZE),
          n_padded(vecs * P::SIZE), has_rows(lane < vecs), z(on.matrix_at<T>(b))
    {
    }

    DEVICE T *col(int k) const { return z + k * on.pitch; }
    DEVICE P *vecs_of(int k) const { return reinterpret_cast<P *>(col(k)); }
    /* A lane with no rows reads another's, and writes nothing. */
    DEVICE P &own(int k) const { return vecs_of(k)[has_rows ? lane : 0]; }
    DEVICE int row(int e) const { return lane * P::SIZE + e; }
    DEVICE band_entry<R> *band(int which = 0) const
    {
        return reinterpret_cast<band_entry<R> *>(col(n_padded + BANDS + 2 * which));
    }
    DEVICE int *order() const { return reinterpret_cast<int *>(col(n_padded + TAUS)); }

    DEVICE P below(P x, int j) const
    {
#pragma unroll
        for (int e = 0; e < P::SIZE; ++e)
            x.at[e] = row(e) > j && has_rows ? x.at[e] : make<T>(0);
        return x;
    }

    /* The bits of the largest magnitude. */
    DEVICE unsigned long long measure() const
    {
        decltype(magnitude_bits(T())) bits = 0;
#pragma unroll 2
        for (int k = 0; k < n; ++k) {
            const P x = own(k);
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e)
                if (row(e) >= k && row(e) < n)
                    bits = max(bits, magnitude_bits(row(e) == k ? make<T>(re(x.at[e])) : x.at[e]));
        }
        return widened(max_over(lanes, bits));
    }

    /* Makes the whole scaled matrix, or zeros. Column k reads only from those up to k. */
    DEVICE void fill(int exponent, bool is_there) const
    {
        const scaling<T> scale(exponent);
        for (int k = n_padded - 1; k >= 0; --k) {
            P x;
#pragma unroll
            for (int e = 0; e < P::SIZE; ++e)
                x.at[e] = is_there && max(row(e), k) < n ? scale(on.entry<T>(b, row(e), k)) : make<T>(0);
            __syncwarp();
            if (has_rows)
                own(k) = x;
        }
        __syncwarp();
    }

    /* Calls with(k, this lane's vec of column k) for each group that has columns after j, if the lane has
     * rows after j. */
    template <class F>
    DEVICE void each_group(int j, F with) const
    {
        const int first = (j + 1) / GROUP * GROUP;
        P *x = &own(first);
#pragma unroll 2
        for (int k = has_rows && row(P::SIZE - 1) > j ? first : n; k < n; k += GROUP, x += GROUP * pitch)
            with(k, x);
    }

    /* Step j of sytd2. Column j becomes the reflector's vector. */
    DEVICE void reduce(int j) const
    {
        const R diagonal = re(col(j)[j]);
        const T first = col(j)[j + 1];
        P v = below(own(j), j);
        const householder<T> h(first, sum_over(lanes, re(v.dot(v, make<T>(0)))));
        const T tau = h.tau();
#pragma unroll
        for (int e = 0; e < P::SIZE; ++e)
            v.at[e] = row(e) == j + 1 ? h.head : v.at[e];
        __syncwarp();
        if (has_rows)
            own(j) = own(n_padded + VECTOR) = v;
        if (lane == 0) {
            band()[j] = {diagonal, h.beta};
            col(n_padded + TAUS)[j] = tau;
        }
        __syncwarp();

        P u = {};
        each_group(j, [&](unsigned k, const P *x) {
            const P of_v = vecs_of(n_padded + VECTOR)[k / GROUP];
#pragma unroll
            for (int g = 0; g < GROUP; ++g)
                u = u.plus(of_v.at[g], P(x[g * pitch]));
        });
        u = below(u, j);
        const R form = sum_over(lanes, re(v.dot(u, make<T>(0))));
        const P w = P{}.plus(tau, u).plus(make<T>(-re(tau * form * conjugate(tau)) / 2), v);
        __syncwarp();
        if (has_rows)
            own(n_padded + VALUES) = w;
        __syncwarp();

        each_group(j, [&](unsigned k, P *x) {
            const P of_v = vecs_of(n_padded + VECTOR)[k / GROUP],
                    of_w = vecs_of(n_padded + VALUES)[k / GROUP];
            P held[GROUP];
#pragma unroll
            for (int g = 0; g < GROUP; ++g)
                held[g] = P(x[g * pitch]).plus(-conjugate(of_w.at[g]), v).plus(-conjugate(of_v.at[g]), w);
#pragma unroll
            for (int g = 0; g < GROUP; ++g)
                x[g * pitch] = held[g];
        });
        __syncwarp();
    }

    DEVICE void make_unit(int k) const
    {
        P x;
#pragma unroll
        for (int e = 0; e < P::SIZE; ++e)
            x.at[e] = make<T>(row(e) == k);
        if (has_rows)
            own(k) = x;
        __syncwarp();
    }

    /* Multiplies the reflectors together from the last, in their own place. */
    DEVICE void form_q() const
    {
        for (int j = n - 2; j >= 0; --j) {
            make_unit(j + 1);
            const P *const v = vecs_of(j);
            const T tau = col(n_padded + TAUS)[j];
            const int top = (j + 1) / P::SIZE;
            for (int k = j + 1 + lane; k < n; k += 2 * lanes) {
                const bool twice = k + lanes < n;
                P *const x = vecs_of(k), *const y = vecs_of(twice ? k + lanes : k);
                T of_x = make<T>(0), of_y = make<T>(0);
#pragma unroll 2
                for (int i = top; i < vecs; ++i) {
                    const P along = v[i];
                    of_x = along.dot(P(x[i]), of_x);
                    of_y = along.dot(P(y[i]), of_y);
                }
                of_x = -tau * of_x;
                of_y = -tau * of_y;
#pragma unroll 2
                for (int i = top; i < vecs; ++i) {
                    const P along = v[i], new_x = P(x[i]).plus(of_x, along),
                            new_y = P(y[i]).plus(of_y, along);
                    x[i] = new_x;
                    y[i] = new_y;
                }
            }
            __syncwarp();
        }
        make_unit(0);
    }

    /* The first unreduced block from `low` on is [low, high]. There is none if low is n. */
    DEVICE void find_block(int &low, int &high) const
    {
        bool joins[P::SIZE];
        int found = n;
#pragma unroll
        for (int e = P::SIZE - 1; e >= 0; --e) {
            const int i = row(e);
            joins[e] =
                i >= low && i < n - 1 && !is_negligible(squared(band()[i].e), band()[i].d, band()[i + 1].d);
            found = joins[e] ? i : found;
        }
        low = -max_over(lanes, -found);
        found = n - 1;
#pragma unroll
        for (int e = P::SIZE - 1; e >= 0; --e)
            found = row(e) > low && !joins[e] ? min(found, row(e)) : found;
        high = -max_over(lanes, -found);
    }

    /* Chases a bulge up a block, with Wilkinson's shift. The new band goes to the second one. For lanes that
     * have rows. */
    template <bool VECTORS>
    DEVICE void sweep(int low, int high) const
    {
        /* Keeps a rotation's length from underflow. */
        constexpr R NUDGE = is_single<T> ? 0x1p-56 : 0x1p-400;
        const band_entry<R> *const old = band(), top = old[low];
        band_entry<R> *const made = band(1), next = old[high - 1];
        const R gap = (old[low + 1].d - top.d) / 2, coupling = squared(top.e);
        const R shift =
            top.d -
            coupling * copysign(quick_reciprocal(fabs(gap) + roots<R>(fma(gap, gap, coupling)).root), gap);
        R after = old[high].d, g = after - shift, sine = 1, cosine = 1, moved = 0;
        P *z_at = &own(high), carried = VECTORS ? *z_at : P{}, ahead = VECTORS ? z_at[-pitch] : P{};
        const band_entry<R> *from = old + high - 1;
        band_entry<R> *to = made + high;
#pragma unroll 2
        for (int left = high - low; left > 0; --left, z_at -= pitch, --to) {
            const band_entry<R> here = next;
            const P x = ahead;
            next = *(from -= left > 1);
            if (VECTORS)
                ahead = z_at[left > 1 ? -2 * pitch : 0];
            const R f = sine * here.e, rest = cosine * here.e;
            g += copysign(NUDGE, g);
            const R square = fma(g, g, f * f);
            R inverse = quick_rsqrt(square);
            if constexpr (is_single<T>)
                inverse = fma(fma(-square * inverse, inverse, 1.0F), inverse / 2, inverse);
            sine = f * inverse;
            cosine = g * inverse;
            const R diagonal = after - moved, t = fma(here.d - diagonal, sine, 2 * rest * cosine);
            moved = sine * t;
            g = fma(cosine, t, -rest);
            after = here.d;
            if (lane == 0)
                *to = {diagonal + moved, square * inverse};
            if constexpr (VECTORS) {
                P done;
#pragma unroll
                for (int e = 0; e < P::SIZE; ++e) {
                    done.at[e] = x.at[e] * sine + carried.at[e] * cosine;
                    carried.at[e] = x.at[e] * cosine - carried.at[e] * sine;
                }
                *z_at = done;
            }
        }
        if (lane == 0)
            made[low] = {after - moved, g};
        if (VECTORS)
            *z_at = carried;
    }

    /* Says whether it converged. */
    DEVICE bool iterate(bool vectors) const
    {
        int low = 0, high = 0;
        for (int sweeps = 0;; ++sweeps) {
            find_block(low, high);
            if (!__any_sync(ALL_LANES, low < n) || sweeps == EIGH_MAX_SWEEPS * n)
                return low == n;
            if (low < n && has_rows)
                vectors ? sweep<true>(low, high) : sweep<false>(low, high);
            __syncwarp();
            for (int i = low + lane; i <= high; i += lanes)
                band()[i] = {band(1)[i].d, i < high ? band(1)[i].e : 0};
            __syncwarp();
        }
    }

    /* Sorts the values and finishes the vectors. Says whether a value has overflowed. */
    DEVICE bool finish(int exponent, int code) const
    {
        int overflows = 0;
        for (int k = lane; k < n; k += lanes) {
            const R value = band()[k].d;
            int place = 0;
#pragma unroll 4
            for (int other = 0; other < n; ++other)
                place += other < k ? band()[other].d >= value : band()[other].d > value;
            order()[place] = k;
            overflows |= on.set_value<T>(b, place, value, exponent, code);
            if (place < on.v.view.cols)
                finish_vector<T>(code, [&](auto with) {
                    for (int i = vecs - 1; i >= 0; --i) {
                        P x = vecs_of(k)[i];
#pragma unroll
                        for (int e = P::SIZE - 1; e >= 0; --e)
                            with(x.at[e], i * P::SIZE + e);
                        vecs_of(k)[i] = x;
                    }
                });
        }
        return max_over(lanes, overflows);
    }
};

template <class T>
static __global__ void __launch_bounds__(WARP) fused_ql_kernel(launch_context, eigh_chip on, int log_lanes)
{
    const small_syev<T> work(on, log_lanes);
    const int n = on.n;
    const bool is_there = work.b<on.count(), vectors = on.v.view.cols> 0;
    on.read<T>();
    const unsigned long long largest = work.measure();
    int code = is_finite(largest) ? RESLA_OK : RESLA_ERROR_NOT_FINITE;
    const int exponent = code ? 0 : scale_exponent(largest);
    work.fill(exponent, is_there && !code);
    for (int j = 0; j < n - 1; ++j)
        work.reduce(j);
    if (work.lane == 0)
        work.band()[n - 1] = {re(work.col(n - 1)[n - 1]), 0};
    __syncwarp();
    if (vectors)
        work.form_q();
    if (!work.iterate(vectors))
        code = RESLA_ERROR_NO_CONVERGENCE;
    if (work.finish(exponent, code))
        code = RESLA_ERROR_OVERFLOW;
    if (is_there && work.lane == 0)
        on.outcome.post(on.first() + work.b, code, on.w.view.rows);
    on.write<T>([&](int b, int place) {
        return reinterpret_cast<const int *>(on.matrix_at<T>(b) + (work.n_padded + TAUS) * on.pitch)[place];
    });
}

/* Columns an odd number of vecs apart are in different banks. */
struct ql_layout {
    int log_lanes = 0, pitch, padded;
    int64_t stride;
    size_t bytes;

    ql_layout(resla_dtype dtype, int64_t n)
    {
        const int64_t element = int64_t(resla_dtype_size(dtype)), vecs = ceil_div(n * element, VEC_BYTES);
        while (int64_t(1) << log_lanes < vecs)
            ++log_lanes;
        pitch = int((vecs | 1) * VEC_BYTES / element);
        padded = int(vecs * VEC_BYTES / element);
        stride = (padded + SPARE_COLUMNS) * pitch;
        bytes = size_t((WARP >> log_lanes) * stride * element);
    }
};

bool fused_ql_fits(const device_caps *caps, resla_dtype dtype, int64_t n)
{
    return n * int64_t(resla_dtype_size(dtype)) <= WARP * VEC_BYTES &&
           ql_layout(dtype, n).bytes <= caps->shared_memory;
}

void launch_fused_ql(launch_context q, fused_eigh how)
{
    const ql_layout in(how.a.dtype, how.a.rows);
    const eigh_chip on(how, WARP, WARP >> in.log_lanes, in.pitch, (in.padded + VALUES) * in.pitch,
                       int(in.stride));
    for_type(how.a.dtype, [&](auto t) {
        launch(fused_ql_kernel<TYPE_OF(t)>, q, {ceil_div(how.a.batch, on.matrices), WARP, in.bytes}, on,
               in.log_lanes);
    });
}
