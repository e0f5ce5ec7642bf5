#include "tests/prof/support.h"

#include <stdio.h>

#define RESULT "==7== Profiling result:\n"
#define OLD_HEADER "Time(%)      Time     Calls       Avg       Min       Max  Name\n"
#define OLD_KERNEL                                                                                           \
    " 50.00%  4.0000ms         9  444.44us  400.00us  500.00us  void k<float, int=2>(float*, int)\n"
#define OLD_UP " 30.00%  2.4000ms         5  480.00us  1.0000us  2.0000ms  [CUDA memcpy HtoD]\n"
#define OLD_DOWN " 20.00%  1.6000ms         2  800.00us  700.00us  900.00us  [CUDA memcpy DtoH]\n"
#define OLD_CALLS OLD_HEADER "100.00%  9.0000ms         7  1.2857ms  1.0000us  5.0000ms  cudaMemcpy\n"
#define OLD RESULT OLD_HEADER OLD_KERNEL OLD_UP OLD_DOWN "\n==7== API calls:\n" OLD_CALLS

#define NEW_HEADER "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name\n"
#define NEW_CALLS "      API calls:  100.00%  9.0000ms         7  1.2857ms  1.0000us  5.0000ms  cudaMemcpy\n"
#define NEW_TABLE NEW_HEADER " GPU activities:  " OLD_UP "    " OLD_KERNEL "    " OLD_DOWN NEW_CALLS

#define CSV_HEADER                                                                                           \
    "\"Type\",\"Time(%)\",\"Time\",\"Calls\",\"Avg\",\"Min\",\"Max\",\"Name\"\n,%,ms,,us,us,us,\n"
#define CSV_ROWS                                                                                             \
    "\"GPU activities\",50.0,4.0,9,1,1,1,\"void k<float, int=2>(float*, int)\"\n"                            \
    "\"GPU activities\",30.0,2.4,5,1,1,1,\"[CUDA memcpy HtoD]\"\n"
#define CSV RESULT CSV_HEADER CSV_ROWS "\"GPU activities\",20.0,1.6,2,1,1,1,\"[CUDA memcpy DtoH]\"\n"

#define NSYS_HEADER                                                                                          \
    "Time (%),Total Time (ns),Count,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Operation\n"
#define NSYS_UP "70.0,700,5,140.0,140.0,140,140,0.0,[CUDA memcpy Host-to-Device]\n"
#define NSYS NSYS_HEADER NSYS_UP "30.0,300,2,150.0,150.0,150,150,0.0,[CUDA memcpy Device-to-Host]\n"
#define NSYS_SIZES                                                                                           \
    "Total (MB),Count,Avg (MB),Operation\n1.0,5,0.2,[CUDA memcpy Host-to-Device]\n"                          \
    "0.2,2,0.1,[CUDA memcpy Device-to-Host]\n"
#define NSYS_KERNELS "Time (%),Total Time (ns),Instances,Name\n100.0,5,9,\"k(int, int)\"\n"
#define NSYS_SUM_HEADER "Time (%),Total Time (ns),Instances,Category,Operation\n"
#define NSYS_SUM_UP "50.0,500,5,MEMORY_OPER,[CUDA memcpy Host-to-Device]\n"
#define NSYS_SUM_DOWN "20.0,200,2,MEMORY_OPER,[CUDA memcpy Device-to-Host]\n"
#define NSYS_GPU_SUM NSYS_SUM_HEADER NSYS_SUM_UP "30.0,300,9,CUDA_KERNEL,k\n" NSYS_SUM_DOWN
#define NSYS_API_GPU_SUM NSYS_SUM_HEADER NSYS_SUM_UP "30.0,300,7,CUDA_API,cudaMemcpy\n" NSYS_SUM_DOWN
#define NSYS_SKIPPED(what)                                                                                   \
    "Processing [r.sqlite] with [report.py]...\nSKIPPED: r.sqlite does not contain " what " data.\n"

