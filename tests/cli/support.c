#define _GNU_SOURCE
#include "tests/cli/support.h"

#include <dirent.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *open_pipe(const void *bytes, size_t size)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], bytes, size), size);
    close(ends[1]);
    return fdopen(ends[0], "rb");
}

bool read_bytes(const void *bytes, size_t size, bool piped, input *in, failure *why)
{
    FILE *stream = piped ? open_pipe(bytes, size) : fmemopen((void *)bytes, size, "rb");
    ck_assert_ptr_nonnull(stream);
    const bool sound = input_read_header(in, stream, &(table_options){0}, why) && input_read_entries(in, why);
    input_end(in);
    fclose(stream);
    return sound;
}

static char scratch[PATH_MAX];

void enter_scratch(void)
{
    strcpy(scratch, P_tmpdir "/resla-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(scratch));
    ck_assert_int_eq(chdir(scratch), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void leave_scratch(void)
{
    ck_assert_int_eq(chdir("/"), 0);
    ck_assert_int_eq(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
}

const char *read_text(const char *path)
{
    static char text[4096];
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

const char *listing(const char *folder)
{
    static char names[4096];
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    ck_assert_msg(count >= 0, "cannot list %s", folder);
    names[0] = '\0';
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s ", name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

const char *program_command = "\"$0\"/resla";

pid_t program_start(const char *setup, const char *arguments)
{
    char self[PATH_MAX], script[1024];
    ck_assert_ptr_nonnull(realpath("/proc/self/exe", self));
    snprintf(script, sizeof script, "%s\nexec >stdout 2>stderr %s %s", setup, program_command, arguments);
    const char *folder = dirname(self);
    const pid_t pid = fork();
    if (pid == 0) {
        /* Background jobs start with SIGINT ignored, and the program would respect that. */
        signal(SIGINT, SIG_DFL);
        execl("/bin/sh", "sh", "-c", script, folder, (char *)NULL);
        _exit(127);
    }
    ck_assert_int_gt(pid, 0);
    return pid;
}

outcome program_wait(pid_t pid)
{
    int status = 0;
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    outcome result = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)};
    snprintf(result.out, sizeof result.out, "%s", read_text("stdout"));
    snprintf(result.err, sizeof result.err, "%s", read_text("stderr"));
    return result;
}

outcome program_expect(const char *arguments, int status, const char *expected)
{
    const outcome result = program_wait(program_start("", arguments));
    ck_assert_msg(result.status == status, "resla %s: status %d: %s", arguments, result.status, result.err);
    ASSERT_CONTAINS(status == 0 ? result.out : result.err, expected);
    if (status == 0)
        ck_assert_str_eq(result.err, "");
    return result;
}
