#include "tests/cli/support.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#define ARRAY "%%MatrixMarket matrix array "
#define COORDINATE "%%MatrixMarket matrix coordinate "

static input read_sound(const char *text)
{
    input in;
    failure why;
    ck_assert_msg(read_bytes(text, strlen(text), false, &in, &why), "%s", why.text);
    return in;
}

static const struct {
    const char *text;
    int rows, cols;
    double complex by_rows[9];
} forms[] = {
    {ARRAY "real general\n2 3\n1\n2\n3\n4\n5\n6\n", 2, 3, {1, 3, 5, 2, 4, 6}},
    {ARRAY "integer general\n1 2\n-7\n+8\n", 1, 2, {-7, 8}},
    {ARRAY "complex general\n2 1\n1 2\n3 -4\n", 2, 1, {1 + 2 * I, 3 - 4 * I}},
    {ARRAY "real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, {1, 2, 3, 2, 4, 5, 3, 5, 6}},
    {ARRAY "real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, {0, -1, -2, 1, 0, -3, 2, 3, 0}},
    {ARRAY "real skew-symmetric\n1 1\n", 1, 1, {0}},
    {ARRAY "real hermitian\n2 2\n1\n2\n3\n", 2, 2, {1, 2, 2, 3}},
    {ARRAY "complex symmetric\n2 2\n1 1\n2 3\n4 0\n", 2, 2, {1 + I, 2 + 3 * I, 2 + 3 * I, 4}},
    {ARRAY "complex skew-symmetric\n2 2\n2 3\n", 2, 2, {0, -2 - 3 * I, 2 + 3 * I, 0}},
    {ARRAY "complex hermitian\n2 2\n1 0\n2 3\n4 0\n", 2, 2, {1, 2 - 3 * I, 2 + 3 * I, 4}},
    {ARRAY "real general\n0 3\n", 0, 3, {0}},
    {ARRAY "real skew-symmetric\n0 0\n", 0, 0, {0}},
    {COORDINATE "real general\n2 3 2\n2 3 1.5\n1 2 -2\n", 2, 3, {0, -2, 0, 0, 0, 1.5}},
    {COORDINATE "real general\n1 2 3\n1 1 1\n1 2 5\n1 1 2\n", 1, 2, {3, 5}},
    {COORDINATE "real general\n2 2 0\n", 2, 2, {0}},
    {COORDINATE "real general\n2.0 1 1\n2.000e+00 1.000e+00 7.000e+00\n", 2, 1, {0, 7}},
    {COORDINATE "integer symmetric\n3 3 3\n1 1 4\n2 1 5\n2 3 6\n", 3, 3, {4, 5, 0, 5, 0, 6, 0, 6, 0}},
    {COORDINATE "real skew-symmetric\n2 2 2\n1 2 5\n1 1 0\n", 2, 2, {0, 5, -5, 0}},
    {COORDINATE "complex hermitian\n2 2 2\n1 2 0 3\n2 2 4 0\n", 2, 2, {0, 3 * I, -3 * I, 4}},
    {COORDINATE "pattern general\n2 2 2\n1 2\n2 2\n", 2, 2, {0, 1, 0, 1}},
    {COORDINATE "pattern general\n2 2 3\n1 2 5\n2 2 1.5 -2\n2 1\n", 2, 2, {0, 1, 1, 1}},
    {COORDINATE "unsigned-integer symmetric\n2 2 2\n1 1 4\n2 1 5\n", 2, 2, {4, 5, 5, 0}},
    {ARRAY "unsigned-integer general\n1 2\n0\n18446744073709551615\n", 1, 2, {0, 0x1p64}},
    {COORDINATE "double general\n1 2 1\n1 2 -1.5\n", 1, 2, {0, -1.5}},
    {COORDINATE "pattern symmetric\n2 2 2\n2 1\n2 2\n", 2, 2, {0, 1, 1, 1}},
    {COORDINATE "pattern skew-symmetric\n2 2 1\n2 1\n", 2, 2, {0, -1, 1, 0}},
    {ARRAY "real general\r\n% note\r\n2 1\r\n1\r\n2\r\n", 2, 1, {1, 2}},
    {ARRAY "real general\r% note\r2 1\r1\r2\r", 2, 1, {1, 2}},
    {ARRAY "real general\n2 1\n1\n2", 2, 1, {1, 2}},
    {"%%MATRIXMARKET Matrix ARRAY Real GENERAL\n2 1\n1\n2\n", 2, 1, {1, 2}},
    {"\xEF\xBB\xBF\n %matrixmarket\tmatrix array real general \n\n%caf\xE9\n\t2  1 % size\n "
     "\n1%a\n%\n2\n\n%end",
     2,
     1,
     {1, 2}},
};

START_TEST(every_form_gives_its_matrix)
{
    input in = read_sound(forms[_i].text);
    ck_assert_int_eq(in.matrix.dtype, strstr(forms[_i].text, "complex") ? RESLA_C128 : RESLA_F64);
    ck_assert_int_eq(in.matrix.rows, forms[_i].rows);
    ck_assert_int_eq(in.matrix.cols, forms[_i].cols);
    ck_assert(!in.batched && !in.not_finite_line);
    for (int i = 0; i < forms[_i].rows; i++)
        for (int j = 0; j < forms[_i].cols; j++)
            ck_assert_msg(matrix_get(&in.matrix, i, j) == forms[_i].by_rows[i * forms[_i].cols + j],
                          "(%d, %d)", i, j);
    free(in.matrix.data);
}
END_TEST

static const struct {
    const char *word;
    double value;
} numbers[] = {
    {"-.5", -0.5},
    {"+5.", 5},
    {"1E3", 1e3},
    {"1.5D+02", 150},
    {"1.5d-2", 0.015},
    {"2D3", 2e3},
    {"1.0Q+00", 1},
    {"1.0+100", 1e100},
    {"-.25-100", -.25e-100},
    {"007", 7},
    {"1e-999", 0},
    {"5e-324", 5e-324},
    {"1.7976931348623157e308", 1.7976931348623157e308},
    {"inf", INFINITY},
    {"-Infinity", -INFINITY},
    {"NaN", NAN},
    {"-nan(ind)", NAN},
};

START_TEST(every_spelling_gives_its_number)
{
    char text[128];
    snprintf(text, sizeof text, "%sreal general\n1 1\n%s\n", ARRAY, numbers[_i].word);
    input in = read_sound(text);
    const double value = *(double *)in.matrix.data, expected = numbers[_i].value;
    ck_assert_msg(isnan(expected) ? isnan(value) : value == expected, "%s gave %g", numbers[_i].word, value);
    ck_assert_int_eq(in.not_finite_line, isfinite(expected) ? 0 : 3);
    free(in.matrix.data);
}
END_TEST

START_TEST(a_listed_infinity_is_not_an_overflow)
{
    input in = read_sound(COORDINATE "real general\n1 1 2\n1 1 1\n1 1 inf\n");
    ck_assert_int_eq(in.not_finite_line, 4);
    free(in.matrix.data);
}
END_TEST

START_TEST(long_lines_and_long_files_are_read)
{
    enum { PADDING = 1 << 20, ENTRIES = 5000 };
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    fprintf(file, "%sreal general\n%%%0*d\n%d 1 %d\n1 1%*s%.2000f\n", COORDINATE, PADDING, 0, ENTRIES,
            ENTRIES, PADDING, "", 1.0);
    for (int i = ENTRIES; i > 1; i--)
        fprintf(file, "%d 1 %d\n", i, i);
    fclose(file);
    input in = read_sound(text);
    for (int i = 0; i < ENTRIES; i++)
        ck_assert(matrix_get(&in.matrix, i, 0) == i + 1);
    free(in.matrix.data);
    free(text);
}
END_TEST

static const struct {
    const char *text, *message;
} faults[] = {
    {"", "the file is empty"},
    {"% note\n" COORDINATE "real general\n2 2 1\n1 1 1\n", "must be the file's first"},
    {"%%MatrixMarket vector array real general\n", "line 1: the object, 'vector', is not one of: matrix"},
    {ARRAY "quaternion general\n", "is not one of: real, integer, complex, pattern"},
    {ARRAY "real\n1 1\n1\n", "line 1: the symmetry is missing"},
    {ARRAY "pattern general\n1 1\n", "line 1: a pattern matrix must be in coordinate"},
    {ARRAY "real general\n% note\n", "line 2: the file ends before the size line"},
    {ARRAY "real general\n2 2 4\n", "line 2: unexpected '4'"},
    {ARRAY "real general\n-2 2\n", "line 2: the number of rows, '-2', is negative"},
    {ARRAY "real symmetric\n2 3\n", "line 2: a symmetric matrix must be square"},
    {ARRAY "real general\n99999999999999999999 1\n", "more than any memory holds"},
    {ARRAY "real general\n4294967296 4294967296\n", "line 2: the declared size"},
    {ARRAY "real general\r\n2 2\r\n1\r\n2\r\n3\r\n", "line 5: the file ends after 3 of 4 entries"},
    {ARRAY "real general\r2 2\r\r1\r2", "line 5: the file ends after 2 of 4 entries"},
    /* These two would report a lack of memory if the declared size were allocated first. */
    {ARRAY "real general\n500000000 500000000\n1\n", "line 3: the file ends after 1 of"},
    {COORDINATE "real general\n500000000 500000000 999999999999999\n1 1 1\n",
     "line 3: the file ends after 1 of"},
    {ARRAY "real general\n2 2\n1 2\n3 4\n", "line 3: unexpected '2'"},
    {ARRAY "real symmetric\n2 2\n1\n2\n2\n3\n", "line 6: more entries than the 3 that line 2 declares"},
    {ARRAY "real skew-symmetric\n1 1\n0\n", "line 3: more entries than the 0"},
    {ARRAY "real general\n1 1\n1,5\n",
     "line 3: the value, '1,5', is not a number; numbers have a decimal point"},
    {ARRAY "real general\n1 1\n1e", "'1e', is not a number"},
    {ARRAY "real general\n1 1\n1.0+", "'1.0+', is not a number"},
    {ARRAY "real general\n1 1\n1-2", "'1-2', is not a number"},
    {ARRAY "real general\n1 1\n1.2.3", "'1.2.3', is not a number"},
    {ARRAY "real general\n1 1\n-.", "'-.', is not a number"},
    {ARRAY "real general\n1 1\n0x1D", "'0x1D', is not a number"},
    {ARRAY "real general\n1 1\ninfo", "'info', is not a number"},
    {ARRAY "real general\n1 1\n1e999", "too large for a double"},
    {ARRAY "real general\n1 1\n\xE2\x88\x92"
           "1",
     "line 3: the byte 0xE2 is not ASCII"},
    {ARRAY "integer general\n1 1\n1.5\n", "line 3: '1.5' is not an integer"},
    {ARRAY "complex hermitian\n2 2\n1 0\n2 3\n4 1\n",
     "line 5: the diagonal of a hermitian matrix must be real"},
    {COORDINATE "real general\n2 2\n1 1 1\n", "line 2: the number of entries is missing"},
    {COORDINATE "real general\n2 3 1\n0 1 1\n", "line 3: the row, 0, is outside 1 to 2"},
    {COORDINATE "real general\n2 3 1\n3 1 1\n", "line 3: the row, 3, is outside 1 to 2"},
    {COORDINATE "real general\n2 3 1\n1 4 1\n", "line 3: the column, 4, is outside 1 to 3"},
    {COORDINATE "real general\n2 3 1\n1.5 1 1\n", "not a whole number"},
    {COORDINATE "real general\n2 2 2\n1 1 1\n2 2", "line 4: the file ends before the value"},
    {COORDINATE "real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: more entries than the 1"},
    {COORDINATE "real general\n2 2 1\n1 1 1 0\n", "line 3: unexpected '0'"},
    {COORDINATE "pattern general\n2 2 1\n1 1 5 6 7\n", "line 3: unexpected '7'"},
    {COORDINATE "pattern general\n2 2 1\n1 1 x\n", "line 3: the value, 'x', is not a number"},
    {ARRAY "unsigned-integer general\n1 1\n-1\n", "line 3: '-1' is not unsigned"},
    {ARRAY "unsigned-integer general\n1 1\n1.5\n", "line 3: '1.5' is not an integer"},
    {ARRAY "unsigned-integer skew-symmetric\n2 2\n4294967295\n", "line 1: an unsigned-integer matrix cannot"},
    {COORDINATE "complex general\n2 2 2\n1 1 1\n2 2 1\n", "line 3: the imaginary part is missing"},
    {COORDINATE "real skew-symmetric\n2 2 1\n2 2 1\n", "line 3: the diagonal of a skew-symmetric"},
    {COORDINATE "real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "entries (2, 1) and (1, 2) are both listed"},
    {COORDINATE "real general\n2 2 2\n2 1 1e308\n2 1 1e308\n", "at (2, 1) is too large for a double"},
    {COORDINATE "complex general\n1 1 2\n1 1 0 -1e308\n1 1 0 -1e308\n", "at (1, 1) is too large"},
};

START_TEST(every_fault_is_named)
{
    input in;
    failure why;
    ck_assert(!read_bytes(faults[_i].text, strlen(faults[_i].text), true, &in, &why));
    ASSERT_CONTAINS(why.text, faults[_i].message);
    ck_assert_ptr_null(in.matrix.data);
}
END_TEST

TCase *market_tests(void)
{
    TCase *tests = tcase_create("market");
    tcase_add_loop_test(tests, every_form_gives_its_matrix, 0, LENGTH(forms));
    tcase_add_loop_test(tests, every_spelling_gives_its_number, 0, LENGTH(numbers));
    tcase_add_test(tests, a_listed_infinity_is_not_an_overflow);
    tcase_add_test(tests, long_lines_and_long_files_are_read);
    tcase_add_loop_test(tests, every_fault_is_named, 0, LENGTH(faults));
    return tests;
}
