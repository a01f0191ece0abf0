#include "core/base/tokens.h"
#include "core/base/utf8.h"

#include <gmock/gmock.h>

namespace tilescope {
namespace {

using testing::ElementsAre;

std::vector<std::string_view> wholeTokensOf(std::string_view text) {
  std::vector<std::string_view> wholes;
  for (const Token& token : tokensOf(text))
    wholes.push_back(text.substr(token.beginIn(text), token.endIn(text) - token.beginIn(text)));
  return wholes;
}

TEST(Tokens, LiteralsAndCommentsHideWhatIsInThem) {
  EXPECT_THAT(wholeTokensOf("a/* } */\"//\\\"\"// b\n;"), ElementsAre("a", "/* } */", "\"//\\\"\"", "// b", ";"));
  EXPECT_THAT(wholeTokensOf("u8R\"x(\")\")x\"}"), ElementsAre("u8R\"x(\")\")x\"", "}"));
  EXPECT_THAT(wholeTokensOf(R"('\u0041','}')"), ElementsAre(R"('\u0041')", ",", "'}'"));
}

TEST(Tokens, AnApostropheNeedNotOpenALiteral) {
  EXPECT_THAT(wholeTokensOf("1'0,'}'"), ElementsAre("1'0", ",", "'}'"));
  EXPECT_THAT(wholeTokensOf("it's größer now"), ElementsAre("it", "'", "s", "größer", "now"));
}

TEST(Tokens, ATextMayEndAnywhere) {
  const std::string_view text = "LR\"x(a)x\" /*b*/ '\\n' \"c\\\"\" 1'0";
  for (size_t size = 1; size <= text.size(); ++size)
    EXPECT_EQ(tokensOf(text.substr(0, size)).back().endIn(text), text.find_last_not_of(' ', size - 1) + 1) << size;
}

TEST(Utf8, EachByteThatStartsNoCharacterIsReplaced) {
  // A cut character, an overlong slash, a surrogate, and a code beyond Unicode.
  for (const std::string_view bytes : {"\xe2\x82", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_EQ(characterCount(bytes), bytes.size());
    for (std::string_view rest = bytes; !rest.empty();) EXPECT_EQ(takeCharacter(rest).code, replacementCharacter);
  }
}

TEST(Utf8, CharactersOfEachLengthAreDecoded) {
  std::u32string codes;
  for (std::string_view text = "aé€😀"; !text.empty();) codes += takeCharacter(text).code;
  EXPECT_EQ(codes, U"aé€😀");
}

} // namespace
} // namespace tilescope
