! The functions of the C headers, which describe them. Contexts, plans, streams and memory are type(c_ptr).
! An argument that may be NULL in C is optional, but for a workspace, which is c_null_ptr.
module resla_functions
    use resla_types
    implicit none

    ! <resla/types.h>
    interface
        type(resla_matrix) function resla_colmajor(data, dtype, rows, cols, batch) bind(c)
            import
            type(c_ptr), value :: data
            integer(c_int), value :: dtype
            integer(c_int64_t), value :: rows, cols, batch
        end function

        type(resla_matrix) function resla_rowmajor(data, dtype, rows, cols, batch) bind(c)
            import
            type(c_ptr), value :: data
            integer(c_int), value :: dtype
            integer(c_int64_t), value :: rows, cols, batch
        end function

        type(resla_matrix) function resla_colmajor_ld(data, dtype, rows, cols, ld, batch) bind(c)
            import
            type(c_ptr), value :: data
            integer(c_int), value :: dtype
            integer(c_int64_t), value :: rows, cols, ld, batch
        end function

        type(resla_array) function resla_array_colmajor(data, dtype, ndim, shape) bind(c)
            import
            type(c_ptr), value :: data
            integer(c_int), value :: dtype, ndim
            integer(c_int64_t), intent(in) :: shape(*)
        end function

        type(resla_array) function resla_array_of(matrices) bind(c)
            import
            type(resla_matrix), intent(in) :: matrices
        end function
    end interface

    ! <resla/context.h>
    interface
        subroutine resla_options_init_size(options, size) bind(c)
            import
            type(resla_options), intent(out) :: options
            integer(c_size_t), value :: size
        end subroutine

        integer(c_int) function resla_create(ctx, options) bind(c)
            import
            type(c_ptr), intent(out) :: ctx
            type(resla_options), intent(in), optional :: options
        end function

        subroutine resla_destroy(ctx) bind(c)
            import
            type(c_ptr), value :: ctx
        end subroutine

        integer(c_int) function resla_set_stream(ctx, stream) bind(c)
            import
            type(c_ptr), value :: ctx, stream
        end function

        integer(c_int) function resla_synchronize(ctx) bind(c)
            import
            type(c_ptr), value :: ctx
        end function

        integer(c_int) function resla_get_backend(ctx) bind(c)
            import
            type(c_ptr), value :: ctx
        end function

        integer(c_int) function resla_trim(ctx) bind(c)
            import
            type(c_ptr), value :: ctx
        end function

        integer(c_int) function resla_alloc(ctx, memory, bytes) bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: memory
            integer(c_size_t), value :: bytes
        end function

        integer(c_int) function resla_free(ctx, memory) bind(c)
            import
            type(c_ptr), value :: ctx, memory
        end function

        integer(c_int) function resla_copy(ctx, to, from, bytes) bind(c)
            import
            type(c_ptr), value :: ctx, to, from
            integer(c_size_t), value :: bytes
        end function
    end interface

    ! <resla/svd.h>
    interface
        subroutine svd_options_init_size(options, size) bind(c)
            import
            type(svd_options), intent(out) :: options
            integer(c_size_t), value :: size
        end subroutine

        integer(c_int) function svd_compute(ctx, a, u, s, vh, info, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, s
            type(resla_matrix), intent(in), optional :: u, vh
            type(svd_info), optional :: info(*)
            type(svd_options), intent(in), optional :: options
        end function

        integer(c_int) function svd_plan_create(ctx, plan, a, u, s, vh, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: plan
            type(resla_matrix), intent(in) :: a, s
            type(resla_matrix), intent(in), optional :: u, vh
            type(svd_options), intent(in), optional :: options
        end function

        integer(c_int) function svd_plan_execute(plan, a, u, s, vh, info, workspace, workspace_size) bind(c)
            import
            type(c_ptr), value :: plan, workspace
            type(resla_matrix), intent(in) :: a, s
            type(resla_matrix), intent(in), optional :: u, vh
            type(svd_info), optional :: info(*)
            integer(c_size_t), value :: workspace_size
        end function

        integer(c_size_t) function svd_plan_workspace_size(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function

        subroutine svd_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine
    end interface

    ! <resla/eigh.h>
    interface
        subroutine eigh_options_init_size(options, size) bind(c)
            import
            type(eigh_options), intent(out) :: options
            integer(c_size_t), value :: size
        end subroutine

        integer(c_int) function eigh_compute(ctx, a, w, v, info, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, w
            type(resla_matrix), intent(in), optional :: v
            type(svd_info), optional :: info(*)
            type(eigh_options), intent(in), optional :: options
        end function

        integer(c_int) function eigh_power(ctx, a, out, exponent, info, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, out
            real(c_double), value :: exponent
            type(svd_info), optional :: info(*)
            type(eigh_options), intent(in), optional :: options
        end function

        integer(c_int) function eigh_plan_create(ctx, plan, a, w, v, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: plan
            type(resla_matrix), intent(in) :: a, w
            type(resla_matrix), intent(in), optional :: v
            type(eigh_options), intent(in), optional :: options
        end function

        integer(c_int) function eigh_plan_execute(plan, a, w, v, info, workspace, workspace_size) bind(c)
            import
            type(c_ptr), value :: plan, workspace
            type(resla_matrix), intent(in) :: a, w
            type(resla_matrix), intent(in), optional :: v
            type(svd_info), optional :: info(*)
            integer(c_size_t), value :: workspace_size
        end function

        integer(c_size_t) function eigh_plan_workspace_size(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function

        subroutine eigh_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine
    end interface

    ! <resla/qr.h>
    interface
        subroutine qr_options_init_size(options, size) bind(c)
            import
            type(qr_options), intent(out) :: options
            integer(c_size_t), value :: size
        end subroutine

        integer(c_int) function qr_compute(ctx, a, q, r, info, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, r
            type(resla_matrix), intent(in), optional :: q
            type(svd_info), optional :: info(*)
            type(qr_options), intent(in), optional :: options
        end function

        integer(c_int) function qr_plan_create(ctx, plan, a, q, r, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: plan
            type(resla_matrix), intent(in) :: a, r
            type(resla_matrix), intent(in), optional :: q
            type(qr_options), intent(in), optional :: options
        end function

        integer(c_int) function qr_plan_execute(plan, a, q, r, info, workspace, workspace_size) bind(c)
            import
            type(c_ptr), value :: plan, workspace
            type(resla_matrix), intent(in) :: a, r
            type(resla_matrix), intent(in), optional :: q
            type(svd_info), optional :: info(*)
            integer(c_size_t), value :: workspace_size
        end function

        integer(c_size_t) function qr_plan_workspace_size(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function

        subroutine qr_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine
    end interface

    ! <resla/linalg.h>
    interface
        integer(c_int) function svd_lstsq(ctx, a, b, x, residuals, s, condition, info, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, b, x
            type(resla_matrix), intent(in), optional :: residuals, s, condition
            type(svd_info), optional :: info(*)
            type(svd_options), intent(in), optional :: options
        end function

        integer(c_int) function svd_pinv(ctx, a, x, condition, info, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, x
            type(resla_matrix), intent(in), optional :: condition
            type(svd_info), optional :: info(*)
            type(svd_options), intent(in), optional :: options
        end function

        integer(c_int) function svd_polar(ctx, a, q, h, info, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, q
            type(resla_matrix), intent(in), optional :: h
            type(svd_info), optional :: info(*)
            type(svd_options), intent(in), optional :: options
        end function

        integer(c_int) function svd_pca(ctx, a, mean, components, scores, variance, share, info, options) &
                bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_matrix), intent(in) :: a, variance
            type(resla_matrix), intent(in), optional :: mean, components, scores, share
            type(svd_info), optional :: info(*)
            type(svd_options), intent(in), optional :: options
        end function
    end interface

    ! <resla/fft.h>
    interface
        subroutine fft_options_init_size(options, size) bind(c)
            import
            type(fft_options), intent(out) :: options
            integer(c_size_t), value :: size
        end subroutine

        integer(c_int) function fft_compute(ctx, in, out, count, axes, direction, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_array), intent(in) :: in, out
            integer(c_int), value :: count, direction
            integer(c_int), intent(in), optional :: axes(*)
            type(fft_options), intent(in), optional :: options
        end function

        integer(c_int) function dct_compute(ctx, in, out, count, axes, type, direction, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_array), intent(in) :: in, out
            integer(c_int), value :: count, type, direction
            integer(c_int), intent(in), optional :: axes(*)
            type(fft_options), intent(in), optional :: options
        end function

        integer(c_int) function dst_compute(ctx, in, out, count, axes, type, direction, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_array), intent(in) :: in, out
            integer(c_int), value :: count, type, direction
            integer(c_int), intent(in), optional :: axes(*)
            type(fft_options), intent(in), optional :: options
        end function

        integer(c_int) function dct_plan_create(ctx, plan, in, out, count, axes, type, direction, options) &
                bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: plan
            type(resla_array), intent(in) :: in, out
            integer(c_int), value :: count, type, direction
            integer(c_int), intent(in), optional :: axes(*)
            type(fft_options), intent(in), optional :: options
        end function

        integer(c_int) function dst_plan_create(ctx, plan, in, out, count, axes, type, direction, options) &
                bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: plan
            type(resla_array), intent(in) :: in, out
            integer(c_int), value :: count, type, direction
            integer(c_int), intent(in), optional :: axes(*)
            type(fft_options), intent(in), optional :: options
        end function

        integer(c_int) function fft_plan_create(ctx, plan, in, out, count, axes, direction, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: plan
            type(resla_array), intent(in) :: in, out
            integer(c_int), value :: count, direction
            integer(c_int), intent(in), optional :: axes(*)
            type(fft_options), intent(in), optional :: options
        end function

        integer(c_int) function fft_plan_execute(plan, in, out, workspace, workspace_size) bind(c)
            import
            type(c_ptr), value :: plan, workspace
            type(resla_array), intent(in) :: in, out
            integer(c_size_t), value :: workspace_size
        end function

        integer(c_size_t) function fft_plan_workspace_size(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function

        subroutine fft_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine
    end interface

    ! <resla/conv.h>
    interface
        subroutine conv_options_init_size(options, size) bind(c)
            import
            type(conv_options), intent(out) :: options
            integer(c_size_t), value :: size
        end subroutine

        integer(c_int) function conv_compute(ctx, in, filter, out, count, axes, mode, options) bind(c)
            import
            type(c_ptr), value :: ctx
            type(resla_array), intent(in) :: in, filter, out
            integer(c_int), value :: count, mode
            integer(c_int), intent(in), optional :: axes(*)
            type(conv_options), intent(in), optional :: options
        end function

        integer(c_int) function conv_plan_create(ctx, plan, in, filter, out, count, axes, mode, options) &
                bind(c)
            import
            type(c_ptr), value :: ctx
            type(c_ptr), intent(out) :: plan
            type(resla_array), intent(in) :: in, filter, out
            integer(c_int), value :: count, mode
            integer(c_int), intent(in), optional :: axes(*)
            type(conv_options), intent(in), optional :: options
        end function

        integer(c_int) function conv_plan_execute(plan, in, out, workspace, workspace_size) bind(c)
            import
            type(c_ptr), value :: plan, workspace
            type(resla_array), intent(in) :: in, out
            integer(c_size_t), value :: workspace_size
        end function

        integer(c_size_t) function conv_plan_workspace_size(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function

        subroutine conv_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        integer(c_int) function conv_plan_set_filter(plan, filter, workspace, workspace_size) bind(c)
            import
            type(c_ptr), value :: plan, workspace
            type(resla_array), intent(in) :: filter
            integer(c_size_t), value :: workspace_size
        end function
    end interface

contains

    subroutine resla_options_init(options)
        type(resla_options), intent(out) :: options
        call resla_options_init_size(options, c_sizeof(options))
    end subroutine

    subroutine svd_options_init(options)
        type(svd_options), intent(out) :: options
        call svd_options_init_size(options, c_sizeof(options))
    end subroutine

    subroutine eigh_options_init(options)
        type(eigh_options), intent(out) :: options
        call eigh_options_init_size(options, c_sizeof(options))
    end subroutine

    subroutine qr_options_init(options)
        type(qr_options), intent(out) :: options
        call qr_options_init_size(options, c_sizeof(options))
    end subroutine

    subroutine fft_options_init(options)
        type(fft_options), intent(out) :: options
        call fft_options_init_size(options, c_sizeof(options))
    end subroutine

    subroutine conv_options_init(options)
        type(conv_options), intent(out) :: options
        call conv_options_init_size(options, c_sizeof(options))
    end subroutine
end module
