/* Never built: the test passes if the compiler warns of this. */
#include <surefft.h>

void ignore_status(const surefft_plan *plan, const surefft_buffer *data) {
    surefft_forward(plan, data, data, NULL);
}
