#pragma once

#include "core/rewrite/survey.h"

namespace tilescope {

/// The first exchange of a reduction that is still spelled out as exchanges between lanes, or null.
///
/// A step is the arithmetic that takes only exchanged values and uniform ones. A step of a sort or an FFT passes on as
/// many values as it takes: `a` and `b` give `a + b` and `a - b`. A step of a reduction passes on fewer.
const simt::Op* findStepwiseReduction(const rewrite::Survey& survey);

} // namespace tilescope
