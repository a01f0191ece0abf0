#include "core/base/decoding.h"
#include "core/convert/converter.h"

#include <gmock/gmock.h>

#include <fstream>

namespace tilescope {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

const std::string clean = R"(// note
#define SCALE(x) \
  (2 * (x))
__global__ void twice(float* v) { /* note */ v[threadIdx.x] = SCALE(v[threadIdx.x]); }
// note
/* note */ __global__ void broken(float* v) { v[0] = unknown; }
)";

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
  return text;
}

std::string widened(std::string_view ascii, size_t before, size_t after) {
  std::string bytes;
  for (const char letter : ascii) bytes.append(before, '\0').append(1, letter).append(after, '\0');
  return bytes;
}

/// The first two comments end in a character whose last byte is a backslash; the third has four characters.
std::string withComments(const std::string& sentence, const std::string& word) {
  return replaced(replaced(clean, "// note", "// " + sentence), "note", word);
}

std::string savedIn(const std::string& encoding, const std::string& text) {
  return encodeText(text, {encoding}).value();
}

/// A comment before code has four characters. One letter does not tell the Western encodings apart.
std::vector<std::pair<std::string, TextFormat>> savedForms() {
  return {{replaced(clean, "\n", "\r\n"), {.lineEnd = "\r\n"}},
          {replaced(clean, "\n", "\r"), {.lineEnd = "\r"}},
          {"\xef\xbb\xbf" + clean, {.hasByteOrderMark = true}},
          {"\xff\xfe" + widened(replaced(clean, "\n", "\r\n"), 0, 1), {"UTF-16LE", true, "\r\n"}},
          {"\xfe\xff" + widened(clean, 1, 0), {"UTF-16BE", true}},
          {widened(clean, 0, 1), {"UTF-16LE"}},
          {"\xff\xfe\0\0"s + widened(clean, 0, 3), {"UTF-32LE", true}},
          {replaced(clean, "note", "é😀注ß"), {}},
          {replaced(replaced(clean, "note", "caf\xe9"), "  ", "\xa0\xa0"), {"ISO-8859-"}},
          {replaced(clean, "note", "\x81 \x8d\xff"), {"windows-125"}},
          {widened(clean, 3, 0), {"UTF-32BE"}},
          {savedIn("GBK", withComments("每个线程计算一个元素，并把结果写回內存的地址誠", "向量加法")), {"GB18030"}},
          {savedIn("Shift_JIS", withComments("ベクトルのそれぞれの要素を二倍にする機能", "計算可能")), {"Shift_JIS"}},
          {savedIn("Big5", withComments("每個執行緒計算一個元素，這是我們的成功", "向量加法")), {"Big5"}},
          {replaced(clean, " ", "\u00a0"), {}},
          {replaced(clean, " ", "\t"), {}},
          {clean.substr(0, clean.size() - 1), {}},
          {clean + "\x1a", {}}};
}

/// The code, and the diagnostics with their places.
std::string outcomeOf(const std::string& bytes, const std::string& path = "a.cu") {
  static Converter converter;
  const Conversion conversion = converter.convert({bytes, path}, {.check = false});
  std::string text = conversion.code;
  for (const Diagnostic& note : conversion.allDiagnostics())
    text += note.code + " " + std::to_string(note.range.line) + ":" + std::to_string(note.range.column) + " " +
            note.message + "\n";
  return text;
}

TEST(SavedFiles, GiveWhatACleanOneGives) {
  const std::string expected = outcomeOf(clean);
  EXPECT_THAT(expected, HasSubstr("def launch_twice"));
  EXPECT_THAT(expected, HasSubstr("E103 6:54"));
  for (const auto& [bytes, format] : savedForms())
    EXPECT_EQ(outcomeOf(bytes), expected) << format.encoding << "\n" << bytes;
}

TEST(SavedFiles, AreSavedAsTheyWere) {
  for (const auto& [bytes, format] : savedForms()) {
    const DecodedText decoded = decodeText(bytes).value();
    EXPECT_THAT(decoded.format.encoding, testing::StartsWith(format.encoding));
    EXPECT_EQ(decoded.format, (TextFormat{decoded.format.encoding, format.hasByteOrderMark, format.lineEnd}))
        << format.encoding;
    EXPECT_EQ(decodeText(decoded.text).value().text, decoded.text);
    EXPECT_EQ(encodeText(decoded.text, decoded.format), bytes) << format.encoding;
  }
  EXPECT_EQ(encodeText("a\n// 注", {"windows-1252"}).error(),
            "line 2 has a character that cannot be encoded in windows-1252");
}

