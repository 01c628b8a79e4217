/* A moving average over a ring of samples, with two faults. */
struct filter {
    short samples[4];
    int next;
};

static void add(struct filter *filter, short sample) {
    filter->samples[filter->next] = sample;
    if (filter->next++ == 4) /* one too late */
        filter->next = 0;
}

static int average(const struct filter *filter) {
    int sum; /* never cleared */
    for (int i = 0; i < 4; i++)
        sum += filter->samples[i];
    return sum / 4;
}

volatile short sensor = 20;
volatile int heater;

int main(void) {
    static struct filter filter;
    for (int tick = 0; tick < 8; tick++) {
        add(&filter, sensor);
        heater = average(&filter) < 18;
    }
    return 0;
}
