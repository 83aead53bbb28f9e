/* A hash table with linear probing, over entries that lie one after another in static memory. When
 * either is full, everything is forgotten. */
#include "base/memo.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

enum {
    SLOT_BITS = 13,
    SLOTS = 1 << SLOT_BITS,
    WORDS = 1 << 19, /* 4 MiB, of which a process pays only for the pages that it has used */
    LARGEST_ENTRY = 1 << 20
};

/* The key's bytes follow this, and then the result's. */
typedef struct {
    const char *topic;
    uint32_t key_bytes, result_bytes;
} heading;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool survives_fork;

static struct {
    size_t entries, used_words;
    uint32_t slot[SLOTS]; /* the word after an entry's heading, or 0 */
    uint64_t word[WORDS];
} memo;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static void prepare_for_fork(void) {
    survives_fork = pthread_atfork(lock, unlock, unlock) == 0;
}

static bool is_usable(sf_memo_key key, size_t result_bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_fork);
    return survives_fork && key.bytes + result_bytes <= LARGEST_ENTRY;
}

static size_t words_of(size_t bytes) {
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Fibonacci hashing of the key's whole 32-bit words: see Knuth, volume 3, section 6.4. */
static size_t first_slot(sf_memo_key key) {
    uint64_t hash = (uintptr_t)key.topic;
    for (size_t at = 0; at + sizeof(uint32_t) <= key.bytes; at += sizeof(uint32_t)) {
        uint32_t piece;
        memcpy(&piece, (const char *)key.data + at, sizeof piece);
        hash = (hash + (hash >> 32) + piece) * 0x9e3779b97f4a7c15U;
    }
    return (size_t)(hash >> (64 - SLOT_BITS));
}

/* Returns the slot that has the entry, or else the empty one where it belongs. */
static uint32_t *find_slot(sf_memo_key key, const heading *wanted) {
    for (size_t index = first_slot(key);; index = (index + 1) % SLOTS) {
        const uint64_t *body = &memo.word[memo.slot[index]];
        if (body == memo.word ||
            (memcmp(body - words_of(sizeof *wanted), wanted, sizeof *wanted) == 0 &&
             memcmp(body, key.data, key.bytes) == 0)) {
            return &memo.slot[index];
        }
    }
}

bool sf_memo_find(sf_memo_key key, void *result, size_t bytes) {
    if (!is_usable(key, bytes)) {
        return false;
    }
    lock();
    const size_t body =
        *find_slot(key, &(heading){key.topic, (uint32_t)key.bytes, (uint32_t)bytes});
    if (body > 0) {
        memcpy(result, &memo.word[body + words_of(key.bytes)], bytes);
    }
    unlock();
    return body > 0;
}

void sf_memo_keep(sf_memo_key key, const void *result, size_t bytes) {
    if (!is_usable(key, bytes)) {
        return;
    }
    const heading made = {key.topic, (uint32_t)key.bytes, (uint32_t)bytes};
    const size_t words = words_of(sizeof made) + words_of(key.bytes) + words_of(bytes);
    lock();
    if (memo.entries == SLOTS / 4 * 3 || memo.used_words + words >= WORDS) {
        memset(memo.slot, 0, sizeof memo.slot);
        memo.entries = memo.used_words = 0;
    }
    uint32_t *slot = find_slot(key, &made);
    if (*slot == 0) {
        *slot = (uint32_t)(memo.used_words + words_of(sizeof made));
        memcpy(&memo.word[memo.used_words], &made, sizeof made);
        memcpy(&memo.word[*slot], key.data, key.bytes);
        memcpy(&memo.word[*slot + words_of(key.bytes)], result, bytes);
        memo.entries++;
        memo.used_words += words;
    }
    unlock();
}
