#include "tests/cli/files.h"

#include <complex.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *options;
    resla_dtype dtype;
    int m, n, batch, u_cols, values, vh_rows;
} jobs[] = {
    {"", RESLA_F32, 9, 4, 1, 4, 4, 4},
    {"", RESLA_F64, 4, 9, 3, 4, 4, 4},
    {"", RESLA_C64, 5, 5, 6, 5, 5, 5},
    {"", RESLA_C128, 3, 7, 1, 3, 3, 3},
    {"", RESLA_F32, 3000, 40, 1, 40, 40, 40},
    {"--full", RESLA_F64, 9, 4, 2, 9, 4, 4},
    {"--full", RESLA_C64, 4, 9, 1, 4, 4, 9},
    {"--top 2", RESLA_C128, 9, 4, 2, 2, 2, 2},
    {"--max-rank 3", RESLA_F32, 9, 4, 2, 3, 3, 3},
    {"--max-rank 7", RESLA_F64, 4, 9, 1, 4, 4, 4},
    {"--top 3 --max-rank 2", RESLA_C64, 9, 4, 3, 2, 2, 2},
    {"--absolute-cutoff 1e9", RESLA_F64, 9, 4, 2, 0, 0, 0},
    {"--method randomized --max-rank 2 --seed 5", RESLA_C128, 7, 9, 2, 2, 2, 2},
    {"--allow-vendor --retry-on-host", RESLA_F64, 9, 4, 1, 4, 4, 4},
    {"--memory-limit 4M --devices 0,0", RESLA_F32, 16, 8, 20000, 8, 8, 8},
    {"--memory-limit 4M", RESLA_F64, 60000, 16, 1, 16, 16, 16},
    {"", RESLA_F64, 0, 3, 1, 0, 0, 0},
    {"", RESLA_F32, 3, 2, 0, 2, 2, 2},
};

static void check_job(int i, const char *backend)
{
    resla_matrix a = sample(jobs[i].dtype, jobs[i].m, jobs[i].n, jobs[i].batch);
    /* The name must not matter. */
    save("a.mtx", &a);
    char arguments[128], line[32];
    sprintf(arguments, "svd a.mtx --out new/folder --backend %s %s", backend, jobs[i].options);
    sprintf(line, "back end:  %s\n", backend);
    const outcome result = program_expect(arguments, 0, line);
    ck_assert_int_eq(strstr(result.out, "bytes of device memory at the peak") != NULL,
                     strcmp(backend, "cuda") == 0);
    expect_svd_in("new/folder", &a, jobs[i].u_cols, jobs[i].values, jobs[i].vh_rows);
    matrix_free(&a);
}

START_TEST(the_files_are_an_svd_of_the_input)
{
    check_job(_i, "host");
}
END_TEST

START_TEST(a_truncated_batch_is_written_at_its_largest_rank)
{
    double entries[2][3][3] = {{{1}, {0, 5}, {0, 0, 0.5}}, {{3}, {0, 1}, {0, 0, 4}}};
    const resla_matrix a = resla_rowmajor(entries, RESLA_F64, 3, 3, 2);
    save("a", &a);
    program_expect(_i ? "svd a --backend host --absolute-cutoff 2 -o out --values-only"
                      : "svd a --backend host --absolute-cutoff 2 -o out",
                   0, "[1] 4 3; kept rank 2");
    resla_matrix s = load("out/s.npy", RESLA_F64, 2, -1, 2);
    const double *values = s.data;
    ck_assert(values[0] == 5 && values[1] == 0 && values[2] == 4 && values[3] == 3);
    matrix_free(&s);
}
END_TEST

START_TEST(cuda_solves_or_is_refused_without_a_gpu)
{
    resla_options options;
    resla_options_init(&options);
    options.backend = RESLA_BACKEND_CUDA;
    resla_context *ctx = NULL;
    if (resla_create(&ctx, &options) == RESLA_OK) {
        resla_destroy(ctx);
        for (int i = 0; i < LENGTH(jobs); i++)
            check_job(i, "cuda");
        return;
    }
    const char *required = getenv("RESLA_REQUIRE_GPU");
    ck_assert_msg(!required || strcmp(required, "1") != 0, "%s", resla_last_error(NULL));
    write_text("a", small);
    program_expect("svd a --backend cuda", 1, resla_last_error(NULL));
    program_expect("svd a --backend GPU", 1, resla_last_error(NULL));
}
END_TEST

