/* dlopen and dlsym. */
#include "library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void *bench_library_open(const char *const *names) {
    void *library = NULL;
    for (; *names && !library; names++) {
        library = dlopen(*names, RTLD_NOW | RTLD_GLOBAL);
    }
    return library;
}

bool bench_library_find(void *library, const char *prefix, const char *name, void *slot) {
    char symbol[128];
    snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    void *address = dlsym(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}
