! Resla for Fortran 2018: `use resla` gives the C API under its own names, and iso_c_binding. The functions
! that return text are here, and return Fortran strings.
module resla
    use resla_functions
    use resla_views
    implicit none
    private :: text_at

contains

    function text_at(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        interface
            integer(c_size_t) function strlen(address) bind(c)
                import
                type(c_ptr), value :: address
            end function
        end interface
        call c_f_pointer(address, letters, [strlen(address)])
        allocate (character(size(letters)) :: text)
        text = transfer(letters, text)
    end function

    function resla_last_error(ctx) result(text)
        type(c_ptr), intent(in) :: ctx
        character(:), allocatable :: text
        interface
            type(c_ptr) function c_resla_last_error(ctx) bind(c, name='resla_last_error')
                import
                type(c_ptr), value :: ctx
            end function
        end interface
        text = text_at(c_resla_last_error(ctx))
    end function

    function resla_describe(ctx) result(text)
        type(c_ptr), intent(in) :: ctx
        character(:), allocatable :: text
        interface
            type(c_ptr) function c_resla_describe(ctx) bind(c, name='resla_describe')
                import
                type(c_ptr), value :: ctx
            end function
        end interface
        text = text_at(c_resla_describe(ctx))
    end function

    function resla_status_string(status) result(text)
        integer(c_int), intent(in) :: status
        character(:), allocatable :: text
        interface
            type(c_ptr) function c_resla_status_string(status) bind(c, name='resla_status_string')
                import
                integer(c_int), value :: status
            end function
        end interface
        text = text_at(c_resla_status_string(status))
    end function

    function resla_version() result(text)
        character(:), allocatable :: text
        interface
            type(c_ptr) function c_resla_version() bind(c, name='resla_version')
                import
            end function
        end interface
        text = text_at(c_resla_version())
    end function
end module
