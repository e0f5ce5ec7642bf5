/* The Matrix Market reader. Line ends make no difference, even to a message, and an accepted matrix has its
 * declared symmetry, says whether it is finite, and survives being written again. */
#include "api/cli/gzip.h"
#include "tests/fuzz/reading.h"
#include "tests/fuzz/target.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Printing and parsing more would take most of the time. */
enum { MAX_REWRITTEN = 64 };

typedef struct value {
    double re, im;
} value;

static value value_at(const resla_matrix *m, int64_t row, int64_t col)
{
    const double *parts = element_at(m, row * m->cols + col);
    return (value){parts[0], m->dtype == RESLA_C128 ? parts[1] : 0};
}

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void check_values(const input *in)
{
    const resla_matrix *m = &in->matrix;
    const market_symmetry symmetry = in->market.symmetry;
    REQUIRE(m->dtype == (in->market.field == MARKET_COMPLEX ? RESLA_C128 : RESLA_F64));
    REQUIRE(symmetry == MARKET_GENERAL || m->rows == m->cols);
    bool finite = true;
    for (int64_t at = 0; at < element_count(m); at++) {
        const int64_t row = at / m->cols, col = at % m->cols;
        const value a = value_at(m, row, col);
        finite &= isfinite(a.re) && isfinite(a.im);
        if (symmetry == MARKET_GENERAL)
            continue;
        const value b = value_at(m, col, row);
        REQUIRE(same_number(a.re, symmetry == MARKET_SKEW ? -b.re : b.re));
        REQUIRE(same_number(a.im, symmetry == MARKET_SYMMETRIC ? b.im : -b.im));
    }
    REQUIRE(finite == !in->not_finite_line);
}

static void check_round_trip(const resla_matrix *m)
{
    bytes written;
    FILE *stream = bytes_create(&written);
    fprintf(stream, "%%%%MatrixMarket matrix array complex general\n%" PRId64 " %" PRId64 "\n", m->rows,
            m->cols);
    for (int64_t at = 0; at < element_count(m); at++) {
        const value a = value_at(m, at % m->rows, at / m->rows);
        fprintf(stream, "%.17g %.17g\n", a.re, a.im);
    }
    fclose(stream);
    const reading again = read_matrix(bytes_open(written));
    REQUIRE(again.sound && again.in.matrix.rows == m->rows && again.in.matrix.cols == m->cols);
    for (int64_t at = 0; at < element_count(m); at++) {
        const int64_t row = at / m->cols, col = at % m->cols;
        const value a = value_at(m, row, col), b = value_at(&again.in.matrix, row, col);
        REQUIRE(same_number(a.re, b.re) && same_number(a.im, b.im));
    }
    free(again.in.matrix.data);
    free(written.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const bytes file = {(char *)data, size};
    const reading first = read_matrix(bytes_open(file));
    if (first.in.format != FORMAT_MARKET || data[0] == GZIP_FIRST_BYTE) {
        free(first.in.matrix.data);
        return 0; /* the other targets' share */
    }
    /* Until it has proved whole, a file costs what it holds and not what it declares. */
    REQUIRE(first.heap.by_realloc <= HEAP_LIMIT + 16 * (double)size);
    REQUIRE(first.sound || !strstr(first.why.text, "; it is truncated") || first.heap.by_calloc == 0);
    check_line_ends(file, "\r\n", &first);
    check_line_ends(file, "\r", &first);
    if (first.sound) {
        check_values(&first.in);
        if (element_count(&first.in.matrix) <= MAX_REWRITTEN)
            check_round_trip(&first.in.matrix);
    }
    free(first.in.matrix.data);
    return 0;
}
