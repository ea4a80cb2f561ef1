/* From a filter's sum to its activation, with both of TFLite Micro's roundings. */
#ifndef WW_RESCALE_H
#define WW_RESCALE_H

#include <stdbool.h>
#include <stdint.h>

#include "target.h"

#if WW_DSP
#include <arm_acle.h>
#endif

/* activation = (sum + bias) * multiplier / 2^31 / 2^shift */
struct filter {
    int32_t bias, multiplier, shift;
};

/*
 * The same after a ReLU, where negative values end as 0 however they round, so that the bias and both
 * roundings fit one constant: activation = (sum * multiplier + offset) >> 32 >> shift
 */
struct fused_filter {
    int64_t offset;
    int32_t multiplier, shift;
};

struct activation {
    int low, high;
    /* The range is 0 to 255, no shift is negative, and twice any biased sum fits 32 bits. */
    bool quick;
};

INLINE int16_t clamped(const struct activation *range, int32_t value)
{
    return value < range->low ? range->low : value > range->high ? range->high : value;
}

INLINE int16_t rescale_fused(const struct activation *range, struct fused_filter filter, int32_t sum)
{
    int32_t product = ((int64_t)sum * filter.multiplier + filter.offset) >> 32;
    return clamped(range, product >> filter.shift);
}

#if WW_DSP
/* SMMLAR applies the first rounding and adds what the second needs. */
INLINE int16_t rescale_quickly(struct filter filter, int32_t doubled_biased_sum)
{
    int32_t half = (1u << filter.shift) >> 1, value = doubled_biased_sum;
    __asm__ volatile("smmlar %0, %0, %1, %2" : "+r"(value) : "r"(filter.multiplier), "r"(half));
    return __usat(value >> filter.shift, 8);
}
#endif

INLINE int16_t rescale(const struct activation *range, struct filter filter, int32_t sum)
{
#if WW_DSP
    if (range->quick) {
        __asm__("add %0, %1, %0, lsl #1" : "+r"(sum) : "r"(2 * filter.bias));
        return rescale_quickly(filter, sum);
    }
#endif
    int left = filter.shift < 0 ? -filter.shift : 0, right = filter.shift > 0 ? filter.shift : 0;
    int32_t widened = (uint32_t)(sum + filter.bias) << left;
    int32_t product = ((int64_t)widened * filter.multiplier + (1 << 30)) >> 31;
    int32_t size = ((uint32_t)(product < 0 ? -product : product) + ((1u << right) >> 1)) >> right;
    return clamped(range, product < 0 ? -size : size);
}

#endif
