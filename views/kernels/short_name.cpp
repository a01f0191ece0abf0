#include "views/kernels/short_name.h"

#include <QRegularExpression>

namespace tilescope::views {
namespace {

struct Word {
  QString text;
  QString before; ///< What separates it from the previous one.
  qsizetype sharers = 0;
  bool isLeftOut = false;
};

/// The last has no text, and holds what follows the others.
std::vector<Word> wordsOf(const QString& name) {
  static const QRegularExpression word("([^A-Za-z0-9]*)([A-Z0-9]+[a-z0-9]*|[a-z0-9]+|$)");
  std::vector<Word> words;
  for (auto matches = word.globalMatch(name); words.empty() || !words.back().text.isEmpty();) {
    const QRegularExpressionMatch match = matches.next();
    words.push_back({match.captured(2), match.captured(1)});
  }
  return words;
}

QString textOf(const std::vector<Word>& words) {
  QString text;
  bool followsGap = false;
  for (const Word& word : words) {
    if (!word.isLeftOut)
      text += followsGap ? word.text : word.before + word.text;
    else if (!followsGap)
      text += "…";
    followsGap = word.isLeftOut;
  }
  return text;
}

} // namespace

QString shortName(const QString& name, const QStringList& neighbours, const std::function<bool(const QString&)>& fits) {
  std::vector<Word> words = wordsOf(name);
  for (const QString& neighbour : neighbours) {
    const std::vector<Word> others = wordsOf(neighbour);
    for (Word& word : words)
      if (!word.text.isEmpty() && std::ranges::count(others, word.text, &Word::text) > 0) ++word.sharers;
  }
  // Two words stay, besides the empty last one.
  for (size_t left = words.size(); left > 3 && !fits(textOf(words)); --left) {
    Word& commonest = *std::ranges::max_element(words, {}, &Word::sharers);
    if (commonest.sharers == 0) break;
    commonest = {.isLeftOut = true};
  }
  return textOf(words);
}

} // namespace tilescope::views