static const struct {
    const char *text;
    int htod, dtoh;
} sound[] = {
    {OLD, 5, 2},
    {RESULT NEW_TABLE, 5, 2},
    {CSV, 5, 2},
    {NSYS, 5, 2},
    {OLD_HEADER OLD_KERNEL OLD_UP OLD_DOWN OLD_CALLS, 5, 2},
    {"\"Time(%)\",\"Time\",\"Calls\",\"Name\"\n%,ms,,\n100.0,1.0,4,\"[CUDA memcpy DtoH]\"\n", 0, 4},
    {"Time(%),Total Time (ns),Operations,Operation\n100.0,1,\"1,234\",[CUDA memcpy HtoD]\n", 1234, 0},
    {"Time (%);Count;Operation\n70,0;5;[CUDA memcpy HtoD]\n30,0;2;[CUDA memcpy DtoH]\n", 5, 2},
    {NSYS_HEADER "100.0,9,4,1,1,1,1,0,\033[31m[CUDA memcpy HtoD]\033[0m\n", 4, 0},
    {OLD OLD, 10, 4},
    {CSV RESULT NEW_TABLE, 10, 4},
    {NSYS_KERNELS "\n" NSYS "\n" NSYS_SIZES NSYS_KERNELS, 5, 2},
    {NSYS_API_GPU_SUM, 5, 2},
    {NSYS_GPU_SUM "\n" NSYS_API_GPU_SUM, 5, 2},
    {NSYS_API_GPU_SUM NSYS_GPU_SUM NSYS, 5, 2},
    {NSYS_GPU_SUM NSYS_API_GPU_SUM NSYS_GPU_SUM NSYS_API_GPU_SUM, 10, 4},
    {RESULT NEW_TABLE "==7== NVTX result:\n" NEW_TABLE, 5, 2},
    {"a == b\nsaw 9 [CUDA memcpy HtoD]\nCalls Name\nno newline" OLD
     "50% done\n3 [CUDA memcpy DtoH] expected\n42",
     5, 2},
    {NSYS "1,2,3\n\"unclosed\n100", 5, 2},
    {RESULT OLD_HEADER OLD_KERNEL "progress: 10%\n" OLD_UP OLD_DOWN, 5, 2},
    {RESULT OLD_HEADER OLD_KERNEL OLD_UP "==7== API calls:\n" OLD_CALLS, 5, 0},
    {RESULT "No kernels were profiled.\n" NEW_HEADER NEW_CALLS, 0, 0},
    {RESULT "No kernels were profiled.\n\n==7== API calls:\n" OLD_CALLS, 0, 0},
    {"solving, again... " NEW_TABLE, 5, 2},
    {"solving..." OLD_HEADER OLD_KERNEL OLD_UP OLD_DOWN, 5, 2},
    {"solving... Time(%) Calls Name\n100% 4 [CUDA memcpy DtoH]\n", 0, 4},
    {"Calls Time(%) Name\n4 100% [CUDA memcpy DtoH]\n", 0, 4},
    {"=== Error: 3.2e-07 ===\n" OLD "========== Warning: 3 frames dropped ==========\n", 5, 2},
    {RESULT OLD_HEADER "100.00% 1ms 1 1ms 1ms 1ms cumsum\n", 0, 0},
    {"a,b,c" NSYS, 5, 2},
    {NSYS_HEADER "69.0,7,5,1,1,1,1,0,[CUDA memcpy HtoD]\n30.0,3,2,1,1,1,1,0,[CUDA memset]\n", 5, 0},
    {NSYS_HEADER "100.0,9,9,1,1,1,1,0,[CUDA memcpy Device-to-Device]\n", 0, 0},
    {NSYS_SKIPPED("GPU memory"), 0, 0},
    {NSYS_KERNELS NSYS_SKIPPED("GPU memory") NSYS_SKIPPED("GPU memory"), 0, 0},
    {NSYS_SKIPPED("NV Tools Extension (NVTX)") NSYS_SKIPPED("GPU memory") NSYS, 5, 2},
    {NSYS_SKIPPED("CUDA kernel") NSYS, 5, 2},
};

