/* What long runs on large files depend on: mapping, the progress bar and interrupts. */
#define _GNU_SOURCE
#include "tests/cli/files.h"

#include "api/cli/npy.h"
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    int header_bytes;
    const char *setup, *file;
} sources[] = {{128, "", "a"},
               {80, "", "- <a"},
               {83, "", "a"}, /* misaligned */
               {128, "mkfifo pipe; cat a >pipe &", "pipe"}};

START_TEST(mapped_or_not_the_input_is_solved_and_unchanged)
{
    resla_matrix a = sample(RESLA_C128, 700, 9, 1);
    save_by_columns("a", &a, sources[_i].header_bytes);
    save_by_columns("copy", &a, sources[_i].header_bytes);
    char arguments[64];
    sprintf(arguments, "svd --backend host --out out %s", sources[_i].file);
    ck_assert_int_eq(program_wait(program_start(sources[_i].setup, arguments)).status, 0);
    expect_svd_in("out", &a, 9, 9, 9);
    ck_assert_int_eq(program_wait(program_start("cmp a copy || exit", "--version")).status, 0);
    matrix_free(&a);
}
END_TEST

static bool has_mapped(pid_t pid, const char *ending)
{
    char line[1024];
    sprintf(line, "/proc/%d/maps", (int)pid);
    FILE *maps = fopen(line, "r");
    ck_assert_ptr_nonnull(maps);
    bool found = false;
    while (!found && fgets(line, sizeof line, maps))
        found = strstr(line, ending);
    fclose(maps);
    return found;
}

/* A sparse batch of zeros that takes minutes to solve. */
static void save_larger_than_memory(const char *path)
{
    enum { SIDE = 1024 };
    const int64_t each = (int64_t)sizeof(double) * SIDE * SIDE;
    const int64_t batch = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / each + 100;
    FILE *file = fopen(path, "wb");
    ck_assert(file && npy_write_header(file, &(npy_array){RESLA_F64, 3, {batch, SIDE, SIDE}}));
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_int_eq(truncate(path, NPY_HEADER_BYTES + batch * each), 0);
}

typedef struct terminal {
    int master;
    pid_t pid;
    char text[16384];
} terminal;

/* With standard error on a terminal. */
static void terminal_start(terminal *t, const char *arguments)
{
    *t = (terminal){.master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    ck_assert(t->master >= 0 && grantpt(t->master) == 0 && unlockpt(t->master) == 0);
    char redirected[256];
    snprintf(redirected, sizeof redirected, "%s 2>%s", arguments, ptsname(t->master));
    t->pid = program_start("", redirected);
}

/* Until `awaited` has come, or with NULL until the program has gone. */
static void terminal_read(terminal *t, const char *awaited)
{
    while (!awaited || !strstr(t->text, awaited)) {
        const size_t used = strlen(t->text);
        if (read(t->master, t->text + used, sizeof t->text - 1 - used) <= 0)
            break;
    }
}

/* Returns what was printed after the bar was erased. */
static const char *terminal_finish(terminal *t, int status)
{
    terminal_read(t, NULL);
    close(t->master);
    ck_assert_int_eq(program_wait(t->pid).status, status);
    const char *first = t->text + 1, *last = strrchr(t->text, '%');
    const size_t width = strcspn(first, "\r");
    ck_assert_msg(last && last[1] == '\r' && strspn(last + 2, " ") == width && last[2 + width] == '\r',
                  "the bar was not erased: %s", t->text);
    return last + 3 + width;
}

START_TEST(a_terminal_gets_a_bar_that_rises_and_is_erased)
{
    resla_matrix a = sample(RESLA_F64, 8, 8, 100000);
    save("a", &a);
    matrix_free(&a);
    terminal t;
    terminal_start(&t, "svd a --backend host --values-only");
    ck_assert_str_eq(terminal_finish(&t, 0), "");
    int frames = 0;
    long percent = -1;
    for (const char *at = t.text; (at = strchr(at + 1, ']')); frames++) {
        ck_assert_int_gt(strtol(at + 1, NULL, 10), percent);
        percent = strtol(at + 1, NULL, 10);
    }
    ck_assert_int_eq(percent, 100);
    ck_assert_int_gt(frames, 1);
    ck_assert_ptr_null(strstr(read_text("stdout"), "solving"));
}
END_TEST

START_TEST(a_file_larger_than_memory_is_mapped_and_can_be_abandoned)
{
    save_larger_than_memory("huge.npy");
    terminal t;
    terminal_start(&t, "svd huge.npy --backend host --values-only --out new/folder");
    terminal_read(&t, "0%");
    ASSERT_CONTAINS(t.text, "solving [");
    ck_assert(has_mapped(t.pid, "/huge.npy\n") && has_mapped(t.pid, "/s.npy\n"));
    if (_i == 0) {
        ck_assert_int_eq(kill(t.pid, SIGINT), 0);
        ck_assert_str_eq(terminal_finish(&t, -SIGINT), "");
    } else {
        ck_assert_int_eq(truncate("huge.npy", 0), 0);
        const char *message = terminal_finish(&t, 1);
        ASSERT_CONTAINS(message, "resla: a file that is in use has shrunk");
    }
    ck_assert_str_eq(listing("."), "huge.npy stderr stdout ");
}
END_TEST

TCase *large_tests(void)
{
    TCase *tests = tcase_create("large");
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, mapped_or_not_the_input_is_solved_and_unchanged, 0, LENGTH(sources));
    tcase_add_test(tests, a_terminal_gets_a_bar_that_rises_and_is_erased);
    tcase_add_loop_test(tests, a_file_larger_than_memory_is_mapped_and_can_be_abandoned, 0, 2);
    return tests;
}
