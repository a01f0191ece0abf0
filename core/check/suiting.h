#pragma once

#include "core/check/session.h"

namespace tilescope::check {

/// The first program may be only for whole tiles, which sizes that were chosen to be ragged never are. If it has not
/// run yet, this rounds the sizes of `start` up until it does.
void reachFirstProgram(Session& session, const Varier& varier, const Variation& start);

} // namespace tilescope::check
