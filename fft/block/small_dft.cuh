/* DFTs of up to 16 points in a thread's registers, forward and in natural order; FFTW calls them codelets.
 * Coprime factors need no twiddles (Good, 1958). */
#pragma once

#include "fft/common/kernels.cuh"

/* exp(-2 pi i k / N), for k <= N / 2. */
template <int N, class R>
DEVICE complex<R> first_root(int k)
{
    constexpr double OF_5[][2] = {{0.30901699437494742410, 0.95105651629515357212},
                                  {-0.80901699437494742410, 0.58778525229247312917}},
                     OF_7[][2] = {{0.62348980185873353053, 0.78183148246802980871},
                                  {-0.22252093395631440429, 0.97492791218182360702},
                                  {-0.90096886790241912624, 0.43388373911755812048}},
                     OF_9[][2] = {{0.76604444311897803520, 0.64278760968653932632},
                                  {0.17364817766693034885, 0.98480775301220805937},
                                  {-0.5, 0.86602540378443864676},
                                  {-0.93969262078590838405, 0.34202014332566873304}},
                     OF_16[][2] = {{0.92387953251128675613, 0.38268343236508977173},
                                   {0.70710678118654752440, 0.70710678118654752440},
                                   {0.38268343236508977173, 0.92387953251128675613}};
    const double *const root = N == 5       ? OF_5[k - 1]
                               : N == 7     ? OF_7[k - 1]
                               : 9 % N == 0 ? OF_9[k * 9 / N - 1]
                                            : OF_16[k * 16 / N - 1];
    return {R(root[0]), R(-root[1])};
}

template <class R>
DEVICE complex<R> times_minus_i(complex<R> x)
{
    return {x.im, -x.re};
}

/* x exp(-2 pi i k / N), for N = 8, 9 or 16. */
template <int N, class R>
DEVICE complex<R> rotated(complex<R> x, int k)
{
    if constexpr (N % 4 == 0) {
        x = k & N / 2 ? -x : x;
        x = k & N / 4 ? times_minus_i(x) : x;
        k %= N / 4;
    }
    return k ? x * first_root<N, R>(k) : x;
}

/* Entries j and N - j meet the same cosines, and opposite sines. */
template <class R, int N>
DEVICE void odd_prime_dft(complex<R> (&x)[N])
{
    using C = complex<R>;
    C sums[N / 2 + 1], differences[N / 2 + 1];
    sums[0] = x[0];
#pragma unroll
    for (int j = 1; j <= N / 2; ++j) {
        sums[j] = x[j] + x[N - j], differences[j] = times_minus_i(x[N - j] - x[j]);
        x[0] = x[0] + sums[j];
    }
#pragma unroll
    for (int k = 1; k <= N / 2; ++k) {
        C even = sums[0], odd = {};
#pragma unroll
        for (int j = 1; j <= N / 2; ++j) {
            const int power = j * k % N;
            const C root = power <= N / 2 ? first_root<N, R>(power) : conjugate(first_root<N, R>(N - power));
            even = even + sums[j] * root.re;
            odd = j == 1 ? differences[j] * root.im : odd + differences[j] * root.im;
        }
        x[k] = even + odd, x[N - k] = even - odd;
    }
}

template <class R, int N>
DEVICE void small_dft(complex<R> (&x)[N])
{
    using C = complex<R>;
    constexpr int A = N > 4 && N % 4 == 0 ? 4 : N % 2 == 0 ? 2 : N % 3 == 0 ? 3 : N, B = N / A;
    if constexpr (N == 2) {
        const C difference = x[0] - x[1];
        x[0] = x[0] + x[1], x[1] = difference;
    } else if constexpr (B == 1) {
        odd_prime_dft(x);
    } else {
        constexpr bool COPRIME = A % B != 0;
        C rows[A][B];
#pragma unroll
        for (int b = 0; b < B; ++b) {
            C column[A];
#pragma unroll
            for (int a = 0; a < A; ++a)
                column[a] = x[COPRIME ? (a * B + b * A) % N : a * B + b];
            small_dft(column);
#pragma unroll
            for (int a = 0; a < A; ++a)
                if constexpr (COPRIME)
                    rows[a][b] = column[a];
                else
                    rows[a][b] = rotated<N>(column[a], a * b);
        }
#pragma unroll
        for (int a = 0; a < A; ++a)
            small_dft(rows[a]);
#pragma unroll
        for (int k = 0; k < N; ++k)
            x[k] = rows[k % A][COPRIME ? k % B : k / A];
    }
}
