#include "core/emit/remarks.h"

#include "core/base/letter_case.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

namespace tilescope::emit {
namespace {

struct Entry {
  Statement* statement;
  int depth;
};

void flatten(Statements& statements, int depth, std::vector<Entry>& entries) {
  for (Statement& statement : statements) {
    entries.push_back({&statement, depth});
    flatten(statement.body, depth + 1, entries);
    // The depth keeps a comment in its branch.
    if (!statement.otherwise.empty()) entries.push_back({nullptr, depth + 2});
    flatten(statement.otherwise, depth + 1, entries);
  }
}

/// The steps of a reduction are gone, and so is the point of a comment on how threads take them.
bool speaksOfThreads(const Comments::Remark& remark) {
  std::string text;
  for (const std::string& line : remark.text) text += inLowerCase(line) + ' ';
  constexpr std::array words{"thread", "warp", "lane", "shared", "smem", "shuffle", "shfl", "sync"};
  return std::ranges::any_of(words, [&](const char* word) { return text.find(word) != std::string::npos; });
}

bool hasLineOf(const std::set<int>& lines, const Comments::Remark& remark) {
  const auto next = lines.lower_bound(remark.firstLine);
  return next != lines.end() && *next <= remark.lastLine;
}

class Placer {
public:
  Placer(Statements& statements, int definition) : definition_(definition) {
    flatten(statements, 0, entries_);
    for (size_t at = 0; at < entries_.size(); ++at) {
      const Statement* statement = entries_[at].statement;
      if (statement == nullptr) continue;
      const Provenance& provenance = statement->provenance;
      if (provenance.lines.empty()) withoutLines_.emplace(statement->head, at);
      collectiveLines_.insert(provenance.collectiveLines.begin(), provenance.collectiveLines.end());
      for (const int line : provenance.lines) {
        ofLine_[line].push_back(at);
        if (provenance.isStep && statement->body.empty()) stepsOfLine_[line].push_back(at);
      }
    }
  }

  void place(const Comments::Remark& remark) {
    if (hasLineOf(collectiveLines_, remark) && speaksOfThreads(remark)) return;
    // An index that was made of the thread's has no line, but it has kept its name.
    if (const auto named = withoutLines_.find(remark.variable + " = ");
        named != withoutLines_.end() && remark.definition == definition_ && !firstOf(ofLine_, remark, 0))
      return add(named->second, remark);
    size_t& latest = latest_[remark.definition];
    for (const Places* places : {&stepsOfLine_, &ofLine_})
      for (const size_t from : {latest, size_t{0}})
        if (const auto anchor = firstOf(*places, remark, from)) {
          const size_t start = startOfRun(*anchor, from, remark);
          latest = std::max(latest, start);
          return add(start, remark);
        }
  }

private:
  /// From a source line to the entries that stand for it, in their order.
  using Places = std::map<int, std::vector<size_t>>;

  static std::optional<size_t> firstOf(const Places& places, const Comments::Remark& remark, size_t from) {
    std::optional<size_t> first;
    for (auto line = places.lower_bound(remark.firstLine); line != places.end() && line->first <= remark.lastLine;
         ++line)
      if (const auto found = std::ranges::lower_bound(line->second, from); found != line->second.end())
        first = std::min(first.value_or(*found), *found);
    return first;
  }

  /// Goes back over the statements just before the anchor that stand for the same code, or for none.
  size_t startOfRun(size_t anchor, size_t earliest, const Comments::Remark& remark) const {
    size_t start = anchor;
    for (size_t after = anchor; after > earliest && entries_[after - 1].depth <= entries_[after].depth; --after) {
      const size_t at = after - 1;
      const std::set<int>& lines = entries_[at].statement->provenance.lines;
      const bool belongs = hasLineOf(lines, remark), isOwner = entries_[at].depth < entries_[after].depth;
      if ((!belongs && !lines.empty()) || (isOwner && !remark.isOnBlock)) break;
      if (belongs) start = at;
    }
    return start;
  }

  void add(size_t at, const Comments::Remark& remark) {
    std::vector<const Comments::Remark*>& remarks = entries_[at].statement->remarks;
    if (std::ranges::count(remarks, remark.text, &Comments::Remark::text) == 0) remarks.push_back(&remark);
  }

  int definition_;
  std::vector<Entry> entries_;
  Places ofLine_;
  Places stepsOfLine_;
  std::map<std::string, size_t> withoutLines_; ///< By their heads.
  std::set<int> collectiveLines_;
  std::map<int, size_t> latest_; ///< For each function, the last entry that has one of its comments.
};

} // namespace

void placeRemarks(Statements& statements, const Comments& comments, int sourceLine) {
  Placer placer(statements, comments.definitionAt(sourceLine));
  for (const Comments::Remark& remark : comments.remarks())
    if (!remark.isOnDefinition) placer.place(remark);
}

} // namespace tilescope::emit
