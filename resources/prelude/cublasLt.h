// Of what this header declares, kernels can use only the types that it includes.
#include "cuda_bf16.h"
