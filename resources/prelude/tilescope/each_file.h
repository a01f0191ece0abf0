// What cannot be precompiled. It is read before each CUDA file, after the macros of the command line.
#pragma once

#include "../assert.h"

// An `operator new` inside the precompiled prelude makes Clang 19 crash at the first `delete`.
__TS_BOTH void* operator new(size_t, void* place) noexcept;

// Clang reads every standard as C++20.
#if __cplusplus < 202002L
#undef __cpp_char8_t
#undef __cpp_concepts
#undef __cpp_conditional_explicit
#undef __cpp_consteval
#undef __cpp_constinit
#undef __cpp_designated_initializers
#undef __cpp_impl_three_way_comparison
#undef __cpp_using_enum
#endif

// The build has --fmad=false.
#ifdef __TILESCOPE_UNFUSED__
#pragma STDC FP_CONTRACT OFF
#endif

// The build has --use_fast_math. The pragma marks the divisions and calls that follow, and not those of the prelude.
#ifdef __TILESCOPE_FAST_MATH__
#pragma clang fp reciprocal(on)
#endif
