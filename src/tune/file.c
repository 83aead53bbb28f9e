/* Reads and writes whole tuning files. Reading checks the form of every line. */
#include "base/files.h"
#include "base/integers.h"
#include "base/status.h"
#include "tune/entries.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SF_TUNING_HEADING "surefft tuning "

enum {
    SF_TUNING_VERSION = 1,
    SF_MOST_TUNING_BYTES = 4 << 20 /* thousands of entries, read in a few hundredths of a second */
};

surefft_status sf_tuning_file_failure(const char *verb, const char *path) {
    const surefft_status status = errno == ENOMEM ? SUREFFT_ERROR_MEMORY : SUREFFT_ERROR_FILE;
    return SF_FAIL(status, "cannot %s the tuning file %.600s: %s", verb, path, strerror(errno));
}

typedef struct {
    sf_entries *entries;
    int line;
    enum {
        HEADING,
        GPU,
        PROBLEM,
        RECORDS
    } expected;
    char *entry, *end; /* the lines so far of the one that is open */
} reader;

static const char *after(const char *line, const char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

/* Ends the line, and leaves one space between its words. */
static surefft_status tidy(char *line, const char *end) {
    char *kept = line;
    for (const char *next = line; next < end; next++) {
        const bool blank = *next == ' ' || *next == '\t' || *next == '\r';
        if (!blank && (unsigned char)*next < ' ') {
            return SF_FAIL(SUREFFT_ERROR_FILE, "the byte 0x%02x is not text", *next);
        }
        if (!blank || (kept > line && kept[-1] != ' ')) {
            *kept++ = (char)(blank ? ' ' : *next);
        }
    }
    kept -= kept > line && kept[-1] == ' ';
    *kept = '\0';
    return SUREFFT_OK;
}

static surefft_status read_heading(const char *line) {
    const char *cursor = after(line, SF_TUNING_HEADING);
    int64_t version = 0;
    if (!cursor || !sf_read_integer(&cursor, &version) || *cursor || version < 1) {
        return SF_FAIL(SUREFFT_ERROR_FILE,
                       "expected \"" SF_TUNING_HEADING "%d\", with which a tuning file starts",
                       SF_TUNING_VERSION);
    }
    if (version > SF_TUNING_VERSION) {
        return SF_FAIL(SUREFFT_ERROR_FILE,
                       "the file is of version %" PRId64
                       ", and surefft %s reads up to version %d; use a newer release",
                       version, surefft_version(), SF_TUNING_VERSION);
    }
    return SUREFFT_OK;
}

static surefft_status read_line(reader *r, char *line) {
    /* Files that were joined have further headings. */
    if (r->expected == HEADING || (r->expected == GPU && after(line, SF_TUNING_HEADING))) {
        r->expected = GPU;
        return read_heading(line);
    }
    r->end = stpcpy(stpcpy(r->end, line), "\n");
    if (r->expected != RECORDS) {
        const bool first = r->expected == GPU;
        r->expected = first ? PROBLEM : RECORDS;
        return after(line, first ? "gpu " : "problem ")
                   ? SUREFFT_OK
                   : SF_FAIL(SUREFFT_ERROR_FILE, "expected %s, but found \"%.40s\"",
                             first ? "gpu and a model" : "problem and a token", line);
    }
    if (strcmp(line, "end") == 0) {
        r->expected = GPU;
        r->end = r->entry;
        return sf_entries_put(r->entries, r->entry);
    }
    sf_record record;
    return sf_record_read(line, &record);
}

static surefft_status read_lines(reader *r, char *text, size_t bytes) {
    if (after(text, "\xff\xfe") || after(text, "\xfe\xff")) {
        return SF_FAIL(SUREFFT_ERROR_FILE, "the file is in UTF-16; save it as UTF-8");
    }
    const char *const last = text + bytes;
    for (char *line = text, *end; line < last; line = end + 1, r->line += line < last) {
        line += after(line, "\xef\xbb\xbf") ? 3 : 0;
        end = memchr(line, '\n', (size_t)(last - line));
        end = end ? end : text + bytes;
        SF_TRY(tidy(line, end));
        SF_TRY(*line && *line != '#' ? read_line(r, line) : SUREFFT_OK);
    }
    if (r->expected != GPU) {
        return SF_FAIL(SUREFFT_ERROR_FILE, "%s",
                       r->expected == HEADING ? "the file is empty"
                                              : "the file is cut short: its last entry has no end");
    }
    return SUREFFT_OK;
}

/* `text` has room for the largest file and two more bytes, twice over. */
static surefft_status read_file(FILE *file, const char *path, char *text, sf_entries *entries) {
    const size_t bytes = fread(text, 1, SF_MOST_TUNING_BYTES + 1, file);
    if (ferror(file)) {
        return sf_tuning_file_failure("read", path);
    }
    if (bytes > SF_MOST_TUNING_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_FILE,
                       "the tuning file %.600s is larger than the limit of %d bytes", path,
                       SF_MOST_TUNING_BYTES);
    }
    text[bytes] = '\0';
    reader r = {.entries = entries, .line = 1, .entry = text + bytes + 1, .end = text + bytes + 1};
    const surefft_status status = read_lines(&r, text, bytes);
    return status ? SF_FAIL(status, "the tuning file %.600s, line %d: %s", path, r.line,
                            surefft_last_error())
                  : SUREFFT_OK;
}

surefft_status sf_tuning_file_read(const char *path, sf_entries *entries) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return sf_tuning_file_failure("read", path);
    }
    const size_t room = 2 * ((size_t)SF_MOST_TUNING_BYTES + 2);
    char *text = malloc(room);
    const surefft_status status =
        text ? read_file(file, path, text, entries) : SF_OUT_OF_MEMORY(room, "the tuning file");
    free(text);
    fclose(file);
    return status;
}

static void print_file(FILE *out, const void *subject) {
    const sf_entries *entries = subject;
    fprintf(out, SF_TUNING_HEADING "%d\n", SF_TUNING_VERSION);
    for (int i = 0; i < entries->count; i++) {
        fprintf(out, "\n%s", entries->entry[i]);
    }
}

static bool write_file(const char *path, const sf_entries *entries) {
    struct stat old;
    if (stat(path, &old) != 0) {
        return sf_file_replace(path, -1, true, print_file, entries);
    }
    if (S_ISREG(old.st_mode)) {
        /* Others may have written to it already, or the shell may have opened it for appending. */
        const int descriptor = sf_descriptor_named(path);
        if (descriptor >= 0) {
            return sf_descriptor_write(descriptor, print_file, entries);
        }
        /* A link to the file stays a link, and the file keeps its mode. */
        char resolved[PATH_MAX];
        return sf_file_replace(realpath(path, resolved) ? resolved : path,
                               (int)(old.st_mode & 0777), true, print_file, entries);
    }
    FILE *stream = fopen(path, "we"); /* a pipe or a terminal */
    if (!stream) {
        return false;
    }
    print_file(stream, entries);
    const bool written = !ferror(stream);
    return fclose(stream) == 0 && written;
}

surefft_status sf_tuning_file_write(const char *path, const sf_entries *entries) {
    size_t bytes = strlen(SF_TUNING_HEADING "1\n");
    for (int i = 0; i < entries->count; i++) {
        bytes += 1 + strlen(entries->entry[i]);
    }
    if (bytes > SF_MOST_TUNING_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_FILE,
                       "the tuning file %.600s would grow past the limit of %d bytes; delete "
                       "entries that you no longer need",
                       path, SF_MOST_TUNING_BYTES);
    }
    return write_file(path, entries) ? SUREFFT_OK : sf_tuning_file_failure("write", path);
}
