/* The twin of wardwatch/studies/wearable/device.py, one sample at a time. */
#include "wardwatch_monitor.h"

#define PLANES_PER_SIGN (WW_PLANES / WW_SIGNS)
#define NEWEST ((WW_WINDOW - 1) * WW_PLANES)

static const struct sign {
    int64_t gain, offset;
    int32_t lowest, highest;
    uint32_t carry_samples;
    int8_t fill_level;
} signs[WW_SIGNS] = WW_SIGN_TABLE;

static bool is_valid(const struct sign *sign, int32_t reading)
{
    return reading >= sign->lowest && reading <= sign->highest;
}

static int8_t level_of(const struct sign *sign, int32_t reading)
{
    int64_t level = (reading * sign->gain + sign->offset) >> WW_GAIN_BITS;
    return level < INT8_MIN ? INT8_MIN : level > INT8_MAX ? INT8_MAX : level;
}

void ww_monitor_reset(struct ww_monitor *monitor)
{
    monitor->level = INT8_MIN;
    monitor->status = WW_WARMING_UP;
    monitor->until_decision = WW_FIRST_SAMPLE;
    monitor->samples = monitor->positives = monitor->heart_rates = monitor->oldest_bit = 0;
    for (unsigned i = 0; i < sizeof monitor->had_heart_rate; i++)
        monitor->had_heart_rate[i] = 0;
    for (int s = 0; s < WW_SIGNS; s++)
        monitor->carry_left[s] = 0;
    for (int i = 0; i < WW_WINDOW * WW_PLANES; i++) {
        int plane = i % WW_PLANES;
        int8_t fill_level = signs[plane / PLANES_PER_SIGN].fill_level;
        monitor->window[i] = plane % PLANES_PER_SIGN ? WW_MISSING_LEVEL : fill_level;
    }
}

static void append_sample(struct ww_monitor *monitor, const int32_t readings[WW_SIGNS])
{
    /* The newest sample stays where it is, which carries its levels forward. */
    for (int i = 0; i < NEWEST; i++)
        monitor->window[i] = monitor->window[i + WW_PLANES];
    for (int s = 0; s < WW_SIGNS; s++) {
        int8_t *planes = &monitor->window[NEWEST + s * PLANES_PER_SIGN];
        bool measured = is_valid(&signs[s], readings[s]);
        if (measured) {
            planes[0] = level_of(&signs[s], readings[s]);
            monitor->carry_left[s] = signs[s].carry_samples;
        } else if (monitor->carry_left[s] > 0) {
            monitor->carry_left[s]--;
        } else {
            planes[0] = signs[s].fill_level;
        }
        if (PLANES_PER_SIGN == 2)
            planes[1] = measured ? WW_MEASURED_LEVEL : WW_MISSING_LEVEL;
    }
}

static void count_heart_rate(struct ww_monitor *monitor, bool measured)
{
    uint8_t *byte = &monitor->had_heart_rate[monitor->oldest_bit / 8], bit = 1 << monitor->oldest_bit % 8;
    monitor->heart_rates += measured - ((*byte & bit) != 0);
    *byte = measured ? *byte | bit : *byte & ~bit;
    monitor->oldest_bit = (monitor->oldest_bit + 1) % WW_WINDOW;
    monitor->samples += monitor->samples < WW_WINDOW;
}

static enum ww_status decide(struct ww_monitor *monitor)
{
    if (100 * (int32_t)monitor->heart_rates < WW_MIN_HEART_RATE_PERCENT * (int32_t)monitor->samples) {
        monitor->positives = 0;
        return WW_SIGNAL_LOST;
    }
    monitor->level = ww_network_infer(monitor->window);
    if (monitor->level - WW_THRESHOLD_LEVEL < 0)
        monitor->positives = 0;
    else if (monitor->positives < WW_IN_A_ROW)
        monitor->positives++;
    return monitor->positives == WW_IN_A_ROW ? WW_ALARM : WW_NO_ALARM;
}

enum ww_status ww_monitor_push(struct ww_monitor *monitor, const int32_t readings[WW_SIGNS])
{
    append_sample(monitor, readings);
    count_heart_rate(monitor, is_valid(&signs[WW_HEART_RATE], readings[WW_HEART_RATE]));
    if (--monitor->until_decision == 0) {
        monitor->until_decision = WW_STRIDE;
        monitor->status = decide(monitor);
    }
    return monitor->status;
}

bool ww_monitor_self_test(struct ww_monitor *monitor)
{
    static const int32_t readings[WW_SIGNS] = WW_SELF_TEST_READINGS;
    static const int8_t levels[WW_SIGNS] = WW_SELF_TEST_LEVELS;
    bool passed = ww_network_self_test(monitor->window);
    ww_monitor_reset(monitor);
    append_sample(monitor, readings);
    for (int s = 0; s < WW_SIGNS; s++)
        passed &= monitor->window[NEWEST + s * PLANES_PER_SIGN] == levels[s];
    ww_monitor_reset(monitor);
    return passed;
}
