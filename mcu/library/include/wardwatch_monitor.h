/*
 * The sepsis alarm. It takes vital signs, not raw sensor signals.
 *
 * wardwatch_settings.h gives the sample period and each sign's place, unit and range. wardwatch_model.h
 * gives the model's version. Monitors share the network's static memory: use one thread at a time.
 */
#ifndef WARDWATCH_MONITOR_H
#define WARDWATCH_MONITOR_H

#include "wardwatch_network.h"
#include "wardwatch_settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No reading in this period. A reading outside its sign's range counts as missing too. */
#define WW_MISSING INT32_MIN

enum ww_status {
    WW_WARMING_UP,  /* Fewer than WW_FIRST_SAMPLE samples since the reset. Nothing is known yet. */
    WW_SIGNAL_LOST, /* Too few samples of the window have a heart rate. Nothing is known. */
    WW_NO_ALARM,
    WW_ALARM /* The last WW_IN_A_ROW inferences all reached the threshold. It does not latch. */
};

/* Read `level`; the rest is private. */
struct ww_monitor {
    int8_t level; /* The last inference's output. It is a score, not a calibrated risk. */
    enum ww_status status;
    uint32_t samples, until_decision, positives;
    uint32_t heart_rates, oldest_bit;
    uint8_t had_heart_rate[(WW_WINDOW + 7) / 8];
    uint32_t carry_left[WW_SIGNS];
    int8_t window[WW_WINDOW * WW_PLANES];
};

/* Call before the first push, and again for each new wearer. */
void ww_monitor_reset(struct ww_monitor *monitor);

/*
 * Call once every WW_SAMPLE_SECONDS, also when nothing was measured. Each reading is the sign's mean over
 * that period, in hundredths of its unit: 37.2 degrees Celsius is 3720.
 *
 * The status is decided at push WW_FIRST_SAMPLE and every WW_STRIDE pushes after it, and holds in between.
 */
enum ww_status ww_monitor_push(struct ww_monitor *monitor, const int32_t readings[WW_SIGNS]);

/* Whether scaling and the network give their known answers. Leaves the monitor reset. */
bool ww_monitor_self_test(struct ww_monitor *monitor);

#ifdef __cplusplus
}
#endif
#endif
