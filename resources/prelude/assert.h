// As C's header does, this defines `assert` anew each time it is included. OpenCL has none, and Metal its own.
#ifdef __CUDACC__
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) __TS_ASSERT(#__VA_ARGS__, __VA_ARGS__)
#endif
#endif
