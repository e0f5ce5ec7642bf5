#include "api/cli/interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGBUS};
enum { ENDING_SIGNALS = sizeof ending_signals / sizeof *ending_signals };

static const char *program_name;
static pthread_t main_thread;
static sigset_t ending, before_hold;
static int holds;
static tidying *_Atomic tasks;

static void say(const char *text)
{
    const ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

/* A signal may come to a thread of BLAS or CUDA. Only the main one knows when tidying is safe. */
static void end_program(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        const int error = errno;
        pthread_kill(main_thread, number);
        errno = error;
        return;
    }
    for (const tidying *task = tasks; task; task = task->next)
        task->run(task->data);
    if (number == SIGBUS) {
        say(program_name);
        say(": a file that is in use has shrunk, or its disk has failed\n");
        _exit(EXIT_FAILURE);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void interrupt_catch(const char *program)
{
    program_name = program;
    main_thread = pthread_self();
    sigemptyset(&ending);
    for (int i = 0; i < ENDING_SIGNALS; i++)
        sigaddset(&ending, ending_signals[i]);
    const struct sigaction action = {.sa_handler = end_program, .sa_mask = ending, .sa_flags = SA_RESTART};
    for (int i = 0; i < ENDING_SIGNALS; i++) {
        struct sigaction old;
        sigaction(ending_signals[i], NULL, &old);
        if (old.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
    /* A write beyond ulimit -f then fails like one to a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

void interrupt_add(tidying *task)
{
    task->next = tasks;
    tasks = task;
}

void interrupt_remove(const tidying *task)
{
    tasks = task->next;
}

void interrupt_hold(void)
{
    if (holds++ == 0)
        pthread_sigmask(SIG_BLOCK, &ending, &before_hold);
}

void interrupt_release(void)
{
    if (--holds == 0)
        pthread_sigmask(SIG_SETMASK, &before_hold, NULL);
}
