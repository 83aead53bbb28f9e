/* An ending that names no format, such as .out or .tmp, is the user's own affair. */
#include "extension.h"

#include "report.h"

#include <string.h>
#include <strings.h>

static const char *const extensions[] = {
    ".npy",  ".npz",  ".mat",     ".h5",   ".hdf5", ".hdf",  ".nc",  ".fits",  ".zarr",
    ".nii",  ".pkl",  ".pt",      ".raw",  ".bin",  ".pcm",  ".csv", ".tsv",   ".txt",
    ".json", ".xlsx", ".wav",     ".flac", ".ogg",  ".opus", ".mp3", ".m4a",   ".aif",
    ".aiff", ".au",   ".caf",     ".png",  ".jpg",  ".jpeg", ".tif", ".tiff",  ".gif",
    ".bmp",  ".webp", ".svg",     ".pdf",  ".segy", ".sgy",  ".sac", ".mseed", ".edf",
    ".bdf",  ".zip",  ".parquet", ".gz",   ".bz2",  ".xz",   ".zst",
};

bool extension_check(const char *path, const char *own) {
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof extensions / sizeof *extensions; i++) {
        if (strcasecmp(ending, extensions[i]) == 0 && strcmp(extensions[i], own) != 0) {
            return FAIL("the result is a %s file, and %s names another format; end the name in %s",
                        own, path, own);
        }
    }
    return true;
}
