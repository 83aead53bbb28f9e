/* Tokens: fields between colons, in any order. Only the shape is required. */
#include "problem/token.h"

#include "base/integers.h"
#include "base/status.h"
#include "base/text.h"
#include "problem/description.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A word's index in each of these lists is its value in surefft.h. */
static const char *const kinds[] = {"c2c",  "r2c",  "dct1", "dct2", "dct3", "dct4", "dst1",
                                    "dst2", "dst3", "dst4", "r2hc", "hc2r", "dht"};
static const char *const precisions[] = {"f32", "f64", "f16", "bf16"};
static const char *const windows[] = {"window=none", "window=hann", "window=hamming",
                                      "window=blackman", "window=custom"};
static const char *const modes[] = {"convolve=none", "convolve=circular", "convolve=full",
                                    "convolve=same", "convolve=valid",    "convolve=causal"};
static const char *const paddings[] = {"pad=reflect", "pad=zeros", "pad=edge",
                                       "pad=wrap",    "pad=odd",   "pad=none"};
static const char *const norms[] = {"norm=backward", "norm=ortho", "norm=forward", "norm=none"};

static const struct {
    const char *word;
    uint32_t bit;
} flags[] = {
    {"inplace", SUREFFT_IN_PLACE},
    {"forward", SUREFFT_FORWARD_ONLY},
    {"inverse", SUREFFT_INVERSE_ONLY},
    {"overwrite", SUREFFT_OVERWRITE_INPUT},
    {"scratch", SUREFFT_CALLER_SCRATCH},
    {"transposed", SUREFFT_TRANSPOSED},
    {"measure", SUREFFT_MEASURE},
    {"centered", SUREFFT_CENTERED},
    {"centered-signal", SUREFFT_CENTERED_SIGNAL},
    {"adjoint", SUREFFT_ADJOINT},
    {"power", SUREFFT_POWER},
    {"magnitude", SUREFFT_MAGNITUDE},
    {"orthogonalize", SUREFFT_ORTHOGONALIZE},
    {"no-orthogonalize", SUREFFT_NO_ORTHOGONALIZE},
    {"correlate", SUREFFT_CORRELATE},
    {"given", SUREFFT_SPECTRUM_GIVEN},
    {"filter-given", SUREFFT_FILTER_GIVEN},
    {"before", SUREFFT_GATE_BEFORE},
    {"after", SUREFFT_GATE_AFTER},
};

/* The fields that have a number for each axis. A flag says that their zeros are meant. */
static const struct {
    const char *label, *noun;
    size_t offset;
    uint32_t flag;
} lists[] = {
    {"signal=", "signal strides", offsetof(surefft_problem, signal_strides),
     SUREFFT_SIGNAL_STRIDED},
    {"spectrum=", "spectrum strides", offsetof(surefft_problem, spectrum_strides),
     SUREFFT_SPECTRUM_STRIDED},
    {"lengths=", "lengths", offsetof(surefft_problem, lengths), 0},
    {"bins=", "counts of bins", offsetof(surefft_problem, spectrum_shape), 0},
    {"filter=", "filter lengths", offsetof(surefft_problem, filter_shape), 0},
    {"filter-strides=", "filter strides", offsetof(surefft_problem, filter_strides),
     SUREFFT_FILTER_STRIDED},
    {"result=", "result strides", offsetof(surefft_problem, result_strides), 0},
    {"start=", "starts of the result", offsetof(surefft_problem, result_start), 0},
    {"keep=", "lengths of the result", offsetof(surefft_problem, result_shape), 0},
    {"before-strides=", "strides of the before gate", offsetof(surefft_problem, before_strides), 0},
    {"after-strides=", "strides of the after gate", offsetof(surefft_problem, after_strides), 0},
};

/* The fields that are one number, or a fraction. */
static const struct {
    const char *label;
    size_t offset;
    int count;
} numbers[] = {
    {"frame=", offsetof(surefft_problem, frame), 1},
    {"hop=", offsetof(surefft_problem, hop), 1},
    {"chirp-start=", offsetof(surefft_problem, chirp_start), 2},
    {"chirp-step=", offsetof(surefft_problem, chirp_step), 2},
    {"chirp-radius=", offsetof(surefft_problem, chirp_radius), 2},
    {"chirp-growth=", offsetof(surefft_problem, chirp_growth), 2},
};

static char *print_field(char *end, const char *word) {
    return stpcpy(stpcpy(end, ":"), word);
}

static char *print_list(char *end, const char *label, const int64_t *values, int count,
                        const char *separator) {
    for (int i = 0; i < count; i++) {
        end = sf_write_integer(stpcpy(end, i ? separator : label), values[i]);
    }
    return end;
}

