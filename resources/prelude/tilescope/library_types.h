#include "../cuComplex.h"
#include "../cuda_bf16.h"
