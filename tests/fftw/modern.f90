! The Fortran 2003 interface, in both precisions.
program modern
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  complex(C_DOUBLE_COMPLEX), pointer :: grid(:, :)
  real(C_FLOAT) :: line(4)
  type(C_PTR) :: memory, plan

  memory = fftw_alloc_complex(6_C_SIZE_T)
  call c_f_pointer(memory, grid, [3, 2])
  plan = fftw_plan_dft_2d(2, 3, grid, grid, FFTW_FORWARD, FFTW_MEASURE)
  grid = 1
  grid(:, 2) = -1
  call fftw_execute_dft(plan, grid, grid)
  print '(6(I0, 1X))', nint(real(grid))
  call fftw_destroy_plan(plan)
  call fftw_free(memory)

  plan = fftwf_plan_guru64_r2r(1, [fftwf_iodim64(4, 1, 1)], 0, [fftwf_iodim64(1, 0, 0)], &
                               line, line, [FFTW_DHT], FFTW_ESTIMATE)
  line = [0, 1, 2, 3]
  call fftwf_execute_r2r(plan, line, line)
  print '(4(I0, 1X))', nint(line)
  call fftwf_destroy_plan(plan)
end program
