/* resla-mpi, under the mpirun that tests/mpi/check names in RESLA_MPIRUN. */
#include "tests/cli/files.h"
#include "tests/harness/harness.h"
#include "tests/harness/program.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The last rank's shell first runs `last_setup`. Without `patience`, mpirun does not linger after a failure.
 */
static pid_t start(int ranks, const char *last_setup, bool patience, const char *arguments)
{
    static char command[512];
    snprintf(command, sizeof command,
             "$RESLA_MPIRUN -n %d sh -c '[ $OMPI_COMM_WORLD_RANK != %d ] || { %s; }; exec \"$@\"' sh "
             "\"$0\"/resla-mpi </dev/null",
             ranks, ranks - 1, last_setup);
    program_command = command;
    return program_start(patience ? "" : "export OMPI_MCA_odls_base_sigkill_timeout=0", arguments);
}

/* Whichever ranks it concerns, `text` is printed once. */
static void expect_once(pid_t pid, int status, const char *text)
{
    const outcome result = program_wait(pid);
    ck_assert_msg(result.status == status, "status %d: %s", result.status, result.err);
    const char *printed = status ? result.err : result.out;
    ASSERT_CONTAINS(printed, text);
    ck_assert_ptr_null(strstr(strstr(printed, text) + 1, text));
}

static const struct {
    const char *options;
    int ranks;
    resla_dtype dtype;
    int m, n, kept;
    int fortran_header; /* zero for C order */
} jobs[] = {{"", 1, RESLA_F64, 30, 7, 7, 0},
            {"--top 3", 2, RESLA_C64, 101, 8, 3, 128},
            {"--memory-limit 2M", 3, RESLA_F32, 200000, 16, 16, 0},
            {"--top 5 --max-rank 2", 3, RESLA_F64, 10, 6, 2, 85},
            {"", 4, RESLA_C128, 3, 9, 3, 128},
            {"--absolute-cutoff 1e9", 2, RESLA_F32, 9, 4, 0, 0},
            {"", 2, RESLA_F64, 0, 3, 0, 0}};

START_TEST(the_files_are_an_svd_of_the_input)
{
    resla_matrix a = sample(jobs[_i].dtype, jobs[_i].m, jobs[_i].n, 1);
    if (jobs[_i].fortran_header)
        save_by_columns("a", &a, jobs[_i].fortran_header);
    else
        save("a", &a);
    char arguments[128], line[64];
    sprintf(arguments, "svd a --out new/folder %s", jobs[_i].options);
    const int used = sprintf(line, "ranks:     %d, of which ", jobs[_i].ranks);
    if (a.rows >= jobs[_i].ranks)
        sprintf(line + used, "%d on a GPU\n", on_gpu() ? jobs[_i].ranks : 0);
    expect_once(start(jobs[_i].ranks, ":", false, arguments), 0, line);
    expect_svd_in("new/folder", &a, jobs[_i].kept, jobs[_i].kept, jobs[_i].kept);
    matrix_free(&a);
}
END_TEST

START_TEST(values_alone_are_printed_or_written)
{
    write_text("a", small);
    expect_once(start(2, ":", false, "svd a"), 0, "matrix:    3 x 2, float64\nvalues:    4 3\n");
    ck_assert_str_eq(listing("."), "a stderr stdout ");
    expect_once(start(2, ":", false, "svd a --values-only -o out"), 0, "written:   s.npy in out\n");
    ck_assert_str_eq(listing("out"), "s.npy ");
    resla_matrix s = load("out/s.npy", RESLA_F64, 2, -1, 1);
    ck_assert_double_eq_tol(((double *)s.data)[1], 3, 1e-14);
    matrix_free(&s);
}
END_TEST

START_TEST(a_table_is_read_and_every_ranks_rows_are_written_as_csv)
{
    write_text("a", "name;x\na;0\nb;0\nc;-2,5\n");
    expect_once(start(2, ":", false, "svd a --csv -o out"), 0,
                "skipped:   line 1 (title or header), column 1");
    ck_assert_str_eq(listing("out"), "s.csv u.csv vh.csv ");
    ck_assert_double_eq_tol(strtod(read_text("out/s.csv"), NULL), 2.5, 1e-14);
    char *at = (char *)read_text("out/u.csv");
    for (int row = 0; row < 3; row++)
        ck_assert_double_eq_tol(fabs(strtod(at, &at)), row == 2, 1e-14);
    ck_assert_str_eq(at, "\n");
}
END_TEST

