#include "api/cusolver/call.h"

#include "api/stand_in/letters.h"
#include "runtime/base/layout.h"
#include "runtime/base/view.h"

/* A residual is summed in min(MAX_PARTS, m n / PART_ENTRIES) parts, rounded up. */
enum { MAX_PARTS = 1024, PART_ENTRIES = 1024 };

static bool is_stored(char job)
{
    return job == 'S' || job == 'A';
}

static bool overwrites_a(const dn_call *call)
{
    return call->jobu == 'O' || call->jobv == 'O';
}

/* Beyond 2^56 entries, sizes in bytes could overflow. */
static bool has_sound_sizes(const dn_call *call)
{
    return call->dtype && call->m > 0 && call->n > 0 && call->batch > 0 &&
           (double)call->m * (double)call->n * (double)call->batch < 0x1p56;
}

/* Only gesvd excuses the leading dimension of a factor that is not stored. */
static bool factor_is_regular(const dn_call *call, const dn_array *factor, char job, int64_t rows)
{
    if (is_stored(job))
        return factor->data && factor->ld >= rows;
    return is_one_of(job, "NO") && factor->ld >= (call->driver == GESVD ? 1 : rows);
}

static bool strides_are_regular(const dn_call *call)
{
    return call->a.stride >= call->a.ld * call->n && call->s.stride >= call->rank &&
           (call->jobu == 'N' ||
            (call->u.stride >= call->u.ld * call->rank && call->v.stride >= call->v.ld * call->rank));
}

bool call_is_regular(const dn_call *call)
{
    if (!has_sound_sizes(call) || !call->handle || !call->a.data || !call->s.data || !call->info ||
        call->a.ld < call->m || (double)call->a.ld * (double)call->n >= 0x1p56 ||
        (call_is_jacobi(call) && !call->params))
        return false;
    if (call_is_eigh(call))
        return is_one_of(call->jobu, "NO") && is_one_of(call->jobv, "LU");
    if (!factor_is_regular(call, &call->u, call->jobu, call->m) ||
        !factor_is_regular(call, &call->v, call->jobv, call->n))
        return false;
    if (call->driver == GESVD)
        return call->m >= call->n && (call->jobu != 'O' || call->jobv != 'O');
    return call->driver != GESVDA ||
           (call->m >= call->n && call->rank >= 1 && call->rank <= call->n && strides_are_regular(call));
}

static resla_matrix view_of(const dn_call *call, const dn_array *x, resla_dtype dtype, int64_t rows,
                            int64_t cols)
{
    resla_matrix v = resla_colmajor_ld(x->data, dtype, rows, cols, x->ld, call->batch);
    if (call->driver == GESVDA)
        v.batch_stride = x->stride;
    return v;
}

dn_operands call_operands(const dn_call *call)
{
    const int64_t m = call->m, n = call->n, k = call->driver == GESVDA ? call->rank : min64(m, n);
    const dn_array values = {call->s.data, k, call->s.stride};
    dn_operands x = {.a = view_of(call, &call->a, call->dtype, m, n),
                     .s = view_of(call, &values, resla_real_dtype(call->dtype), k, 1)};
    if (call->jobu == 'O')
        x.u = x.a;
    else if (is_stored(call->jobu))
        x.u = view_of(call, &call->u, call->dtype, m, call->jobu == 'A' ? m : k);
    if (call->jobv == 'O')
        x.vh = view_block(x.a, 0, 0, n, n);
    else if (is_stored(call->jobv) && call->driver == GESVD)
        x.vh = view_of(call, &call->v, call->dtype, n, n);
    else if (is_stored(call->jobv))
        x.vh = view_transposed(view_of(call, &call->v, call->dtype, n, call->jobv == 'A' ? n : k));
    return x;
}

static dn_scratch partition(const dn_call *call, workspace_layout *room)
{
    dn_scratch at = {.parts = min64(MAX_PARTS, ceil_div(call->m * call->n, PART_ENTRIES))};
    layout_align(room);
    at.outcomes = layout_take(room, call->batch, 1, sizeof *at.outcomes);
    if (call->driver == GESVDA)
        at.sums = layout_take(room, call->batch, 1 + at.parts, sizeof *at.sums);
    else if (overwrites_a(call))
        at.factor = layout_take(room, call->batch, (call->jobu == 'O' ? call->m : call->n) * call->n,
                                resla_dtype_size(call->dtype));
    return at;
}

dn_scratch call_scratch(const dn_call *call)
{
    return partition(call, &(workspace_layout){call->work, 0});
}

size_t call_scratch_bytes(const dn_call *call)
{
    if (!has_sound_sizes(call))
        return SIZE_MAX;
    workspace_layout room = {NULL, 0};
    (void)partition(call, &room);
    return room.size;
}
