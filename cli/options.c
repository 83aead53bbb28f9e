/* Options are `--name value` or `--name=value`, anywhere before a `--`. */
#include "options.h"

#include "report.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool options_is_dash(const char *word) {
    return strcmp(word, "-") == 0;
}

/* Reads the option at *cursor, and leaves the cursor on the last word that it used. */
static bool read_option(char ***cursor, const option *options) {
    const char *word = **cursor;
    const size_t length = strcspn(word, "=");
    const option *found = options;
    while (found->name && (strncmp(found->name, word, length) != 0 || found->name[length])) {
        found++;
    }
    if (!found->name) {
        return FAIL("there is no option %.*s", (int)length, word);
    }
    if (*found->value) {
        return FAIL("%s is given twice", found->name);
    }
    if (found->is_switch) {
        *found->value = found->name;
        return !word[length] || FAIL("%s takes no value", found->name);
    }
    *found->value = word[length] ? word + length + 1 : *++*cursor;
    const char *value = *found->value;
    if (!value || !*value || (!word[length] && strncmp(value, "--", 2) == 0)) {
        return FAIL("%s needs a value", found->name);
    }
    return true;
}

bool options_parse(char **words, const option *options, int *operand_count) {
    bool ended = false;
    *operand_count = 0;
    for (char **cursor = words; *cursor; cursor++) {
        if (ended || **cursor != '-' || options_is_dash(*cursor)) {
            words[(*operand_count)++] = *cursor;
        } else if (strcmp(*cursor, "--") == 0) {
            ended = true;
        } else if (!read_option(&cursor, options)) {
            return false;
        }
    }
    return true;
}

bool options_check_operands(char *const *operands, int count, int wanted, const char *what) {
    char listed[256] = "";
    for (int i = 0; i < count; i++) {
        const size_t used = strlen(listed);
        snprintf(listed + used, sizeof listed - used, "%s \"%s\"", i ? "," : ":", operands[i]);
    }
    return count == wanted || FAIL("give %s, not %d%s", what, count, listed);
}

bool options_read_list(const char *name, const char *text, integer_list *list) {
    for (const char *cursor = text; cursor;) {
        char *end;
        errno = 0;
        const int64_t value = strtoll(cursor, &end, 10);
        if (end == cursor || errno || (*end && *end != ',') || list->count == ARRAY_MAX_RANK) {
            return FAIL("%s takes up to %d whole numbers between commas, not \"%s\"", name,
                        ARRAY_MAX_RANK, text);
        }
        list->values[list->count++] = value;
        cursor = *end ? end + 1 : NULL;
    }
    return true;
}

bool options_read_reals(const char *name, const char *text, int most, double *values, int *count) {
    for (const char *cursor = text; cursor;) {
        char *end;
        const double value = strtod(cursor, &end);
        if (end == cursor || !isfinite(value) || (*end && *end != ',') || *count == most) {
            return FAIL("%s takes up to %d numbers between commas, not \"%s\"", name, most, text);
        }
        values[(*count)++] = value;
        cursor = *end ? end + 1 : NULL;
    }
    return true;
}

bool options_read_positive(const char *name, const char *text, double *value) {
    if (!text) {
        return true;
    }
    char *end;
    *value = strtod(text, &end);
    return (!*end && isfinite(*value) && *value > 0) ||
           FAIL("%s takes a number above 0, not \"%s\"", name, text);
}

static bool read_whole(const char *text, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !errno && !*end;
}

bool options_read_unsigned(const char *name, const char *text, uint64_t *value) {
    return !text || read_whole(text, value) ||
           FAIL("%s takes a whole number from 0 to 2^64 - 1, not \"%s\"", name, text);
}

bool options_read_number(const char *name, const char *text, int least, int64_t *number) {
    if (!text) {
        return true;
    }
    uint64_t value;
    if (!read_whole(text, &value) || value < (uint64_t)least || value > INT64_MAX) {
        return FAIL("%s takes a whole number from %d to 2^63 - 1, not \"%s\"", name, least, text);
    }
    *number = (int64_t)value;
    return true;
}

bool options_read_bytes(const char *name, const char *text, size_t *bytes) {
    static const char units[] = "KMGT";
    if (!text) {
        return true;
    }
    char *end;
    errno = 0;
    const size_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    const size_t factor = unit ? (size_t)1024 << 10 * (unit - units) : 1;
    return (isdigit((unsigned char)*text) && !errno && !end[unit != NULL] && number > 0 &&
            !__builtin_mul_overflow(number, factor, bytes)) ||
           FAIL("%s takes a whole number of bytes above 0, or of K, M, G or T such as 512M, not "
                "\"%s\"",
                name, text);
}

bool options_read_choice(const char *name, const char *text, const char *const *choices,
                         int *index) {
    if (!text) {
        return true;
    }
    char listed[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcmp(text, choices[i]) == 0) {
            *index = i;
            return true;
        }
        const size_t used = strlen(listed);
        snprintf(listed + used, sizeof listed - used, "%s%s", i ? "|" : "", choices[i]);
    }
    return FAIL("%s takes %s, not \"%s\"", name, listed, text);
}

bool options_read_choices(const char *name, const char *text, const char *const *choices,
                          integer_list *list) {
    for (const char *cursor = text; cursor;) {
        if (list->count == ARRAY_MAX_RANK) {
            return FAIL("%s takes up to %d words between commas", name, ARRAY_MAX_RANK);
        }
        const size_t length = strcspn(cursor, ",");
        char word[64];
        snprintf(word, sizeof word, "%.*s", (int)length, cursor);
        int index = 0;
        if (!options_read_choice(name, word, choices, &index)) {
            return false;
        }
        list->values[list->count++] = index;
        cursor = cursor[length] ? cursor + length + 1 : NULL;
    }
    return true;
}

bool options_check_file(const char *name, const char *choices, const char *text) {
    return !text || options_is_dash(text) || access(text, F_OK) == 0 ||
           FAIL("%s takes %s or a .npy file, and there is no file \"%s\"", name, choices, text);
}
