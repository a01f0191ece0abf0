#include "../cuComplex.h"
#include "../cuda_bf16.h"

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VERSION 130000
