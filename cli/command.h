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
extern const command correlate_command, plan_command, check_command, tune_command, devices_command,
    pair_command, run_command;

/* The names of surefft_pair_order, ended by NULL. */
extern const char *const pair_orders[];

#define TOKEN_HELP                                                                                 \
    "A token names a problem in one word: a shape and other fields, between colons.\n"             \
    "  1009                              one complex f32 line\n"                                   \
    "  r2c:f32:1499x329x225:inplace      a real volume, in place\n"                                \
    "  c2c:f64:8x64x64:axes=1,2          a batch of 8 planes\n"                                    \
    "  r2c:100x400:axes=1:signal=160,1:forward\n"                                                  \
    "                                    overlapping frames, by strides in elements\n"             \
    "Fields: c2c or r2c; f32 or f64; axes=; signal= and spectrum= (strides); inplace;\n"           \
    "forward or inverse (that direction only); overwrite (the input); scratch (the caller\n"       \
    "supplies it); norm=backward|ortho|forward|none; limit= (workspace bytes); threads=;\n"        \
    "memory= (GPU bytes for host arrays); transposed (the spectrum, on a list of GPUs);\n"         \
    "measure (time several plans, as `surefft tune` does).\n"

#endif
