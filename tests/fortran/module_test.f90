! test-fortran: the module's types match C's, and each family of functions gets its arguments.
module c_side
    use, intrinsic :: iso_c_binding
    implicit none
    integer(c_size_t), bind(c) :: c_sizes(10)
end module

program module_test
    use c_side
    use resla
    implicit none
    type(c_ptr) :: ctx
    integer :: failures = 0

    call types_match
    call ok(resla_create(ctx))
    call views_follow_sections
    call factorisations
    call plans_and_memory
    call transforms
    call errors_are_strings
    call resla_destroy(ctx)
    if (failures > 0) error stop 1

contains

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (condition) return
        print '(2a)', 'FAIL: ', what
        failures = failures + 1
    end subroutine

    subroutine ok(status)
        integer(c_int), intent(in) :: status
        if (status /= RESLA_OK) error stop resla_last_error(ctx)
    end subroutine

    elemental logical function near(x, y)
        real(c_double), intent(in) :: x, y
        near = abs(x - y) < 1d-12
    end function

    subroutine types_match
        type(resla_matrix) :: matrix
        type(resla_array) :: array
        type(resla_options) :: context
        type(svd_info) :: info
        type(svd_options) :: svd
        type(eigh_options) :: eigh
        type(qr_options) :: qr
        type(fft_options) :: fft
        type(conv_options) :: conv
        call expect(all(c_sizes == [c_sizeof(matrix), c_sizeof(array), c_sizeof(context%allocator), &
                c_sizeof(context), c_sizeof(info), c_sizeof(svd), c_sizeof(eigh), c_sizeof(qr), c_sizeof(fft), &
                c_sizeof(conv)]), 'sizes')
        call resla_options_init(context)
        call svd_options_init(svd)
        call eigh_options_init(eigh)
        call expect(context%device == -1 .and. context%plan_cache_bytes == RESLA_CACHE_BY_CARD .and. &
                context%memory_limit == RESLA_FREE_MEMORY, 'defaults of a context')
        call expect(svd%max_sweeps == 60 .and. svd%max_rank < 0 .and. svd%power_iterations == 2, 'SVD defaults')
        call expect(near(eigh%shift, 0d0) .and. eigh%relative_cutoff < 0, 'eigh defaults')
    end subroutine

    subroutine views_follow_sections
        real(c_float), target :: a(0:5, -2:4, 3), deep(2, 3, 2, 2, 2)
        complex(c_float_complex), target :: z(4, 3, 2, 5)
        type(resla_matrix) :: m
        type(resla_array) :: x
        m = resla_matrix_view(a)
        call expect(c_associated(m%data, c_loc(a)) .and. m%dtype == RESLA_F32 .and. all([m%rows, m%cols, &
                m%batch, m%row_stride, m%col_stride, m%batch_stride] == [6, 7, 3, 1, 6, 42]), 'a whole array')
        m = resla_matrix_view(a(5:1:-2, 0:4:2, 2))
        call expect(c_associated(m%data, c_loc(a(5, 0, 2))) .and. &
                all([m%rows, m%cols, m%batch, m%row_stride, m%col_stride] == [3, 3, 1, -2, 12]), 'a section')
        m = resla_matrix_view(a(1, :, 1))
        call expect(all([m%rows, m%cols, m%row_stride] == [7, 1, 6]), 'a row')
        m = resla_matrix_view(a(1:0, :, 1))
        call expect(m%rows == 0 .and. m%cols == 7, 'an empty section')
        m = resla_matrix_view(z)
        call expect(m%dtype == 0, 'rank 4 is no matrix')
        x = resla_array_view(z(::2, :, :, ::2))
        call expect(x%dtype == RESLA_C64 .and. x%ndim == 4 .and. all(x%shape(:4) == [2, 3, 2, 3]) .and. &
                all(x%strides(:4) == [2, 4, 12, 48]), 'a section of rank 4')
        x = resla_array_view(deep)
        call expect(x%dtype == RESLA_F32 .and. c_associated(x%data, c_loc(deep)) .and. x%strides(5) == 24, 'rank 5')
        x = resla_array_view(deep(:, ::2, :, :, :))
        call expect(x%dtype == 0, 'a section of rank 5')
    end subroutine

    subroutine factorisations
        real(c_double), target :: a(3, 2), u(3, 2), s(2), vh(2, 2), r(2, 2), x(2), b(3), inverse(2, 3)
        type(svd_options) :: options
        type(eigh_options) :: upper
        type(svd_info) :: info(1)
        a = reshape([1, 2, 2, 4, 0, 1], shape(a))
        call ok(svd_compute(ctx, resla_matrix_view(a), resla_matrix_view(u), resla_matrix_view(s), &
                resla_matrix_view(vh)))
        call expect(all(near(matmul(u * spread(s, 1, 3), vh), a)), 'SVD')
        call svd_options_init(options)
        options%max_rank = 1
        call ok(svd_compute(ctx, resla_matrix_view(a), s=resla_matrix_view(x), info=info, options=options))
        call expect(info(1)%rank == 1 .and. all(near(x, [s(1), 0d0])), 'truncation')

        r = matmul(transpose(a), a)
        r(2, 1) = 99
        call eigh_options_init(upper)
        upper%flags = EIGH_UPPER
        call ok(eigh_compute(ctx, resla_matrix_view(r), resla_matrix_view(x), options=upper))
        call expect(all(near(x, s(2:1:-1)**2)), 'eigh')

        call ok(qr_compute(ctx, resla_matrix_view(a), resla_matrix_view(u), resla_matrix_view(r)))
        call expect(all(near(matmul(u, r), a)) .and. near(r(1, 1), 3d0), 'QR')

        b = matmul(a, [2d0, -1d0])
        call ok(svd_lstsq(ctx, resla_matrix_view(a), resla_matrix_view(b), resla_matrix_view(x)))
        call ok(svd_pinv(ctx, resla_matrix_view(a), resla_matrix_view(inverse)))
        call expect(all(near(x, [2d0, -1d0])) .and. all(near(matmul(inverse, b), x)), 'fits')
    end subroutine

    ! diag(3, 4), with a leading dimension of 3.
    subroutine plans_and_memory
        real(c_double), target :: padded(3, 2), s(2)
        integer(c_int64_t), parameter :: one = 1, two = 2, three = 3
        type(c_ptr) :: memory, plan
        type(resla_matrix) :: a
        padded = reshape([3, 0, 99, 0, 4, 99], shape(padded))
        call ok(resla_alloc(ctx, memory, c_sizeof(padded)))
        call ok(resla_copy(ctx, memory, c_loc(padded), c_sizeof(padded)))
        a = resla_colmajor_ld(memory, RESLA_F64, two, two, three, one)
        call ok(svd_plan_create(ctx, plan, a, s=resla_matrix_view(s)))
        call ok(svd_plan_execute(plan, a, s=resla_matrix_view(s), workspace=c_null_ptr, workspace_size=0_c_size_t))
        call ok(resla_synchronize(ctx))
        call expect(all(near(s, [4d0, 3d0])), 'a plan')
        call svd_plan_destroy(plan)
        call ok(resla_free(ctx, memory))
    end subroutine

    subroutine transforms
        real(c_double), target :: x(4, 2), y(4, 2), taps(2, 1), full(5, 2)
        complex(c_double_complex), target :: spectrum(3, 2)
        type(fft_options) :: options
        type(conv_options) :: direct
        character(7, c_char), target :: method = 'direct' // c_null_char
        integer(c_int) :: status
        x = reshape([1, 2, 3, 4, 1, 1, 1, 1], shape(x))
        taps(:, 1) = [1, -1]
        call conv_options_init(direct)
        direct%method = c_loc(method)
        call ok(conv_compute(ctx, resla_array_view(x), resla_array_view(taps), resla_array_view(full), 1, [0], &
                CONV_FULL, direct))
        call expect(all(near(full(:, 1), [1d0, 1d0, 1d0, 1d0, -4d0])), 'convolution')

        status = fft_compute(ctx, resla_array_view(x), resla_array_view(spectrum), 1, [0], FFT_FORWARD)
        if (status == RESLA_ERROR_UNSUPPORTED) then
            call expect(index(resla_last_error(ctx), 'FFTW') > 0, 'only a build without FFTW has no transforms')
            return
        end if
        call ok(status)
        call expect(all(abs(spectrum(:, 1) - [(10, 0), (-2, 2), (-2, 0)]) < 1d-12), 'FFT')
        call fft_options_init(options)
        options%norm = FFT_NORM_ORTHO
        call ok(dct_compute(ctx, resla_array_view(x), resla_array_view(y), 1, [0], 2, FFT_FORWARD, options))
        call expect(all(near(y(:, 2), [2d0, 0d0, 0d0, 0d0])), 'DCT')
    end subroutine

    subroutine errors_are_strings
        real(c_double), target :: a(2, 2) = 1, s(3)
        integer(c_int) :: status
        status = svd_compute(ctx, resla_matrix_view(a), s=resla_matrix_view(s))
        call expect(status == RESLA_ERROR_ARGUMENT, 'a long s is refused')
        call expect(index(resla_last_error(ctx), 's.rows') > 0, resla_last_error(ctx))
        call expect(len(resla_status_string(status)) > 0, 'a status has words')
        call expect(verify(resla_version(), '0123456789.') == 0, 'the version')
    end subroutine
end program
