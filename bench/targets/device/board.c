/* Starts the cases on qemu's mps2 boards. Arguments, output and the exit status go through newlib's semihosting. */
#include <stdint.h>
#include <unistd.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

void _start(void);

void bist_write(const char *bytes, unsigned size) {
    REGISTER(0x40004008) = 1;
    while (size--) {
        while (REGISTER(0x40004004) & 1) {
        }
        REGISTER(0x40004000) = (unsigned char)*bytes++;
    }
}

static void reset(void) {
#ifdef __ARM_FP
    REGISTER(0xE000ED88) |= 0xFu << 20;
#endif
    _start();
}

static void fault(void) { _exit(1); }

/* A case that defines it runs on SysTick. */
void tick(void) __attribute__((weak));

static void (*const vectors[16])(void) __attribute__((used, section(".vectors"))) = {
    (void (*)(void))0x20010000, reset, fault, fault, [15] = tick};