static void print_token(const surefft_problem *problem, char *token) {
    char *end = print_field(stpcpy(token, kinds[problem->kind]), precisions[problem->precision]);
    end = print_list(end, ":", problem->shape, problem->rank, "x");
    int64_t axes[SUREFFT_MAX_RANK];
    for (int i = 0; i < problem->axis_count; i++) {
        axes[i] = problem->axes[i];
    }
    end = print_list(end, ":axes=", axes, problem->axis_count, ",");
    bool mixed = false;
    for (int axis = 0; axis < problem->rank; axis++) {
        mixed |= problem->axis_kinds[axis] != 0;
    }
    for (int axis = 0; mixed && axis < problem->rank; axis++) {
        const surefft_kind kind = problem->axis_kinds[axis];
        end += sprintf(end, "%s%s", axis ? "," : ":kinds=", kind ? kinds[kind] : "-");
    }
    if (problem->convolution) {
        end = print_field(end, modes[problem->convolution]);
    }
    for (int i = 0; i < SF_COUNT(lists); i++) {
        const int64_t *values = (const int64_t *)((const char *)problem + lists[i].offset);
        if (problem->flags & lists[i].flag || sf_any_is_set(values, problem->rank)) {
            *end++ = ':';
            end = print_list(end, lists[i].label, values, problem->rank, ",");
        }
    }
    const int64_t imaginary[] = {problem->signal_imaginary_offset,
                                 problem->spectrum_imaginary_offset};
    end = print_list(end, ":imaginary=", imaginary, imaginary[0] || imaginary[1] ? 2 : 0, ",");
    for (int i = 0; i < SF_COUNT(numbers); i++) {
        const int64_t *values = (const int64_t *)((const char *)problem + numbers[i].offset);
        if (sf_any_is_set(values, numbers[i].count)) {
            *end++ = ':';
            end = print_list(end, numbers[i].label, values, numbers[i].count, "/");
        }
    }
    if (problem->padding) {
        end = print_field(end, paddings[problem->padding]);
    }
    if (problem->window) {
        end = print_field(end, windows[problem->window]);
    }
    for (int i = 0; i < SF_COUNT(flags); i++) {
        if (problem->flags & flags[i].bit) {
            end = print_field(end, flags[i].word);
        }
    }
    if (problem->norm != SUREFFT_NORM_BACKWARD) {
        end = print_field(end, norms[problem->norm]);
    }
    const int64_t limit =
        problem->workspace_limit > INT64_MAX ? 0 : (int64_t)problem->workspace_limit;
    end = print_list(end, ":limit=", &limit, limit > 0, "");
    const int64_t memory =
        problem->memory_limit > INT64_MAX ? INT64_MAX : (int64_t)problem->memory_limit;
    end = print_list(end, ":memory=", &memory, memory > 0, "");
    const int64_t grid[] = {problem->grid[0], problem->grid[1]};
    end = print_list(end, ":grid=", grid, grid[0] || grid[1] ? 2 : 0, "x");
    print_list(end, ":threads=", &problem->threads, problem->threads > 0, "");
}

bool sf_token_format(const surefft_problem *problem, char token[SUREFFT_TOKEN_BYTES]) {
    char text[2 * SUREFFT_TOKEN_BYTES]; /* enough for 20 characters in every number */
    print_token(problem, text);
    const bool fits = strlen(text) < SUREFFT_TOKEN_BYTES;
    text[SUREFFT_TOKEN_BYTES - 1] = '\0';
    stpcpy(token, text);
    return fits;
}

static int find_word(const char *field, const char *const *words, int count) {
    while (--count >= 0 && strcmp(field, words[count]) != 0) {
    }
    return count;
}

static bool read_word(const char *field, surefft_problem *problem) {
    int found;
    if ((found = find_word(field, kinds, SF_COUNT(kinds))) >= 0) {
        problem->kind = (surefft_kind)found;
    } else if ((found = find_word(field, precisions, SF_COUNT(precisions))) >= 0) {
        problem->precision = (surefft_precision)found;
    } else if ((found = find_word(field, norms, SF_COUNT(norms))) >= 0) {
        problem->norm = (surefft_norm)found;
    } else if ((found = find_word(field, windows, SF_COUNT(windows))) >= 0) {
        problem->window = (surefft_window)found;
    } else if ((found = find_word(field, modes, SF_COUNT(modes))) >= 0) {
        problem->convolution = (surefft_convolution)found;
    } else if ((found = find_word(field, paddings, SF_COUNT(paddings))) >= 0) {
        problem->padding = (surefft_padding)found;
    }
    for (int i = 0; i < SF_COUNT(flags); i++) {
        if (strcmp(field, flags[i].word) == 0) {
            problem->flags |= flags[i].bit;
            found = i;
        }
    }
    return found >= 0;
}

/* Returns how many numbers follow the label, or 0 if the field is anything else. */
static int read_list(const char *field, const char *label, char separator,
                     int64_t values[SUREFFT_MAX_RANK]) {
    if (strncmp(field, label, strlen(label)) != 0) {
        return 0;
    }
    const char *cursor = field + strlen(label);
    for (int count = 1; count <= SUREFFT_MAX_RANK; count++) {
        if (!sf_read_integer(&cursor, &values[count - 1]) || (*cursor && *cursor != separator)) {
            return 0;
        }
        if (*cursor++ == '\0') {
            return count;
        }
    }
    return 0;
}

