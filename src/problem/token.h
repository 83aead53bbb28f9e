/* A problem as one word, such as "r2c:f32:8x64x64:axes=1,2:inplace". docs/reference/tokens.md lists
 * the fields. */
#ifndef SF_TOKEN_H
#define SF_TOKEN_H

#include "surefft.h"

#include <stdbool.h>

/* Writes the token of a problem that has passed sf_problem_check_fields. Returns false if it had
 * to be cut short, which takes lengths that no array can have. */
bool sf_token_format(const surefft_problem *problem, char token[SUREFFT_TOKEN_BYTES]);

/* Reads a token into a zeroed problem. */
surefft_status sf_token_parse(const char *token, surefft_problem *problem);

#endif
