#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class T> struct plus {};
template <class T> struct less {};
template <class T> struct greater {};
template <class T> struct bit_and {};
template <class T> struct bit_or {};
template <class T> struct bit_xor {};

template <class Group, class T, class Combine> __TS_SUBGROUP T reduce(const Group&, T, Combine);

} // namespace cooperative_groups
