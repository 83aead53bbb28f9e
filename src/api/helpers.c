/* Gives the inline functions of the public headers symbols, for languages that cannot read C. */
#define SUREFFT_EXPORT_HELPERS_
#include "surefft.h"
#include "surefft_index.h"
#include "surefft_pairs.h"