START_TEST(the_report_is_complete)
{
    write_text("a", small);
    const outcome result =
        program_expect("svd --backend=host - <a", 0, "matrix:    3 x 2, float64\nvalues:    4 3\n");
    ASSERT_CONTAINS(result.out, "method:    lapack\n");
    ASSERT_CONTAINS(result.out, "time:      ");
    ASSERT_CONTAINS(result.out, "transfers: 0 HtoD (0 bytes), 0 DtoH (0 bytes), counted by");
    ck_assert_str_eq(listing("."), "a stderr stdout ");
    program_expect("svd a --backend host --top 1", 0, "values:    4; discarded weight 0.36\n");
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *text;
} invocations[] = {
    {"--help", 0, "Usage: resla svd FILE"},
    {"svd -h", 0, "--out DIR"},
    {"--version", 0, "resla "},
    {"svd --backend host -- a", 0, "4 3"},
    {"", 2, "usage"},
    {"svd", 2, "usage"},
    {"eig a", 2, "unknown command 'eig'"},
    {"svd a b", 2, "'b' is a second"},
    {"svd a --fast", 2, "unknown option '--fast'"},
    {"svd a --out", 2, "--out needs a value"},
    {"svd a --out ''", 2, "--out needs"},
    {"svd a --top 0", 2, "positive whole number"},
    {"svd a --top 1x", 2, "positive whole number"},
    {"svd a --top 1 --full", 2, "cannot be combined"},
    {"svd a --max-rank 1", 0, "values:    4; kept rank 1, discarded weight 0.36\n"},
    {"svd a --absolute-cutoff 3.5", 0, "values:    4; kept rank 1, discarded weight 0.36\n"},
    {"svd a --relative-cutoff 0.5", 0, "values:    4 3; kept rank 2, discarded weight 0\n"},
    {"svd a --max-discarded 1", 0, "values:    none; kept rank 0, discarded weight 1\n"},
    {"svd a --backend host --method randomized --seed 18446744073709551615 --oversampling 0 "
     "--power-iterations 7",
     0, "seed 18446744073709551615, oversampling 0, power_iterations 7"},
    {"svd a --allow-vendor --retry-on-host", 0, "vendor:    0 given to cuSOLVER\nretried:   0 on the host\n"},
    {"svd a --max-rank 0", 2, "--max-rank takes a positive whole number"},
    {"svd a --absolute-cutoff -1", 2, "--absolute-cutoff takes a number"},
    {"svd a --relative-cutoff nan", 2, "--relative-cutoff takes a number"},
    {"svd a --max-discarded ''", 2, "--max-discarded takes a number"},
    {"svd a --max-discarded 0 --full", 2, "cannot be combined"},
    {"svd a --method randomized --seed -1", 2, "--seed takes a whole number"},
    {"svd a --method randomized --power-iterations 1001", 2, "from 0 to 1000"},
    {"svd a --oversampling 3", 2, "need --method randomized"},
    {"svd a --backend host --memory-limit 3g --devices 0,1", 0, "4 3"},
    {"svd a --backend host --memory-limit 17179869183G", 0, "4 3"},
    {"svd a --memory-limit 17179869184G", 2, "--memory-limit takes"},
    {"svd a --memory-limit 0", 2, "--memory-limit takes"},
    {"svd a --memory-limit -1", 2, "--memory-limit takes"},
    {"svd a --memory-limit 1.5G", 2, "--memory-limit takes"},
    {"svd a --memory-limit 1GB", 2, "--memory-limit takes"},
    {"svd a --devices 0,", 2, "--devices takes"},
    {"svd a --devices 0,-1", 2, "--devices takes"},
    {"svd a --devices 4294967296", 2, "--devices takes"},
    {"svd a --devices 0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0", 2, "--devices takes up to 16"},
    {"svd a --backend tpu", 2, "auto, cuda, gpu or host"},
    {"svd a --backend HOST --method LAPACK", 0, "method:    lapack"},
    {"svd a --backend Auto --method AUTO", 0, "4 3"},
    {"svd a --backend host --method Randomized --seed 1", 0, "method:    randomized"},
    {"svd a --top 3", 1, "more than the 2 singular values"},
    {"svd a --backend host --method guess", 1, "guess"},
    {"svd missing", 1, "missing: No such file"},
    {"svd .", 1, "Is a directory"},
    {"svd a --out a", 1, "cannot write to a: Not a directory"},
    {"svd a --backend host >/dev/full", 1, "standard output"},
};

START_TEST(arguments_give_their_status_and_message)
{
    write_text("a", small);
    program_expect(invocations[_i].arguments, invocations[_i].status, invocations[_i].text);
}
END_TEST

static void write_zero_matrix(long rows, long cols, const char *entries)
{
    char text[128];
    sprintf(text, "%%%%MatrixMarket matrix coordinate real general\n%ld %ld 0\n%s", rows, cols, entries);
    write_text("a", text);
}

START_TEST(outputs_and_workspace_count_against_memory)
{
    write_zero_matrix(100000000, 100000000, "");
    const outcome result = program_expect("svd a", 1, "a: line 2: ");
    static const char before_limit[] = "the limit here is ";
    ASSERT_CONTAINS(result.err, before_limit);
    const double limit = 0x1p30 * strtod(strstr(result.err, before_limit) + strlen(before_limit), NULL);

    /* The matrix alone fits. The entry would be refused if reading got that far. */
    const long side = (long)sqrt(0.6 * limit / sizeof(double));
    write_zero_matrix(side, side, "1 1 1\n");
    program_expect("svd a", 1, before_limit);
    program_expect("svd a --values-only --backend host", 1, before_limit);
}
END_TEST

