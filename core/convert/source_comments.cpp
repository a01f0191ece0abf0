#include "core/convert/source_comments.h"

#include "core/base/comments.h"
#include "core/base/decoding.h"
#include "core/base/source_notes.h"

#include <algorithm>

namespace tilescope {
namespace {

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// The code has a question mark for each character of a comment that is not ASCII. Its blank lines may have been prose.
std::string withOwnCharacters(std::string_view code, std::string_view decoded) {
  std::string text;
  while (!code.empty()) {
    const std::string_view plain = takeLine(code), own = takeLine(decoded);
    text.append(plain.find('?') == std::string_view::npos ? plain : own) += '\n';
  }
  return text;
}

} // namespace

void addComments(std::string_view bytes, const SourceCode& code, frontend::ParsedFile& parsed) {
  std::string text = code.inFileLines();
  if (code.fileLines.empty())
    if (const auto decoded = decodeText(bytes)) text = withOwnCharacters(text, decoded->text);
  const auto comments = std::make_shared<const Comments>(text);
  for (frontend::SourceKernel& kernel : parsed.kernels) {
    if (!kernel.notes) continue;
    SourceNotes notes = *kernel.notes;
    notes.comments = comments;
    kernel.notes = std::make_shared<SourceNotes>(std::move(notes));
  }
}

} // namespace tilescope
