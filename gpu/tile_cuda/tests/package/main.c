int callEverythingFromC(void);

int main(void) { return callEverythingFromC(); }
