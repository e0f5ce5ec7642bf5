#include "tests/cli/support.h"

#include "api/cli/npy.h"
#include <complex.h>
#include <stdlib.h>

#define HEADER(descr, order, shape) "{'descr': " descr ", 'fortran_order': " order ", 'shape': " shape ", }\n"

typedef struct file {
    unsigned char bytes[1024];
    size_t size;
} file;

/* Without data, the bytes after the header are zero. */
static file make_file(int version, const char *dictionary, const void *data, size_t data_size)
{
    file f = {.bytes = {0x93, 'N', 'U', 'M', 'P', 'Y', version, 0, strlen(dictionary)},
              .size = version == 1 ? 10 : 12};
    f.size += (size_t)sprintf((char *)f.bytes + f.size, "%s", dictionary);
    if (data)
        memcpy(f.bytes + f.size, data, data_size);
    f.size += data_size;
    return f;
}

START_TEST(every_type_order_and_version_is_read)
{
    static const char *const codes[] = {"f4", "f8", "c8", "c16"};
    const resla_dtype dtype = RESLA_F32 + _i % 4;
    const int fortran = _i / 4 % 2, batch = _i / 8 % 2 ? 2 : 1, version = 1 + _i / 16;
    resla_matrix data = matrix_new(dtype, (int64_t)batch * 12, 1, 1);
    for (int at = 0; at < data.rows; at++)
        matrix_set(&data, at, 0, at - 0.5 * at * I);
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary, HEADER("'<%s'", "%s", "(%s3, 4)"), codes[_i % 4],
             fortran ? "True" : "False", batch > 1 ? "2, " : "");
    const file f = make_file(version, dictionary, data.data, matrix_bytes(&data));

    input in;
    failure why;
    ck_assert_msg(read_bytes(f.bytes, f.size, version == 2, &in, &why), "%s", why.text);
    ck_assert(in.matrix.dtype == dtype && in.matrix.rows == 3 && in.matrix.cols == 4);
    ck_assert(in.matrix.batch == batch && in.batched == (batch > 1));
    for (int at = 0; at < data.rows; at++) {
        const resla_matrix one = matrix_at(&in.matrix, fortran ? at % batch : at / 12);
        const int row = fortran ? at / batch % 3 : at / 4 % 3, col = fortran ? at / batch / 3 : at % 4;
        ck_assert(matrix_get(&one, row, col) == matrix_get(&data, at, 0));
    }
    free(in.matrix.data);
    matrix_free(&data);
}
END_TEST

static const struct {
    const char *dictionary;
    int batch, rows, cols;
} spellings[] = {
    {"{\"shape\":(2,3,),\"fortran_order\":False,\"descr\":\"=f8\"}", 1, 2, 3},
    {HEADER("'<f8'", "False", "(2L, 3L)"), 1, 2, 3},
    {HEADER("'<f8'", "True", "(0, 3)"), 1, 0, 3},
    {HEADER("'<f8'", "True", "(0, 2, 3)"), 0, 2, 3},
};

START_TEST(other_writers_and_empty_arrays_are_read)
{
    const size_t size = sizeof(double) * spellings[_i].batch * spellings[_i].rows * spellings[_i].cols;
    const file f = make_file(1, spellings[_i].dictionary, NULL, size);
    input in;
    failure why;
    ck_assert_msg(read_bytes(f.bytes, f.size, false, &in, &why), "%s", why.text);
    ck_assert_int_eq(in.matrix.batch, spellings[_i].batch);
    ck_assert_int_eq(in.matrix.rows, spellings[_i].rows);
    ck_assert_int_eq(in.matrix.cols, spellings[_i].cols);
    free(in.matrix.data);
}
END_TEST

static const struct {
    const char *code;
    int size, parts;
    const void *data; /* two elements */
    resla_dtype dtype;
    double complex first, second;
} conversions[] = {
    {"b1", 1, 1, (uint8_t[]){1, 0}, RESLA_F64, 1, 0},
    {"i1", 1, 1, (int8_t[]){-128, 127}, RESLA_F64, -128, 127},
    {"u1", 1, 1, (uint8_t[]){255, 1}, RESLA_F64, 255, 1},
    {"i2", 2, 1, (int16_t[]){-300, 128}, RESLA_F64, -300, 128},
    {"u2", 2, 1, (uint16_t[]){65534, 1}, RESLA_F64, 65534, 1},
    {"i4", 4, 1, (int32_t[]){INT32_MIN, 7}, RESLA_F64, -0x1p31, 7},
    {"u4", 4, 1, (uint32_t[]){0x80000001, 7}, RESLA_F64, 0x1p31 + 1, 7},
    {"i8", 8, 1, (int64_t[]){INT64_MIN, -2}, RESLA_F64, -0x1p63, -2},
    {"u8", 8, 1, (uint64_t[]){UINT64_MAX, 2}, RESLA_F64, 0x1p64, 2},
    {"f2", 2, 1, (uint16_t[]){0xFBFF, 0x0003}, RESLA_F32, -65504, 0x3p-24},
    {"f4", 4, 1, (float[]){1.5F, -3}, RESLA_F32, 1.5, -3},
    {"f8", 8, 1, (double[]){0.1, -3}, RESLA_F64, 0.1, -3},
    {"f16", 16, 1, (long double[]){0.1L, -3}, RESLA_F64, 0.1, -3},
    {"c8", 4, 2, (float[]){1, 2, 3, -4}, RESLA_C64, 1 + 2 * I, 3 - 4 * I},
    {"c16", 8, 2, (double[]){1, 2, 3, -4}, RESLA_C128, 1 + 2 * I, 3 - 4 * I},
    {"c32", 16, 2, (long double[]){1, 2, 3, -4}, RESLA_C128, 1 + 2 * I, 3 - 4 * I},
};

