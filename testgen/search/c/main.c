/* One round: replay the given inputs, search, choose the suite or sharpen it, and leave the results in the shared file. */
#include <sys/stat.h>

static void replay_given(void) {
    EACH_GIVEN(record) {
        exchange->step++;
        fuel_limit = AMPLE_FUEL;
        if (record.kind == SEED) {
            try_sample(record.input + record.input_size, record.extra_size);
        } else {
            unpack(&child, record.input);
            harvesting = one_in(4);
            run(&child);
            harvesting = false;
            if (child.count)
                consider(&child);
            if (kept_entry)
                entries[kept_entry].picks = !one_in(4);
        }
    }
}

static struct exchange *map_exchange(int file) {
    struct stat status;
    void *mapped = fstat(file, &status) ? MAP_FAILED : mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

int main(int count, char **arguments) {
    bist_fuel = 1L << 40;
    if (!(exchange = map_exchange(STDIN_FILENO)))
        return 72;
    if (!bist_is_unguarded() && !bist_guard(NULL))
        return 73;
    bist_stdin("", 0);
    random_state = exchange->seed;
    start_observing();
    if (bist_table.initialize)
        bist_table.initialize(&count, &arguments);
    start_containing();
    start_corpus();
    duty = zeroed(2 * (CHANGES + 1) * sizeof *duty);
    targets = zeroed(bist_table.op_count * sizeof *targets);
    for (unsigned op = 0; op < bist_table.op_count; op++)
        if (bist_table.ops[op].flags & BIST_TARGET)
            targets[target_count++] = op;
    clock_gettime(CLOCK_MONOTONIC, &search_start);
    replay_given();
    if (exchange->mode == FINISH) {
        finish();
    } else if (exchange->mode == SHARPEN) {
        exchange->runs = 0;
        clock_gettime(CLOCK_MONOTONIC, &search_start);
        sharpen();
    } else {
        exchange->runs = 0;
        journaling = true;
        search(exchange->mode == START);
        /* The journal was for a crash. What counts now follows a mark. */
        child.count = child.used = 0;
        put_record(KEPT, &child, "", 0);
        for (unsigned entry = 1; entry < entry_count; entry++)
            if (load_entry(&child, entry))
                put_record(KEPT, &child, "", 0);
    }
    exchange->finished = true;
    return (int)bist_syscall(__NR_exit_group, 0L);
}
