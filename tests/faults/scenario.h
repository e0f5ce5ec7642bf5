/* Uses of the library that allocate in different places. */
#ifndef RESLA_TESTS_FAULTS_SCENARIO_H
#define RESLA_TESTS_FAULTS_SCENARIO_H

#include "tests/harness/call.h"
#include "tests/harness/factor_call.h"
#include "tests/harness/linalg_call.h"
#include "tests/harness/signal_call.h"

enum { LIST_ENTRIES = 3 };

typedef struct scenario {
    const struct recipe *recipe;
    int entries; /* of an SVD, or none */
    problem problems[LIST_ENTRIES];
    call calls[LIST_ENTRIES];
    signal_call signal; /* these three are zeroed unless it is theirs */
    linalg_call linalg;
    factor_call factor;
    const char *label;
} scenario;

/* On this back end. */
int scenario_count(void);

/* Its operands outlive `context`. */
scenario *scenario_new(int number);
void scenario_free(scenario *s);

/* For the context that is to run it. */
resla_options scenario_options(const scenario *s);

/* Runs it to the end on `context`, and leaves no explicit plan. Returns the first failure. */
resla_status scenario_run(scenario *s);

/* Both leave the operands ready for another run. */
void scenario_verify(scenario *s, resla_status status);
void scenario_verify_input(scenario *s);

#endif
