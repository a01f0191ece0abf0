#pragma once

#include "core/base/comments.h"
#include "core/port/project/kernels.h"
#include "core/port/python/code.h"
#include "core/port/python/expression.h"

namespace tilescope::port {

using KernelModules = std::map<const Unit*, KernelModule>;

/// How Python calls a function: the instantiations of a template may share one, and pass it what differs.
struct Target {
  std::string name;
  Texts constants; ///< After the source's own arguments.
};

/// The host code of a project in Python, a module for each unit. A definition is translated when it is first named.
class HostModules {
public:
  /// `reach` has every function that will be named, and a lambda gets a name if it is bound. `project` and `kernels`
  /// must outlive this.
  HostModules(const Project& project, const Reach& reach, const std::map<Callee, std::string>& bound,
              const KernelModules& kernels);

  const Project& project() const { return project_; }
  const emit::Names& namesOf(const Unit& unit) const { return modules_.at(&unit).names; }

  // These give names as the module of `user` sees them.
  /// Nothing while the function's template is itself being translated.
  std::optional<Target> function(const Unit& user, Callee callee);
  Expression kernel(const Unit& user, Kernel kernel) const;
  /// A call that gives the variable, which is a list of one unless it is constant or an object.
  std::optional<Expression> global(const Unit& user, const host::Node& variable, Callee owner);
  std::optional<std::string> structClass(const Unit& user, const std::string& type);
  /// A pointer to a device variable that the unit's kernels use.
  std::optional<Expression> symbol(const Unit& user, const std::string& variable) const;
  const Comments& commentsOf(const Unit& unit, int file);

  void noteGap(Callee owner, Gap gap) { gaps_[owner].insert(std::move(gap)); }
  /// Those of the functions that were translated, and of the kernels.
  std::set<Gap> gapsIn(const Reach& reach) const;

  /// Empty if nothing of the unit was named. It adds the names that the text mentions.
  std::string textOf(const Unit& unit, std::set<std::string>& mentioned) const;

private:
  struct Definition {
    SourceRange range;
    Code code;
  };

  struct Module {
    emit::Names names;
    std::vector<Code> classes;
    std::vector<Definition> functions;
    std::map<std::string, std::string> globals;
    std::map<std::string, std::string> structs;
    std::map<int, Comments> comments;
  };

  /// A function, or the instantiations of one template.
  struct Group {
    std::string name;
    std::vector<Callee> members;
    bool isStarted = false;
  };

  void translate(Group& group);
  std::string prefixFor(const Unit& user, const Unit& home) const;

  const Project& project_;
  const KernelModules& kernels_;
  std::map<const Unit*, Module> modules_;
  std::deque<Group> groups_;
  std::map<Callee, Group*> groupOf_;
  std::map<Callee, Target> targets_;
  std::map<Callee, std::set<Gap>> gaps_;
};

} // namespace tilescope::port
