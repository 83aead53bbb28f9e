/* Reads sound files through libsndfile, which nothing else needs. */
#ifndef CLI_SOUND_FILE_H
#define CLI_SOUND_FILE_H

#include "npy_read.h"

/* Replaces a regular file's stream with its samples as float64, on a scale where a full integer is
 * 1, and describes them. If libsndfile is missing, it says how to get it. */
bool sound_file_decode(npy_file *file);

#endif
