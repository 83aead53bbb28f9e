/* Passes each request on to glibc, or to the address sanitizer, unless the watcher refuses it. */
#include "allocator.h"

#include "test.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#ifdef __has_feature
#define CLANG_HAS(feature) __has_feature(feature)
#else
#define CLANG_HAS(feature) 0
#endif

#if !defined(__GLIBC__) || defined(__SANITIZE_THREAD__) || CLANG_HAS(thread_sanitizer)

bool allocator_watch(const allocator_watcher *watcher) {
    (void)watcher;
    test_skip("only glibc's allocator and the address sanitizer's can be watched");
    return false;
}

#else

#if defined(__SANITIZE_ADDRESS__) || CLANG_HAS(address_sanitizer)
#define NEXT(name) __interceptor_##name

/* The sanitizer excuses what the loader keeps, but knows it only as the direct caller. */
const char *__lsan_default_suppressions(void) {
    return "leak:ld-linux";
}
#else
#define NEXT(name) __libc_##name
#endif

/* The loader allocates before a sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))

void *NEXT(malloc)(size_t size);
void *NEXT(calloc)(size_t nmemb, size_t size);
void *NEXT(realloc)(void *ptr, size_t size);
void *NEXT(memalign)(size_t alignment, size_t size);
void NEXT(free)(void *ptr);

static const allocator_watcher *_Atomic current;

bool allocator_watch(const allocator_watcher *watcher) {
    current = watcher;
    return true;
}

EARLY static bool allows(const void *caller) {
    const allocator_watcher *watcher = current;
    if (watcher && !watcher->allows(caller)) {
        errno = ENOMEM;
        return false;
    }
    return true;
}

EARLY static void *given(void *block) {
    const allocator_watcher *watcher = current;
    if (block && watcher && watcher->given) {
        watcher->given(block);
    }
    return block;
}

EARLY static void *taken_back(void *block) {
    const allocator_watcher *watcher = current;
    if (block && watcher && watcher->taken_back) {
        watcher->taken_back(block);
    }
    return block;
}

#define IF_ALLOWED(call) (allows(__builtin_return_address(0)) ? given(call) : NULL)

EARLY void *malloc(size_t size) {
    return IF_ALLOWED(NEXT(malloc)(size));
}

EARLY void *calloc(size_t nmemb, size_t size) {
    return IF_ALLOWED(NEXT(calloc)(nmemb, size));
}

EARLY void *realloc(void *ptr, size_t size) {
    return IF_ALLOWED(NEXT(realloc)(taken_back(ptr), size));
}

EARLY void *aligned_alloc(size_t alignment, size_t size) {
    return IF_ALLOWED(NEXT(memalign)(alignment, size));
}

EARLY int posix_memalign(void **memptr, size_t alignment, size_t size) {
    void *block = IF_ALLOWED(NEXT(memalign)(alignment, size));
    *memptr = block ? block : *memptr;
    return block ? 0 : ENOMEM;
}

EARLY void free(void *ptr) {
    NEXT(free)(taken_back(ptr));
}

#endif
