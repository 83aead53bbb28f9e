/* The text of files in this directory, which the build puts into the program. */
#ifndef BENCH_EMBEDDED_H
#define BENCH_EMBEDDED_H

extern const char bench_suite_tsv[];
extern const char bench_suite_cpu_tsv[];
extern const char bench_sweep_ptx[];
extern const char bench_kernels_cu[], bench_surefft_index_h[];
extern const char bench_elementwise_cu[], bench_box_h[];

#endif
