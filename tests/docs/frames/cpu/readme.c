#include "frame.h"

int main(void) {
    const int64_t shape[] = {31, 29, 25};
    surefft_plan *plan = NULL;
    surefft_buffer data = SUREFFT_INIT(surefft_buffer);
    surefft_status status;
#include "README/surefft.c"
    /* Each call fails if the one before it did. */
    check(status);
    surefft_free(&data);
}