static void save_sample(const char *path, int rows, int batch, double last_entry)
{
    resla_matrix a = sample(RESLA_F64, rows, 8, batch);
    matrix_set(&a, rows - 1, 7, last_entry);
    save(path, &a);
    matrix_free(&a);
}

/* In "empty" there is no input, in "short" one of fewer rows, and in "apart" no folder "out". */
static const struct {
    const char *last_setup, *arguments;
    int status;
    const char *text;
} failures[] = {
    {":", "svd a -o out --full", 2, "'--full' is an option of resla, but not of resla-mpi"},
    {":", "svd - -o out", 1, "need a regular file"},
    {":", "svd batch -o out", 1, "not a batch of 2"},
    {":", "svd a -o out --values-only", 1, "u.npy would not belong"},
    {":", "svd nan -o out/new", 1, "resla-mpi: nan: rank 2: the input holds a NaN or Inf"},
    {"cd empty", "svd a -o out", 1, "resla-mpi: rank 2: a: No such file"},
    {"cd short", "svd a -o out", 1, "rank 2: a has 20 rows here, but 30 on rank 0"},
    {"cd apart", "svd a -o out", 1, "rank 2: cannot write out/u.npy: No such file"},
};

START_TEST(a_failure_is_told_once_and_leaves_the_old_set)
{
    make_old_set();
    ck_assert(mkdir("empty", 0777) == 0 && mkdir("short", 0777) == 0 && mkdir("apart", 0777) == 0);
    save_sample("a", 30, 1, 1);
    save_sample("apart/a", 30, 1, 1);
    save_sample("short/a", 20, 1, 1);
    save_sample("batch", 30, 2, 1);
    save_sample("nan", 30, 1, NAN);
    expect_once(start(3, failures[_i].last_setup, false, failures[_i].arguments), failures[_i].status,
                failures[_i].text);
    assert_old_set();
}
END_TEST

/* The limit, of 8 MiB, leaves room for Open MPI's own files. */
START_TEST(a_full_disk_on_one_rank_leaves_the_old_set)
{
    make_old_set();
    save_sample("a", 140000, 1, 1);
    expect_once(start(2, "ulimit -f 16384", false, "svd a -o out"), 1, "rank 1: cannot write out/u.npy");
    assert_old_set();
}
END_TEST

START_TEST(an_interrupt_leaves_the_old_set)
{
    make_old_set();
    write_text("a", small);
    const int lock = lock_folder("out");
    const pid_t pid = start(2, ":", true, "svd a -o out");
    (void)await_file("out/.resla-*/vh.npy");
    ck_assert_int_eq(kill(pid, SIGINT), 0);
    ck_assert_int_ne(program_wait(pid).status, 0);
    close(lock);
    assert_old_set();
}
END_TEST

int main(void)
{
    if (!getenv("RESLA_MPIRUN"))
        give_up("run this through tests/mpi/check");
    const int unfit = choose_tested_backend();
    if (unfit)
        return unfit;
    /* "auto" would keep these small matrices from the GPU. */
    setenv("RESLA_BACKEND", on_gpu() ? "cuda" : "host", 1);
    TCase *tests = tcase_create("command");
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, the_files_are_an_svd_of_the_input, 0, LENGTH(jobs));
    tcase_add_test(tests, values_alone_are_printed_or_written);
    tcase_add_test(tests, a_table_is_read_and_every_ranks_rows_are_written_as_csv);
    tcase_add_loop_test(tests, a_failure_is_told_once_and_leaves_the_old_set, 0, LENGTH(failures));
    tcase_add_test(tests, a_full_disk_on_one_rank_leaves_the_old_set);
    tcase_add_test(tests, an_interrupt_leaves_the_old_set);
    Suite *suite = suite_create("resla-mpi");
    suite_add_tcase(suite, tests);
    return run_alone(suite);
}
