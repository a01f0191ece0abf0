#pragma once

#include <clang/AST/ASTContext.h>

#include <array>
#include <map>
#include <set>

namespace tilescope::frontend {

/// What is known of an integer in host code: its value, or else an identity that it shares with its copies.
struct HostValue {
  std::optional<int64_t> constant;
  int identity = 0;

  bool operator==(const HostValue&) const = default;
};

/// A `dim3`, or an integer in the first place.
using HostShape = std::array<HostValue, 3>;

/// Runs through one host function in order, and knows its integer and `dim3` variables at each point.
class HostValues {
public:
  /// Called for each expression, with the variables as they are there.
  using Visit = std::function<void(const clang::Expr&)>;

  explicit HostValues(const clang::ASTContext& ast) : ast_(ast) {}

  void run(const clang::Stmt& body, const Visit& visit);
  HostValue integer(const clang::Expr* expression);
  HostShape shape(const clang::Expr* expression);

private:
  using Variables = std::set<const clang::VarDecl*>;

  void statement(const clang::Stmt* statement, const Visit& visit);
  bool assign(const clang::Stmt& statement, const Visit& visit);
  /// Runs a statement that is reached only while the expression equals the constant.
  void assuming(const clang::Expr* expression, const clang::Expr* constant, const std::function<void()>& run);
  void switchBody(const clang::SwitchStmt& choice, const clang::CompoundStmt& body, const Visit& visit);
  HostValue current(const HostValue& value) const;
  HostValue compute(const clang::BinaryOperator& operation);
  HostShape& variable(const clang::VarDecl& declaration);
  HostValue unknown() { return {std::nullopt, ++identities_}; }
  void forget(const Variables& variables);

  const clang::ASTContext& ast_;
  std::map<const clang::VarDecl*, HostShape> known_;
  Variables changed_;              ///< Anywhere in the function.
  Variables escaped_;              ///< A pointer or reference may change them at any time.
  Variables switched_;             ///< Changed within the innermost switch.
  std::map<int, int64_t> assumed_; ///< What the cases and tests around this point tell of identities.
  int identities_ = 0;
};

} // namespace tilescope::frontend
