# make CC="bist cc" && ./grades; bist report
CFLAGS ?= -O2

grades: main.o grades.o
	$(CC) $(CFLAGS) $^ -o $@

main.o grades.o: grades.h

clean:
	rm -f grades *.o
