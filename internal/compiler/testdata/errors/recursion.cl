int odd(int n);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? /* error: recursive call to 'even' */ even(n - 1) : 0; }
int size(void) { return sizeof size(); }
