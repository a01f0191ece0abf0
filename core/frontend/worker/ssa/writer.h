#pragma once

#include "core/frontend/worker/ssa/datum.h"
#include "core/frontend/worker/ssa/note_taker.h"
#include "core/simt/builder.h"

#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace tilescope::frontend {

/// Appends ops to the current region, and folds the few constants that control flow and addresses depend on.
class Writer {
public:
  explicit Writer(simt::Body& body) : body_(body), region_(&body.region) {}

  Origin origin; ///< Of the ops that come next.
  NoteTaker notes;

  simt::Body& body() const { return body_; }
  simt::Region& region() const { return *region_; }
  simt::Builder builder() const;
  ScalarType typeOf(ValueId value) const { return body_.typeOf(value); }

  template <class Write>
  void within(simt::Region& region, Write&& write) {
    simt::Region* const outer = std::exchange(region_, &region);
    ++depth_;
    write();
    --depth_;
    region_ = outer;
  }

  ValueId constant(ScalarType type, uint64_t bits);
  ValueId boolean(bool value) { return constant(ScalarType::I1, value ? 1 : 0); }
  std::optional<uint64_t> constantOf(ValueId value) const;
  /// The same value, or equal constants.
  bool same(ValueId left, ValueId right) const;

  ValueId apply(Opcode code, std::vector<ValueId> operands, bool noSignedWrap = false) const;
  ValueId negate(ValueId condition);
  ValueId select(ValueId condition, ValueId ifTrue, ValueId ifFalse);
  ValueId both(ValueId left, ValueId right) { return select(left, right, boolean(false)); }
  ValueId either(ValueId left, ValueId right) { return select(left, boolean(true), right); }

  /// An integer at another width.
  ValueId resize(ValueId value, ScalarType to, bool isUnsigned);
  /// C's conversion between two arithmetic types.
  ValueId convert(ValueId value, const Leaf& from, const Leaf& to);
  /// The same bytes as another type of that size.
  ValueId reinterpret(ValueId value, ScalarType to);

  /// Names a value that has no name yet, unless it is a constant.
  void suggestName(ValueId value, const std::string& name, bool isUnsigned);
  /// Lets the next suggestion replace the name: that of a returned value means less than the caller's variable.
  void allowRenaming(ValueId value) { renamable_.insert(value); }
  /// Refuses the kernel at the current origin.
  [[noreturn]] void refuse(std::string message, std::string workaround) const;

private:
  simt::Body& body_;
  simt::Region* region_;
  int depth_ = 0;
  std::unordered_map<ValueId, uint64_t> constants_;
  std::unordered_set<ValueId> renamable_;
};

} // namespace tilescope::frontend
