/* The subcommands. To add one, define it in a file of its own and list it here and in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

typedef struct command {
    const char *name;
    const char *arguments; /* the rest of the usage line */
    const char *summary;
    const char *help;
    /* Takes the words after the name, ended by NULL, and returns the exit status. */
    int (*run)(const struct command *self, char **words);
} command;

extern const command fft_command, ifft_command, rfft_command, irfft_command;
extern const command dct_command, dst_command, convolve_command, spectrum_command;
extern const command stft_command, istft_command, zoom_command, czt_command;
extern const command correlate_command, plan_command, check_command, tune_command, devices_command,
    pair_command, run_command;

/* The names of surefft_pair_order and of NumPy's norms, each ended by NULL. */
extern const char *const pair_orders[], *const norm_names[];

#define DEVICES_HELP                                                                               \
    "  --device D    auto (default: the first GPU, else the CPU), cpu, cuda:N, or a list\n"        \
    "                such as cuda:0,cuda:1\n"                                                      \
    "  --memory-limit SIZE\n"                                                                      \
    "                the most memory to use on each GPU, such as 512M; default: what is free.\n"   \
    "                Larger arrays go through in pieces\n"

#define TOKEN_HELP                                                                                 \
    "A token names a problem in one word: a shape and other fields, between colons.\n"             \
    "  1009                              one complex f32 line\n"                                   \
    "  r2c:f32:1499x329x225:inplace      a real volume, in place\n"                                \
    "  c2c:f64:8x64x64:axes=1,2          a batch of 8 planes\n"                                    \
    "  r2c:100x400:axes=1:signal=160,1   overlapping frames, by strides in elements\n"             \
    "\n"                                                                                           \
    "  Kind         c2c, r2c, dct1 to dct4, dst1 to dst4, r2hc, hc2r, dht;\n"                      \
    "               orthogonalize, no-orthogonalize;\n"                                            \
    "               kinds=-,-,dct2 (a cosine or sine kind for single axes)\n"                      \
    "  Precision    f32, f64, f16, bf16\n"                                                         \
    "  Layout       axes=; signal= and spectrum= (strides); inplace; overwrite (the input);\n"     \
    "               imaginary=240,240 (the offsets of planar sides' imaginary parts)\n"            \
    "  Direction    forward or inverse (that one only); norm=backward|ortho|forward|none;\n"       \
    "               adjoint\n"                                                                     \
    "  Spectrum     lengths= and bins= (one for each axis); centered; power or magnitude;\n"       \
    "               window=hann|hamming|blackman|custom; centered-signal\n"                        \
    "  Frames       frame=; hop=; pad=reflect|zeros|edge|wrap|odd|none\n"                          \
    "  Chirp        chirp-start=, chirp-step=, chirp-radius= and chirp-growth=, such as 1/1000\n"  \
    "  Convolution  convolve=circular|full|same|valid|causal; filter= (its shape); correlate;\n"   \
    "               filter-strides= and result= (strides); given (the filter's spectrum);\n"       \
    "               filter-given; start= and keep= (a part of the result, or a sum);\n"            \
    "               before and after (gates), with before-strides= and after-strides=\n"           \
    "  Resources    limit= (bytes of workspace); scratch (the caller supplies it); threads=;\n"    \
    "               memory= (GPU bytes for host arrays); measure (as `surefft tune` does);\n"      \
    "               on a list of GPUs, grid=2x2 (its parts) and transposed (the spectrum)\n"

#endif
