! Calls the functions of surefft.f90, and stops at the first wrong result. The argument is the name
! of a file to write.
program calls
    use, intrinsic :: iso_c_binding
    use surefft
    implicit none

    integer(c_int64_t), parameter :: four(1) = [4]

    call test_strings()
    call test_own_arrays()
    call test_convolution()
    call test_tuning_files()
    print *, "passed"

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what

        if (.not. holds) then
            print *, "wrong: ", what, ". The last error was: ", surefft_last_error()
            error stop
        end if
    end subroutine

    subroutine succeed(status)
        integer(c_int), intent(in) :: status

        call expect(status == SUREFFT_OK, "a status")
    end subroutine

    subroutine test_strings()
        type(surefft_problem) :: problem
        type(surefft_plan_info) :: info
        type(surefft_device_info) :: device
        type(c_ptr) :: plan
        character(:), allocatable :: token

        call succeed(surefft_token_parse("r2c:f64:6x8   ", problem))
        call expect(all(problem%shape(1:3) == [6, 8, 0]), "a parsed shape")
        problem%flags = SUREFFT_IN_PLACE
        call succeed(surefft_token_format(problem, token))
        call expect(token // "." == "r2c:f64:6x8:inplace.", "a token")
        call succeed(surefft_workspace(problem, info, "sm_80"))
        call expect(surefft_string(info%device) == "sm_80", "the device of a dry run")
        call succeed(surefft_device_get_info("cpu ", device))
        call expect(surefft_string(device%device) == "cpu", "the name of a device")
        call expect(surefft_plan_create(problem, plan, "abacus") /= SUREFFT_OK, "a bad device")
        call expect(index(surefft_last_error(), "abacus") > 0, "the message")
        call expect(surefft_status_name(SUREFFT_OK) == "SUREFFT_OK", "the name of a status")
        call expect(index(surefft_version(), ".") > 1, "the version")
    end subroutine

    ! The compiler must see that a run changes an array whose address is in a buffer.
    subroutine test_own_arrays()
        real(c_double), target :: samples(4)
        complex(c_double_complex), target :: bins(3)
        type(surefft_buffer) :: signal, spectrum
        type(surefft_run_options) :: options
        type(c_ptr) :: plan

        call succeed(surefft_plan_create( &
            surefft_describe(SUREFFT_REAL, SUREFFT_F64, 1, four, 0), plan, device="cpu"))
        call expect(len(surefft_plan_text(plan)) > 0, "the text of a plan")
        signal = surefft_wrap(c_loc(samples), c_sizeof(samples))
        spectrum = surefft_wrap(c_loc(bins), c_sizeof(bins))
        samples = [1, 2, 3, 4]
        bins = 0
        call succeed(surefft_forward(plan, signal, spectrum))
        call expect(all(abs(bins - [(10, 0), (-2, 2), (-2, 0)]) < 1d-14), "a spectrum")
        samples = 0
        call succeed(surefft_inverse(plan, spectrum, signal, options))
        call expect(all(abs(samples - [1, 2, 3, 4]) < 1d-14), "an inverse")

        options%size = 1
        call expect(surefft_forward(plan, signal, spectrum, options) == SUREFFT_ERROR_ARGUMENT, &
            "options that are given")
        signal%bytes = 8
        call expect(surefft_forward(plan, signal, spectrum) == SUREFFT_ERROR_BUFFER_SIZE, &
            "a short buffer")
        call surefft_plan_destroy(plan)
    end subroutine

    ! The filter delays the signal by one sample.
    subroutine test_convolution()
        real(c_double), target :: samples(4), taps(4), delayed(4)
        type(surefft_problem) :: problem
        type(surefft_buffer) :: signal, spectrum, result
        type(c_ptr) :: plan

        samples = [1, 2, 3, 4]
        taps = [0, 1, 0, 0]
        delayed = 0
        problem = surefft_describe(SUREFFT_REAL, SUREFFT_F64, 1, four, 0)
        problem%convolution = SUREFFT_CIRCULAR
        call succeed(surefft_plan_create(problem, plan, "cpu"))
        call succeed(surefft_allocate(plan, SUREFFT_SIGNAL, signal))
        call succeed(surefft_allocate(plan, SUREFFT_SPECTRUM, spectrum))
        call succeed(surefft_allocate_bytes(plan, c_sizeof(delayed), result))
        call succeed(surefft_copy_in(plan, SUREFFT_SIGNAL, signal, c_loc(samples), 32_c_size_t))
        call succeed(surefft_transform_filter( &
            plan, surefft_wrap_const(c_loc(taps), c_sizeof(taps)), spectrum))
        call succeed(surefft_convolve(plan, signal, spectrum, result))
        call succeed(surefft_copy_out(plan, SUREFFT_RESULT, result, c_loc(delayed), 32_c_size_t))
        call expect(all(abs(delayed - [4, 1, 2, 3]) < 1d-14), "a convolution")
        call surefft_free(signal)
        call surefft_free(spectrum)
        call surefft_free(result)
        call expect(.not. c_associated(result%data), "a freed buffer")
        call surefft_plan_destroy(plan)
    end subroutine

    subroutine test_tuning_files()
        character(4096) :: path

        call get_command_argument(1, path)
        call expect(surefft_tuning_import(path) == SUREFFT_ERROR_FILE, "a missing file")
        call succeed(surefft_tuning_export(path))
        call succeed(surefft_tuning_import(path))
    end subroutine

end program
