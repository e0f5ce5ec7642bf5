/* Where the operands lie makes no difference to the result. */
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <sys/mman.h>

static const shape sizes[] = {{7, 5}, {5, 19}, {70, 35}};

static problem new_problem(int i)
{
    return problem_new(dtype_of(i), sizes[i / DTYPES], 3, mixed_families());
}

START_TEST(arrangements)
{
    problem p = new_problem(_i);
    for (arrangement how = ROW_MAJOR; how < ARRANGEMENTS; how++) {
        const arrangement same = how == REVERSED ? COLUMN_MAJOR : how, other = (how + 2) % REVERSED;
        solve_with_every_method(
            &p, (call_spec){.input = how, .output = same, .job = how % 2 ? JOB_THIN : JOB_FULL});
        solve_and_verify(&p, (call_spec){.input = how, .output = other, .job = JOB_LEADING});
        solve_and_verify(&p, (call_spec){.input = how, .output = same, .job = JOB_FULL, .on_host = HOST_ALL});
    }
    problem_free(&p);
}
END_TEST

START_TEST(one_tall_row_major_matrix)
{
    problem p =
        problem_of(dtype_of(_i), _i < DTYPES ? (shape){1500, 20} : (shape){20, 1500}, only(&graded_family));
    solve_with_every_method(&p, (call_spec){.input = ROW_MAJOR, .output = PADDED_ROWS});
    problem_free(&p);
}
END_TEST

static resla_matrix with_stride(resla_matrix v, int which, int64_t stride)
{
    int64_t *strides[] = {&v.row_stride, &v.col_stride, &v.batch_stride};
    *strides[which] = stride;
    return v;
}

/* One row, column or matrix stands for all of them. */
START_TEST(zero_strides)
{
    const int which = _i / DTYPES;
    problem stored = problem_new(dtype_of(_i), (shape){40, 6}, 3, only(&normal_family));
    problem seen = problem_new(dtype_of(_i), (shape){40, 6}, 3, only(&normal_family));
    const resla_matrix repeated = with_stride(stored.a, which, 0);
    matrix_assign(&seen.a, &repeated, 1);
    for (int i = 0; i < 2 * method_count(); i++) {
        call c =
            call_new(&stored, (call_spec){.method = method_name(i / 2), .on_host = i % 2 ? HOST_ALL : 0});
        c.a.view = with_stride(c.a.view, which, 0);
        if (call_finish(&c, call_compute(&c))) {
            verify_memory(&c);
            c.problem = &seen;
            for (int64_t b = 0; b < seen.a.batch; b++)
                verify_matrix(&c, b);
        }
        call_free(&c);
    }
    problem_free(&stored);
    problem_free(&seen);
}
END_TEST

