// The fp8 types themselves are always declared.
#include "cuda_bf16.h"
