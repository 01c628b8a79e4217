void get(int *out) { (void)out; }

int main(void) {
    int x;
    get(&x);
    return x; // want error uninitialized
}
