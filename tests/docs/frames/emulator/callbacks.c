#include "frame.h"

int main(void) {
    static short impulses[8][1024];
    static float weights[1024] = {0.5F}, bins[8][513];
    for (int row = 0; row < 8; row++) {
        impulses[row][0] = 2;
    }
    const surefft_buffer from[] = {surefft_wrap(impulses, sizeof impulses),
                                   surefft_wrap(weights, sizeof weights),
                                   surefft_wrap(bins, sizeof bins)};
    surefft_buffer on_gpu[3];
    const surefft_problem any = surefft_describe(SUREFFT_REAL, SUREFFT_F32, 1, (int64_t[]){8}, 0);
    surefft_plan *other;
    check(surefft_plan_create(&any, &other));
    for (int i = 0; i < 3; i++) {
        on_gpu[i] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        check(surefft_allocate_bytes(other, from[i].bytes, &on_gpu[i]));
        check(surefft_copy_bytes(other, &on_gpu[i], &from[i]));
    }
    const surefft_buffer samples = on_gpu[0], window = on_gpu[1], magnitudes = on_gpu[2];
#include "callbacks/in-c.c"
    check(surefft_copy_out(plan, SUREFFT_SPECTRUM, &magnitudes, bins, sizeof bins));
    assert(fabsf(bins[7][512] - 1) < 1e-5F);
}
