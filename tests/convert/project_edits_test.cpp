#include "core/convert/converter.h"
#include "core/os/files.h"
#include "core/project/project_file.h"
#include "core/project/remedies.h"
#include "tests/support/scratch_folder.h"

#include <filesystem>
#include <gmock/gmock.h>

namespace tilescope::project {
namespace {

using Key = Edit::Key;
using testing::ElementsAre;
using testing::HasSubstr;

class ProjectEdits : public testing::Test {
protected:
  /// What the file holds afterwards, or else the error.
  std::string after(const std::vector<Edit>& edits) {
    const output::Outcome saved = save(source_, edits);
    return saved ? os::readFile(folder_.path("tilescope.json")).value() : saved.error().message;
  }

  static Edit size(const std::string& name, const std::string& value) {
    return {Key::Argument, value, value.empty(), {}, "k<float>", name};
  }

  test::ScratchFolder folder_;
  std::string source_ = folder_.write("src/k.cu", "");
};

TEST_F(ProjectEdits, ANewFileLiesAtTheRootOfTheRepositoryAndReadsWell) {
  folder_.write("third/a.h", "");
  EXPECT_EQ(after({{Key::IncludeFolder, folder_.path("third")},
                   {Key::Define, "TILE=32"},
                   {Key::Define, "FAST", false, ""},
                   size("n", "4 * 1024"),
                   size("a", "0.5"),
                   {Key::Block, "16x16", false, {}, "k<float>"},
                   {Key::Grid, "cdiv(n, 16), 2", false, {}, "other"}}),
            R"j({
  "format": 1,
  "files": {
    "src/k.cu": {
      "include_folders": ["third"],
      "defines": ["TILE=32"],
      "launches": [
        {"kernel": "k<float>", "args": {"n": 4096, "a": 0.5}, "block": [16, 16]},
        {"kernel": "other", "grid": ["cdiv(n, 16)", 2]}
      ]
    }
  },
  "defines": ["FAST"]
}
)j");
}

TEST_F(ProjectEdits, CommentsOtherEntriesAndLineEndsStay) {
  const auto windows = [](std::string text) {
    for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2) text.insert(at, "\r");
    return "\xEF\xBB\xBF" + text;
  };
  folder_.write("tilescope.json", windows(R"(// Ours: {"files": 1}
{"files": {
   "other.cu": {"defines": ["A=1"]}, /* theirs */
   "./src/k.cu": {"defines": [
       "A=1", // the old one
       "B" // é, ]
     ],
     "launches": [{"kernel": "ns::k", "args": {"n":   1e3 /* rows */, "p": {"m": 2},},},],},},}
)"));
  EXPECT_EQ(after({{Key::Define, "A=2"}, size("n", "7"), size("p.m", "3")}), windows(R"(// Ours: {"files": 1}
{"files": {
   "other.cu": {"defines": ["A=1"]}, /* theirs */
   "./src/k.cu": {"defines": [
       // the old one
       "B", // é, ]
       "A=2"
     ],
     "launches": [{"kernel": "ns::k", "args": {"n":   7 /* rows */, "p": {"m": 3},},},],},},}
)"));
  const std::string emptied = after(
      {{Key::Define, "A=2", true}, {Key::Define, "B", true}, {.key = Key::Launch, .removes = true, .kernel = "ns::k"}});
  for (const char* kept : {"// Ours", "/* theirs */", "// the old one", "// é, ]", "/* rows */", R"(["A=1"])"})
    EXPECT_THAT(emptied, HasSubstr(kept));
  EXPECT_TRUE(itemsOf(projectOf(source_).value(), source_).empty());
  EXPECT_TRUE(settingsFor(source_).has_value());
}

TEST_F(ProjectEdits, AnEditThatIsTakenBackOrRepeatedLeavesNoTrace) {
  const std::string start = "{\n  \"defines\": [\"A\"] // why\n}\n";
  folder_.write("tilescope.json", start);
  const std::string once = after({{Key::Undefine, "NDEBUG"}, size("n", "8")});
  EXPECT_EQ(after({{Key::Undefine, "NDEBUG"}, size("n", "8")}), once);
  EXPECT_EQ(after({{Key::Undefine, "NDEBUG", true}, {.key = Key::Launch, .removes = true, .kernel = "k<float>"}}),
            start);
}

TEST_F(ProjectEdits, NothingIsWrittenIfTheEditOrTheFileIsFaulty) {
  const std::string start = R"({"defines": ["A"]})";
  folder_.write("tilescope.json", start);
  EXPECT_THAT(after({size("n", "many")}), HasSubstr("'many' is not a number"));
  EXPECT_THAT(after({{Key::Define, "2 B"}}), HasSubstr("not the name of a macro"));
  EXPECT_THAT(after({{Key::Instantiation, "k"}}), HasSubstr("with its template arguments"));
  EXPECT_THAT(after({{Key::IncludeFolder, "nowhere"}}), HasSubstr("is not a folder"));
  EXPECT_THAT(after({{Key::Block, "2048", false, {}, "k"}}), HasSubstr("1 to 1024 threads"));
  EXPECT_EQ(os::readFile(folder_.path("tilescope.json")), start);
  folder_.write("tilescope.json", R"({"defnies": ["A"]})");
  EXPECT_THAT(after({{Key::Define, "B"}}), HasSubstr("defnies is not known"));
  EXPECT_EQ(os::readFile(folder_.path("tilescope.json")), R"({"defnies": ["A"]})");
}

TEST_F(ProjectEdits, ALaunchFileIsCopiedWithItsArraysPaths) {
  const char* file = R"({"format": 1, "block": 64, "args": {"n": 1, "x": {"file": "x.npy"}}, "tuned": {},
                         "kernels": [{"kernel": "other"}, {"kernel": "k", "args": {"n": 2}}]})";
  const Project project = projectOf(source_).value();
  EXPECT_EQ(launchFrom(file, "k<float>", folder_.path("src"), project),
            R"({"kernel": "k<float>", "block": 64, "args": {"n": 2, "x": {"file": "src/x.npy"}}})");
  EXPECT_EQ(launchFrom(file, "third", folder_.path("src"), project), "");
}

