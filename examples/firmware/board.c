/* Start-up code and a serial port for qemu's mps2-an385, a Cortex-M3 board. */
#include <stdint.h>

#define UART_DATA (*(volatile uint32_t *)0x40004000)
#define UART_STATE (*(volatile uint32_t *)0x40004004)
#define UART_CONTROL (*(volatile uint32_t *)0x40004008)
#define RESET_CONTROL (*(volatile uint32_t *)0xE000ED0C)

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);

/* The one function that bist needs. */
void bist_write(const char *bytes, unsigned size) {
    UART_CONTROL = 1;
    for (unsigned i = 0; i < size; i++) {
        while (UART_STATE & 1) {
        }
        UART_DATA = (unsigned char)bytes[i];
    }
}

/* Asks for a reset, which ends qemu -no-reboot. */
static void halt(void) {
    RESET_CONTROL = 0x05FA0004;
    for (;;) {
    }
}

void reset(void) {
    for (uint32_t *from = data_image, *to = data_start; to < data_end;)
        *to++ = *from++;
    for (uint32_t *to = bss_start; to < bss_end;)
        *to++ = 0;
    main();
    halt();
}

static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors __attribute__((used, section(".vectors"))) = {stack_top, reset, halt, halt};
