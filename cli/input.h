/* Opens the signals that a subcommand works on: a .npy file, a sound file, or raw numbers. Each is
 * then read as a .npy file is. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "npy_read.h"
#include "raw.h"

typedef struct {
    const char *dtype, *shape, *time_axis; /* as the user gave them, or NULL */
    raw_format raw;
    int64_t time; /* the number in `time_axis` */
} input_format;

/* The entries for a subcommand's list of options, and their help. */
/* clang-format off */
#define INPUT_OPTIONS(format)               \
    {"--dtype", &(format)->dtype, false},   \
    {"--shape", &(format)->shape, false},   \
    {"--time-axis", &(format)->time_axis, false}
/* clang-format on */

#define INPUT_HELP                                                                                 \
    "\n"                                                                                           \
    "The input is a .npy file, a sound file such as WAV or FLAC (channels × samples), or raw\n"   \
    "numbers. The name - stands for standard input, and after -o for standard output.\n"           \
    "  --dtype T     the input is raw numbers of this type, such as int16, float32 or '>f4'\n"     \
    "  --shape S     their shape, row-major, such as -1,8; the file's size decides a length\n"     \
    "                of -1. Default: one line\n"

/* Reads the texts of the options, once they have been parsed. */
bool input_read_options(input_format *format);

/* Only a success needs npy_close. A sound file is channels × samples, or one line if it is mono. */
bool input_open(const char *path, const input_format *format, npy_file *file);

/* Sets *axis to the user's number, from 0, for the axis that --time-axis names. Without that
 * option, and for any sound file, it is the last axis. */
bool input_find_time_axis(const input_format *format, const npy_file *file, int *axis);

/* Prints a note, and is true, if no time axis was named and the file seems to hold samples ×
 * channels. `treatment` says what the subcommand does with the file all the same. */
bool input_note_tall(const input_format *format, const npy_file *file, const char *treatment);

/* Gives a file of one dimension `rank` dimensions, with its values along `axis`. */
void input_place_line(npy_file *file, int rank, int axis);

/* Refuses two sound files whose sampling rates differ. */
bool input_check_rates(const npy_file *first, const npy_file *second);

#endif
