/* A dlopen that gives the drop-in to a program which opens NVIDIA's library by its path, or by
 * another of its file names. `surefft run` preloads this beside the drop-in.
 *
 * An audit library (LD_AUDIT) could do the same. But with one, glibc fixes the size of static
 * thread-local storage before it loads the program's own libraries, and those that need much of it,
 * such as sanitizers and jemalloc, then fail to load. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

typedef void *opener(const char *file, int mode);

/* Whether a file name is a library's, with or without further numbers of its version. */
static bool is_version_of(const char *name, const char *library) {
    const size_t length = strlen(library);
    return strncmp(name, library, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

/* The loader finds a library that is loaded already by its bare name. A path that does not exist is
 * left to fail, since a program may try several in order to find its toolkit. */
static const char *choose_file(const char *file) {
    static const char newer[] = "libcufft.so.12";
    static const char older[] = "libcufft.so.11";
    const char *slash = file ? strrchr(file, '/') : NULL;
    const char *name = slash ? slash + 1 : file;
    if (!name || !is_version_of(name, "libcufft.so") ||
        (slash && !strchr(file, '$') && access(file, F_OK) != 0)) {
        return file;
    }
    return is_version_of(name, older)                                       ? older
           : is_version_of(name, newer) || strcmp(name, "libcufft.so") == 0 ? newer
                                                                            : file;
}

/* Another library's constructor may call dlopen before any of ours has run. */
static __attribute__((noinline)) opener *next_dlopen(void) {
    static opener *_Atomic known;
    opener *next = known;
    if (!next) {
        *(void **)&next = dlsym(RTLD_NEXT, "dlopen");
        known = next;
    }
    return next;
}

/* The loader searches the run path of the library that it finds from its return address. So this
 * must be compiled as a jump, which CMakeLists.txt sees to. */
__attribute__((visibility("default"))) void *dlopen(const char *file, int mode) {
    return next_dlopen()(choose_file(file), mode);
}
