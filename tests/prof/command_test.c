#include "tests/prof/support.h"

#include <signal.h>

#define CHECK                                                                                                \
    "printf 'Time(%%) Calls Name\\n60%% 5 [CUDA memcpy HtoD]\\n40%% 2 [CUDA memcpy DtoH]\\n' >r; "           \
    "resla-prof check "
#define MOCK "-- mock-program init "
#define PROFILE "resla-prof " MOCK
#define JUDGED "resla-prof --expect e " MOCK
#define KEEPS_OLD(run) "echo old >o; resla-prof --output o " run "; s=$?; [ \"$(cat o*)\" = old ] && exit $s"

static const struct {
    const char *script;
    int status;
    const char *printed;
} scripts[] = {
    {"expect 6 2;" CHECK "r --expect e", 0, "-1  ok"},
    {"expect 6 2;" CHECK "--exact --expect e r", 1, "-1  too few"},
    {"expect 5 1;" CHECK "- --expect e <r", 1, "+1  too many"},
    {CHECK "r --expect r --exact", 0, "r is met"},
    {CHECK "r --expect absent", 2, "absent: No such file"},
    {CHECK "tmp --expect r", 2, "tmp: Is a directory"},
    {": >e;" CHECK "r --expect e", 2, "e: the file is empty"},
    {CHECK "r", 2, "check takes one report"},
    {"resla-prof --expect e check r", 2, "check comes before"},
    {"resla-prof --exact -- true", 2, "--exact needs --expect"},
    {"resla-prof --", 2, "no program"},
    {"resla-prof --nonsense", 2, "usage:"},
    {"resla-prof --help", 0, "usage:"},
    {"expect 1 1; ln -s e o; resla-prof --expect e --output o -- true", 2, "would overwrite the expectation"},
    {"resla-prof --output absent/o -- true", 2, "cannot write absent/o"},
    {"resla-prof --output tmp -- true", 2, "Is a directory"},
#ifndef MOCK_CUPTI
    {"resla-prof -- true", 2, "unavailable: built without CUDA"},
#else
    /* The table. */
    {PROFILE "up=2 each", 0,
     " GPU activities:   99.85%  4.0000ms         2  2.0000ms  1.0000ms  3.0000ms            -  void "
     "sweep<float, 32>(float*, int)\n"},
    {PROFILE "up=2 each", 0, "2  2.0000us  2.0000us  2.0000us         8192  [CUDA memcpy HtoD]\n"},
    {PROFILE "each", 0, "77  [CUDA memcpy PtoP]\n"},
    {PROFILE "each", 0, "16  [CUDA memset]\n"},
    {PROFILE "each", 0, "1       0ns       0ns       0ns            -  f\n"},
    {PROFILE "each", 0, "-  cuMemAlloc\n==resla-prof== The program uses managed memory"},
    {"resla-prof --csv " MOCK "up=2", 0,
     "\n\"API calls\",100.000000,10.000,2,5.000,5.000,5.000,0,\"cudaMemcpy\"\n"},
    {PROFILE "up=100 down=100", 0, "cudaMemcpy\n==resla-prof== Many tiny copies: 100 of 100 DtoH"},
    {PROFILE "down=99", 0, "cudaMemcpy\n==resla-prof== Transfers: 0 HtoD (0 bytes), 99 DtoH (792 bytes)\n"},
    {"expect 3 200; for f in --csv ''; do resla-prof $f --output r " MOCK
     "up=3 down=200 each && resla-prof check r --expect e --exact || exit; done",
     0, ""},
    {"expect 0 0; resla-prof --output r " MOCK "&& resla-prof check r --expect e --exact", 0, "e is met"},
    {PROFILE "batch=10", 0, " 10 HtoD (80 bytes)"},
    {"MOCK_CUPTI_FAULT=old " PROFILE "batch=10", 0, " 1 HtoD (80 bytes)"},
    {PROFILE "down=2000000 megabytes=32", 0, " 2000000 DtoH (16000000 bytes)"},

    /* Processes. */
    {"resla-prof -- sh -c 'cd /; mock-program init up=1 & mock-program init up=2 down=1; wait'", 0,
     "3 HtoD (12288 bytes), 1 DtoH"},
    {PROFILE "init up=1 fork up=1", 0, " 2 HtoD"},
    {"resla-prof -- sh -c 'mock-program init up=1; (sleep 0.2; mock-program init up=2) &'", 0, " 3 HtoD"},
    {"expect 1 0; resla-prof --expect e -- sh -c 'mock-program init up=1; sleep 0.2 &'", 0, "e is met"},
    {"resla-prof -- sh -c '(exit 3 &); sleep 0.2; mock-program init up=1 exit=4'", 4, " 1 HtoD"},
    {"expect 1 0; mkfifo f; cat f & exec " JUDGED "up=1 2>f", 0, "e is met"},
    {"mkfifo f; cat f & exec resla-prof -- sh -c 'kill $0; exec sleep 30' $$ 2>f", -SIGTERM,
     "never initialised"},
    {"resla-prof -- sh -c 'cd $RESLA_PROF_SPOOL; stat -c %a .. .'", 0, "711\n733\n"},
    {PROFILE "up=1 reset up=1", 0, " 2 HtoD"},
    {PROFILE "down-at-exit", 0, " 1 DtoH"},
    {"expect 1 0; resla-prof --expect e --exact " MOCK "subscribe up=1", 0, "refused"},
    {"echo in | resla-prof sh -c 'cat; mock-program init' 2>/dev/null | tr '\\n' .; ls tmp; echo end", 0,
     "in.end"},
    {"mkdir -p 'a b/bin' 'a b/lib'; cp \"$bin/resla-prof\" a*/bin; ln -s a*/bin/resla-prof p; ./p -- true; "
     "cp \"$bin\"/../lib/libresla-inject.so a*/lib; ./p " MOCK "up=1 2>&1 | tail -n 1",
     0, "a b/lib/libresla-inject.so: No such file or directory\n==resla-prof== Transfers: 1 HtoD"},

    /* Statuses. */
    {"expect 1 1;" JUDGED "up=1", 0, "e is met"},
    {"expect 1 1;" JUDGED "down=2", 1, "+1  too many"},
    {"expect 1 1;" JUDGED "up=1 exit=7", 7, " 1 HtoD"},
    {"expect 1 1; exec " JUDGED "kill=9", -SIGKILL, "not flushed"},
    {"exec resla-prof -- sh -c 'kill $PPID; exec sleep 30'", -SIGTERM, "never initialised"},
    {"resla-prof -- sh -c 'trap \"kill \\$!; exit 9\" TERM; sleep 30 & kill $PPID; wait'", 9, ""},
    {"resla-prof -- ./absent", 127, "cannot run ./absent"},
    {"resla-prof -- true", 0, "unavailable: the program never initialised CUDA"},
    {"resla-prof --expect absent -- sh -c 'exit 5'", 2, "absent"},

    /* Never zero. */
    {"expect 9 9; resla-prof --expect e -- true", 2, "never initialised"},
    {"expect 9 9;" JUDGED "up=1 drop=3", 2, "CUPTI dropped 3 records"},
    {"expect 9 9;" JUDGED "up=1 _exit", 2, "not flushed"},
    {"expect 9 9;" JUDGED "up=1 divert up=1", 2, "2 of 2 copies and launches have no record"},
    {"expect 9 9; resla-prof --expect e -- mock-program down-at-exit init", 2, "cudaMemcpy while exiting"},
    {"expect 9 9; resla-prof --expect e -- sh -c 'mock-program init _exit; mock-program init'", 2,
     "not flushed"},
    {"expect 9 9; resla-prof --expect e -- sh -c 'mock-program init; mock-program init-starved up=99'; s=$?; "
     "rmdir tmp && exit $s",
     2, "could not open a file"},
    {"expect 9 9; resla-prof --expect e -- sh -c 'mock-program init; sleep 30 & echo $! >p'; s=$?; kill "
     "$(cat p); exit $s",
     2, "a process outlived the program"},
    {"expect 9 9; resla-prof --expect e -- sh -c 'mock-program init; RESLA_PROF_SPOOL=absent mock-program "
     "init up=99'",
     2, "cannot write in"},
    {"expect 9 9; MOCK_CUPTI_FAULT=taken " JUDGED, 2, "another profiler holds CUPTI"},
    {"expect 9 9; MOCK_CUPTI_FAULT=enable " JUDGED, 2, "CUPTI_ERROR_UNKNOWN when enabling records"},
    {"expect 9 9; MOCK_CUPTI_FAULT=flush " JUDGED, 2, "when flushing"},
    {"expect 9 9; : >" MOCK_CUPTI "; LD_LIBRARY_PATH=$PWD " JUDGED, 2, "CUPTI cannot be loaded"},
    {"resla-prof -- resla-prof -- true", 2, "another profiler is in use"},

    /* --output. */
    {KEEPS_OLD(MOCK "up=1 exit=3"), 3, " 1 HtoD"},
    {KEEPS_OLD(MOCK "drop=1"), 2, "o was not written"},
    {KEEPS_OLD("-- ./absent"), 127, "o was not written"},
    {"echo old >t; chmod 640 t; ln -s t o; resla-prof --output o " MOCK "up=1; stat -c %a t; head -n 1 t", 0,
     "640\n==resla-prof== Profiling result: 1 process\n"},
    {"resla-prof --output /dev/stdout " MOCK "subscribe >o; cat o", 0, "refused\n==resla-prof== Profiling"},

    /* The library's own regions. */
    {"mock-regions begin up begin end begin up end end", 0, "[0 up, 0 bytes][1 up, 8 bytes][2 up, 16 bytes]"},
    {"mock-regions begin divert up end", 0, "[unavailable: CUPTI's records no longer arrive"},
    {"mock-regions begin up disable up end", 0, "[unavailable: CUPTI's records no longer arrive"},
    {"mock-regions begin divert begin up end", 0, "[unavailable: CUPTI's records no longer arrive"},
    {"mock-regions begin divert up end begin up end", 0, "program?][1 up, 8 bytes]"},
    {"MOCK_CUPTI_FAULT=calls mock-regions begin up end", 0, "[1 up, 8 bytes]"},
    {"MOCK_CUPTI_FAULT=flush mock-regions begin up end", 0, "[unavailable: CUPTI failed to deliver"},
    {"mock-regions begin batch up end", 0, "[11 up, 88 bytes]"},
    {"MOCK_CUPTI_FAULT=old mock-regions begin batch up end", 0, "[2 up, 88 bytes]"},
#endif
};

START_TEST(script_gives)
{
    assert_script(scripts[_i].script, "", scripts[_i].status, scripts[_i].printed);
}
END_TEST

TCase *command_tests(void)
{
    TCase *tests = tcase_create("command");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, script_gives, 0, LENGTH(scripts));
    return tests;
}