START_TEST(every_number_type_is_read_in_either_byte_order)
{
    const int big = _i % 2, row = _i / 2, size = conversions[row].size,
              bytes = 2 * conversions[row].parts * size;
    unsigned char data[64];
    for (int at = 0; at < bytes; at++)
        data[at] = ((const unsigned char *)conversions[row].data)[big ? at ^ (size - 1) : at];
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary, HEADER("'%c%s'", "False", "(2, 1)"), "<>"[big],
             conversions[row].code);
    const file f = make_file(1, dictionary, data, (size_t)bytes);
    input in;
    failure why;
    ck_assert_msg(read_bytes(f.bytes, f.size, false, &in, &why), "%s", why.text);
    ck_assert_int_eq(in.matrix.dtype, conversions[row].dtype);
    ck_assert(matrix_get(&in.matrix, 0, 0) == conversions[row].first);
    ck_assert(matrix_get(&in.matrix, 1, 0) == conversions[row].second);
    free(in.matrix.data);
}
END_TEST

START_TEST(a_long_double_beyond_a_double_is_refused)
{
    static const long double huge = 1e400L;
    const file f = make_file(1, HEADER("'<f16'", "False", "(1, 1)"), &huge, sizeof huge);
    input in;
    failure why;
    ck_assert(!read_bytes(f.bytes, f.size, false, &in, &why));
    ASSERT_CONTAINS(why.text, "too large for a double");
}
END_TEST

/* Each has 32 bytes of data. */
static const struct {
    int version;
    const char *dictionary, *message;
} faults[] = {
    {4, HEADER("'<f8'", "False", "(2, 2)"), "version 4.0 is not supported"},
    {1, HEADER("'<M8[s]'", "False", "(2, 2)"), "dtype '<M8[s]' is not a number type"},
    {1, HEADER("'<i2'", "False", "(3, 6)"), "holds 32 of the 36 bytes"},
    {1, HEADER("'|O'", "False", "(2, 2)"), "dtype '|O' is not"},
    {1, HEADER("''", "False", "(2, 2)"), "dtype '' is not"},
    {1, HEADER("[('x', '<f8')]", "False", "(2, 2)"), "structured"},
    {1, HEADER("'<f8'", "False", "()"), "0-dimensional"},
    {1, HEADER("'<f8'", "False", "(4,)"), "1-dimensional"},
    {1, HEADER("'<f8'", "False", "(1, 1, 2, 2)"), "4-dimensional"},
    {1, HEADER("'<f8'", "False", "(-2, -2)"), "malformed"},
    {1, HEADER("'<f8'", "False", "(2 2)"), "malformed"},
    {1, HEADER("'<f8'", "0", "(2, 2)"), "malformed"},
    {1, "{'descr': '<f8', 'shape': (2, 2)}", "malformed"},
    {1, "{'descr': '<f8", "malformed"},
    {1, HEADER("'<f8'", "False", "(2, 3)"), "holds 32 of the 48 bytes"},
    {1, HEADER("'<f8'", "False", "(500000000, 500000000)"), "truncated"},
    {1, HEADER("'<f8'", "False", "(1, 3)"), "goes on after the 24 bytes"},
    {1, HEADER("'<f8'", "False", "(4294967296, 4294967296)"), "more than any memory"},
    {1, HEADER("'<f8'", "False", "(99999999999999999999, 0, 1)"), "more than any memory"},
};

START_TEST(every_fault_is_named)
{
    const file f = make_file(faults[_i].version, faults[_i].dictionary, NULL, 32);
    input in;
    failure why;
    ck_assert(!read_bytes(f.bytes, f.size, false, &in, &why));
    ASSERT_CONTAINS(why.text, faults[_i].message);
}
END_TEST

START_TEST(a_cut_at_any_byte_is_refused)
{
    const file f = make_file(1 + _i / 2, HEADER("'<f8'", "False", "(2, 2)"), NULL, 32);
    for (size_t size = 1; size < f.size; size++) {
        input in;
        failure why;
        ck_assert(!read_bytes(f.bytes, size, _i % 2, &in, &why));
        ASSERT_CONTAINS(why.text, "truncated");
        ck_assert_ptr_null(in.matrix.data);
    }
}
END_TEST

START_TEST(the_written_header_is_numpys)
{
    file written = {0};
    FILE *stream = fmemopen(written.bytes, sizeof written.bytes, "wb");
    ck_assert(npy_write_header(stream, &(npy_array){.dtype = RESLA_F32, .axes = 1, .shape = {5}}));
    ck_assert_int_eq(ftell(stream), 128);
    fclose(stream);
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary, "%-117s\n",
             "{'descr': '<f4', 'fortran_order': False, 'shape': (5,), }");
    const file expected = make_file(1, dictionary, NULL, 0);
    ck_assert_mem_eq(written.bytes, expected.bytes, expected.size);
}
END_TEST

TCase *npy_tests(void)
{
    TCase *tests = tcase_create("npy");
    tcase_add_loop_test(tests, every_type_order_and_version_is_read, 0, 48);
    tcase_add_loop_test(tests, other_writers_and_empty_arrays_are_read, 0, LENGTH(spellings));
    tcase_add_loop_test(tests, every_number_type_is_read_in_either_byte_order, 0, 2 * LENGTH(conversions));
    tcase_add_test(tests, a_long_double_beyond_a_double_is_refused);
    tcase_add_loop_test(tests, every_fault_is_named, 0, LENGTH(faults));
    tcase_add_loop_test(tests, a_cut_at_any_byte_is_refused, 0, 4);
    tcase_add_test(tests, the_written_header_is_numpys);
    return tests;
}
