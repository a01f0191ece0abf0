#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace tilescope::run {

// JSON for Job, Results, Event, Request, Reply and NativeRun. Members that have their default value are left out,
// except numbers and truths, and unknown keys are ignored.

/// On one line, unless it is `indented`.
template <class Value>
std::string encode(const Value& value, bool indented = false);

template <class Value>
tl::expected<Value, std::string> decode(std::string_view text);

} // namespace tilescope::run
