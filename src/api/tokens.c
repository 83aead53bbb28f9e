/* The entry points for tokens, and for the tuning files that hold them. */
#include "api/structs.h"
#include "base/status.h"
#include "problem/description.h"
#include "problem/token.h"
#include "tune/store.h"

#include <string.h>

surefft_status surefft_token_format(const surefft_problem *problem, char *token, size_t bytes) {
    surefft_problem given;
    SF_TRY(sf_struct_read(SF_STRUCT(surefft_problem), "problem", problem, &given));
    SF_TRY(sf_require(token, "token"));
    SF_TRY(sf_problem_check_fields(&given));
    char text[SUREFFT_TOKEN_BYTES];
    if (!sf_token_format(&given, text)) {
        return SF_FAIL(
            SUREFFT_ERROR_TOO_LARGE,
            "the problem's numbers are too long for a token; check its shapes and strides");
    }
    if (strlen(text) >= bytes) {
        return SF_FAIL(SUREFFT_ERROR_BUFFER_SIZE,
                       "the token needs %zu bytes, but has %zu; give it SUREFFT_TOKEN_BYTES",
                       strlen(text) + 1, bytes);
    }
    memcpy(token, text, strlen(text) + 1);
    return SUREFFT_OK;
}

surefft_status surefft_token_parse(const char *token, surefft_problem *problem) {
    SF_TRY(sf_require(token, "token"));
    SF_TRY(sf_struct_check(SF_STRUCT(surefft_problem), "problem", problem));
    surefft_problem parsed = {.device = problem->device};
    SF_TRY(sf_token_parse(token, &parsed));
    sf_struct_write(SF_STRUCT(surefft_problem), problem, &parsed);
    return SUREFFT_OK;
}

surefft_status surefft_tuning_import(const char *path) {
    SF_TRY(sf_require(path, "path"));
    return sf_store_import(path);
}

surefft_status surefft_tuning_export(const char *path) {
    return path ? sf_store_export(path) : sf_store_save();
}
