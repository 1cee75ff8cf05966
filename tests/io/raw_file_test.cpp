#include "base/raw_file.hpp"

#include <fcntl.h>

#include <array>

#include "support/errors.hpp"
#include "support/temp_dir.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

using namespace test;
using namespace std::string_view_literals;

TEST(RawFileTest, ReadsWhatWasWrittenAndStopsAtTheEnd) {
  const TempDir dir;
  RawFile created{dir / "file", O_RDWR | O_CREAT, "file"};
  const RawFile file = std::move(created);
  file.writeAt(3, "def"sv);
  file.writeAt(0, "abc"sv);
  std::array<char, 10> buffer{};
  EXPECT_EQ(std::string_view(buffer.data(), file.readAt(1, buffer)), "bcdef");
}

TEST(RawFileTest, ChildProcessesDoNotInheritIt) {
  const TempDir dir;
  const RawFile file{dir.write("file", ""), O_RDONLY, "file"};
  EXPECT_NE(::fcntl(file.descriptor(), F_GETFD) & FD_CLOEXEC, 0);
}

TEST(RawFileTest, ErrorsNameTheFileAndTheCause) {
  const TempDir dir;
  EXPECT_THAT([&] { RawFile(dir / "missing", O_RDONLY, "missing"); },
              throwsWith<IoError>("cannot open 'missing': No such file or directory"));
  const RawFile readOnly{dir.write("file", ""), O_RDONLY, "file"};
  EXPECT_THAT([&] { readOnly.writeAt(0, "x"sv); },
              throwsWith<IoError>("cannot write 'file': Bad file descriptor"));
}

}  // namespace
}  // namespace tindra::detail
