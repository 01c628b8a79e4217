# make CC="bist cc arm-none-eabi-gcc" uart.txt && bist report --log uart.txt
CC = arm-none-eabi-gcc
CFLAGS = -mcpu=cortex-m3 -mthumb -Os -ffunction-sections -fdata-sections
LDFLAGS = -nostartfiles -T board.ld -Wl,--gc-sections

firmware.elf: main.o board.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

uart.txt: firmware.elf
	qemu-system-arm -M mps2-an385 -display none -no-reboot -serial file:$@ -kernel $<
