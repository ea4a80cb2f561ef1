/* Answers each command in the host's file `requests` with one 32-bit number in `replies`. */
#include "host.h"
#include "wardwatch_network.h"

#if __has_include("wardwatch_settings.h")
#include "wardwatch_monitor.h"
static struct ww_monitor monitor;
#define WINDOW monitor.window
#define self_test() ww_monitor_self_test(&monitor)
#else
static int8_t window[WW_WINDOW * WW_PLANES];
#define WINDOW window
#define self_test() ww_network_self_test(window)
#endif

/* The AN505's free-running counter. QEMU can tie it to the number of instructions. */
#define COUNTER (*(volatile uint32_t *)0x50302018)

typedef int8_t inference(const int8_t *window);

__attribute__((naked)) static int8_t one_instruction(__attribute__((unused)) const int8_t *unused)
{
    __asm__("bx lr");
}

__attribute__((noinline)) static uint32_t ticks_of(inference *volatile function)
{
    uint32_t before = COUNTER;
    function(WINDOW);
    return COUNTER - before;
}

int main(void)
{
    uint32_t requests = host_open("requests", READ_BINARY), replies = host_open("replies", WRITE_BINARY);
    char command;
    while (host_read(requests, command)) {
        int32_t reply = 0;
        switch (command) {
        case 'I':
            if (!host_read(requests, WINDOW))
                return 1;
            reply = ww_network_infer(WINDOW);
            break;
        case 'C': /* Ticks for all but one instruction of an inference on the last window. */
            reply = ticks_of(ww_network_infer) - ticks_of(one_instruction);
            break;
        case 'T':
            reply = self_test();
            break;
#ifdef WW_SIGNS
        case 'R':
            ww_monitor_reset(&monitor);
            break;
        case 'P': {
            int32_t readings[WW_SIGNS];
            if (!host_read(requests, readings))
                return 1;
            reply = ww_monitor_push(&monitor, readings);
            reply += 256 * monitor.level;
            break;
        }
#endif
        default:
            return 1;
        }
        if (!host_write(replies, reply))
            return 1;
    }
    return 0;
}
