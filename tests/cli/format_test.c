/* Gzipped and foreign files in, and CSV and all the values out. */
#include "tests/cli/files.h"

#include <complex.h>
#include <stdlib.h>

static outcome run_after(const char *setup, const char *arguments, int status)
{
    const outcome result = program_wait(program_start(setup, arguments));
    ck_assert_msg(result.status == status, "status %d: %s", result.status, result.err);
    return result;
}

START_TEST(every_format_is_read_gzipped)
{
    double entries[] = {0, 3, 0, 0, -4, 0};
    const resla_matrix a = resla_rowmajor(entries, RESLA_F64, 3, 2, 1);
    if (_i == 0)
        save("a", &a);
    else
        write_text("a", _i == 1 ? small : "x,y\n0,3\n0,0\n-4,0\n");
    run_after("(head -c 9 a | gzip; tail -c +10 a | gzip) >z", "svd z -o out --backend host", 0);
    expect_svd_in("out", &a, 2, 2, 2);
    outcome result = run_after("head -c -1 z >cut", "svd - <cut", 1);
    ASSERT_CONTAINS(result.err, "the gzip data is truncated");
    result = run_after("(head -c -8 z; printf 12345678) >bad", "svd bad", 1);
    ASSERT_CONTAINS(result.err, "the gzip data is damaged");
}
END_TEST

static const struct {
    const char *start, *message;
} foreign[] = {{"\x89PNG\r\n", "a PNG image; convert it in Python"},
               {"PK\3\4", "save a spreadsheet as CSV"},
               {"MATLAB 5.0 MAT-file", "scipy.io.loadmat"},
               {"\xFF\xFEx", "iconv -f UTF-16"},
               {"BZh91AY&SY", "bzip2 -dc"},
               {"\3757zXZ", "xz -dc"},
               {"[[1, 2],\n [3, 4]]", "JSON"},
               {"", "numpy.fromfile"}};

START_TEST(another_format_is_refused_with_a_way_to_convert_it)
{
    input in;
    failure why;
    ck_assert(!read_bytes(foreign[_i].start, strlen(foreign[_i].start) + 1, true, &in, &why));
    ASSERT_CONTAINS(why.text, foreign[_i].message);
}
END_TEST

START_TEST(csv_holds_the_numbers_that_npy_does)
{
    const resla_dtype dtype = RESLA_F32 + _i;
    resla_matrix a = sample(dtype, 5, 4, 1);
    save("a", &a);
    program_expect("svd a --backend host --top 3 -o out", 0, "written:");
    program_expect("svd a --backend host --top 3 -o out --csv", 0, "u.csv, s.csv and vh.csv in out");
    ck_assert_str_eq(listing("out"), "s.csv s.npy u.csv u.npy vh.csv vh.npy ");
    const char *const texts[] = {"out/u.csv", "out/s.csv", "out/vh.csv"};
    resla_matrix exact[] = {load("out/u.npy", dtype, 5, 3, 1),
                            load("out/s.npy", resla_real_dtype(dtype), 3, -1, 1),
                            load("out/vh.npy", dtype, 3, 4, 1)};
    for (int i = 0; i < LENGTH(exact); i++) {
        input in;
        failure why;
        const char *text = read_text(texts[i]);
        ck_assert_msg(read_bytes(text, strlen(text), false, &in, &why), "%s", why.text);
        ck_assert(in.matrix.rows == exact[i].rows && in.matrix.cols == exact[i].cols);
        for (int64_t row = 0; row < exact[i].rows; row++)
            for (int64_t col = 0; col < exact[i].cols; col++) {
                const double complex read = matrix_get(&in.matrix, row, col);
                ck_assert((resla_real_dtype(dtype) == RESLA_F32 ? (float complex)read : read) ==
                          matrix_get(&exact[i], row, col));
            }
        free(in.matrix.data);
        matrix_free(&exact[i]);
    }
    matrix_free(&a);
}
END_TEST

START_TEST(csv_spoils_nothing)
{
    write_text("u.csv", "3,4\n");
    program_expect("svd u.csv --csv", 2, "--csv needs --out");
    program_expect("svd u.csv --csv -o .", 1, "u.csv is the input");
    write_text("a", small);
    program_expect("svd a --csv -o . --values-only", 1, "would not belong to the new s.csv");
    program_expect("svd a --skip-rows 1", 1, "are for tables, and this is Matrix Market");
    ck_assert_str_eq(read_text("u.csv"), "3,4\n");
}
END_TEST

START_TEST(all_the_values_are_printed_on_request)
{
    double entries[5][9][9] = {0};
    for (int i = 0; i < 9; i++)
        entries[4][i][i] = 1 << i;
    const resla_matrix a = resla_rowmajor(entries, RESLA_F64, 9, 9, 5);
    save("a", &a);
    program_expect("svd a --backend host --all-values", 0, "[4] 256 128 64 32 16 8 4 2 1\nmethod:");
    program_expect("svd a --csv -o out", 1, "not a batch");
}
END_TEST

TCase *format_tests(void)
{
    TCase *tests = tcase_create("format");
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, every_format_is_read_gzipped, 0, 3);
    tcase_add_loop_test(tests, another_format_is_refused_with_a_way_to_convert_it, 0, LENGTH(foreign));
    tcase_add_loop_test(tests, csv_holds_the_numbers_that_npy_does, 0, 4);
    tcase_add_test(tests, csv_spoils_nothing);
    tcase_add_test(tests, all_the_values_are_printed_on_request);
    return tests;
}