TEST_F(ProjectEdits, TheProjectsLaunchGoesBeforeALaunchFileThatWasOnlyFound) {
  const SourceText source{"__global__ void k(float* v) { v[threadIdx.x] = 1; }", source_};
  ConvertOptions options{.launch = sim::parseLaunchFile(R"({"block": 64})", "").value(), .check = false};
  options.unsavedEdits = std::make_shared<std::vector<Edit>>(std::vector<Edit>{{Key::Block, "96", false, {}, "k"}});
  Converter converter;
  EXPECT_EQ(converter.convert(source, options).kernels.at(0).blocks.shapes.at(0)[0], 64);
  options.isLaunchFound = true;
  EXPECT_EQ(converter.convert(source, options).kernels.at(0).blocks.shapes.at(0)[0], 96);
  EXPECT_FALSE(std::filesystem::exists(folder_.path("tilescope.json")));
}

TEST(Remedies, FollowTheOptionsThatDiagnosticsName) {
  Converter converter;
  const auto titlesFor = [&](const std::string& text) {
    std::vector<std::string> titles;
    for (const Remedy& remedy : remediesFor(converter.convert({text, "k.cu"}, {.check = false}).allDiagnostics()))
      titles.push_back(remedy.title());
    return titles;
  };
  EXPECT_THAT(titlesFor("__global__ void k(int* v) { *v = TILE; }"), ElementsAre("Define TILE…"));
  EXPECT_THAT(titlesFor("#include \"gone.h\"\n#ifndef N\n#define N 1\n#endif\n__global__ void k(int* v) { *v = N; }"),
              ElementsAre("Add an Include Folder…", "Define N…", "Leave N Undefined"));
  EXPECT_THAT(titlesFor("template <class T, int N> __global__ void k(T* v) { *v = N; }"),
              ElementsAre("Instantiate k…"));
  EXPECT_THAT(titlesFor("__global__ void k(int* v) { *v = 1; }"), ElementsAre());
}

} // namespace
} // namespace tilescope::project
