/* Spending the time: boundary values first, then by turns the solver, changes to kept inputs, and new inputs. */

#define WORK_PER_PICK 50000
#define QUICK_FUEL 5000
#define RUNS_AFTER_ALL 30000

static struct input parent, child;
static struct timespec search_start;

static double spent_share(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double milliseconds = (double)(now.tv_sec - search_start.tv_sec) * 1e3 + (double)(now.tv_nsec - search_start.tv_nsec) / 1e6;
    return fmax((double)exchange->runs / (double)exchange->most_runs, milliseconds / (double)exchange->most_milliseconds);
}

static bool is_out_of_budget(void) { return *(volatile uint64_t *)&exchange->stop || !(spent_share() < 1); }

/* With every branch taken, a little more time goes to faults and boundaries. */
static bool must_stop(void) {
    static uint64_t runs_when_complete;
    if (!missed_count && !runs_when_complete)
        runs_when_complete = exchange->runs + 1;
    return is_out_of_budget() || (runs_when_complete && exchange->runs > runs_when_complete + RUNS_AFTER_ALL);
}

/* The typical value of everything, then all at each boundary together, then each number alone. */
static void try_boundaries(unsigned op) {
    fuel_limit = USUAL_FUEL;
    for (boundary_step = 7; boundary_step >= 0; boundary_step--) {
        generate_input(&parent, op);
        copy_input(&child, &parent);
        evaluate(&child);
    }
    for (unsigned index = 0; index < MIN(parent.count, 40); index++) {
        const struct bist_shape *shape = shape_of(&parent.nodes[index]);
        for (unsigned n = 1; (shape->kind == BIST_INT || shape->kind == BIST_REAL) && n < shape->count; n++) {
            copy_input(&child, &parent);
            child.nodes[index].value = listed_value(shape, n);
            evaluate(&child);
        }
        if (shape->flags & BIST_NULLABLE) {
            copy_input(&child, &parent);
            remove_nodes(&child, index + 1, after(&child, index));
            child.nodes[index] = (struct node){.shape = child.nodes[index].shape, .flags = IS_NULL};
            evaluate(&child);
        }
    }
}

/* Makes each allocation or I/O call of the last function fail in turn. */
static void try_failures(void) {
    unsigned call = call_around(&parent, parent.count - 1);
    for (unsigned n = 1; op_of(&parent.nodes[call])->flags & BIST_MAY_FAIL && n <= 32; n++) {
        copy_input(&child, &parent);
        child.nodes[call].size = n;
        if (evaluate(&child) && (call >= child.count || !child.nodes[call].size))
            return;
    }
}

static void vary(unsigned entry) {
    if (!load_entry(&parent, entry))
        return;
    bool is_first_pick = !entries[entry].picks++;
    fuel_limit = USUAL_FUEL + 3 * (long)entries[entry].fuel;
    uint64_t end = work_done + WORK_PER_PICK;
    take_hints(&parent);
    if (parent.count && is_first_pick)
        try_failures();
    for (unsigned made = 0; parent.count && (made < 2 || work_done < end); made++) {
        copy_input(&child, &parent);
        mutate(&child);
        evaluate(&child);
    }
}

/* A missed outcome that some run has come near: by what lies behind it, by how seldom it has been tried, and by how
 * quickly its nearest input runs. */
static int pick_goal(bool for_solver) {
    int chosen = -1;
    for (unsigned slot = 0, total = 0; slot < SLOTS; slot++) {
        if (!champions[slot] || !is_missed(slot))
            continue;
        unsigned tried = MIN(exchange->slots[slot].attempts, 1000) + 1, worth = exchange->slots[slot].weight;
        unsigned slowness = 1 + entries[champions[slot]].fuel / QUICK_FUEL;
        unsigned weight = 1 + (for_solver ? worth * 256 / (tried * tried) : worth * MIN(worth, 8) * 8 / MIN(tried, 3)) * 8 / slowness;
        if (below(total += weight) < weight)
            chosen = (int)slot;
    }
    return chosen;
}

/* The input that has gone most often through one of the conditions just before a goal. */
static unsigned pick_neighbour(unsigned goal) {
    unsigned slot = 4 * (goal / 4 - below(MIN(goal / 4, 5) + 1)) + below(2), bucket = one_in(2) ? BUCKETS / 2 - 1 : below(BUCKETS);
    while (bucket && !owners[slot * BUCKETS + bucket])
        bucket--;
    return owners[slot * BUCKETS + bucket];
}

static unsigned pick_target(void) {
    unsigned op = targets[below(target_count)], rival = targets[below(target_count)];
    return slot_hits[4 * bist_table.ops[rival].entry + 1] < slot_hits[4 * bist_table.ops[op].entry + 1] ? rival : op;
}

static void search(bool is_first_round) {
    uint64_t solver_work = 0, start = work_done;
    for (unsigned i = 0; is_first_round && i < target_count && !must_stop(); i++)
        try_boundaries(targets[i]);
    while (!must_stop()) {
        int goal = pick_goal(true);
        uint64_t before = work_done;
        /* The solver gets up to half of the work while it has fresh goals, and an eighth after that. */
        if (goal >= 0 && solver_work * (exchange->slots[goal].attempts < 2 ? 2 : 8) <= work_done - start) {
            unsigned entry = champions[goal], other = (unsigned)goal / 4 * 4 + !(goal & 1);
            if (exchange->slots[goal].attempts++ && one_in(2) && owners[other * BUCKETS])
                entry = owners[other * BUCKETS];
            fuel_limit = USUAL_FUEL + 3 * (long)entries[entry].fuel;
            solve((unsigned)goal, entry);
            solver_work += work_done - before;
        }
        for (unsigned i = 0; i < 3; i++)
            vary(pick_entry());
        if ((goal = pick_goal(false)) >= 0) {
            vary(champions[goal]);
            vary(pick_neighbour((unsigned)goal));
            vary(pick_neighbour((unsigned)goal));
        }
        if (stepping_stones[goal = (int)below(SLOTS)] && !exchange->slots[goal].covered)
            vary(stepping_stones[goal]);
        fuel_limit = USUAL_FUEL;
        for (uint64_t end = work_done + (target_count > 1 || !feature_count ? WORK_PER_PICK / 2 : WORK_PER_PICK / 16); work_done < end; work_done++) {
            generate_input(&child, pick_target());
            if (child.count)
                evaluate(&child);
        }
    }
}

/* One of the user's own samples goes to each function that takes bytes. */
static void try_sample(const unsigned char *bytes, size_t size) {
    add_sample(bytes, size);
    for (unsigned i = 0; i < target_count; i++) {
        boundary_step = 0;
        generate_input(&child, targets[i]);
        boundary_step = -1;
        for (struct node *node = child.nodes; node < child.nodes + child.count; node++)
            if (shape_of(node)->kind == BIST_BYTES && !(shape_of(node)->flags & BIST_ROOM) && element_size(shape_of(node)) == 1) {
                splice_bytes(&child, node, 0, node->size, bytes, (unsigned)MIN(size, MOST_BYTES / 2));
                evaluate(&child);
                break;
            }
    }
}