TEST(SavedFiles, KeepTheirBytesEvenIfTooShortToTellTheEncodingBy) {
  for (const char* encoding : {"GBK", "Shift_JIS", "Big5", "EUC-KR"}) {
    const std::string bytes = savedIn(encoding, "// 加法\n" + clean);
    EXPECT_EQ(outcomeOf(bytes), outcomeOf("\n" + clean)) << encoding;
    const DecodedText decoded = decodeText(bytes).value();
    EXPECT_EQ(encodeText(decoded.text, decoded.format), bytes) << encoding;
  }
  EXPECT_FALSE(decodeText("\xff\xfe" + widened(clean, 0, 1) + "x").value().format.isExact);
}

TEST(SavedFiles, AreRefusedWhereAnUnclearEncodingDecidesTheCode) {
  const auto kernelWith = [](const std::string& line) {
    return "__global__ void k(float* x) {\n  float v = x[threadIdx.x];\n  " + line +
           "\n  v = v * 2.0f;\n  x[threadIdx.x] = v + 1.0f;\n}\n";
  };
  const std::string header = testing::TempDir() + "unclear.h";
  for (const char* line : {"// LUT\x95\\", "// \xd5\\ ", "// \xa5\\\r", "// caf\xe9\\", "printf(\"\x95\\\");"}) {
    const std::string bytes = kernelWith(line);
    EXPECT_THAT(outcomeOf(bytes),
                testing::StartsWith(
                    "E100 0:0 cannot read the file: its encoding is ambiguous, and changes the meaning of line 3"))
        << line;
    std::ofstream(header, std::ios::binary) << bytes;
    const std::string outcome = outcomeOf("#include \"unclear.h\"\n", testing::TempDir() + "a.cu");
    EXPECT_THAT(outcome, HasSubstr("its encoding is ambiguous")) << line;
    EXPECT_THAT(outcome, testing::Not(HasSubstr("def launch_k"))) << line;
  }
  std::remove(header.c_str());
  const std::string doubled = outcomeOf(kernelWith(""));
  for (const char* line : {"// LUT\x95\\.", "/* \x95\\*/", "// caf\xe9"}) {
    std::string outcome = outcomeOf(kernelWith(line));
    const size_t comment = outcome.find("\n    # ");
    EXPECT_EQ(outcome.erase(comment, outcome.find('\n', comment + 1) - comment), doubled) << line;
  }
  // In UTF-8 it is a backslash, and the comment goes on.
  EXPECT_THAT(outcomeOf(kernelWith("// 表\\")),
              testing::AllOf(HasSubstr("def launch_k"), testing::Not(HasSubstr("2.0"))));
}

TEST(SavedFiles, AreReadAsHeadersToo) {
  const std::string header = testing::TempDir() + "saved header ü.h";
  for (const auto& [bytes, format] : savedForms()) {
    std::ofstream(header, std::ios::binary) << bytes;
    const std::string outcome = outcomeOf("#include \"saved header ü.h\"\n", testing::TempDir() + "a.cu");
    EXPECT_THAT(outcome, HasSubstr("def launch_twice")) << format.encoding;
    EXPECT_THAT(outcome, HasSubstr("ü.h:6)")) << format.encoding;
  }
  std::remove(header.c_str());
}

TEST(SavedFiles, MayBePastedFromMarkdownOrANotebook) {
  const std::string expected = outcomeOf("\n\n" + clean);
  for (const std::string& pasted :
       {"\n```cuda\n" + clean + "```\n", "Here's the kernel:\n```\n" + clean + "```\nRun it:\n```sh\nnvcc a.cu {\n```",
        "\n~~~C++\n" + clean, "\n```C/C++\n" + clean + "```", "\n```cpp:src/a.cu\n" + clean + "```",
        "\n\n" + clean + "```\nThat's all {", "%%cuda\n\n" + clean, "%%writefile a.cu\n!nvcc\n" + clean,
        "/* ```\n``` */\n" + clean})
    EXPECT_EQ(outcomeOf(pasted), expected) << pasted;
}

TEST(BadFiles, GetAClearDiagnostic) {
  EXPECT_THAT(outcomeOf(""), HasSubstr("E101 0:0 there is no kernel"));
  EXPECT_THAT(outcomeOf("It's only prose, about a \"kernel."), HasSubstr("E101 0:0 there is no kernel"));
  EXPECT_EQ(outcomeOf("\177ELF\2\1\1\0\0\0\3\0>\0\1"s),
            "E100 0:0 cannot read the file: it is a binary file, not text\n");
  const std::string cutOff = outcomeOf(clean.substr(0, clean.find("unknown")));
  EXPECT_THAT(cutOff, HasSubstr("def launch_twice"));
  EXPECT_THAT(cutOff, testing::ContainsRegex("E10[13] 6:"));
  const Conversion dashed = Converter().convert({"__global__ void k(int* v) { *v = *v – 1; }", "a.cu"});
  EXPECT_THAT(dashed.allDiagnostics().at(0).workaround, HasSubstr("typographic character –"));
  EXPECT_THAT(outcomeOf("#include \"/dev/zero\"\n#include </dev/stdin>\n" + clean), HasSubstr("def launch_twice"));
}

} // namespace
} // namespace tilescope
