/* FFTW's wisdom means nothing to the library, but a user may have spent hours on it. A program
 * often opens its wisdom file for writing, which empties the file, before it calls for the export.
 * So the text that was imported is kept, and every export writes it back.
 *
 * Wisdom is one list in parentheses: a heading that names the precision, then a line for each
 * entry, itself in parentheses. */
#include "precision.h"
#include "report.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FFTW_HEADING "(fftw-"
#define NO_WISDOM "(surefft " PREFIX "_wisdom\n)\n"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *kept; /* without its last parenthesis; NULL until FFTW's wisdom is imported */

/* Reads one list and nothing after it. It returns the list without its last parenthesis, or NULL.
 */
static char *read_list(fftw_read_char_func read_char, void *data) {
    int c = read_char(data);
    while (c > 0 && isspace((unsigned char)c)) {
        c = read_char(data);
    }
    if (c != '(') {
        return NULL;
    }
    char *text = NULL;
    size_t bytes = 0;
    FILE *file = allocated(open_memstream(&text, &bytes));
    for (size_t depth = 1; depth > 0 && c > 0;) {
        fputc(c, file);
        c = read_char(data);
        depth += c == '(';
        depth -= c == ')';
    }
    fclose(file);
    if (c <= 0) {
        free(text);
        return NULL;
    }
    return allocated(text);
}

/* Adds the entries that are new. A list from another build of FFTW replaces the one that is kept.
 */
static void keep(const char *list) {
    const size_t heading = strcspn(list, "\n") + 1;
    if (!kept || strncmp(kept, list, heading) != 0) {
        free(kept);
        kept = allocated(strdup(list));
        return;
    }
    size_t bytes = strlen(kept);
    kept = allocated(realloc(kept, bytes + strlen(list) + 1));
    while (*list) {
        size_t line = strcspn(list, "\n");
        line += list[line] == '\n';
        if (!memmem(kept, bytes, list, line)) {
            memcpy(kept + bytes, list, line);
            bytes += line;
        }
        list += line;
    }
    kept[bytes] = '\0';
}

int API(import_wisdom)(fftw_read_char_func read_char, void *data) {
    char *list = read_list(read_char, data);
    const int accepted = list && strstr(list, " " PREFIX "_wisdom");
    if (accepted && strncmp(list, FFTW_HEADING, strlen(FFTW_HEADING)) == 0) {
        pthread_mutex_lock(&lock);
        keep(list);
        pthread_mutex_unlock(&lock);
    }
    free(list);
    return accepted;
}

static int read_from_string(void *data) {
    const char **next = data;
    return **next ? (unsigned char)*(*next)++ : EOF;
}

int API(import_wisdom_from_string)(const char *input_string) {
    return API(import_wisdom)(read_from_string, &input_string);
}

static int read_from_file(void *file) {
    return fgetc(file);
}

int API(import_wisdom_from_file)(FILE *input_file) {
    return API(import_wisdom)(read_from_file, input_file);
}

int API(import_wisdom_from_filename)(const char *filename) {
    FILE *file = fopen(filename, "re");
    if (!file) {
        return 0;
    }
    const int accepted = API(import_wisdom_from_file)(file);
    fclose(file);
    return accepted;
}

int API(import_system_wisdom)(void) {
    return API(import_wisdom_from_filename)(DROPIN_SINGLE ? "/etc/fftw/wisdomf"
                                                          : "/etc/fftw/wisdom");
}

/* The text stays, since no later planning would earn it back before an export. */
void API(forget_wisdom)(void) {
}

char *API(export_wisdom_to_string)(void) {
    char *text = NULL;
    pthread_mutex_lock(&lock);
    const int length = kept ? asprintf(&text, "%s)\n", kept) : asprintf(&text, NO_WISDOM);
    pthread_mutex_unlock(&lock);
    return allocated(length < 0 ? NULL : text);
}

void API(export_wisdom)(fftw_write_char_func write_char, void *data) {
    char *text = API(export_wisdom_to_string)();
    for (const char *next = text; *next; next++) {
        write_char(*next, data);
    }
    free(text);
}

static void write_to_file(char c, void *file) {
    fputc(c, file);
}

void API(export_wisdom_to_file)(FILE *output_file) {
    API(export_wisdom)(write_to_file, output_file);
}

/* Only a regular file is read, since reading a pipe or a terminal could block. */
static int holds_fftw_wisdom(const char *filename) {
    struct stat status;
    if (stat(filename, &status) != 0 || !S_ISREG(status.st_mode)) {
        return 0;
    }
    FILE *file = fopen(filename, "re");
    if (!file) {
        return 0;
    }
    char start[sizeof FFTW_HEADING] = "";
    const int words = fscanf(file, " %6s", start);
    fclose(file);
    return words == 1 && strcmp(start, FFTW_HEADING) == 0;
}

int API(export_wisdom_to_filename)(const char *filename) {
    if (holds_fftw_wisdom(filename)) {
        return 1;
    }
    FILE *file = fopen(filename, "we");
    if (!file) {
        return 0;
    }
    API(export_wisdom_to_file)(file);
    const int failed = ferror(file);
    return fclose(file) == 0 && !failed;
}