/* How the same report may have been saved. */
static const char *const filters[] = {"cat",
                                      "sed 's/$/\\r/'",
                                      "tr '\\n' '\\r'",
                                      "(printf '\\357\\273\\277'; cat)",
                                      "iconv -t UTF-16",
                                      "sed 's/ /\302\240/g'",
                                      "sed 's/^/  /; s/$/ /; G'"};

START_TEST(sound_reports_are_counted)
{
    const int report = _i / LENGTH(filters);
    char script[256];
    snprintf(script, sizeof script,
             "expect %d %d; printf %%s \"$1\" | %s >r; resla-prof check r --expect e --exact",
             sound[report].htod, sound[report].dtoh, filters[_i % LENGTH(filters)]);
    assert_script(script, sound[report].text, 0, "e is met");
}
END_TEST

static const struct {
    const char *text, *reason;
} unsound[] = {
    {"", "empty"},
    {"\n\nhello\n", "no summary"},
    {"==7== Warning: no profile data collected.\n", "no summary"},
    {RESULT, "no summary"},
    {NSYS_HEADER, "no summary"},
    {NSYS_KERNELS, "no summary"},
    {NSYS_SKIPPED("CUDA kernel"), "no summary"},
    {NSYS_SKIPPED("CUDA kernel") NSYS_SKIPPED("GPU memory"), "may not have traced"},
    {NSYS_SKIPPED("GPU memory") NSYS_SKIPPED("CUDA trace"), "may not have traced"},
    {OLD_CALLS, "no summary"},
    {"==7== API calls:\n" OLD_CALLS, "no summary"},
    {NEW_HEADER NEW_CALLS, "no summary"},
    {"Calls Name\n3 alice\n", "no summary"},
    {"Start Duration Size Name\n1ms 1us 4B [CUDA memcpy HtoD]\n", "no summary"},
    {RESULT NEW_HEADER, "no rows"},
    {RESULT OLD_HEADER OLD_KERNEL, "truncated"},
    {RESULT OLD_HEADER OLD_KERNEL OLD_UP " 20.00%  1.6000ms  2  1us  1us  1us  [CUDA memcpy Dt", "truncated"},
    {RESULT OLD_HEADER OLD_UP OLD_DOWN " 10.00%  1.6", "truncated"},
    {RESULT CSV_HEADER CSV_ROWS, "truncated"},
    {RESULT OLD_HEADER OLD_KERNEL OLD_UP "19.97% 1ms 1 1ms 1ms 1ms k\n", "truncated"},
    {RESULT OLD_HEADER "60.00% 1ms 1 1ms 1ms 1ms cumsum\n" OLD_UP, "truncated"},
    {"Total (MB),Count,Operation\n1.0,5,[CUDA memcpy HtoD]\n0.5,300", "within a row"},
    {NSYS_HEADER NSYS_UP, "truncated"},
    {NSYS_HEADER "99.1,9,9,1,1,1,1,0,[CUDA memset]\n", "truncated"},
    {RESULT "No kernels were profiled.\nNo API activities were profiled.\n", "no summary"},
    {"==7== Warning: ERR_NVGPUCTRPERM - no permission\n" OLD, "no permission"},
    {OLD "======== Error: Application received signal 139\n", "signal 139"},
    {OLD RESULT, "truncated"},
    {RESULT OLD, "truncated"},
    {"==resla-prof== Profiling result: 1 process\n" NEW_TABLE, "truncated"},
    {NSYS_HEADER "100.0,1,-5,1,1,1,1,0,[CUDA memcpy HtoD]\n", "does not fit"},
    {NSYS_HEADER "100.0,1,99999999999999999999,1,1,1,1,0,[CUDA memcpy HtoD]\n", "does not fit"},
    {OLD "==resla-prof== unavailable: CUPTI dropped 3 records\n", "dropped 3"},
    {"==7== Warning: Some profiling data are not recorded.\n" OLD, "not recorded"},
    {"==7== Warning: \033[2J3 records were dropped\n" OLD, "Warning: ?[2J3 records"},
};

START_TEST(unsound_reports_are_not_zero)
{
    assert_script("expect 99 99; printf %s \"$1\" >r; resla-prof check r --expect e", unsound[_i].text, 2,
                  unsound[_i].reason);
}
END_TEST

