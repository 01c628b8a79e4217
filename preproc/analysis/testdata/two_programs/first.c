/* This program and the other use the same names for different things. */
void get(int *out) { *out = 1; }

int main(void) {
    int x;
    get(&x);
    return x;
}
