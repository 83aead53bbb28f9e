/* Reads a subcommand's words. Unlike getopt_long it takes no abbreviations, which a new option
 * could make ambiguous in somebody's script. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "array.h"

typedef struct {
    const char *name;   /* with its dashes */
    const char **value; /* NULL until the option is given; a switch gets its own name */
    bool is_switch;
} option;

typedef struct {
    int count; /* 0: not given */
    int64_t values[ARRAY_MAX_RANK];
} integer_list;

/* `options` ends with a NULL name. Moves the operands to the front of `words`, and counts them. */
bool options_parse(char **words, const option *options, int *operand_count);

/* Whether a file's name is `-`, which stands for standard input or output. */
bool options_is_dash(const char *word);

/* A refusal lists the operands, which shows a name with a space, or a list without its commas. */
bool options_check_operands(char *const *operands, int count, int wanted, const char *what);

/* Each reads the value of the option `name`, and changes nothing if `text` is NULL. */
bool options_read_list(const char *name, const char *text, integer_list *list);
bool options_read_unsigned(const char *name, const char *text, uint64_t *value);
bool options_read_number(const char *name, const char *text, int least, int64_t *number);
bool options_read_bytes(const char *name, const char *text, size_t *bytes);
bool options_read_choice(const char *name, const char *text, const char *const *choices,
                         int *index);

/* Reads a finite number above 0. */
bool options_read_positive(const char *name, const char *text, double *value);

/* Reads up to `most` finite numbers between commas. */
bool options_read_reals(const char *name, const char *text, int most, double *values, int *count);

/* Reads choices between commas, as the list of their indices. */
bool options_read_choices(const char *name, const char *text, const char *const *choices,
                          integer_list *list);

/* For a value that is none of an option's `choices`, and so must be a file. */
bool options_check_file(const char *name, const char *choices, const char *text);

#endif
