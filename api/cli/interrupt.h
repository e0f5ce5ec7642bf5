/* Tidying up when a signal ends the program. That happens at once, even inside a long call to a library. All
 * of this is for the main thread. */
#ifndef RESLA_CLI_INTERRUPT_H
#define RESLA_CLI_INTERRUPT_H

/* Signals that were ignored stay so. `program` begins the message if a mapped file fails. */
void interrupt_catch(const char *program);

typedef struct tidying {
    void (*run)(const void *data); /* inside a signal handler */
    const void *data;
    struct tidying *next;
} tidying;

/* Tasks are removed in the opposite order. */
void interrupt_add(tidying *task);
void interrupt_remove(const tidying *task);

/* A signal between these two takes effect after the second. They nest. */
void interrupt_hold(void);
void interrupt_release(void);

#endif
