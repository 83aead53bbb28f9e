/* An FFTW program in both precisions, which first plans on one thread and then on two. */
#include <complex.h>
#include <fftw3.h>

/* A program may have its own function of such a name, which the drop-in's log must not call. */
void fftw_fprint_plan(fftw_plan plan, FILE *file) {
    (void)plan;
    fputs("the program's own", file);
}

int main(void) {
    fftw_complex *line = fftw_alloc_complex(4);
    fftw_plan plan = fftw_plan_dft_1d(4, line, line, FFTW_BACKWARD, FFTW_MEASURE);
    for (int i = 0; i < 4; i++) {
        line[i] = i;
    }
    fftw_execute(plan);
    printf("%.6s %g %g\n", fftw_version, creal(line[1]), cimag(line[1]));
    fftw_destroy_plan(plan);
    fftw_free(line);

    float reals[] = {0, 1, 2, 3};
    fftwf_init_threads();
    fftwf_plan_with_nthreads(2);
    fftwf_plan single = fftwf_plan_r2r_1d(4, reals, reals, FFTW_R2HC, FFTW_ESTIMATE);
    fftwf_execute(single);
    printf("%g %g %g %g\n", reals[0], reals[1], reals[2], reals[3]);
    fftwf_destroy_plan(single);
    fftwf_cleanup_threads();
    return 0;
}