/* Only the pages that hold elements are ever backed. Rows, columns and then matrices lie far apart. */
START_TEST(host_offsets_beyond_32_bits)
{
    problem p = problem_new(dtype_of(_i), (shape){2, 2}, 2, only(&normal_family));
    call c = call_new(&p, (call_spec){.on_host = HOST_ALL});
    const int64_t far = ((int64_t)1 << 32) + 64;
    const size_t size = resla_dtype_size(p.a.dtype), bytes = (size_t)(far + 64) * size;
    char *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_msg(memory != MAP_FAILED, "cannot reserve %zu bytes of addresses", bytes);
    resla_matrix *views[] = {&c.a.view, &c.u.view};
    for (size_t i = 0; i < 2; i++) {
        *views[i] = with_stride(*views[i], _i / DTYPES, far);
        views[i]->data = memory + 16 * i * size;
    }
    matrix_assign(&c.a.view, &p.a, 1);
    const resla_status status = call_compute(&c);
    matrix_assign(&c.u.mirror, &c.u.view, 1);
    verify_outcome(&c, status);
    munmap(memory, bytes);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(host_and_device_operands)
{
    problem p = problem_new(dtype_of(_i), _i % 2 ? (shape){9, 6} : (shape){6, 270}, 2, mixed_families());
    solve_and_verify(&p,
                     (call_spec){.on_host = (unsigned)_i, .output = _i % 3 ? COLUMN_MAJOR : PADDED_COLUMNS});
    solve_and_verify(&p, (call_spec){.on_host = (unsigned)_i, .without_info = true});
    problem_free(&p);
}
END_TEST

/* Nothing waits between the call and the reading. */
START_TEST(host_results_are_complete_on_return)
{
    problem p = problem_of(dtype_of(_i), (shape){400, 40}, mixed_families());
    call c = call_new(&p, (call_spec){.on_host = _i % 2 ? HOST_ALL : HOST_ALL - HOST_A});
    if (EXPECT_STATUS(c.label, call_compute(&c), RESLA_OK))
        verify(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* Another problem in between leaves its own remains in the workspace. */
START_TEST(same_bits_every_time)
{
    const shape size = _i < DTYPES ? (shape){20, 13} : (shape){3000, 66};
    problem p = problem_new(dtype_of(_i), size, _i < DTYPES ? 50 : 2, mixed_families());
    problem other = problem_of(dtype_of(_i + 1), (shape){50, 40}, only(&ramp_family));
    for (int i = 0; i < method_count(); i++) {
        const call_spec spec = {.method = method_name(i)};
        call first = call_new(&p, spec), second = call_new(&p, spec);
        call_finish(&first, call_compute(&first));
        solve_and_verify(&other, spec);
        call_finish(&second, call_compute(&second));
        EXPECT(call_same_bits(&first, &second), "%s: two runs differ", first.label);
        call_free(&first);
        call_free(&second);
    }
    problem_free(&p);
    problem_free(&other);
}
END_TEST

START_TEST(overwriting_allowed)
{
    problem p = new_problem(_i);
    for (int i = 0; i < method_count(); i++) {
        call c = call_new(&p, (call_spec){.method = method_name(i), .input = PADDED_COLUMNS});
        c.options.flags = SVD_OVERWRITE_INPUT;
        verify_outcome(&c, call_compute(&c));
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

/* C and NumPy align a complex number only as its parts. The shift stays within the operands' margins. */
START_TEST(complex_data_aligned_as_real)
{
    problem p = problem_new(_i % 2 ? RESLA_C64 : RESLA_C128, sizes[_i / 2], 3, mixed_families());
    const size_t half = resla_dtype_size(p.a.dtype) / 2;
    for (int i = 0; i < method_count(); i++) {
        call c = call_new(
            &p, (call_spec){method_name(i), JOB_FULL, .input = PADDED_COLUMNS, .output = PADDED_COLUMNS});
        operand *shifted[] = {&c.a, &c.u, &c.vh};
        for (int j = 0; j < COUNT(shifted); j++) {
            shifted[j]->view.data = (char *)shifted[j]->view.data + half;
            shifted[j]->mirror.data = (char *)shifted[j]->mirror.data + half;
        }
        operand_clear(&c.a);
        call_load(&c, &p);
        verify_outcome(&c, call_compute(&c));
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

void add_layout_tests(Suite *suite)
{
    add_test(suite, arrangements, SCALED(DTYPES * COUNT(sizes), 8));
    add_test(suite, one_tall_row_major_matrix, SCALED(2 * DTYPES, 4));
    add_test(suite, zero_strides, 3 * DTYPES);
    add_test(suite, host_offsets_beyond_32_bits, 3 * DTYPES);
    add_test(suite, host_and_device_operands, HOST_ALL + 1);
    add_test(suite, host_results_are_complete_on_return, DTYPES);
    add_test(suite, same_bits_every_time, SCALED(2 * DTYPES, 1));
    add_test(suite, overwriting_allowed, DTYPES * COUNT(sizes));
    add_test(suite, complex_data_aligned_as_real, 2 * COUNT(sizes));
}
