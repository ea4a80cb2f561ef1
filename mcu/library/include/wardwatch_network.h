/* The network alone. It uses static memory, so call it from one thread at a time. */
#ifndef WARDWATCH_NETWORK_H
#define WARDWATCH_NETWORK_H

#include <stdbool.h>
#include <stdint.h>

#include "wardwatch_model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The .tflite file's INT8 output for its INT8 input: WW_PLANES levels a sample, oldest sample first. */
int8_t ww_network_infer(const int8_t window[WW_WINDOW * WW_PLANES]);

/* Whether fixed windows give the answers that were computed on the host. Overwrites `scratch`. */
bool ww_network_self_test(int8_t scratch[WW_WINDOW * WW_PLANES]);

#ifdef __cplusplus
}
#endif
#endif
