! Fits a cubic to samples of one, on the GPU if there is one and the problem repays the trip.
program fit
    use resla
    implicit none
    integer, parameter :: samples = 10000
    real(c_double), parameter :: truth(4) = [1, -2, 0, 3]
    real(c_double), target :: powers(samples, 4), y(samples), coefficients(4)
    type(c_ptr) :: ctx
    type(svd_info) :: info(1)
    integer :: i

    do i = 1, samples
        powers(i, :) = (real(i, c_double) / samples)**[0, 1, 2, 3]
    end do
    y = matmul(powers, truth)

    if (resla_create(ctx) /= RESLA_OK) error stop resla_last_error(c_null_ptr)
    if (svd_lstsq(ctx, resla_matrix_view(powers), resla_matrix_view(y), resla_matrix_view(coefficients), &
            info=info) /= RESLA_OK) error stop resla_last_error(ctx)
    print '(a)', resla_describe(ctx)
    print '(a, i0, a, 4f8.3)', 'rank ', info(1)%rank, ', coefficients', coefficients
    call resla_destroy(ctx)

    if (.not. all(abs(coefficients - truth) < 1d-10)) error stop 'the fit is wrong'
end program
