/* Text of any length, written with fprintf. */
#ifndef SF_TEXT_H
#define SF_TEXT_H

#include "surefft.h"

#include <stdio.h>

typedef void sf_printer(FILE *out, const void *subject);

/* Sets *text to what `print` writes about `subject`. The caller frees it. */
surefft_status sf_text_create(sf_printer *print, const void *subject, char **text);

#endif
