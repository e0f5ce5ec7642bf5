! Views of Fortran arrays, and of their sections, with no copy. The dummy arguments are pointers so that the
! compiler refuses an array that is no target, or an expression, either of which a view could outlive.
module resla_views
    use resla_types
    implicit none
    private
    public :: resla_array_view, resla_matrix_view

    ! Axis 0 is the first dimension. Above rank 4 the array must be contiguous, or calls refuse the view.
    interface resla_array_view
        module procedure array_f32, array_f64, array_c64, array_c128
    end interface

    ! Rank 1 is a column, and rank 3 a batch. Calls refuse the view of a higher rank.
    interface resla_matrix_view
        module procedure matrix_f32, matrix_f64, matrix_c64, matrix_c128
    end interface

contains

    type(resla_array) function packed(dtype, extents) result(view)
        integer(c_int), intent(in) :: dtype
        integer(c_int64_t), intent(in) :: extents(:)
        integer :: axis
        view = resla_array(c_null_ptr, dtype, 0, size(extents), 1, 1)
        do axis = 1, min(size(extents), RESLA_MOST_AXES)
            view%shape(axis) = extents(axis)
            view%strides(axis) = product(extents(:axis - 1))
        end do
    end function

    ! `next` has the address of the first element's neighbour along each axis. A stride that is no whole number
    ! of elements, as a component of a derived type may have, leaves the view without a type.
    subroutine measure_strides(view, bits, first, next)
        type(resla_array), intent(inout) :: view
        integer, intent(in) :: bits
        type(c_ptr), intent(in) :: first, next(:)
        integer(c_intptr_t) :: bytes
        integer :: axis
        view%data = first
        do axis = 1, size(next)
            bytes = transfer(next(axis), bytes) - transfer(first, bytes)
            if (bytes /= 0) view%strides(axis) = bytes / (bits / 8)
            if (mod(bytes, int(bits / 8, c_intptr_t)) /= 0) view%dtype = 0
        end do
    end subroutine

    type(resla_matrix) function as_matrix(x) result(view)
        type(resla_array), intent(in) :: x
        view = resla_matrix(x%data, merge(x%dtype, 0, x%ndim <= 3), 0, x%shape(1), x%shape(2), x%shape(3), &
                x%strides(1), x%strides(2), x%strides(3))
    end function

    type(resla_array) function array_f32(a) result(view)
        real(c_float), pointer, intent(in) :: a(..)
        integer(c_int), parameter :: dtype = RESLA_F32
        include 'view_body.inc'
    end function

    type(resla_matrix) function matrix_f32(a) result(view)
        real(c_float), pointer, intent(in) :: a(..)
        view = as_matrix(array_f32(a))
    end function

    type(resla_array) function array_f64(a) result(view)
        real(c_double), pointer, intent(in) :: a(..)
        integer(c_int), parameter :: dtype = RESLA_F64
        include 'view_body.inc'
    end function

    type(resla_matrix) function matrix_f64(a) result(view)
        real(c_double), pointer, intent(in) :: a(..)
        view = as_matrix(array_f64(a))
    end function

    type(resla_array) function array_c64(a) result(view)
        complex(c_float_complex), pointer, intent(in) :: a(..)
        integer(c_int), parameter :: dtype = RESLA_C64
        include 'view_body.inc'
    end function

    type(resla_matrix) function matrix_c64(a) result(view)
        complex(c_float_complex), pointer, intent(in) :: a(..)
        view = as_matrix(array_c64(a))
    end function

    type(resla_array) function array_c128(a) result(view)
        complex(c_double_complex), pointer, intent(in) :: a(..)
        integer(c_int), parameter :: dtype = RESLA_C128
        include 'view_body.inc'
    end function

    type(resla_matrix) function matrix_c128(a) result(view)
        complex(c_double_complex), pointer, intent(in) :: a(..)
        view = as_matrix(array_c128(a))
    end function
end module