/* Returns how many kinds the field lists, or 0 if it is anything else. */
static int read_kinds(const char *field, surefft_problem *problem) {
    char word[5];
    int used = 0;
    int count = 0;
    while (count < SUREFFT_MAX_RANK &&
           sscanf(field, count ? ",%4[^,]%n" : "kinds=%4[^,]%n", word, &used) == 1) {
        const int kind = find_word(word, kinds, SF_COUNT(kinds));
        if (kind < SUREFFT_DCT1 && strcmp(word, "-") != 0) {
            return 0;
        }
        problem->axis_kinds[count++] = (surefft_kind)sf_max(kind, 0);
        field += used;
    }
    return *field ? 0 : count;
}

/* `counts` has an entry for each of `lists`, and then one for the kinds. */
static bool read_by_axis(const char *field, surefft_problem *problem, int *counts) {
    for (int i = 0; i < SF_COUNT(lists); i++) {
        const int count =
            read_list(field, lists[i].label, ',', (int64_t *)((char *)problem + lists[i].offset));
        if (count > 0) {
            problem->flags |= lists[i].flag;
            counts[i] = count;
            return true;
        }
    }
    const int count = read_kinds(field, problem);
    counts[SF_COUNT(lists)] = count ? count : counts[SF_COUNT(lists)];
    return count > 0;
}

static int32_t saturate(int64_t value) {
    return (int32_t)sf_max(INT32_MIN, sf_min(value, INT32_MAX));
}

static bool read_numbers(const char *field, surefft_problem *problem) {
    int64_t values[SUREFFT_MAX_RANK];
    for (int i = 0; i < SF_COUNT(numbers); i++) {
        if (read_list(field, numbers[i].label, '/', values) == numbers[i].count) {
            memcpy((char *)problem + numbers[i].offset, values,
                   (size_t)numbers[i].count * sizeof *values);
            return true;
        }
    }
    int count;
    if (problem->rank == 0 && (count = read_list(field, "", 'x', problem->shape))) {
        problem->rank = count;
    } else if ((count = read_list(field, "axes=", ',', values))) {
        problem->axis_count = count;
        for (int i = 0; i < count; i++) {
            problem->axes[i] = saturate(values[i]);
        }
    } else if (read_list(field, "grid=", 'x', values) == 2) {
        problem->grid[0] = saturate(values[0]);
        problem->grid[1] = saturate(values[1]);
    } else if (read_list(field, "imaginary=", ',', values) == 2) {
        problem->signal_imaginary_offset = values[0];
        problem->spectrum_imaginary_offset = values[1];
    } else if (read_list(field, "limit=", ',', values) == 1 && values[0] >= 0) {
        problem->workspace_limit = (size_t)values[0];
    } else if (read_list(field, "memory=", ',', values) == 1 && values[0] >= 0) {
        problem->memory_limit = (size_t)values[0];
    } else if (read_list(field, "threads=", ',', values) == 1) {
        problem->threads = values[0];
    } else {
        return false;
    }
    return true;
}

static surefft_status refuse_field(const char *field) {
    return SF_FAIL(
        SUREFFT_ERROR_ARGUMENT,
        "cannot read \"%.100s\" in the token; it takes one shape of up to 8 axes "
        "(64x48), a kind (c2c, r2c, dct1 to dst4, r2hc, hc2r, dht), f32, f64, f16 or bf16, axes=, "
        "signal=, spectrum=, imaginary=, norm=, limit=, memory=, threads=, inplace, forward, "
        "inverse, overwrite, scratch, transposed, measure, lengths=, bins=, window=, "
        "centered, centered-signal, adjoint, power, magnitude, orthogonalize, no-orthogonalize, "
        "convolve=, "
        "correlate, given, filter-given, filter=, filter-strides=, result=, start=, keep=, before, "
        "after, before-strides=, after-strides=, frame=, hop=, pad=, chirp-start=, "
        "chirp-step= (1/1000), chirp-radius=, chirp-growth=, kinds= (-,-,dct2) and "
        "grid= (2x2), between colons",
        field);
}

surefft_status sf_token_parse(const char *token, surefft_problem *problem) {
    char copy[SUREFFT_TOKEN_BYTES];
    if (snprintf(copy, sizeof copy, "%s", token) >= SUREFFT_TOKEN_BYTES) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "the token is longer than the limit of %d bytes",
                       SUREFFT_TOKEN_BYTES - 1);
    }
    int counts[SF_COUNT(lists) + 1] = {0};
    char *rest = copy;
    for (const char *field; (field = strsep(&rest, ":"));) {
        if (!read_word(field, problem) && !read_by_axis(field, problem, counts) &&
            !read_numbers(field, problem)) {
            return refuse_field(field);
        }
    }
    if (problem->rank == 0) {
        return SF_FAIL(SUREFFT_ERROR_ARGUMENT, "the token has no shape; add one, as in r2c:64x48");
    }
    for (int i = 0; i < SF_COUNT(counts); i++) {
        if (counts[i] != 0 && counts[i] != problem->rank) {
            return SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                           "the token gives %d %s for %d axes; give one for each axis", counts[i],
                           i < SF_COUNT(lists) ? lists[i].noun : "kinds", problem->rank);
        }
    }
    return sf_problem_check_fields(problem);
}
