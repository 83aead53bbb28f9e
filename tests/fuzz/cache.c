/* An entry of the kernel cache that was changed in any way is a miss, and the next write mends it.
 * The input is a key and a value, on a line each, and then edits to their entry. */
#include "device/cuda/disk_cache.h"
#include "fuzz.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint8_t data[1 << 14];
    size_t bytes;
} entry;

static fuzz_path find_entry(void) {
    glob_t found;
    fuzz_path path;
    REQUIRE(glob(fuzz_place("surefft/*").text, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    snprintf(path.text, sizeof path.text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void load(const char *path, entry *stored) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    stored->bytes = fread(stored->data, 1, sizeof stored->data, file);
    REQUIRE(feof(file) && fclose(file) == 0);
}

/* An edit is a letter, a place counted from the end, and a byte. */
static void edit(entry *stored, const uint8_t step[3]) {
    const size_t after = step[1] % (stored->bytes + 1);
    uint8_t *place = stored->data + stored->bytes - after;
    if (step[0] == 'c') { /* cut */
        stored->bytes -= after;
    } else if (step[0] == 'i' && stored->bytes < sizeof stored->data) { /* insert */
        memmove(place + 1, place, after);
        *place = step[2];
        stored->bytes++;
    } else if (step[0] == 'd' && after > 0) { /* delete */
        memmove(place, place + 1, after - 1);
        stored->bytes--;
    } else if (after > 0) {
        *place ^= step[2];
    }
}

static bool hits(const char *key, sf_blob value) {
    const sf_blob found = sf_disk_cache_read(key);
    const bool hit = found.data;
    REQUIRE(!hit || (found.bytes == value.bytes && found.data[found.bytes] == '\0' &&
                     memcmp(found.data, value.data, value.bytes) == 0));
    free(found.data);
    return hit;
}

static void damage(const char *key, sf_blob value, const uint8_t *edits, size_t bytes) {
    static entry whole, changed;
    sf_disk_cache_write(key, value);
    const fuzz_path path = find_entry();
    load(path.text, &whole);
    changed = whole;
    for (size_t i = 0; i + 3 <= bytes; i += 3) {
        edit(&changed, edits + i);
    }
    fuzz_write(path.text, changed.data, changed.bytes);
    const bool same =
        changed.bytes == whole.bytes && memcmp(changed.data, whole.data, whole.bytes) == 0;
    REQUIRE(hits(key, value) == same);
    /* A fuzzer can forge the hash of a whole entry, so this one need only be safe to read. */
    fuzz_write(path.text, edits, bytes);
    free(sf_disk_cache_read(key).data);
    sf_disk_cache_write(key, value);
    REQUIRE(hits(key, value) && remove(path.text) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    const uint8_t *end = data + bytes;
    const uint8_t *key_end = memchr(data, '\n', bytes);
    const uint8_t *value_end =
        key_end ? memchr(key_end + 1, '\n', (size_t)(end - key_end - 1)) : NULL;
    if (value_end) {
        setenv("XDG_CACHE_HOME", fuzz_place("").text, 1);
        char *key = strndup((const char *)data, (size_t)(key_end - data));
        const sf_blob value = {(char *)key_end + 1, (size_t)(value_end - key_end - 1)};
        damage(key, value, value_end + 1, (size_t)(end - value_end - 1));
        free(key);
    }
    return 0;
}
