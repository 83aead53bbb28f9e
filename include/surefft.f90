! The Fortran 2008 module for surefft.h, which documents every name. Compile this file with your
! program's compiler, and link with -lsurefft. It differs from the header in these ways:
!
! - A variable of a derived type starts with its size set and its other fields zero.
! - Plans and addresses are type(c_ptr). Take an array's address with c_loc.
! - Strings are Fortran's, and `options` is an optional argument.
!
! Shapes are row-major and axes count from 0, so the array a(nx, ny) has the shape [ny, nx].
module surefft
    use, intrinsic :: iso_c_binding
    implicit none
    private

    ! ---- Constants ----

    integer(c_int), parameter, public :: SUREFFT_MAX_RANK = 8
    integer(c_int), parameter, public :: SUREFFT_TOKEN_BYTES = 2048

    ! surefft_status
    integer(c_int), parameter, public :: SUREFFT_OK = 0
    integer(c_int), parameter, public :: SUREFFT_ERROR_ARGUMENT = 1
    integer(c_int), parameter, public :: SUREFFT_ERROR_TOO_LARGE = 2
    integer(c_int), parameter, public :: SUREFFT_ERROR_BUFFER_SIZE = 3
    integer(c_int), parameter, public :: SUREFFT_ERROR_OVERLAP = 4
    integer(c_int), parameter, public :: SUREFFT_ERROR_POINTER = 5
    integer(c_int), parameter, public :: SUREFFT_ERROR_MEMORY = 6
    integer(c_int), parameter, public :: SUREFFT_ERROR_WORKSPACE_LIMIT = 7
    integer(c_int), parameter, public :: SUREFFT_ERROR_NO_DEVICE = 8
    integer(c_int), parameter, public :: SUREFFT_ERROR_DEVICE = 9
    integer(c_int), parameter, public :: SUREFFT_ERROR_FILE = 10

    ! surefft_kind
    integer(c_int), parameter, public :: SUREFFT_COMPLEX = 0
    integer(c_int), parameter, public :: SUREFFT_REAL = 1
    integer(c_int), parameter, public :: SUREFFT_DCT1 = 2
    integer(c_int), parameter, public :: SUREFFT_DCT2 = 3
    integer(c_int), parameter, public :: SUREFFT_DCT3 = 4
    integer(c_int), parameter, public :: SUREFFT_DCT4 = 5
    integer(c_int), parameter, public :: SUREFFT_DST1 = 6
    integer(c_int), parameter, public :: SUREFFT_DST2 = 7
    integer(c_int), parameter, public :: SUREFFT_DST3 = 8
    integer(c_int), parameter, public :: SUREFFT_DST4 = 9
    integer(c_int), parameter, public :: SUREFFT_R2HC = 10
    integer(c_int), parameter, public :: SUREFFT_HC2R = 11
    integer(c_int), parameter, public :: SUREFFT_DHT = 12

    ! surefft_precision
    integer(c_int), parameter, public :: SUREFFT_F32 = 0
    integer(c_int), parameter, public :: SUREFFT_F64 = 1
    integer(c_int), parameter, public :: SUREFFT_F16 = 2
    integer(c_int), parameter, public :: SUREFFT_BF16 = 3

    ! surefft_norm
    integer(c_int), parameter, public :: SUREFFT_NORM_BACKWARD = 0
    integer(c_int), parameter, public :: SUREFFT_NORM_ORTHO = 1
    integer(c_int), parameter, public :: SUREFFT_NORM_FORWARD = 2
    integer(c_int), parameter, public :: SUREFFT_NORM_NONE = 3

    ! surefft_window
    integer(c_int), parameter, public :: SUREFFT_NO_WINDOW = 0
    integer(c_int), parameter, public :: SUREFFT_HANN = 1
    integer(c_int), parameter, public :: SUREFFT_HAMMING = 2
    integer(c_int), parameter, public :: SUREFFT_BLACKMAN = 3
    integer(c_int), parameter, public :: SUREFFT_CUSTOM_WINDOW = 4

    ! surefft_convolution
    integer(c_int), parameter, public :: SUREFFT_NO_CONVOLUTION = 0
    integer(c_int), parameter, public :: SUREFFT_CIRCULAR = 1
    integer(c_int), parameter, public :: SUREFFT_FULL = 2
    integer(c_int), parameter, public :: SUREFFT_SAME = 3
    integer(c_int), parameter, public :: SUREFFT_VALID = 4
    integer(c_int), parameter, public :: SUREFFT_CAUSAL = 5

    integer(c_int), parameter, public :: SUREFFT_PAD_REFLECT = 0
    integer(c_int), parameter, public :: SUREFFT_PAD_ZEROS = 1
    integer(c_int), parameter, public :: SUREFFT_PAD_EDGE = 2
    integer(c_int), parameter, public :: SUREFFT_PAD_WRAP = 3
    integer(c_int), parameter, public :: SUREFFT_PAD_ODD = 4
    integer(c_int), parameter, public :: SUREFFT_PAD_NONE = 5

    ! Bits of surefft_problem%flags, to be joined with ior
    integer(c_int), parameter, public :: SUREFFT_IN_PLACE = shiftl(1, 0)
    integer(c_int), parameter, public :: SUREFFT_FORWARD_ONLY = shiftl(1, 1)
    integer(c_int), parameter, public :: SUREFFT_INVERSE_ONLY = shiftl(1, 2)
    integer(c_int), parameter, public :: SUREFFT_OVERWRITE_INPUT = shiftl(1, 3)
    integer(c_int), parameter, public :: SUREFFT_SIGNAL_STRIDED = shiftl(1, 4)
    integer(c_int), parameter, public :: SUREFFT_SPECTRUM_STRIDED = shiftl(1, 5)
    integer(c_int), parameter, public :: SUREFFT_CALLER_SCRATCH = shiftl(1, 6)
    integer(c_int), parameter, public :: SUREFFT_DRY_RUN = shiftl(1, 7)
    integer(c_int), parameter, public :: SUREFFT_TRANSPOSED = shiftl(1, 8)
    integer(c_int), parameter, public :: SUREFFT_MEASURE = shiftl(1, 9)
    integer(c_int), parameter, public :: SUREFFT_CENTERED = shiftl(1, 10)
    integer(c_int), parameter, public :: SUREFFT_POWER = shiftl(1, 11)
    integer(c_int), parameter, public :: SUREFFT_MAGNITUDE = shiftl(1, 12)
    integer(c_int), parameter, public :: SUREFFT_ORTHOGONALIZE = shiftl(1, 13)
    integer(c_int), parameter, public :: SUREFFT_NO_ORTHOGONALIZE = shiftl(1, 14)
    integer(c_int), parameter, public :: SUREFFT_CORRELATE = shiftl(1, 15)
    integer(c_int), parameter, public :: SUREFFT_SPECTRUM_GIVEN = shiftl(1, 16)
    integer(c_int), parameter, public :: SUREFFT_FILTER_STRIDED = shiftl(1, 17)
    integer(c_int), parameter, public :: SUREFFT_COMPILE_AS_NEEDED = shiftl(1, 18)
    integer(c_int), parameter, public :: SUREFFT_COMPILE_IN_BACKGROUND = shiftl(2, 18)
    integer(c_int), parameter, public :: SUREFFT_COMPILE_NEVER = shiftl(3, 18)
    integer(c_int), parameter, public :: SUREFFT_ADJOINT = shiftl(1, 20)
    integer(c_int), parameter, public :: SUREFFT_CENTERED_SIGNAL = shiftl(1, 21)
    integer(c_int), parameter, public :: SUREFFT_GATE_BEFORE = shiftl(1, 22)
    integer(c_int), parameter, public :: SUREFFT_GATE_AFTER = shiftl(1, 23)
    integer(c_int), parameter, public :: SUREFFT_FILTER_GIVEN = shiftl(1, 24)

    ! surefft_side
    integer(c_int), parameter, public :: SUREFFT_SIGNAL = 0
    integer(c_int), parameter, public :: SUREFFT_SPECTRUM = 1
    integer(c_int), parameter, public :: SUREFFT_FILTER = 2
    integer(c_int), parameter, public :: SUREFFT_RESULT = 3
    integer(c_int), parameter, public :: SUREFFT_BEFORE = 4
    integer(c_int), parameter, public :: SUREFFT_AFTER = 5

    ! surefft_memory
    integer(c_int), parameter, public :: SUREFFT_MEMORY_DEFAULT = 0
    integer(c_int), parameter, public :: SUREFFT_MEMORY_HOST = 1
    integer(c_int), parameter, public :: SUREFFT_MEMORY_CUDA = 2
    integer(c_int), parameter, public :: SUREFFT_MEMORY_PARTS = 3

    ! ---- Types ----

    ! Each size is that of the C struct, since a type cannot take its own size while it is defined.

    type, bind(c), public :: surefft_elements
        integer(c_size_t) :: size = 64
        type(c_ptr) :: first = c_null_ptr
        integer(c_int64_t) :: count = 0
        integer(c_int64_t) :: stride = 0
        integer(c_int64_t) :: index = 0
        integer(c_int64_t) :: index_step = 0
        type(c_ptr) :: values = c_null_ptr
        type(c_ptr) :: data = c_null_ptr
    end type

    integer(c_int32_t), parameter, public :: SUREFFT_CUFFT_SIGNATURE = 1

    type, bind(c), public :: surefft_callback
        integer(c_size_t) :: size = 72
        type(c_funptr) :: function = c_null_funptr
        type(c_ptr) :: source = c_null_ptr
        type(c_ptr) :: lto_ir = c_null_ptr
        integer(c_size_t) :: lto_ir_bytes = 0
        type(c_ptr) :: name = c_null_ptr
        integer(c_size_t) :: element_bytes = 0
        integer(c_size_t) :: shared_bytes = 0
        integer(c_int32_t) :: flags = 0
    end type

    type, bind(c), public :: surefft_problem
        integer(c_size_t) :: size = 1048
        integer(c_int) :: kind = 0
        integer(c_int) :: precision = 0
        integer(c_int) :: norm = 0
        integer(c_int32_t) :: flags = 0
        integer(c_int32_t) :: rank = 0
        integer(c_int32_t) :: axis_count = 0
        integer(c_int32_t) :: axes(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: shape(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: signal_strides(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: spectrum_strides(SUREFFT_MAX_RANK) = 0
        type(c_ptr) :: device = c_null_ptr
        integer(c_size_t) :: workspace_limit = 0
        integer(c_int64_t) :: threads = 0
        integer(c_size_t) :: memory_limit = 0
        integer(c_int64_t) :: lengths(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: spectrum_shape(SUREFFT_MAX_RANK) = 0
        integer(c_int) :: window = 0
        integer(c_int) :: convolution = 0
        type(c_ptr) :: window_values = c_null_ptr
        integer(c_size_t) :: window_count = 0
        integer(c_int64_t) :: filter_shape(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: filter_strides(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: result_strides(SUREFFT_MAX_RANK) = 0
        integer(c_int) :: axis_kinds(SUREFFT_MAX_RANK) = 0
        integer(c_int32_t) :: grid(2) = 0
        integer(c_int64_t) :: result_start(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: result_shape(SUREFFT_MAX_RANK) = 0
        type(c_ptr) :: load = c_null_ptr
        type(c_ptr) :: store = c_null_ptr
        integer(c_int64_t) :: before_strides(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: after_strides(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: signal_imaginary_offset = 0
        integer(c_int64_t) :: spectrum_imaginary_offset = 0
        integer(c_int64_t) :: frame = 0
        integer(c_int64_t) :: hop = 0
        integer(c_int) :: padding = 0
        integer(c_int32_t) :: reserved = 0
        integer(c_int64_t) :: chirp_start(2) = 0
        integer(c_int64_t) :: chirp_step(2) = 0
        integer(c_int64_t) :: chirp_radius(2) = 0
        integer(c_int64_t) :: chirp_growth(2) = 0
    end type

    type, bind(c), public :: surefft_plan_info
        integer(c_size_t) :: size = 176
        integer(c_size_t) :: table_bytes = 0
        integer(c_size_t) :: scratch_bytes = 0
        character(kind=c_char) :: device(64) = c_null_char
        real(c_double) :: tuned_seconds = 0
        real(c_double) :: default_seconds = 0
        integer(c_int64_t) :: lengths(SUREFFT_MAX_RANK) = 0
        integer(c_size_t) :: held_bytes = 0
    end type

    type, bind(c), public :: surefft_layout
        integer(c_size_t) :: size = 160
        integer(c_size_t) :: bytes = 0
        integer(c_size_t) :: offset = 0
        integer(c_int32_t) :: element_bytes = 0
        integer(c_int32_t) :: rank = 0
        integer(c_int64_t) :: shape(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: strides(SUREFFT_MAX_RANK) = 0
    end type

    type, bind(c), public :: surefft_part
        integer(c_size_t) :: size = 288
        integer(c_size_t) :: bytes = 0
        integer(c_size_t) :: offset = 0
        integer(c_int32_t) :: element_bytes = 0
        integer(c_int32_t) :: rank = 0
        integer(c_int64_t) :: start(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: shape(SUREFFT_MAX_RANK) = 0
        integer(c_int64_t) :: strides(SUREFFT_MAX_RANK) = 0
        character(kind=c_char) :: device(64) = c_null_char
    end type

    type, bind(c), public :: surefft_buffer
        integer(c_size_t) :: size = 40
        type(c_ptr) :: data = c_null_ptr
        integer(c_size_t) :: bytes = 0
        integer(c_size_t) :: offset = 0
        integer(c_int) :: memory = 0
        integer(c_int32_t) :: mark = 0
    end type

    type, bind(c), public :: surefft_run_options
        integer(c_size_t) :: size = 72
        type(c_ptr) :: stream = c_null_ptr
        type(c_ptr) :: scratch = c_null_ptr
        type(c_funptr) :: progress = c_null_funptr
        type(c_ptr) :: progress_context = c_null_ptr
        type(c_ptr) :: load_data = c_null_ptr
        type(c_ptr) :: store_data = c_null_ptr
        type(c_ptr) :: before = c_null_ptr
        type(c_ptr) :: after = c_null_ptr
    end type

    type, bind(c), public :: surefft_device_info
        integer(c_size_t) :: size = 376
        integer(c_size_t) :: memory_bytes = 0
        integer(c_int64_t) :: processors = 0
        character(kind=c_char) :: device(64) = c_null_char
        character(kind=c_char) :: model(256) = c_null_char
        character(kind=c_char) :: architecture(32) = c_null_char
    end type

    ! ---- Functions that are called as in C ----

    public :: surefft_describe, surefft_plan_destroy, surefft_plan_get_info
    public :: surefft_plan_get_layout, surefft_plan_part_count, surefft_plan_get_part, surefft_wrap
    public :: surefft_wrap_const, surefft_allocate, surefft_allocate_bytes, surefft_free
    public :: surefft_copy_in, surefft_copy_out, surefft_copy_bytes, surefft_wait, surefft_gpu_count

    ! A buffer that C takes as const has no intent here. With intent(in), a compiler may assume that
    ! the array behind the buffer does not change either.
    interface
        function surefft_describe(kind, precision, rank, shape, flags) bind(c)
            import
            integer(c_int), value :: kind, precision, rank
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_int32_t), value :: flags
            type(surefft_problem) :: surefft_describe
        end function

        subroutine surefft_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        function surefft_plan_get_info(plan, info) bind(c)
            import
            type(c_ptr), value :: plan
            type(surefft_plan_info), intent(inout) :: info
            integer(c_int) :: surefft_plan_get_info
        end function

        function surefft_plan_get_layout(plan, side, layout) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
            type(surefft_layout), intent(inout) :: layout
            integer(c_int) :: surefft_plan_get_layout
        end function

        function surefft_plan_part_count(plan) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int) :: surefft_plan_part_count
        end function

        function surefft_plan_get_part(plan, side, index, part) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side, index
            type(surefft_part), intent(inout) :: part
            integer(c_int) :: surefft_plan_get_part
        end function

        function surefft_wrap(data, bytes) bind(c)
            import
            type(c_ptr), value :: data
            integer(c_size_t), value :: bytes
            type(surefft_buffer) :: surefft_wrap
        end function

        function surefft_wrap_const(data, bytes) bind(c)
            import
            type(c_ptr), value :: data
            integer(c_size_t), value :: bytes
            type(surefft_buffer) :: surefft_wrap_const
        end function

        function surefft_allocate(plan, side, buffer) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int), value :: side
            type(surefft_buffer), intent(inout) :: buffer
            integer(c_int) :: surefft_allocate
        end function

        function surefft_allocate_bytes(plan, bytes, buffer) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_size_t), value :: bytes
            type(surefft_buffer), intent(inout) :: buffer
            integer(c_int) :: surefft_allocate_bytes
        end function

        subroutine surefft_free(buffer) bind(c)
            import
            type(surefft_buffer), intent(inout) :: buffer
        end subroutine

        function surefft_copy_in(plan, side, buffer, packed, packed_bytes) bind(c)
            import
            type(c_ptr), value :: plan, packed
            integer(c_int), value :: side
            type(surefft_buffer) :: buffer
            integer(c_size_t), value :: packed_bytes
            integer(c_int) :: surefft_copy_in
        end function

        function surefft_copy_out(plan, side, buffer, packed, packed_bytes) bind(c)
            import
            type(c_ptr), value :: plan, packed
            integer(c_int), value :: side
            type(surefft_buffer) :: buffer
            integer(c_size_t), value :: packed_bytes
            integer(c_int) :: surefft_copy_out
        end function

        function surefft_copy_bytes(plan, to, from) bind(c)
            import
            type(c_ptr), value :: plan
            type(surefft_buffer) :: to, from
            integer(c_int) :: surefft_copy_bytes
        end function

        function surefft_wait(plan) bind(c)
            import
            type(c_ptr), value :: plan
            integer(c_int) :: surefft_wait
        end function

        function surefft_gpu_count() bind(c)
            import
            integer(c_int) :: surefft_gpu_count
        end function
    end interface

    ! ---- Functions that are wrapped below, for their strings or optional arguments ----

    public :: surefft_last_error, surefft_status_name, surefft_version, surefft_token_format
    public :: surefft_token_parse, surefft_plan_create, surefft_plan_text, surefft_workspace
    public :: surefft_forward, surefft_inverse, surefft_transform_filter, surefft_convolve
    public :: surefft_tuning_import, surefft_tuning_export, surefft_device_get_info, surefft_string

    interface
        function c_last_error() bind(c, name="surefft_last_error")
            import
            type(c_ptr) :: c_last_error
        end function

        function c_status_name(status) bind(c, name="surefft_status_name")
            import
            integer(c_int), value :: status
            type(c_ptr) :: c_status_name
        end function

        function c_version() bind(c, name="surefft_version")
            import
            type(c_ptr) :: c_version
        end function

        function c_token_format(problem, token, bytes) bind(c, name="surefft_token_format")
            import
            type(surefft_problem), intent(in) :: problem
            character(kind=c_char), intent(inout) :: token(*)
            integer(c_size_t), value :: bytes
            integer(c_int) :: c_token_format
        end function

        function c_token_parse(token, problem) bind(c, name="surefft_token_parse")
            import
            character(kind=c_char), intent(in) :: token(*)
            type(surefft_problem), intent(inout) :: problem
            integer(c_int) :: c_token_parse
        end function

        function c_plan_create(problem, plan) bind(c, name="surefft_plan_create")
            import
            type(surefft_problem), intent(in) :: problem
            type(c_ptr), intent(out) :: plan
            integer(c_int) :: c_plan_create
        end function

        function c_plan_text(plan) bind(c, name="surefft_plan_text")
            import
            type(c_ptr), value :: plan
            type(c_ptr) :: c_plan_text
        end function

        function c_workspace(problem, info) bind(c, name="surefft_workspace")
            import
            type(surefft_problem), intent(in) :: problem
            type(surefft_plan_info), intent(inout) :: info
            integer(c_int) :: c_workspace
        end function

        function c_forward(plan, signal, spectrum, options) bind(c, name="surefft_forward")
            import
            type(c_ptr), value :: plan
            type(surefft_buffer) :: signal, spectrum
            type(surefft_run_options), intent(in) :: options
            integer(c_int) :: c_forward
        end function

        function c_inverse(plan, spectrum, signal, options) bind(c, name="surefft_inverse")
            import
            type(c_ptr), value :: plan
            type(surefft_buffer) :: spectrum, signal
            type(surefft_run_options), intent(in) :: options
            integer(c_int) :: c_inverse
        end function

        function c_transform_filter(plan, filter, spectrum, options) &
                bind(c, name="surefft_transform_filter")
            import
            type(c_ptr), value :: plan
            type(surefft_buffer) :: filter, spectrum
            type(surefft_run_options), intent(in) :: options
            integer(c_int) :: c_transform_filter
        end function

        function c_convolve(plan, signal, spectrum, result, options) &
                bind(c, name="surefft_convolve")
            import
            type(c_ptr), value :: plan
            type(surefft_buffer) :: signal, spectrum, result
            type(surefft_run_options), intent(in) :: options
            integer(c_int) :: c_convolve
        end function

        function c_tuning_import(path) bind(c, name="surefft_tuning_import")
            import
            type(c_ptr), value :: path
            integer(c_int) :: c_tuning_import
        end function

        function c_tuning_export(path) bind(c, name="surefft_tuning_export")
            import
            type(c_ptr), value :: path
            integer(c_int) :: c_tuning_export
        end function

        function c_device_get_info(device, info) bind(c, name="surefft_device_get_info")
            import
            character(kind=c_char), intent(in) :: device(*)
            type(surefft_device_info), intent(inout) :: info
            integer(c_int) :: c_device_get_info
        end function

        function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
            integer(c_size_t) :: c_strlen
        end function
    end interface

contains

    ! The text in a field of characters, such as surefft_plan_info%device.
    function surefft_string(letters) result(text)
        character(kind=c_char), intent(in) :: letters(:)
        character(:), allocatable :: text
        integer :: i

        text = ""
        do i = 1, size(letters)
            if (letters(i) == c_null_char) exit
            text = text // letters(i)
        end do
    end function

    ! A copy of the C string at an address.
    function string_at(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)

        call c_f_pointer(address, letters, [c_strlen(address)])
        text = surefft_string(letters)
    end function

    ! A C string with the same text, without trailing blanks.
    function terminated(text) result(letters)
        character(*), intent(in) :: text
        character(kind=c_char) :: letters(len_trim(text) + 1)

        letters = transfer(trim(text) // c_null_char, letters)
    end function

    function given_or_default(options) result(chosen)
        type(surefft_run_options), intent(in), optional :: options
        type(surefft_run_options) :: chosen

        chosen = surefft_run_options()
        if (present(options)) chosen = options
    end function

    function surefft_last_error() result(text)
        character(:), allocatable :: text

        text = string_at(c_last_error())
    end function

    function surefft_status_name(status) result(text)
        integer(c_int), intent(in) :: status
        character(:), allocatable :: text

        text = string_at(c_status_name(status))
    end function

    function surefft_version() result(text)
        character(:), allocatable :: text

        text = string_at(c_version())
    end function

    function surefft_plan_text(plan) result(text)
        type(c_ptr), intent(in) :: plan
        character(:), allocatable :: text

        text = string_at(c_plan_text(plan))
    end function

    ! The token is empty after a failure.
    function surefft_token_format(problem, token) result(status)
        type(surefft_problem), intent(in) :: problem
        character(:), allocatable, intent(out) :: token
        integer(c_int) :: status
        character(kind=c_char) :: letters(SUREFFT_TOKEN_BYTES)

        status = c_token_format(problem, letters, size(letters, kind=c_size_t))
        token = ""
        if (status == SUREFFT_OK) token = surefft_string(letters)
    end function

    function surefft_token_parse(token, problem) result(status)
        character(*), intent(in) :: token
        type(surefft_problem), intent(inout) :: problem
        integer(c_int) :: status

        status = c_token_parse(terminated(token), problem)
    end function

    ! A device that is given, such as "cpu", takes the place of problem%device.
    function surefft_plan_create(problem, plan, device) result(status)
        type(surefft_problem), intent(in) :: problem
        type(c_ptr), intent(out) :: plan
        character(*), intent(in), optional :: device
        integer(c_int) :: status
        type(surefft_problem) :: placed
        character(kind=c_char), allocatable, target :: name(:)

        placed = problem
        if (present(device)) then
            allocate (name, source=terminated(device))
            placed%device = c_loc(name)
        end if
        status = c_plan_create(placed, plan)
    end function

    ! A device that is given, such as "cpu", takes the place of problem%device.
    function surefft_workspace(problem, info, device) result(status)
        type(surefft_problem), intent(in) :: problem
        type(surefft_plan_info), intent(inout) :: info
        character(*), intent(in), optional :: device
        integer(c_int) :: status
        type(surefft_problem) :: placed
        character(kind=c_char), allocatable, target :: name(:)

        placed = problem
        if (present(device)) then
            allocate (name, source=terminated(device))
            placed%device = c_loc(name)
        end if
        status = c_workspace(placed, info)
    end function

    function surefft_forward(plan, signal, spectrum, options) result(status)
        type(c_ptr), intent(in) :: plan
        type(surefft_buffer) :: signal, spectrum
        type(surefft_run_options), intent(in), optional :: options
        integer(c_int) :: status

        status = c_forward(plan, signal, spectrum, given_or_default(options))
    end function

    function surefft_inverse(plan, spectrum, signal, options) result(status)
        type(c_ptr), intent(in) :: plan
        type(surefft_buffer) :: spectrum, signal
        type(surefft_run_options), intent(in), optional :: options
        integer(c_int) :: status

        status = c_inverse(plan, spectrum, signal, given_or_default(options))
    end function

    function surefft_transform_filter(plan, filter, spectrum, options) result(status)
        type(c_ptr), intent(in) :: plan
        type(surefft_buffer) :: filter, spectrum
        type(surefft_run_options), intent(in), optional :: options
        integer(c_int) :: status

        status = c_transform_filter(plan, filter, spectrum, given_or_default(options))
    end function

    function surefft_convolve(plan, signal, spectrum, result, options) result(status)
        type(c_ptr), intent(in) :: plan
        type(surefft_buffer) :: signal, spectrum, result
        type(surefft_run_options), intent(in), optional :: options
        integer(c_int) :: status

        status = c_convolve(plan, signal, spectrum, result, given_or_default(options))
    end function

    function surefft_tuning_import(path) result(status)
        character(*), intent(in) :: path
        integer(c_int) :: status
        character(kind=c_char), allocatable, target :: name(:)

        allocate (name, source=terminated(path))
        status = c_tuning_import(c_loc(name))
    end function

    ! Without a path, the results go to the user's own file.
    function surefft_tuning_export(path) result(status)
        character(*), intent(in), optional :: path
        integer(c_int) :: status
        character(kind=c_char), allocatable, target :: name(:)

        if (present(path)) then
            allocate (name, source=terminated(path))
            status = c_tuning_export(c_loc(name))
        else
            status = c_tuning_export(c_null_ptr)
        end if
    end function

    function surefft_device_get_info(device, info) result(status)
        character(*), intent(in) :: device
        type(surefft_device_info), intent(inout) :: info
        integer(c_int) :: status

        status = c_device_get_info(terminated(device), info)
    end function

end module
