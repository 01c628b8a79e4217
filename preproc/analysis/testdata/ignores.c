/* Comments that silence findings. */
int silenced(void) {
    int x, y;
    int a = x + 1; // bist:ignore uninitialized: a test of the hardware
    return a + y;  // want uninitialized
}

// bist:ignore-function divide-by-zero
int whole_function(int n) { return n / 0; }

int stale(int n) {
    n++; /* bist:ignore signed-overflow is for a run */
#if 0
    n = n / 0; // bist:ignore divide-by-zero
#endif
    return n; /* bist:ignore uninitialized */ // want stale-ignore
}
