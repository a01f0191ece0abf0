// Each kernel runs as one block of its launch bound. `out` starts as 1024 times -7, and each PUT fills a row of it.
#pragma once

#define PUT(...) (out[row * blockDim.x + threadIdx.x] = (__VA_ARGS__), ++row)
// The compiler cannot know that `zero` is 0.
#define START const int t = threadIdx.x, zero = out[1023] + 7; int row = 0
#define BITS(...) PUT(__float_as_int(__VA_ARGS__))
