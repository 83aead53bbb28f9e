! The real transform of a column-major array. It runs on a GPU if there is one.
program columns
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    use surefft
    implicit none

    integer, parameter :: nx = 8, ny = 6
    real(c_double), parameter :: pi = acos(-1.0_c_double)
    real(c_double), target :: field(nx, ny)
    complex(c_double_complex), target :: bins(nx / 2 + 1, ny)
    type(surefft_problem) :: problem
    type(surefft_buffer) :: signal, spectrum
    type(c_ptr) :: plan
    integer :: x, y

    ! A wave with 3 periods along x and 1 along y.
    do concurrent (x = 1:nx, y = 1:ny)
        field(x, y) = cos(2 * pi * (3 * (x - 1) * ny + (y - 1) * nx) / (nx * ny))
    end do

    ! The shape is given in reverse, so the halved axis is Fortran's first.
    problem = surefft_describe(SUREFFT_REAL, SUREFFT_F64, 2, [integer(c_int64_t) :: ny, nx], 0)
    call check(surefft_plan_create(problem, plan))

    signal = surefft_wrap(c_loc(field), c_sizeof(field))
    spectrum = surefft_wrap(c_loc(bins), c_sizeof(bins))
    signal%memory = SUREFFT_MEMORY_HOST
    spectrum%memory = SUREFFT_MEMORY_HOST
    call check(surefft_forward(plan, signal, spectrum))
    call surefft_plan_destroy(plan)

    print "(a, 2(1x, i0), a, f0.3)", "bin", maxloc(abs(bins)) - 1, ": ", maxval(abs(bins))

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status

        if (status /= SUREFFT_OK) then
            write (error_unit, "(a)") surefft_last_error()
            error stop
        end if
    end subroutine

end program
