#include "core/os/files.h"
#include "core/sim/launch/npy.h"
#include "tests/sim/support.h"

namespace tilescope::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string npy(const std::string& descr, const std::string& order, const std::string& shape, const std::string& data) {
  const std::string header = "{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string bytesOf(const std::string& contents) {
  const auto array = parseNpy(contents);
  return array ? std::string(array->bytes.begin(), array->bytes.end()) : array.error();
}

TEST(Npy, WritesWhatNumpyWrote) {
  const std::string original = os::readFile(cases::loadCase("saxpy").folder + "/x.npy").value();
  const NpyArray array = parseNpy(original).value();
  EXPECT_EQ(array.type, ScalarType::F32);
  EXPECT_EQ(formatNpy(array), original);
}

TEST(Npy, KeepsTheBytesOfEveryType) {
  const std::vector<uint8_t> bytes{1, 0, 1, 1, 0, 0, 1, 0};
  for (const ScalarTypeInfo& type : scalarTypes()) {
    for (const bool isUnsigned : {false, true}) {
      const NpyArray array = flatArray(type.type, isUnsigned, bytes);
      EXPECT_EQ(array.bytes, bytes);
      EXPECT_EQ(parseNpy(formatNpy(array)).value(), array) << type.name;
    }
  }
}

TEST(Npy, ReadsEveryOrder) {
  EXPECT_EQ(bytesOf(npy("'>i2'", "False", "(2,)", "abcd")), "badc");
  EXPECT_EQ(bytesOf(npy("'|u1'", "True", "(2, 3)", "adbecf")), "abcdef");
  EXPECT_EQ(bytesOf(npy("'|u1'", "True", "(2, 2, 2)", "aecgbfdh")), "abcdefgh");
  EXPECT_EQ(bytesOf(npy("'>c8'", "False", "()", "abcdefgh")), "dcbahgfe");
  EXPECT_THAT(parseNpy(npy("'<f8'", "True", "(0, 3)", "")).value().shape, ElementsAre(0, 3));
}

TEST(Npy, SaysWhatItCannotRead) {
  EXPECT_EQ(bytesOf("text"), "not a .npy file");
  EXPECT_EQ(bytesOf(npy("'|O'", "False", "(1,)", "")), "the dtype '|O' is not supported");
  EXPECT_THAT(bytesOf(npy("[('a', '<i4')]", "False", "(1,)", "abcd")), HasSubstr("structured"));
  EXPECT_THAT(bytesOf(npy("'<i4'", "False", "(2,)", "abcd")), HasSubstr("needs 8 bytes, but the file holds 4"));
  EXPECT_THAT(bytesOf(npy("'<i4'", "False", "(4294967296, 4294967296)", "")), HasSubstr("too large"));
  EXPECT_THAT(bytesOf(npy("'<i4'", "False", "(-1,)", "")), HasSubstr("malformed"));
  const std::string whole = npy("'<i4'", "False", "(1,)", "abcd");
  for (size_t size = 0; size < whole.size(); ++size) EXPECT_FALSE(parseNpy(whole.substr(0, size))) << size;
}

TEST(Npy, NamesThePathThatFails) {
  const TemporaryFolder folder;
  EXPECT_EQ(readNpy(folder.path).error(), folder.path + ": not a regular file");
}

} // namespace
} // namespace tilescope::sim