START_TEST(only_the_three_files_are_replaced)
{
    make_old_set();
    write_text("a", small);
    ck_assert_int_eq(symlink("notes", "out/vh.npy"), 0);
    program_expect("svd a --backend host -o out/", 0, "written:");
    ck_assert_str_eq(listing("out"), "notes s.npy u.npy vh.npy ");
    ck_assert_str_eq(read_text("out/notes"), "mine");
    resla_matrix s = load("out/s.npy", RESLA_F64, 2, -1, 1);
    ck_assert_double_eq_tol(creal(matrix_get(&s, 0, 0)), 4, 1e-14);
    matrix_free(&s);
}
END_TEST

START_TEST(what_would_spoil_the_folder_is_refused)
{
    make_old_set();
    write_text("a", small);
    program_expect("svd a --values-only --out out", 1, "u.npy would not belong");
    ck_assert_int_eq(mkdir("out/vh.npy", 0777), 0);
    program_expect("svd a --out out", 1, "vh.npy is in the way");
    ck_assert_int_eq(rmdir("out/vh.npy"), 0);
    assert_old_set();

    write_text("out/u.npy", small);
    program_expect("svd out/u.npy --out ./out/../out", 1, "u.npy is the input");
    ck_assert_str_eq(read_text("out/u.npy"), small);
    program_expect("svd a --backend host --values-only --out values", 0, "written:   s.npy in values");
    ck_assert_str_eq(listing("values"), "s.npy ");
}
END_TEST

START_TEST(a_failed_matrix_writes_nothing)
{
    make_old_set();
    write_text("a", "%%MatrixMarket matrix array real general\n2 1\n1\ninf\n");
    program_expect("svd a --backend host --out out", 1, "a: line 4: a NaN or Inf");
    float values[] = {2, NAN, 3};
    const resla_matrix batch = resla_rowmajor(values, RESLA_F32, 1, 1, 3);
    save("b", &batch);
    const outcome result = program_expect("svd b --backend host --out out", 1, "1 of 3 matrices failed");
    ASSERT_CONTAINS(result.out, "[1] failed\n           [2] 3\n");
    assert_old_set();
    program_expect("svd b --backend host --out out/new/folder", 1, "1 of 3 matrices failed");
    assert_old_set();
}
END_TEST

START_TEST(a_full_disk_leaves_the_old_set)
{
    make_old_set();
    /* Only vh.npy, the last to be written, is above the limit. */
    write_zero_matrix(2, 10000, "");
    const outcome result = program_wait(program_start("ulimit -f 16", "svd a --backend host --out out"));
    ck_assert_int_eq(result.status, 1);
    ASSERT_CONTAINS(result.err, "cannot write out/vh.npy");
    assert_old_set();
    /* No disk holds this U. */
    write_zero_matrix(50000000, 0, "");
    program_expect("svd a --backend host --full --out out", 1, "cannot write out/u.npy: No space left");
    assert_old_set();
}
END_TEST

/* The folder's lock holds the program between writing the files and renaming them. */
START_TEST(a_signal_or_failed_rename_leaves_the_old_set)
{
    static const int signals[] = {SIGINT, SIGTERM, 0};
    make_old_set();
    write_text("a", small);
    const int lock = lock_folder("out");
    const pid_t pid = program_start("", "svd a --backend host --out out");
    const char *staged = await_file("out/.resla-*/vh.npy");
    ck_assert_int_eq(signals[_i] ? kill(pid, signals[_i]) : unlink(staged), 0);
    close(lock);
    ck_assert_int_eq(program_wait(pid).status, signals[_i] ? -signals[_i] : 1);
    assert_old_set();
}
END_TEST

TCase *program_tests(void)
{
    TCase *tests = tcase_create("program");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, the_files_are_an_svd_of_the_input, 0, LENGTH(jobs));
    tcase_add_loop_test(tests, a_truncated_batch_is_written_at_its_largest_rank, 0, 2);
    tcase_add_test(tests, cuda_solves_or_is_refused_without_a_gpu);
    tcase_add_test(tests, the_report_is_complete);
    tcase_add_loop_test(tests, arguments_give_their_status_and_message, 0, LENGTH(invocations));
    tcase_add_test(tests, outputs_and_workspace_count_against_memory);
    tcase_add_test(tests, only_the_three_files_are_replaced);
    tcase_add_test(tests, what_would_spoil_the_folder_is_refused);
    tcase_add_test(tests, a_failed_matrix_writes_nothing);
    tcase_add_test(tests, a_full_disk_leaves_the_old_set);
    tcase_add_loop_test(tests, a_signal_or_failed_rename_leaves_the_old_set, 0, 3);
    return tests;
}
