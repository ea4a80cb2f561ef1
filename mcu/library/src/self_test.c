/* wardwatch/firmware/self_test.py computes the same answer from the model file. */
#include "wardwatch_network.h"

extern int32_t ww_joined_sums[];

static uint32_t mixed(uint32_t state, int32_t value)
{
    return (state + (uint32_t)value) * 1664525u + 1013904223u;
}

bool ww_network_self_test(int8_t scratch[WW_WINDOW * WW_PLANES])
{
    uint32_t noise = 0, answer = 0;
    for (int shift = 24; shift <= 26; shift++) {
        for (int i = 0; i < WW_WINDOW * WW_PLANES; i++) {
            noise = mixed(noise, 0);
            scratch[i] = (int32_t)noise >> shift;
        }
        answer = mixed(answer, ww_network_infer(scratch));
        /* Most damaged weights leave the 8-bit output as it was, but not these sums. */
        for (int u = 0; u < WW_JOINED_UNITS; u++)
            answer = mixed(answer, ww_joined_sums[u]);
    }
    return answer == WW_SELF_TEST_ANSWER;
}
