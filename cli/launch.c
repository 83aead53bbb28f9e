/* `surefft run`: starts a program with the drop-in for cuFFT or for FFTW preloaded. A search path
 * would not do, since some programs name the folder of their own copy of those libraries. */
#include "command.h"
#include "report.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As the shell has them. */
enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

static const char *const cufft_libraries[] = {"libcufft.so.12", "libcufft.so.11",
                                              "libsurefft_loader.so", NULL};

/* FFTW's own companions would not load, since they need its private functions. */
static const char *const fftw_libraries[] = {
    "libfftw3.so.3",          "libfftw3f.so.3",     "libfftw3_threads.so.3",
    "libfftw3f_threads.so.3", "libfftw3_omp.so.3",  "libfftw3f_omp.so.3",
    "libfftw3_mpi.so.3",      "libfftw3f_mpi.so.3", NULL};

/* The drop-in lies beside the library, whether they are installed or only built. */
static bool find_library_folder(char folder[PATH_MAX]) {
    Dl_info library;
    if (!dladdr(surefft_version(), &library) || !realpath(library.dli_fname, folder)) {
        return FAIL("cannot tell where libsurefft.so is; set LD_PRELOAD to the drop-in yourself");
    }
    *strrchr(folder, '/') = '\0';
    if (strpbrk(folder, " :")) {
        return FAIL("LD_PRELOAD cannot name %s, which has a space or a colon; move surefft to a "
                    "folder without",
                    folder);
    }
    return true;
}

static bool preload(const char *folder, const char *name) {
    const char *others = getenv("LD_PRELOAD");
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/surefft/%s", folder, name);
    /* The loader would only warn, and the program would run on the original library. */
    if (access(path, R_OK) != 0) {
        return FAIL("cannot read the drop-in %s: %s; build or install it", path, strerror(errno));
    }
    char *list = NULL;
    /* Last, since a sanitizer's runtime insists on being first. */
    if (asprintf(&list, "%s%s%s", others ? others : "", others ? ":" : "", path) < 0) {
        return FAIL("too little memory");
    }
    const bool set = setenv("LD_PRELOAD", list, 1) == 0;
    free(list);
    return set || FAIL("too little memory");
}

static int run(const command *self, char **words) {
    const bool fftw = words[0] && strcmp(words[0], "--fftw") == 0;
    words += fftw;
    if (!words[0] || strcmp(words[0], "--") != 0 || !words[1]) {
        report("%s takes -- and then a program", self->name);
        return EXIT_USAGE;
    }
    char folder[PATH_MAX];
    if (!find_library_folder(folder)) {
        return EXIT_FAILURE;
    }
    for (const char *const *name = fftw ? fftw_libraries : cufft_libraries; *name; name++) {
        if (!preload(folder, *name)) {
            return EXIT_FAILURE;
        }
    }
    signal(SIGXFSZ, SIG_DFL); /* main ignores it, which the program would inherit */
    execvp(words[1], words + 1);
    const int cause = errno;
    report("cannot run %s: %s", words[1], strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

const command run_command = {
    "run",
    "[--fftw] -- PROGRAM [ARGUMENTS]",
    "Run a cuFFT or FFTW program, unchanged, on surefft",
    "The program and its children get surefft in place of libcufft.so.12 and libcufft.so.11. Each\n"
    "call that fails prints its cause. The exit status is the program's.\n\n"
    "  --fftw              replace libfftw3.so.3 and libfftw3f.so.3 instead, on the CPU\n"
    "  SUREFFT_LOG=plans   also print each plan, and its first run\n"
    "  SUREFFT_LOG=off     print nothing\n"
    "  SUREFFT_STRICT=1    abort at the first failure\n"
    "  SUREFFT_STRICT=0    do not abort when a plan is run although its set-up failed\n",
    run,
};
