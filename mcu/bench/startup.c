#include "host.h"

extern uint32_t bss_start[], bss_end[], stack_top[];
int main(void);

static void fault(void)
{
    host_call(SYS_EXIT, RUN_TIME_ERROR);
}

void reset(void)
{
    for (uint32_t *word = bss_start; word < bss_end; word++)
        *word = 0;
    host_call(SYS_EXIT, main() == 0 ? APPLICATION_EXIT : RUN_TIME_ERROR);
}

/* Other faults are disabled after reset, and arrive as the hard fault. */
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