/* The last filter adds lines. */
START_TEST(a_refusal_names_its_line)
{
    char script[256];
    snprintf(script, sizeof script, "expect 9 9; printf %%s \"$1\" | %s >r; resla-prof check r --expect e",
             filters[_i]);
    assert_script(script, RESULT "\n" OLD_HEADER OLD_KERNEL, 2, "r:4: the table is truncated");
}
END_TEST

/* These rows add up to over 2^63, where the excess would turn negative. */
START_TEST(a_huge_sum_does_not_meet_a_bound)
{
    assert_script(
        "expect 0 0; (echo Count,Operation; yes \"$1\" | head -n 10000) >r; resla-prof check r --expect e",
        "999999999999999,[CUDA memcpy DtoH]", 2, "r:3: the copies add up to more");
}
END_TEST

START_TEST(an_expectation_may_be_cut_down)
{
    assert_script("printf %s \"$1\" >r; head -n 2 r >e; resla-prof check r --expect e", NSYS, 1,
                  "HtoD                 5            5           +0  ok\n"
                  "DtoH                 0            2           +2  too many\n");
}
END_TEST

START_TEST(a_report_serves_as_its_own_expectation)
{
    assert_script("printf %s \"$1\" >r; resla-prof check r --expect r --exact", sound[_i].text, 0,
                  "r is met");
}
END_TEST

START_TEST(an_expectation_may_name_copies_that_are_not_compared)
{
    assert_script("printf %s \"$1\" >r; expect 5 2; printf '9 [CUDA %s]\\n' memset 'memcpy DtoD' 'memcpy "
                  "HtoA' 'memcpy Peer-to-Peer' "
                  "'Unified Memory memcpy DtoH' 'memcpy Unified Host-to-Device' >>e; resla-prof check r "
                  "--expect e --exact",
                  NSYS, 0, "e is met");
}
END_TEST

#define UPLOADS "Calls Name\n5 [CUDA memcpy HtoD]\n"

static const char *const slips[] = {UPLOADS "2 DtoH\n",
                                    UPLOADS "2 [CUDA memcpy D2H]\n",
                                    UPLOADS "2 CUDA memcpy DtoH\n",
                                    UPLOADS "2 downloads\n",
                                    UPLOADS "2\n",
                                    UPLOADS "[CUDA memcpy DtoH] 2\n",
                                    UPLOADS "two [CUDA memcpy DtoH]\n",
                                    UPLOADS "DtoH: 2\n",
                                    "Calls Name\n\n2 cudaMemcpy\n5 [CUDA memcpy HtoD]\n",
                                    "Count,Operation\n5,[CUDA memcpy HtoD]\n2,DtoH\n",
                                    NSYS_HEADER NSYS_UP "30.0,3,2,1,1,1,1,0,[CUDA memcpy Device-Host]\n"};

START_TEST(a_slip_in_an_expectation_is_not_zero)
{
    assert_script("expect 5 0; printf %s \"$1\" >slip; resla-prof check e --expect slip", slips[_i], 2,
                  "slip:3: this row names no known copy");
}
END_TEST

TCase *reader_tests(void)
{
    TCase *tests = tcase_create("reader");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, sound_reports_are_counted, 0, LENGTH(sound) * LENGTH(filters));
    tcase_add_loop_test(tests, unsound_reports_are_not_zero, 0, LENGTH(unsound));
    tcase_add_loop_test(tests, a_refusal_names_its_line, 0, LENGTH(filters) - 1);
    tcase_add_test(tests, a_huge_sum_does_not_meet_a_bound);
    tcase_add_test(tests, an_expectation_may_be_cut_down);
    tcase_add_loop_test(tests, a_report_serves_as_its_own_expectation, 0, LENGTH(sound));
    tcase_add_test(tests, an_expectation_may_name_copies_that_are_not_compared);
    tcase_add_loop_test(tests, a_slip_in_an_expectation_is_not_zero, 0, LENGTH(slips));
    return tests;
}
